#include "cli/api.h"
#include "cli/command.h"
#include "cli/setup/discover.h"
#include "lib/os/file.h"
#include "lib/os/system.h"
#include "lib/state/daemon.h"
#include "lib/state/layout.h"
#include "lib/state/rules.h"
#include "registry/pypi/names.h"
#include "runner/recover.h"

#include <unistd.h>

/* These files lie with the socket, and so last until the guest ends. What a later call leaves out stays as it was. */
static bool
write_launch_files(struct invocation *call, const char *run_id, bool from_env, struct error *error)
{
    struct arena *a = call->arena;
    const struct layout *l = layout();
    struct network network = { 0 };
    struct buf text = { .arena = a };
    struct user service;
    if (!daemon_user(a, &service, error) || !daemon_make_folders(error))
        return false;
    strv old = text_lines(a, file_text(a, l->launch_policy));
    EACH (line, old)
        if (text_starts(*line, "run_id") ? !run_id : !from_env)
            buf_printf(&text, "%s\n", *line);
    if (run_id)
        buf_printf(&text, "run_id = %s;\n", conf_quote(a, run_id));
    EACH_SERVED_ECOSYSTEM (e) {
        if (!from_env)
            break;
        struct discovery found = discover_from_env(a, e, call->env, &network);
        buf_puts(&text, discovery_render(a, e, &found));
    }
    discover_network(a, call->env, &network);
    return policy_parse(a, &(struct policy_file){ "the environment", buf_text(&text) }, 1, NEW(a, struct policy),
                        error) &&
           (!from_env ||
            (network_make_readable(a, &network, l->run, service.gid, error) &&
             file_replace(l->launch_network, network_render(a, &network), strlen(network_render(a, &network)), 0640,
                          &(struct file_owner){ l->owner, service.gid }, error))) &&
           file_put(l->launch_policy, buf_text(&text), 0644, error);
}

static int
run(struct invocation *call)
{
    struct arena *a = call->arena;
    struct api_failure failure;
    const char *run_id = words_value(&call->words, "run-id");
    bool from_env = words_flag(&call->words, "from-env"), if_running = words_flag(&call->words, "if-running");
    if (call->words.options.n && geteuid() != layout()->owner)
        return command_fail(&(struct error){ "only root may give start any option" }, EXIT_REFUSE);
    if (run_id && (!*run_id || strlen(run_id) > 200 || !text_eq(run_id, text_printable(a, run_id))))
        return command_usage_error(call, "a run id has 1 to 200 printable characters.");
    if ((run_id || from_env) && !write_launch_files(call, run_id, from_env, &failure.error))
        return command_fail(&failure.error, EXIT_POLICY);
    if (geteuid() == 0) {
        struct rules rules;
        rules_load_policy(a, &rules);
        recover_all(&rules.policy);
    }
    if (words_flag(&call->words, "restart") && !daemon_stop() && if_running)
        return 0;
    const struct json *status = api_ask(a, client_request(a, "status"), false, &failure);
    if (!status)
        return command_fail(&failure.error, failure.status);
    if (json_get_text(status, "fault"))
        say("the service is up, but refuses every install: %s", json_get_text(status, "fault"));
    else if (!json_get_number(status, "port"))
        say("the service is up, but another program has its fixed port. End that one, or set `port` in the policy and "
            "run `pkgwicket setup`; then `pkgwicket start --restart`.");
    return json_get_text(status, "fault") ? EXIT_POLICY : 0;
}

const struct command start_command = {
    "start",
    NULL,
    "Start the service.",
    "Starts pkgwicketd unless it is up. sudo, the wrappers and apt's hook do so by themselves; a manager that is "
    "started past them needs it to be up already. "
    "Any member of the group pkgwicket may run this; the options are root's.",
    { { "run-id", "ID", "Put ID into every record from now on." },
      { "from-env", NULL,
        "Take the proxy, the authorities and the registries from the usual variables, such as HTTPS_PROXY, "
        "SSL_CERT_FILE, PIP_INDEX_URL and NPM_CONFIG_REGISTRY." },
      { "restart", NULL, "End a running service first." },
      { "if-running", NULL, "With --restart: do not start one that was down." } },
    .run = run
};
