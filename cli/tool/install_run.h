/* Starts the runner for the install tool, and waits for its record. */
#ifndef PKGWICKET_CLI_TOOL_INSTALL_RUN_H
#define PKGWICKET_CLI_TOOL_INSTALL_RUN_H

#include "cli/api.h"

struct install_outcome {
    int status;
    const struct json *record; /* NULL if the runner gave none */
    const char *output;        /* the end of what was printed, or why nothing could be started */
};

/* The runner stops when nobody is left to read its record, so this process's end cancels the install. */
struct install_outcome install_run(struct arena *a, const struct api_install *install);

#endif
