/* `pkgwicket bake`: what a fleet installs so often that the image should have it. */
#include "cli/command.h"
#include "cli/fleet/records.h"
#include "lib/base/json_read.h"
#include "lib/command/step.h"
#include "lib/os/system.h"
#include "registry/apt/names.h"
#include "registry/npm/names.h"
#include "registry/pypi/names.h"

#include <stdlib.h>

enum { MAX_PACKAGES = 500000, MAX_VERSIONS = 16, MAX_MS = 3600 * 1000 };

/* A set of 64-bit hashes, which is what keeps a million runs small. */
struct set {
    struct arena arena;
    uint64_t *slots;
    size_t n, cap;
};

static bool
set_add(struct set *set, uint64_t hash)
{
    if (set->n * 4 >= set->cap * 3) {
        struct set larger = { .cap = set->cap ? set->cap * 2 : 1024 };
        larger.slots = arena_alloc(&larger.arena, larger.cap, sizeof(uint64_t));
        for (size_t i = 0; i < set->cap; i++)
            if (set->slots[i])
                set_add(&larger, set->slots[i]);
        arena_free(&set->arena);
        *set = larger;
    }
    hash += !hash;
    size_t i = (hash * 0x9e3779b97f4a7c15U >> 20) & (set->cap - 1);
    while (set->slots[i] && set->slots[i] != hash)
        i = (i + 1) & (set->cap - 1);
    bool fresh = !set->slots[i];
    set->slots[i] = hash;
    set->n += fresh;
    return fresh;
}

struct candidate {
    const struct ecosystem *ecosystem;
    const char *name;
    long long runs, ms, global;
    VEC(struct choice {
        const char *version;
        long long runs;
    })
    versions;
};

struct bakery {
    struct arena *arena;
    const char *file; /* stands for the run where a record names none */
    struct set runs, pairs;
    struct table index;
    VEC(struct candidate *) candidates;
    size_t invalid;
};

static void
count(struct bakery *b, const struct ecosystem *e, const char *name, const char *version, const char *run, long long ms,
      bool global)
{
    SCRATCH(scratch);
    const char *key = text_format(&scratch, "%s %s", e->name, name);
    struct candidate *c = table_get(&b->index, key);
    if ((!c && b->candidates.n == MAX_PACKAGES) || !set_add(&b->pairs, table_hash(key) * 31 + table_hash(run)))
        return;
    if (!c) {
        *(c = NEW(b->arena, struct candidate)) =
            (struct candidate){ .ecosystem = e, .name = text_copy(b->arena, name) };
        table_put(b->arena, &b->index, text_copy(b->arena, key), c);
        PUSH(b->arena, b->candidates, c);
    }
    c->runs++;
    c->ms += ms;
    c->global += global;
    EACH (choice, c->versions) {
        if (text_eq(choice->version, version)) {
            choice->runs++;
            return;
        }
    }
    if (c->versions.n < MAX_VERSIONS)
        PUSH(b->arena, c->versions, (struct choice){ text_copy(b->arena, version), 1 });
}

/* What was typed counts, and its dependencies come with it. A request's time is shared among its names. */
static void
take_record(void *context, const struct json *record)
{
    SCRATCH(scratch);
    struct bakery *b = context;
    const char *run = text_or(json_get_text(record, "run_id"), b->file);
    const struct ecosystem *e = ecosystem_named(json_get_text(record, "ecosystem"));
    set_add(&b->runs, table_hash(run));
    if (!e || !json_get_bool(record, "ok") || !text_eq(json_get_text(record, "verdict"), "allow"))
        return;
    struct table typed = { 0 };
    VEC(const struct json *) wanted = { 0 };
    JSON_EACH (name, json_get(record, "names"))
        if (json_text(name))
            table_put(&scratch, &typed, name->text, &typed);
    JSON_EACH (item, json_get(record, "installed"))
        if (table_get(&typed, json_get_text(item, "name")))
            PUSH(&scratch, wanted, item);
    long long ms = json_get_number(record, "ms");
    strv words = json_get_strings(&scratch, record, "typed");
    bool global = json_get_bool(record, "elevated") || strv_has(words, "-g") || strv_has(words, "--global");
    EACH (item, wanted) {
        const char *name = json_get_text(*item, "name"), *version = json_get_text(*item, "version");
        /* apt would read a final '-' as "remove", and pip and npm a file's ending as a file. */
        struct step step = { .ecosystem = e };
        bool valid =
            e->name_valid(name) && e->version_valid(version) &&
            !verdict_stops(step_add_package(&scratch, &step, text_format(&scratch, "%s%s%s", name, e->pin, version))) &&
            step.packages.v[0].origin == ORIGIN_REGISTRY;
        if (valid)
            count(b, e, step.packages.v[0].name, version, run,
                  (ms < 0        ? 0
                   : ms > MAX_MS ? MAX_MS
                                 : ms) /
                      (long long)wanted.n,
                  global);
        b->invalid += !valid;
    }
}

static const char *
usual_version(const struct candidate *c)
{
    const struct choice *best = c->versions.v;
    EACH (choice, c->versions)
        best = choice->runs >= best->runs ? choice : best;
    return best->version;
}

static int
by_saving(const void *x, const void *y)
{
    const struct candidate *p = *(struct candidate *const *)x, *q = *(struct candidate *const *)y;
    return p->ms != q->ms ? (p->ms < q->ms) - (p->ms > q->ms) : strcmp(p->name, q->name);
}

static void
print_dockerfile(struct bakery *b)
{
    static const struct {
        const struct ecosystem *ecosystem;
        bool for_projects;
        const char *command;
    } recipes[] = { { &apt_ecosystem, false,
                      "apt-get update && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends" },
                    { &pypi_ecosystem, false, "PIP_BREAK_SYSTEM_PACKAGES=1 pip install --no-cache-dir" },
                    { &npm_ecosystem, false, "npm install --global" },
                    { &npm_ecosystem, true, "npm cache add" } };
    struct arena *a = b->arena;
    for (size_t i = 0; i < COUNT(recipes); i++) {
        strv pins = { 0 };
        EACH (c, b->candidates)
            if ((*c)->ecosystem == recipes[i].ecosystem &&
                ((*c)->ecosystem == &npm_ecosystem && !(*c)->global) == recipes[i].for_projects)
                PUSH(
                    a, pins,
                    text_shell_quote(a, text_format(a, "%s%s%s", (*c)->name, (*c)->ecosystem->pin, usual_version(*c))));
        strv_sort(pins);
        if (pins.n)
            print_line(a, "RUN %s %s", recipes[i].command, strv_join(a, pins, " "));
    }
}

static struct json *
number(struct arena *a, double value)
{
    return json_parse(a, text_format(a, "%.3f", value));
}

static void
print_list(struct bakery *b, bool as_json)
{
    struct arena *a = b->arena;
    struct json *result = json_object(a), *list = json_array(a);
    if (!as_json)
        print_line(a, "SHARE  SAVES PER RUN  SAVES IN ALL  PACKAGE (from %zu runs)", b->runs.n);
    EACH (each, b->candidates) {
        const struct candidate *c = *each;
        double share = (double)c->runs / (double)b->runs.n, seconds = (double)c->ms / 1000;
        struct json *item = json_object(a);
        json_put_text(a, item, "ecosystem", ecosystem_name(c->ecosystem));
        json_put_text(a, item, "name", c->name);
        json_put_text(a, item, "version", usual_version(c));
        json_put_number(a, item, "runs", c->runs);
        json_put(a, item, "share", number(a, share));
        json_put(a, item, "seconds", number(a, seconds / (double)c->runs));
        json_put(a, item, "total_seconds", number(a, seconds));
        json_put(a, list, NULL, item);
        if (!as_json)
            print_line(a, "%4.0f%%  %11.1f s  %10.0f s  %s %s %s", share * 100, seconds / (double)c->runs, seconds,
                       ecosystem_name(c->ecosystem), c->name, usual_version(c));
    }
    json_put_number(a, result, "runs", (long long)b->runs.n);
    json_put(a, result, "packages", list);
    if (as_json)
        print_json(a, result);
}

static int
run(struct invocation *call)
{
    char *end;
    double share = strtod(text_or(words_value(&call->words, "share"), "0.2"), &end);
    share /= *end == '%' ? 100 : 1;
    if (end[*end == '%'] || !(share >= 0 && share <= 1) || text_eq(words_value(&call->words, "share"), ""))
        return command_usage_error(call, "--share takes a fraction from 0 to 1, or a percentage such as 20%%.");
    struct bakery b = { .arena = call->arena };
    struct records records = { "run_id ecosystem ok verdict names installed ms typed elevated", take_record, &b, 0 };
    struct error error;
    bool ok = true;
    EACH (path, call->words.operands)
        ok = ok && records_read(&records, b.file = *path, &error);
    size_t kept = 0;
    EACH (c, b.candidates)
        if ((double)(*c)->runs + 1e-9 >= share * (double)b.runs.n)
            b.candidates.v[kept++] = *c;
    if ((b.candidates.n = kept))
        qsort(b.candidates.v, kept, sizeof(struct candidate *), by_saving);
    if (ok && (records.skipped || b.invalid))
        say("left out %zu lines that are no records, and %zu packages whose name or version is not valid.",
            records.skipped, b.invalid);
    if (ok && words_flag(&call->words, "dockerfile"))
        print_dockerfile(&b);
    else if (ok)
        print_list(&b, words_flag(&call->words, "json"));
    arena_free(&b.runs.arena);
    arena_free(&b.pairs.arena);
    return ok ? 0 : command_fail(&error, 1);
}

const struct command bake_command = {
    "bake",
    "LOG...",
    "List what the next image should have.",
    "Reads the logs of many runs, and lists the packages that were asked for and installed in a good share of them, "
    "each with its most common version and the seconds that baking it in would save. "
    "A run is a run id, or a file whose records have none. The LOG - is standard input.\n\nLogs come from untrusted "
    "guests, so every name and version is validated again.",
    { JSON_OPTION,
      { "share", "FRACTION", "The least share of runs; 0.2 unless given." },
      { "dockerfile", NULL, "Print RUN instructions with pinned versions." } },
    1,
    ANY_NUMBER,
    .run = run
};
