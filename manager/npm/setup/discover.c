#include "manager/npm/setup/discover.h"

#include "cli/setup/kit/reach.h"
#include "lib/base/json_read.h"
#include "lib/os/file.h"
#include "manager/npm/grammar/npmrc.h"
#include "manager/npm/setup/config_files.h"

static struct npm_locations
locate(struct arena *a, struct informant npm)
{
    struct npm_locations locations;
    if (!npm.personal) {
        if (npm_locations_from_files(a, npm.program, npm.env, &locations))
            return locations;
    }

    strv question =
        STRV(a, "config", "list", "--json", "--no-update-notifier", "--logs-max=0", "--cache=/dev/null/none");
    const struct json *config = json_parse(a, inquiry_ask(a, npm, question));
    return (struct npm_locations){
        .user_file = json_get_text(config, "userconfig"),
        .global_file = json_get_text(config, "globalconfig"),
        .registry = json_get_text(config, "registry"),
    };
}

static void
read_registries(struct inquiry *inquiry, ini_entries entries)
{
    struct arena *a = inquiry->arena;
    inquiry_offer_upstream(inquiry, ini_get(entries, "", "registry"));
    EACH (entry, entries)
        if (text_starts(entry->key, "@") && text_ends(entry->key, ":registry"))
            inquiry_add_source(inquiry, entry->value, text_slice(a, entry->key, strcspn(entry->key, ":")));

    reach_add_proxy(inquiry->network, text_or(ini_get(entries, "", "https-proxy"), ini_get(entries, "", "proxy")));
    reach_add_ca_file(a, inquiry->network, ini_get(entries, "", "cafile"));
}

/* npm never prints credentials, so they are read from its files. */
static void
read_credentials(struct inquiry *inquiry, ini_entries entries, const char *registry)
{
    struct arena *a = inquiry->arena;
    ini_entries expanded = { 0 };
    EACH (entry, entries) {
        struct ini_entry copy = *entry;
        copy.value = npmrc_expand(a, entry->value, inquiry->env);
        PUSH(a, expanded, copy);
    }
    reach_add_credential(a, inquiry->network, npmrc_login(a, expanded, registry));
}

void
npm_discover_settings(struct inquiry *inquiry)
{
    struct arena *a = inquiry->arena;
    struct discovery *found = &inquiry->found;
    struct informant npm = inquiry_find(inquiry, "npm");
    struct npm_locations locations = locate(a, npm);
    /* Root writes to this file, so a user's own npm has no say in where it is. */
    if (!npm.personal)
        env_set(a, &found->config_files, "npm", locations.global_file);

    strv files = STRV(a, text_or(locations.user_file, ""), text_or(locations.global_file, ""));
    if (inquiry->user)
        PUSH(a, files, text_path(a, inquiry->user->home, ".npmrc"));
    EACH (file, files)
        read_registries(inquiry, npmrc_parse(a, file_text(a, *file)));
    inquiry_offer_upstream(inquiry, locations.registry);

    /* One file may hold the credentials for a registry that another names. */
    EACH (file, files) {
        ini_entries entries = npmrc_parse(a, file_text(a, *file));
        if (found->upstream)
            read_credentials(inquiry, entries, found->upstream);
        EACH (source, found->sources)
            read_credentials(inquiry, entries, source->url);
    }
}
