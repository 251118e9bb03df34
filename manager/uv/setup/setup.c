#include "manager/uv/setup/setup.h"

#include "cli/setup/kit/edits.h"
#include "cli/setup/kit/places.h"
#include "cli/setup/kit/toml_scan.h"
#include "lib/state/layout.h"
#include "registry/pypi/names.h"

#include <unistd.h>

#define MACHINE_CONF "/etc/uv/uv.toml"
#define USER_CONF "uv/uv.toml"

static void
read_settings(struct inquiry *inquiry)
{
    struct arena *a = inquiry->arena;
    const char *text = file_text(a, MACHINE_CONF);
    const char *index = toml_get_string(a, text, "pip", "index-url");
    if (!index)
        index = toml_get_string(a, text, "", "index-url");
    inquiry_offer_upstream(inquiry, index);
}

static const char *
default_registry(struct inquiry *inquiry)
{
    struct arena *a = inquiry->arena;
    struct informant uv = inquiry_find(inquiry, "uv");
    return inquiry_url_in_help(a, uv, STRV(a, "pip", "install", "--help"), "--default-index");
}

/* The file in which set-up names the index. */
static const char *
pointed_file(struct arena *a)
{
    if (layout()->private_state)
        return places_user_config(a, USER_CONF);
    return MACHINE_CONF;
}

/* uv's project commands would write the URL into uv.lock, so this is for `uv pip` alone. */
static bool
point(struct arena *a, const struct policy *policy, struct error *error)
{
    const char *line = text_format(a, "index-url = \"%s\"", places_gate_url(a, policy, "pip/simple/"));
    edit_settings settings = { 0 };
    PUSH(a, settings, (struct edit_setting){ .section = "pip", .key = "index-url", .line = line });
    return edits_set_keys(pointed_file(a), settings, error);
}

static bool
point_machine(struct arena *a, const struct policy *policy, const struct discovery *found, struct error *error)
{
    (void)found;
    return point(a, policy, error);
}

static bool
point_user(struct arena *a, const struct policy *policy, const char *home, struct error *error)
{
    (void)home;
    return point(a, policy, error);
}

/* The directory goes only if it is empty. */
static bool
clean_up(struct arena *a, struct error *error)
{
    (void)error;
    rmdir(text_dirname(a, MACHINE_CONF));
    return true;
}

/* The strongest first. */
static strv
config_files(const struct doctor *d)
{
    struct arena *a = d->arena;
    const char *only = env_get(d->env, "UV_CONFIG_FILE");
    if (only)
        return STRV(a, only);

    const char *directory = text_or(env_get(d->env, "XDG_CONFIG_HOME"), text_path(a, d->user.home, ".config"));
    return STRV(a, text_path(a, directory, USER_CONF), pointed_file(a));
}

/* uv has no command that prints a setting. Variables win over files. */
static const char *
index_in_effect(const struct doctor *d)
{
    const char *index = text_or(env_get(d->env, "UV_DEFAULT_INDEX"), env_get(d->env, "UV_INDEX_URL"));
    strv files = config_files(d);
    EACH (file, files)
        if (!index)
            index = toml_get_string(d->arena, file_text(d->arena, *file), "pip", "index-url");
    return index;
}

static void
check_index(struct doctor *d)
{
    const char *uv = doctor_program(d, "uv");
    if (uv)
        doctor_find_index(d, "uv", uv, index_in_effect(d), "UV_DEFAULT_INDEX, UV_INDEX_URL, or the user's uv.toml");
}

const struct manager_setup uv_setup = {
    .name = "uv",
    .ecosystem = &pypi_ecosystem,
    .wrappers = "uv uvx",
    .registry_variables = "uv_default_index uv_index_url",
    .read_settings = read_settings,
    .default_registry = default_registry,
    .point_machine = point_machine,
    .point_user = point_user,
    .clean_up = clean_up,
    .check_index = check_index,
};
