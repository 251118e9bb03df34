#include "manager/cargo/setup/setup.h"

#include "lib/base/json_read.h"
#include "lib/base/url.h"
#include "manager/cargo/grammar/sources.h"
#include "registry/crates/names.h"

/* cargo has no setting that names its default index. Offline and with an empty home, it logs where it would cache it.
 */
#define LOOK_IN_EMPTY_CACHE                                                                                            \
    "home=$(mktemp -d) || exit; "                                                                                      \
    "CARGO_HOME=$home CARGO_LOG=cargo::sources=debug \"$0\" install --offline pkgwicket-probe 2>&1; rm -rf \"$home\""
#define CACHE_DIRECTORY "/registry/index/"

/* Root never runs cargo for an install, so its directory does not join root's. */
static struct informant
find_cargo(struct inquiry *inquiry)
{
    const char *directory = inquiry->found.directory;
    struct informant cargo = inquiry_find(inquiry, "cargo");
    inquiry->found.directory = directory;

    env_set(inquiry->arena, &cargo.env, "RUSTUP_AUTO_INSTALL", "0");
    return cargo;
}

/* NULL unless the gate can read that index. */
static const char *
readable_url(struct arena *a, const char *index)
{
    struct url url;
    const char *text = text_after(index, CARGO_SPARSE);
    if (!url_parse(a, text, &url) || !url_is_secure(&url))
        return NULL;
    return text;
}

static void
read_settings(struct inquiry *inquiry)
{
    struct arena *a = inquiry->arena;
    struct informant cargo = find_cargo(inquiry);
    if (!cargo.program)
        return;

    env_set(a, &cargo.env, CARGO_UNLOCK_VARIABLE, "1");
    const struct cargo_config config = { json_parse(a, inquiry_ask(a, cargo, STRV(a, CARGO_PRINT_CONFIG))), cargo.env };
    inquiry_offer_upstream(inquiry, readable_url(a, cargo_source_named(a, &config, CARGO_DEFAULT_SOURCE).index));

    strv names = cargo_registry_names(a, &config);
    EACH (name, names)
        inquiry_add_source(inquiry, readable_url(a, cargo_config_text(a, &config, "registries", *name, "index")), NULL);
}

/* That directory is called HOST-HASH. */
static const char *
default_registry(struct inquiry *inquiry)
{
    struct arena *a = inquiry->arena;
    struct informant shell = find_cargo(inquiry);
    const char *cargo = shell.program;
    if (!cargo)
        return NULL;

    shell.program = "/bin/sh";
    const char *log = inquiry_ask(a, shell, STRV(a, "-c", LOOK_IN_EMPTY_CACHE, cargo));
    const char *name = text_after(strstr(log, CACHE_DIRECTORY), CACHE_DIRECTORY);
    if (!name || !strstr(log, "http_remote"))
        return NULL;

    const char *hash = memrchr(name, '-', strcspn(name, "/"));
    if (!hash)
        return NULL;
    return url_base(a, text_format(a, "https://%.*s/", (int)(hash - name), name));
}

const struct manager_setup cargo_setup = {
    .name = "cargo",
    .ecosystem = &crates_ecosystem,
    .is_only_wrapped = true,
    .ca_variables = "cargo_http_cainfo",
    .read_settings = read_settings,
    .default_registry = default_registry,
};
