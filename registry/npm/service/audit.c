#include "registry/npm/service/audit.h"

#include "registry/npm/names.h"
#include "registry/npm/service/protocol.h"
#include "service/base/thread.h"
#include "service/unwrapped/visit.h"

#include <zlib.h>

enum { GZIP_WINDOW = 16 + MAX_WBITS, MAX_NAMES = 10000 };

struct tree {
    struct exchange *x;
    VEC(const struct json *) names; /* each has its name as its key, and its versions as its items */
};

/* NULL unless it is whole, and within the limit. */
static const char *
unpacked(struct arena *a, const char *bytes, size_t len)
{
    char *text = arena_alloc(a, NPM_AUDIT_MAX_BYTES + 1, 1);
    z_stream z = {
        .next_in = (Bytef *)bytes, .avail_in = (uInt)len, .next_out = (Bytef *)text, .avail_out = NPM_AUDIT_MAX_BYTES
    };
    if (inflateInit2(&z, GZIP_WINDOW) != Z_OK)
        arena_exhausted();
    int state = inflate(&z, Z_FINISH);
    inflateEnd(&z);
    if (state != Z_STREAM_END)
        return NULL;
    return text;
}

static const struct json *
read_body(struct exchange *x, const struct blob *body)
{
    if (body->len > NPM_AUDIT_MAX_BYTES)
        return NULL;
    const char *text = blob_text(x->arena, body, 0, body->len);
    if (text && text_eq(http_header(&x->request, "content-encoding"), "gzip"))
        text = unpacked(x->arena, text, body->len);
    return json_parse(x->arena, text);
}

static void
note_versions(struct exchange *x, const struct json *name, const struct view *view)
{
    JSON_EACH (version, name)
        if (json_text(version) && npm_ecosystem.version_valid(version->text))
            visit_note_audited(x, &npm_ecosystem, name->key, version->text, view);
}

static void
note_with_verdicts(void *context, size_t i)
{
    SCRATCH(scratch);
    const struct tree *tree = context;
    struct exchange *x = tree->x;
    const struct json *name = tree->names.v[i];
    const struct registry *registry = run_registry(x->run, &x->snapshot->rules.policy, &npm_protocol, name->key);
    if (!registry)
        return;
    struct view view = run_view(&scratch, x->run, x->snapshot, &npm_protocol, registry, name->key, x->view_flags);
    note_versions(x, name, &view);
}

void
npm_audit_note(struct exchange *x, const struct blob *body)
{
    struct tree tree = { .x = x };
    JSON_EACH (name, read_body(x, body))
        if (tree.names.n < MAX_NAMES && name->key && npm_ecosystem.name_valid(name->key))
            PUSH(x->arena, tree.names, name);

    /* Only the holds that a mode waives are worth asking the registry for. */
    if (x->snapshot->rules.policy.observe) {
        thread_for_each(tree.names.n, note_with_verdicts, &tree);
        return;
    }
    EACH (name, tree.names)
        note_versions(x, *name, NULL);
}
