#include "manager/pip/grammar/frontends.h"

#define PYTHON_FLAGS "bBdEIOPqsSuv"

static bool
is_pip(const char *name)
{
    return program_name_has_stem(name, "pip");
}

static bool
is_python(const char *name)
{
    return program_name_has_stem(name, "python") || program_name_has_stem(name, "pypy");
}

static const char *
program_of_module(const char *module)
{
    return text_eq(module, "pip.__main__") ? "pip" : module;
}

/* The module of `python -m MODULE`. Flags may be bundled, and a value may follow its option in the same word. */
static const char *
python_module(strv words, size_t *length)
{
    for (size_t i = 1; i < words.n && *words.v[i] == '-'; i++) {
        const char *option = words.v[i] + 1;
        option += strspn(option, PYTHON_FLAGS);
        if (!*option)
            continue;
        if (!strchr("mWX", *option))
            return NULL;

        const char *value = option + 1;
        if (!*value) {
            i++;
            if (i == words.n)
                return NULL;
            value = words.v[i];
        }
        if (*option == 'm') {
            *length = i + 1;
            return program_of_module(value);
        }
    }
    return NULL;
}

const struct frontend pip_frontend = { .manager = "pip", .is_named = is_pip };
const struct interpreter python_interpreter = { .is_named = is_python, .target = python_module };
