#include "manager/pip/root/namespace.h"
#include "tests/unit/suite.h"

#define DECLARATION "__import__(\"pkg_resources\").declare_namespace(__name__)\n"

TEST(a_namespaces_init_has_a_declaration_and_no_other_code)
{
    assert_true(pip_declares_namespace("# Why.\ntry:\n    " DECLARATION "except ImportError:\n    pass\n"));
    assert_false(pip_declares_namespace(DECLARATION "import os\n"));
    assert_false(pip_declares_namespace("import pkgutil # __name__\n"));
    assert_false(pip_declares_namespace(NULL));
}

TEST(a_namespaces_init_names_no_encoding_but_utf8)
{
    assert_true(pip_declares_namespace("# -*- coding: utf-8 -*-\n" DECLARATION));
    assert_false(pip_declares_namespace("# coding: utf-7\n" DECLARATION));
    assert_false(pip_declares_namespace("# coding: utf-7 coding: utf-8\n" DECLARATION));
}
