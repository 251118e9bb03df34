/*
 * Sends the log to `log.url`. The log itself is the spool: a cursor says how far the collector has confirmed it, so a
 * record is sent at least once, whatever dies in between.
 */
#ifndef PKGWICKET_SERVICE_STATE_SHIP_H
#define PKGWICKET_SERVICE_STATE_SHIP_H

#include "lib/base/text.h"

/* Sends everything that is waiting. True if nothing is left, or there is no collector. */
MUST_USE bool ship_all(struct error *error);

#endif
