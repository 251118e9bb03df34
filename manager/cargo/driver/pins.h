/* For advice: what a project declares and pins, and the cargo commands that change that. */
#ifndef PKGWICKET_MANAGER_CARGO_DRIVER_PINS_H
#define PKGWICKET_MANAGER_CARGO_DRIVER_PINS_H

#include "runner/job/advice.h"

void cargo_pins_read(struct job *job, struct project_pins *pins);
const char *cargo_pins_command(const struct job *job, const struct repinning *repinning);

#endif
