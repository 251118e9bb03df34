/* `uv tool install` and `upgrade`, which keep a tool's indexes in a receipt for the next upgrade. */
#ifndef PKGWICKET_MANAGER_UV_DRIVER_TOOLS_H
#define PKGWICKET_MANAGER_UV_DRIVER_TOOLS_H

#include "manager/uv/driver/state.h"

/* Where uv keeps its tools' environments. */
const char *uv_tools_directory(const struct job *job);
/* Those in the receipts of the tools that the command upgrades. */
uv_indexv uv_tools_indexes(struct job *job);
/* Runs the command, and leaves the gate in no receipt. */
int uv_tools_run(struct job *job);

#endif
