/* Takes one file out of an npm tarball. */
#include "service/feed.h"

#include <stdlib.h>
#include <zlib.h>

enum { BLOCK = 512, NAME_LEN = 100, SIZE_AT = 124, SIZE_LEN = 12, GZIP_WINDOW = 16 + MAX_WBITS };

static bool
gunzip(const struct blob *archive, struct buf *out)
{
    SCRATCH(scratch);
    unsigned char chunk[32768];
    const char *packed = archive->len <= FEED_MAX_TEXT ? blob_text(&scratch, archive, 0, archive->len) : NULL;
    z_stream stream = { .next_in = (Bytef *)packed, .avail_in = (uInt)archive->len };
    if (!packed || inflateInit2(&stream, GZIP_WINDOW) != Z_OK)
        return false;
    int state = Z_OK;
    while (state == Z_OK && out->len <= FEED_MAX_TEXT) {
        stream.next_out = chunk;
        stream.avail_out = sizeof(chunk);
        state = inflate(&stream, Z_NO_FLUSH);
        buf_add(out, chunk, sizeof(chunk) - stream.avail_out);
    }
    inflateEnd(&stream);
    return state == Z_STREAM_END;
}

bool
feed_tar_member(const struct blob *archive, const char *name, struct buf *bytes, struct error *error)
{
    SCRATCH(scratch);
    struct buf tar = { .arena = &scratch };
    if (!gunzip(archive, &tar))
        return FAIL(error, "it is not a whole tarball of at most %d MiB", FEED_MAX_TEXT >> 20);
    for (size_t at = 0; at + BLOCK <= tar.len && tar.data[at];) {
        const char *header = tar.data + at;
        char digits[SIZE_LEN + 1] = "";
        unsigned long long size = strtoull(memcpy(digits, header + SIZE_AT, SIZE_LEN), NULL, 8);
        at += BLOCK;
        if (size > tar.len - at)
            break;
        if (strncmp(header, name, NAME_LEN) == 0) {
            buf_add(bytes, tar.data + at, size);
            return true;
        }
        at += (size + BLOCK - 1) / BLOCK * BLOCK;
    }
    return FAIL(error, "it has no %s", name);
}
