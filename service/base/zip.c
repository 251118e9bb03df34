#include "service/base/zip.h"

#include <minizip/unzip.h>

struct stream {
    struct blob_window window;
    size_t gap; /* zeros that are made out to lie before the blob */
    size_t at;
};

static voidpf
stream_open(voidpf opaque, const void *name, int mode)
{
    (void)name, (void)mode;
    return opaque;
}

static uLong
stream_read(voidpf opaque, voidpf handle, void *into, uLong size)
{
    struct stream *s = handle ? handle : opaque;
    size_t left = s->gap + s->window.blob->len - s->at, n = size < left ? size : left;
    size_t zeros = s->at >= s->gap ? 0 : n < s->gap - s->at ? n : s->gap - s->at;
    memset(into, 0, zeros);
    if (n > zeros && !blob_window_read(&s->window, s->at + zeros - s->gap, (char *)into + zeros, n - zeros))
        return 0;
    s->at += n;
    return n;
}

static ZPOS64_T
stream_tell(voidpf opaque, voidpf handle)
{
    (void)opaque;
    return ((struct stream *)handle)->at;
}

static long
stream_seek(voidpf opaque, voidpf handle, ZPOS64_T offset, int origin)
{
    (void)opaque;
    struct stream *s = handle;
    size_t end = s->gap + s->window.blob->len, base = origin == ZLIB_FILEFUNC_SEEK_END   ? end
                                                      : origin == ZLIB_FILEFUNC_SEEK_CUR ? s->at
                                                                                         : 0;
    if (offset > end - base)
        return -1;
    s->at = base + offset;
    return 0;
}

static int
stream_nothing(voidpf opaque, voidpf handle)
{
    (void)opaque, (void)handle;
    return 0;
}

static bool
read_member(unzFile zip, size_t limit, struct buf *bytes)
{
    char chunk[16384];
    int n = unzOpenCurrentFile(zip) == UNZ_OK ? 1 : -1;
    while (n > 0 && bytes->len <= limit && (n = unzReadCurrentFile(zip, chunk, sizeof(chunk))) > 0)
        buf_add(bytes, chunk, (size_t)n);
    return unzCloseCurrentFile(zip) == UNZ_OK && n == 0;
}

static unzFile
open_archive(struct stream *stream)
{
    zlib_filefunc64_def io = { .zopen64_file = stream_open,
                               .zread_file = stream_read,
                               .ztell64_file = stream_tell,
                               .zseek64_file = stream_seek,
                               .zclose_file = stream_nothing,
                               .zerror_file = stream_nothing,
                               .opaque = stream };
    return unzOpen2_64("", &io);
}

static bool
each_member(struct stream *stream, bool (*wanted)(const char *name), size_t limit, zip_visitor *visit, void *context,
            struct error *error)
{
    unzFile zip = open_archive(stream);
    int state = zip ? unzGoToFirstFile(zip) : UNZ_BADZIPFILE;
    bool ok = true;
    for (; ok && state == UNZ_OK; state = unzGoToNextFile(zip)) {
        SCRATCH(scratch);
        struct buf bytes = { .arena = &scratch };
        char name[1024] = "";
        if (unzGetCurrentFileInfo64(zip, NULL, name, sizeof(name) - 1, NULL, 0, NULL, 0) != UNZ_OK)
            break;
        if (wanted(name))
            ok = read_member(zip, limit, &bytes) ? visit(context, name, &bytes, error)
                                                 : FAIL(error, "%s is damaged or too large", name);
    }
    if (zip)
        unzClose(zip);
    return ok && (state == UNZ_END_OF_LIST_OF_FILE || FAIL(error, "it is not a whole ZIP archive"));
}

bool
zip_each(const struct blob *archive, bool (*wanted)(const char *name), size_t limit, zip_visitor *visit, void *context,
         struct error *error)
{
    return each_member(&(struct stream){ .window.blob = archive }, wanted, limit, visit, context, error);
}

bool
zip_each_name(const struct blob *archive, bool (*visit)(void *context, const char *name, struct error *error),
              void *context, struct error *error)
{
    struct stream stream = { .window.blob = archive };
    unzFile zip = open_archive(&stream);
    if (!zip)
        return FAIL(error, "it is not a whole ZIP archive");

    bool ok = true;
    int state = unzGoToFirstFile(zip);
    for (; ok && state == UNZ_OK; state = unzGoToNextFile(zip)) {
        char name[4096] = "";
        unz_file_info64 info;
        if (unzGetCurrentFileInfo64(zip, &info, name, sizeof(name) - 1, NULL, 0, NULL, 0) != UNZ_OK)
            break;
        if (strlen(name) != info.size_filename)
            ok = FAIL(error, "the name %.200s is malformed or too long", name);
        else
            ok = visit(context, name, error);
    }
    unzClose(zip);
    if (ok && state != UNZ_END_OF_LIST_OF_FILE)
        return FAIL(error, "it is not a whole ZIP archive");
    return ok;
}

/* minizip allows for other bytes before an archive, so any gap will do that is no smaller than what is missing. */
bool
zip_each_in_end(const struct blob *end, bool (*wanted)(const char *name), size_t limit, zip_visitor *visit,
                void *context, struct error *error)
{
    return each_member(&(struct stream){ .window.blob = end, .gap = 1U << 30 }, wanted, limit, visit, context, error);
}
