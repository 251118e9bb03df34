/* Follows a wheel's requirements ahead of pip, which asks for one package at a time. */
#include "service/run/prefetch.h"
#include "registry/pypi/service/entry.h"
#include "registry/pypi/service/protocol.h"
#include "registry/pypi/service/wheel.h"
#include "service/index/file_hosts.h"
#include "service/store/ahead.h"

static packagev
requirements_of(const struct view *view, struct wheel_source source)
{
    packagev requirements = { 0 };
    enum ahead_part part = source.part == WHEEL_END ? AHEAD_END : AHEAD_WHOLE;
    const struct blob *file = ahead_fetch(view->snapshot, view->project, source.url, part);
    struct error ignored; /* there is then less to guess from */
    if (file)
        (void)!wheel_read(view->arena, file, source.part, &requirements, &ignored);
    return requirements;
}

static bool
is_for_extra(const struct package *requirement)
{
    const char *marker = strchr(requirement->typed, ';');
    return marker && strstr(marker, "extra");
}

void
pypi_prefetch(struct run *run, const struct view *view, const struct guess *guess)
{
    const struct release *best = view_best(view, guess->range, VIEW_PASSING_PREBUILT);
    if (!best)
        return;
    const struct json *entry = release_entry(view->arena, view->project, best);
    const char *url = pypi_entry_url(entry);
    if (!url)
        return;

    /* Root's pip has no cache and gets every file from the gate, so a wheel that fits any machine is fetched whole. */
    bool whole = run->options.elevated && text_ends(best->filename, "-none-any.whl");
    packagev requirements = requirements_of(view, wheel_source_of(view->arena, entry, whole ? WHEEL_WHOLE : WHEEL_END));
    EACH (each, requirements) {
        if (each->origin != ORIGIN_REGISTRY || is_for_extra(each))
            continue;
        prefetch_start(run, (struct guess){ .protocol = &pypi_protocol,
                                            .registry = guess->registry,
                                            .name = each->name,
                                            .range = each->range,
                                            .shallow = each->conditional });
    }
    if (whole)
        ahead_fetch(view->snapshot, view->project, url, AHEAD_WHOLE);
    if (!run->options.elevated)
        file_hosts_redirect(view); /* so that the page need not wait for it */
}
