#include "tests/unit/service/sample.h"

#include "lib/base/date.h"
#include "lib/os/system.h"

static void
free_blob(void *blob)
{
    blob_free(blob);
}

const struct blob *
sample_blob(const char *text)
{
    struct blob *blob = NEW(a, struct blob);
    text = text_replace(a, text, "'", "\"");
    assert_true(blob_add(blob, text, strlen(text)));
    arena_defer(a, free_blob, blob);
    return blob;
}

struct project *
sample_project(const struct protocol *protocol)
{
    struct project *p = NEW(a, struct project);
    *p = (struct project){ .protocol = protocol,
                           .ecosystem = protocol->ecosystem,
                           .registry = "https://example.org/",
                           .name = "a",
                           .created = date_parse(OLD),
                           .loaded_at = date_parse(SAMPLE_NOW),
                           .loaded_ms = clock_ms() };
    return p;
}

struct view
sample_view(struct project *p)
{
    assert_int_equal(p->state, PROJECT_LISTED);
    struct snapshot *snapshot = NEW(a, struct snapshot);
    snapshot->rules.policy = *policy_of("");
    return view_open(a, snapshot, p, &policy_section(&snapshot->rules.policy, p->ecosystem)->upstream, 0);
}

const char *
sample_best(const struct view *view, const char *range, enum view_filter filter)
{
    const struct release *best = view_best(view, range, filter);
    return best ? best->version : "none";
}
