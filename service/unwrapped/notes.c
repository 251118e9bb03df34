#include "service/unwrapped/notes.h"

#include "lib/base/json_read.h"
#include "lib/os/clock.h"

enum { MAX_SIGHTINGS = 40000, MAX_STOPS = 200 };

/* False if KEY has been noted before. */
static bool
claim(struct notes *notes, const char *key)
{
    if (table_get(&notes->keys, key))
        return false;
    if (notes_are_empty(notes))
        notes->began_ms = clock_ms();

    char *kept = text_copy(&notes->arena, key);
    table_put(&notes->arena, &notes->keys, kept, kept);
    return true;
}

static struct verdict
copied(struct arena *a, struct verdict v)
{
    SCRATCH(scratch);
    if (!verdict_stops(v))
        return ALLOW;
    return verdict_from_json(json_parse(a, json_render(&scratch, verdict_to_json(&scratch, v))));
}

void
notes_add_sighting(struct notes *notes, const struct ecosystem *ecosystem, struct sighting sighting)
{
    SCRATCH(scratch);
    const char *key = text_format(&scratch, "%d %s %s", sighting.kind, sighting.name, sighting.version);
    if (notes->sightings.n >= MAX_SIGHTINGS || !claim(notes, key))
        return;

    struct arena *a = &notes->arena;
    sighting.name = text_copy(a, sighting.name);
    sighting.version = text_copy(a, sighting.version);
    sighting.hash = text_copy(a, sighting.hash);
    sighting.observed = copied(a, sighting.observed);
    if (sighting.fallback)
        sighting.fallback = json_parse(a, json_render(&scratch, sighting.fallback));
    PUSH(a, notes->sightings, sighting);
    notes->ecosystem = ecosystem;
}

void
notes_add_stop(struct notes *notes, struct noted_stop stop)
{
    if (notes->stops.n >= MAX_STOPS || !claim(notes, text_or(stop.verdict.cause, "")))
        return;

    struct arena *a = &notes->arena;
    stop.name = text_copy(a, stop.name);
    stop.verdict = copied(a, stop.verdict);
    PUSH(a, notes->stops, stop);
}

void
notes_move(struct notes *to, struct notes *from)
{
    EACH (sighting, from->sightings)
        notes_add_sighting(to, from->ecosystem, *sighting);
    EACH (stop, from->stops)
        notes_add_stop(to, *stop);
    if (!notes_are_empty(from) && from->began_ms < to->began_ms)
        to->began_ms = from->began_ms;

    arena_free(&from->arena);
    *from = (struct notes){ 0 };
}

bool
notes_are_empty(const struct notes *notes)
{
    return notes->keys.n == 0;
}
