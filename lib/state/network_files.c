/* The part of lib/state/network.h that lets the service, which is not root, read certificates and keys. */
#include "lib/base/digest.h"
#include "lib/os/file.h"
#include "lib/state/layout.h"
#include "lib/state/network.h"

#include <sys/stat.h>

enum { MAX_PEM_BYTES = 16 << 20 };

static bool
has_mode_bit(const char *path, mode_t bit)
{
    struct stat st;
    if (stat(path, &st) < 0)
        return false;
    return (st.st_mode & bit) != 0;
}

static bool
is_hidden(struct arena *a, const char *file)
{
    /* Of a file that is not there, no copy can be made either. */
    const char *path = file_real(a, file);
    if (!path)
        return false;

    mode_t needed = S_IROTH;
    while (!text_eq(path, "/")) {
        if (!has_mode_bit(path, needed))
            return true;
        path = text_dirname(a, path);
        needed = S_IXOTH;
    }
    return false;
}

/* Points *FILE at the copy, if one is needed. */
static bool
copy_if_hidden(struct arena *a, const char **file, const char *directory, mode_t mode, gid_t group, struct error *error)
{
    const char *original = *file;
    if (!original || text_eq(text_dirname(a, original), directory))
        return true;
    if (!is_hidden(a, original))
        return true;

    *file = text_format(a, "%s/%.8s.pem", directory, digest_text(a, original));
    struct buf bytes = { .arena = a };
    if (!file_read(original, MAX_PEM_BYTES, &bytes, error))
        return false;

    const struct file_owner owner = { layout()->owner, group };
    return file_replace(*file, buf_text(&bytes), bytes.len, mode, &owner, error);
}

bool
network_make_readable(struct arena *a, struct network *network, const char *directory, gid_t group, struct error *error)
{
    strv files = network->ca_files;
    network->ca_files = (strv){ 0 };
    EACH (file, files) {
        if (!copy_if_hidden(a, file, directory, 0644, group, error))
            return false;
        strv_add_once(a, &network->ca_files, *file);
    }

    /* This one holds a private key. */
    return copy_if_hidden(a, &network->client_cert, directory, 0640, group, error);
}
