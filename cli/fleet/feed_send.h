/* Writes files, directories and URLs as the frames of lib/state/feed_protocol.h, and looks at none of their bytes. */
#ifndef PKGWICKET_CLI_FLEET_FEED_SEND_H
#define PKGWICKET_CLI_FLEET_FEED_SEND_H

#include "lib/base/text.h"

enum feed_send_result {
    FEED_SEND_FAILED,      /* a source could not be read: see the error */
    FEED_SEND_READER_GONE, /* the reader stopped early, and may have said why */
    FEED_SEND_COMPLETE,
};

/* No SOURCES stands for the default list. */
MUST_USE enum feed_send_result feed_send(int fd, strv sources, struct error *error);

#endif
