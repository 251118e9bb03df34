#include "lib/base/digest.h"

void
digest_start(struct digest *digest)
{
    SHA256Init(&digest->state);
}

void
digest_add(struct digest *digest, const void *bytes, size_t len)
{
    SHA256Update(&digest->state, bytes, len);
}

const char *
digest_finish(struct arena *a, struct digest *digest)
{
    return SHA256End(&digest->state, arena_alloc(a, SHA256_DIGEST_STRING_LENGTH, 1));
}

const char *
digest_bytes(struct arena *a, const void *bytes, size_t len)
{
    struct digest digest;
    digest_start(&digest);
    digest_add(&digest, bytes, len);
    return digest_finish(a, &digest);
}

const char *
digest_text(struct arena *a, const char *text)
{
    return digest_bytes(a, text, strlen(text));
}
