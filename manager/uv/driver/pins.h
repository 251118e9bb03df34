/* For advice: what a project declares and has locked, and the command that changes that. */
#ifndef PKGWICKET_MANAGER_UV_DRIVER_PINS_H
#define PKGWICKET_MANAGER_UV_DRIVER_PINS_H

#include "runner/job/advice.h"

void uv_pins_read(struct job *job, struct project_pins *pins);
const char *uv_pins_command(const struct job *job, const struct repinning *repinning);

#endif
