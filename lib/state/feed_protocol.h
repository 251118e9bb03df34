/*
 * How root has published data read without parsing it: it runs `pkgwicketd --import KIND` as another user. KIND is
 * "malware", or an ecosystem for its popular names.
 *
 * Standard input is a row of frames, as only root may be able to open the files. Standard output is a line for a
 * person and then the bytes to store; or, if the exit status is not 0, what was wrong.
 */
#ifndef PKGWICKET_LIB_STATE_FEED_PROTOCOL_H
#define PKGWICKET_LIB_STATE_FEED_PROTOCOL_H

#include <stdint.h>

#define FEED_OPTION "--import"
#define FEED_MALWARE "malware"

enum { FEED_MAX_FRAME = 65536 };

enum feed_frame_kind {
    FEED_BYTES = 1, /* the next bytes of a file */
    FEED_FILE,      /* its name, after its last bytes */
    FEED_URL,       /* one to fetch, and to read like a file */
    FEED_DEFAULT,   /* the default list, from the configured registry */
    FEED_SOURCE,    /* the name of a file, directory or URL that is now complete */
    FEED_END,       /* without it, the input was cut short */
};

/* LEN bytes follow. */
struct feed_frame {
    uint32_t kind, len;
};

#endif
