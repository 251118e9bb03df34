#include "manager/pip/root/namespace.h"

#include "lib/base/text.h"

/* Each is compared without its spaces. */
static const char *const statements[] = {
    "__path__ = __import__('pkgutil').extend_path(__path__, __name__)",
    "import pkgutil",
    "from pkgutil import extend_path",
    "__path__ = pkgutil.extend_path(__path__, __name__)",
    "__path__ = extend_path(__path__, __name__)",
    "import pkg_resources",
    "__import__('pkg_resources').declare_namespace(__name__)",
    "pkg_resources.declare_namespace(__name__)",
    "try:",
    "except ImportError:",
    "pass",
};

/* Under another encoding than UTF-8, a comment could hide a line. */
static bool
may_change_encoding(struct arena *a, const char *line)
{
    const char *mention = strstr(line, "coding");
    if (!mention)
        return false;
    if (strstr(mention + 1, "coding"))
        return true;
    return !text_ends(text_trim(a, text_replace(a, line, "-*-", "")), "coding: utf-8");
}

static bool
is_harmless(struct arena *a, const char *code)
{
    const char *bare = text_replace(a, text_replace(a, code, " ", ""), "\"", "'");
    if (!*bare)
        return true;
    for (size_t i = 0; i < COUNT(statements); i++)
        if (text_eq(bare, text_replace(a, statements[i], " ", "")))
            return true;
    return false;
}

bool
pip_declares_namespace(const char *text)
{
    SCRATCH(scratch);
    strv lines = text_split(&scratch, text, "\r\n");
    bool declares = false;
    EACH (line, lines) {
        SCRATCH(for_line);
        const char *code = text_slice(&for_line, *line, strcspn(*line, "#"));
        if (may_change_encoding(&for_line, *line) || !is_harmless(&for_line, code))
            return false;
        if (strstr(code, "__name__"))
            declares = true;
    }
    return declares;
}
