/* The part of service/store/view.h that finds a release to stand in for one that does not pass. */
#include "service/protocol.h"

/* From the nearest to the farthest. */
enum distance { OLDER_IN_LINE, NEWER_IN_LINE, STABLE_IN_LINE, OLDER, NEWER, OUT_OF_REACH };

struct anchor {
    const struct ecosystem *ecosystem;
    const char *version;
    const char *channel; /* NULL unless it is a prerelease */
    enum view_reach reach;
};

static const char *
numbers_of(const char *version)
{
    return text_or(text_after(version, "v"), version);
}

static bool
same_major(const char *x, const char *y)
{
    size_t len = strspn(numbers_of(x), TEXT_DIGITS);
    return len == strspn(numbers_of(y), TEXT_DIGITS) && strncmp(numbers_of(x), numbers_of(y), len) == 0;
}

/* The first word of a prerelease's label, such as "nightly" or "rc". */
static const char *
channel_of(struct arena *a, const char *version)
{
    const char *label = numbers_of(version);
    label += strspn(label, TEXT_DIGITS ".!");
    label += strspn(label, "-_");
    return text_lower(a, text_slice(a, label, strspn(label, TEXT_LOWER TEXT_UPPER)));
}

static bool
is_in_line(const struct anchor *anchor, const char *version)
{
    bool is_prerelease = anchor->ecosystem->is_prerelease(version);
    if (!anchor->channel)
        return !is_prerelease && same_major(anchor->version, version);

    SCRATCH(scratch);
    return is_prerelease && text_eq(anchor->channel, channel_of(&scratch, version));
}

static enum distance
distance_of(const struct anchor *anchor, const char *version)
{
    bool is_older = anchor->ecosystem->compare(version, anchor->version) < 0;
    if (is_in_line(anchor, version)) {
        /* A channel's labels may be commit hashes, whose order means nothing. */
        if (is_older || anchor->channel)
            return OLDER_IN_LINE;
        return NEWER_IN_LINE;
    }
    if (anchor->reach == VIEW_SAME_LINE || anchor->ecosystem->is_prerelease(version))
        return OUT_OF_REACH;
    if (same_major(anchor->version, version))
        return STABLE_IN_LINE;
    return is_older ? OLDER : NEWER;
}

/* Of two releases at the same distance. */
static bool
is_better(const struct anchor *anchor, const struct release *release, const struct release *than)
{
    if (release->shunned != than->shunned)
        return !release->shunned;
    if (anchor->ecosystem->is_prerelease(release->version) && release->published != than->published)
        return release->published > than->published;
    return anchor->ecosystem->compare(release->version, than->version) > 0;
}

const struct release *
view_nearest(const struct view *view, const char *version, enum view_reach reach)
{
    SCRATCH(scratch);
    const struct project *p = view->project;
    struct anchor anchor = { .ecosystem = p->ecosystem, .version = version, .reach = reach };
    if (p->ecosystem->is_prerelease(version))
        anchor.channel = channel_of(&scratch, version);

    const struct release *nearest = NULL;
    enum distance least = OUT_OF_REACH;
    EACH (r, p->releases) {
        if (!view_passes(view, r) || ecosystem_same_version(p->ecosystem, r->version, version))
            continue;
        if (r->shunned && p->protocol->shunned_needs_pin)
            continue;
        enum distance distance = distance_of(&anchor, r->version);
        if (distance == OUT_OF_REACH || distance > least)
            continue;
        if (nearest && distance == least && !is_better(&anchor, r, nearest))
            continue;
        nearest = r;
        least = distance;
    }
    return nearest;
}
