/* `pkgwicket feed update`. */
#include "cli/command.h"
#include "cli/fleet/feed_import.h"
#include "lib/base/json_read.h"
#include "lib/base/url.h"
#include "lib/os/file.h"
#include "lib/os/system.h"
#include "lib/os/trusted.h"
#include "lib/state/layout.h"
#include "lib/threat/advisory.h"

static const char *
sources_path(struct arena *a)
{
    return text_path(a, layout()->state, "malware-sources.json");
}

static bool
recall_sources(struct arena *a, strv *sources, struct error *error)
{
    const char *text;
    if (!trusted_read(a, sources_path(a), 16 << 20, &text, error))
        return false;
    *sources = json_to_strings(a, json_parse(a, text));
    return true;
}

/* For root alone, as a URL may hold a secret. A link is kept as one: it may lead to a newer file next time. */
static bool
remember_sources(struct arena *a, strv sources, struct error *error)
{
    strv absolute = strv_from(a, sources, 0);
    EACH (source, absolute)
        if (!url_like(*source))
            *source = text_path(a, text_or(file_real(a, "."), "/"), *source);
    return file_put(sources_path(a), text_format(a, "%s\n", json_render(a, json_strings(a, absolute))), 0600, error);
}

static int
run(struct invocation *call)
{
    struct arena *a = call->arena;
    strv sources = strv_from(a, call->words.operands, 1);
    struct imported index;
    struct error error;
    if (!text_eq(call->words.operands.v[0], "update"))
        return command_usage_error(call, "feed takes %s.", call->command->operands);
    if (!sources.n && !recall_sources(a, &sources, &error))
        return command_fail(&error, 1);
    if (!sources.n)
        return command_usage_error(call, "say where the OSV records are: the all.zip of OSV's PyPI and npm downloads, "
                                         "as files or URLs, or a copy of OpenSSF's malicious-packages.");
    if (!feed_import(a, FEED_MALWARE, sources, call->env, &index, &error) ||
        !advisories_verify(index.bytes, index.len, &error) || !feed_store(layout()->feed, &index, &error)) {
        say("the malware index is unchanged: %s.", error.text);
        return 1;
    }
    print_line(a, "The malware index has %s.", index.summary);
    return remember_sources(a, sources, &error) ? 0 : command_fail(&error, 1);
}

const struct command feed_command = {
    "feed",
    "update [FILE|FOLDER|URL...]",
    "Build the index of known malware.",
    "Reads OSV records, and replaces the index with the MAL- advisories that they hold for PyPI and npm. A listed "
    "release is hidden at every door, and asking for it is refused as malicious. Only the policy's ignore_advisories "
    "overrides that.\n\n"
    "A source is a JSON file with a record or a list of them, a ZIP archive of such files, a folder of either, or an "
    "HTTPS URL of a file. Give all sources in one call. With none, those of the last update are read again.\n\n"
    "If any source is damaged or holds no record, the old index stays in use. The records are not parsed as root.",
    .least = 1,
    .most = ANY_NUMBER,
    .needs_root = true,
    .run = run
};
