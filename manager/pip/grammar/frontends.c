#include "manager/pip/grammar/frontends.h"

#define PYTHON_FLAGS "bBdEIOPqsSuv"
/* The managers besides pip that are Python scripts. */
#define PYTHON_SCRIPTS "poetry pipx pdm pipenv"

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
    if (text_eq(module, "pip.__main__"))
        return "pip";
    if (text_among(module, "poetry.__main__ poetry.console.application"))
        return "poetry";
    return module;
}

/*
 * The module of `python -m MODULE`, or the script of `python bin/pip`. Flags may be bundled, and a value may follow its
 * option in the same word.
 */
static const char *
python_target(strv words, size_t *length)
{
    size_t i = 1;
    for (; i < words.n && *words.v[i] == '-'; i++) {
        const char *option = words.v[i] + 1;
        if (!*option)
            return NULL; /* the program is on standard input */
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

    if (i == words.n)
        return NULL;
    const char *script = text_basename(words.v[i]);
    if (!is_pip(script) && !text_among(script, PYTHON_SCRIPTS))
        return NULL;
    *length = i + 1;
    return words.v[i];
}

const struct frontend pip_frontend = { .manager = "pip", .is_named = is_pip };
const struct interpreter python_interpreter = { .is_named = is_python, .target = python_target };
