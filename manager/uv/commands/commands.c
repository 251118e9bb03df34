#include "manager/uv/commands/commands.h"

#include "lib/os/file.h"
#include "registry/pypi/names.h"

static strv
install_in_environment(struct arena *a, const char *directory)
{
    const char *python = text_path(a, directory, "bin/python");
    if (!file_exists(text_path(a, directory, "pyvenv.cfg")) || !file_exists(python))
        return (strv){ 0 };
    return STRV(a, "uv", "pip", "install", "--no-progress", "--python", python);
}

const struct manager_commands uv_commands = {
    .ecosystem = &pypi_ecosystem,
    .install[SCOPE_PROJECT] = "uv add --no-progress",
    .lockfiles = "uv.lock",
    .project_install_summary = "uv add",
    .install_in_environment = install_in_environment,
};
