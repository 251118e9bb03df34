#include "manager/pip/commands/commands.h"

#include "lib/os/file.h"
#include "registry/pypi/names.h"

static const struct ecosystem_help help = {
    .purpose = "Python",
    .example = "httpx==0.28.1",
    .registry = "PyPI",
    .popular_source = "the package guarddog (Datadog, Apache-2.0)",
};

static strv
install_in_environment(struct arena *a, const char *directory)
{
    const char *python = text_path(a, directory, "bin/python");
    if (!file_exists(text_path(a, directory, "pyvenv.cfg")) || !file_exists(python))
        return (strv){ 0 };
    if (file_exists(text_path(a, directory, "bin/pip")))
        return STRV(a, python, "-I", "-m", "pip", "install", "--quiet", "--no-input");

    /* uv makes its environments without pip, and is left to fill them. */
    const char *settings = text_or(file_text(a, text_path(a, directory, "pyvenv.cfg")), "");
    if (strstr(settings, "\nuv = "))
        return (strv){ 0 };
    return STRV(a, "pip", "--python", python, "install", "--quiet", "--no-input");
}

const struct manager_commands pip_commands = {
    .ecosystem = &pypi_ecosystem,
    .help = &help,
    .install[SCOPE_MACHINE] = "pip install --quiet --no-input",
    .environment_variable = "VIRTUAL_ENV",
    .install_in_environment = install_in_environment,
    .recipe[SCOPE_MACHINE] = "PIP_BREAK_SYSTEM_PACKAGES=1 pip install --no-cache-dir",
};
