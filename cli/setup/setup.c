/* `pkgwicket setup` and `pkgwicket disable`. Each step can be run twice, so running either again finishes a job that
 * was cut short. */
#include "cli/command.h"
#include "cli/setup/bundle_setup.h"
#include "cli/setup/discover.h"
#include "cli/setup/kit/edits.h"
#include "cli/setup/managers.h"
#include "cli/setup/sudo.h"
#include "lib/base/url.h"
#include "lib/os/accounts.h"
#include "lib/os/builder.h"
#include "lib/os/system.h"
#include "lib/os/tree.h"
#include "lib/state/daemon.h"
#include "lib/state/layout.h"
#include "lib/state/rules.h"
#include "registry/npm/names.h"
#include "registry/pypi/names.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

typedef VEC(struct user) userv;

static bool
make_accounts(struct arena *a, userv users, struct error *error)
{
    if (!accounts_add_group(a, GATE_GROUP, error) || !accounts_add_service(a, SERVICE_USER, error))
        return false;
    if (!builder_add_accounts(a, error))
        return false;
    EACH (user, users)
        if (!accounts_add_member(a, GATE_GROUP, user, error))
            return false;
    return true;
}

static bool
record_registry(struct arena *a, const struct ecosystem *e, const struct discovery *found, const struct policy *policy,
                struct error *error)
{
    struct url url;
    struct discovery kept = { .upstream = policy_section(policy, e)->upstream.url ? NULL : found->upstream,
                              .folder = strv_has(policy->path, found->folder) ? NULL : found->folder };
    if (url_parse(a, kept.upstream, &url) && !url_is_secure(&url))
        return FAIL(error, "%s's registry, %s, is plain HTTP; set %s.upstream in the policy to an HTTPS address",
                    ecosystem_name(e), kept.upstream, ecosystem_name(e));
    EACH (source, found->sources)
        if (url_parse(a, source->url, &url) && url_is_secure(&url) &&
            (source->scope ? policy_registry_for(policy, e, text_format(a, "%s/", source->scope)) ==
                                 policy_registry_for(policy, e, "")
                           : !policy_registry(policy, e, source->url)))
            PUSH(a, kept.sources, *source);
    if (!kept.upstream && !kept.sources.n && !kept.folder)
        return true;
    const char *path = text_format(a, "%s/10-%s.conf", layout()->policy, ecosystem_name(e));
    for (int n = 2; file_exists(path); n++)
        path = text_format(a, "%s/10-%s_%d.conf", layout()->policy, ecosystem_name(e), n);
    return edits_create(
        path,
        text_format(a, "# From %s's own configuration, by `pkgwicket setup`. A later file overrides it.\n%s",
                    ecosystem_name(e), discovery_render(a, e, &kept)),
        0644, NULL, error);
}

static struct inquiry
inquiry_for(struct invocation *call, const struct user *user, const struct policy *policy,
            const struct ecosystem *ecosystem)
{
    enum { NOBODY = 65534 };
    static const struct user nobody = { .uid = NOBODY, .gid = NOBODY, .name = "nobody", .home = "/" };
    struct inquiry inquiry = { .env = call->env, .user = user };
    /* Once a registry is known, what the agent has since put in its own files must not become policy. */
    if (policy_section(policy, ecosystem)->upstream.url && file_exists(SUDOERS_RULE))
        inquiry.user = NULL;
    if (words_flag(&call->words, "ask-as-nobody") && geteuid() == 0)
        inquiry.stand_in = &nobody;
    return inquiry;
}

static bool
discover(struct invocation *call, const struct user *user, const struct policy *policy, const char **npmrc,
         struct error *error)
{
    struct arena *a = call->arena;
    struct network network = { 0 };
    struct user service;
    if (!daemon_user(a, &service, error) || !network_read(a, layout()->network, &network, error))
        return false;
    const char *before = network_render(a, &network);
    discover_network(a, call->env, &network);
    struct discovery pip = discover_pip(a, inquiry_for(call, user, policy, &pypi_ecosystem),
                                        !policy_section(policy, &pypi_ecosystem)->upstream.url, &network);
    struct discovery npm = discover_npm(a, inquiry_for(call, user, policy, &npm_ecosystem), &network);
    *npmrc = npm.config_file;
    return network_make_readable(a, &network, text_dirname(a, layout()->network), service.gid, error) &&
           (text_eq(before, network_render(a, &network)) ||
            edits_create(layout()->network, network_render(a, &network), 0640,
                         &(struct file_owner){ layout()->owner, service.gid }, error)) &&
           record_registry(a, &pypi_ecosystem, &pip, policy, error) &&
           record_registry(a, &npm_ecosystem, &npm, policy, error);
}

static bool
load_policy(struct arena *a, struct rules *rules, struct error *error)
{
    rules_load(a, rules);
    return !verdict_stops(rules->fault) || FAIL(error, "%s", rules->fault.cause);
}

static bool
open_doors(struct invocation *call, userv users, struct rules *rules, struct error *error)
{
    struct arena *a = call->arena;
    const char *npmrc = NULL;
    bool all = !words_flag(&call->words, "managers-only") && !layout()->private_state;
    return (!all || make_accounts(a, users, error)) && daemon_make_folders(error) && edits_begin(error) &&
           ((policy_section(&rules->policy, &pypi_ecosystem)->upstream.url &&
             policy_section(&rules->policy, &npm_ecosystem)->upstream.url) ||
            door_managers_unpoint(a, error)) &&
           discover(call, users.v, &rules->policy, &npmrc, error) && load_policy(a, rules, error) &&
           (layout()->private_state ? door_private_open(a, &rules->policy, error)
                                    : door_managers_open(a, &rules->policy, npmrc, error)) &&
           (!all || door_sudo_open(a, users.v, error)) && daemon_start(&rules->policy, error);
}

static bool
close_doors(struct arena *a, struct error *error)
{
    if (layout()->private_state ? !door_private_close(a, error)
                                : !door_sudo_close(error) || !door_managers_close(a, error))
        return false;
    strv rest = edits_paths(a);
    EACH (path, rest)
        if (!edits_undo(*path, NULL, error))
            return false;
    daemon_stop();
    if (!layout()->private_state && !accounts_remove_group(a, GATE_GROUP, error))
        say("the group " GATE_GROUP " stays, and grants nothing: %s.", error->text);
    edits_end();
    tree_remove(layout()->run);
    return true;
}

/* The wait is bounded, so that a run that hangs cannot keep root from turning the gate off. */
static int
lock_setup(struct arena *a, struct error *error)
{
    const char *path = text_path(a, layout()->state, "setup.lock");
    umask(022);
    if (!file_make_folder(layout()->state, 0755, NULL, error))
        return -1;
    int fd = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
    for (int tries = 0; fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) < 0; usleep(50000))
        if (++tries == 600)
            fd_close(&fd);
    if (fd < 0)
        error_from_errno(error, "lock %s", path);
    return fd;
}

static void
tell_doors(struct arena *a, const struct policy *policy, userv users)
{
    const char *obstacle = door_sudo_obstacle(a);
    if (obstacle)
        print_line(a, "sudo: off, as %s", obstacle);
    else
        print_line(a, "sudo: on%s%s", users.n ? text_format(a, " for %s", users.v[0].name) : "",
                   door_sudo_no_new_privs() ? ", but no_new_privs keeps sudo from working here" : "");
    print_line(a, "apt:  %s", file_exists(APT_HOOK_FILE) ? "on" : "off, as apt is not installed");
    EACH_SERVED_ECOSYSTEM (e)
        print_line(a, "%s:  %s%s", ecosystem_name(e),
                   policy_section(policy, e)->upstream.url ? "on, with " : "off until it is installed",
                   text_or(policy_section(policy, e)->upstream.url, ""));
    print_line(a, "In a Dockerfile, add what `pkgwicket env` prints as ENV. `pkgwicket doctor` tries each door.");
}

static int
setup(struct invocation *call)
{
    struct arena *a = call->arena;
    static struct rules rules;
    struct error error, ignored;
    userv users = { 0 };
    EACH (given, call->words.options) {
        struct user user;
        if (given->value && !user_by_name(a, given->value, &user))
            return command_usage_error(call, "there is no user \"%s\".", given->value);
        if (given->value)
            PUSH(a, users, user);
    }
    if (layout()->private_state && users.n && (users.n > 1 || users.v[0].uid != geteuid()))
        return command_usage_error(call, "without root, the gate can be set up for the caller alone.");
    if (!door_bundle_prepare(a, &error) || !load_policy(a, &rules, &error))
        return command_fail(&error, EXIT_POLICY);
    AUTO_CLOSE int lock = lock_setup(call->arena, &error);
    bool was_set_up = file_exists(layout()->setup);
    if (lock >= 0 && open_doors(call, users, &rules, &error)) {
        if (layout()->private_state)
            door_private_tell(a, &rules.policy);
        else
            tell_doors(a, &rules.policy, users);
        return 0;
    }
    if (lock >= 0 && !was_set_up && close_doors(a, &ignored))
        error_set(&error, "%s. Everything is as it was", error.text);
    return command_fail(&error, 1);
}

static int
disable(struct invocation *call)
{
    struct error error;
    AUTO_CLOSE int lock = lock_setup(call->arena, &error); /* sudo is put back even without it */
    if (!close_doors(call->arena, &error))
        return command_fail(&error, 1);
    print_line(call->arena, "The gate is off. Its policy, log and approvals are kept.");
    return 0;
}

const struct command setup_command = {
    "setup",
    NULL,
    "Turn the gate on.",
    "Turns every door on: the sudo plugin, the wrappers, the index in the system-wide configuration of pip, uv and "
    "npm, and apt's hook. "
    "It copies each manager's registry into the policy, and proxy, authorities and credentials into network.conf.\n\n"
    "It proves that sudo still works, and puts everything back if not. Run it again after adding a manager, or if it "
    "was cut short.",
    { { "user", "NAME", "Let NAME install through sudo, by putting them in the group pkgwicket. May be repeated." },
      { "managers-only", NULL, "Leave sudo and the accounts alone." },
      { "ask-as-nobody", NULL, "If a manager must be run to learn its settings, run it as the user nobody." } },
    .needs_root = true,
    .run = setup
};

const struct command disable_command = {
    "disable",
    NULL,
    "Turn the gate off.",
    "Restores sudo's and the managers' configuration, keeping edits that were made since, and stops the service. It "
    "needs neither the service nor a valid policy. "
    "The policy, the log and the approvals stay.",
    .needs_root = true,
    .run = disable
};
