#include "cli/api.h"
#include "cli/command.h"
#include "lib/base/url.h"
#include "lib/os/system.h"
#include "registry/apt/names.h"
#include "registry/apt/sources.h"

static void
add_host(struct arena *a, strv *hosts, const char *address)
{
    struct url url;
    const char *scheme = address ? strstr(address, "http") : NULL; /* apt also has tor+https: and mirror+http: */
    if (scheme && scheme < address + strcspn(address, ":") && url_parse(a, scheme, &url))
        strv_add_once(a, hosts, url.host);
}

const struct json *
api_hosts(struct arena *a, struct api_failure *failure)
{
    struct rules rules;
    strv hosts = { 0 }, warnings = { 0 };
    rules_load_policy(a, &rules);
    if (verdict_stops(rules.fault)) {
        failure->status = EXIT_POLICY;
        error_set(&failure->error, "%s", rules.fault.cause);
        return NULL;
    }
    strv archives = policy_section(&rules.policy, &apt_ecosystem)->enabled ? apt_sources_uris(a) : (strv){ 0 };
    EACH (archive, archives)
        add_host(a, &hosts, *archive);
    EACH_SERVED_ECOSYSTEM (e) {
        const struct policy_section *p = policy_section(&rules.policy, e);
        add_host(a, &hosts, p->enabled ? p->upstream.url : NULL);
        add_host(a, &hosts, p->enabled ? p->dates : NULL);
        EACH (source, p->sources)
            add_host(a, &hosts, p->enabled ? source->url : NULL);
    }
    add_host(a, &hosts, rules.policy.log_url);

    const struct json *answer = api_ask(a, client_request(a, "probe"), true, failure);
    if (!answer)
        PUSH(a, warnings, text_copy(a, failure->error.text));
    add_host(a, &hosts, json_get_text(answer, "proxy"));
    JSON_EACH (registry, json_get(answer, "registries")) {
        JSON_EACH (file, json_get(registry, "files"))
            add_host(a, &hosts, json_text(file));
        if (!json_first(json_get(registry, "files")))
            PUSH(a, warnings,
                 text_format(a, "%s: %s", json_get_text(registry, "url"),
                             text_or(json_get_text(registry, "failure"), "it has none of the names that were tried")));
    }
    struct json *result = json_object(a);
    strv_sort(hosts);
    json_put(a, result, "hosts", json_strings(a, hosts));
    json_put(a, result, "warnings", json_strings(a, warnings));
    return result;
}

static int
run(struct invocation *call)
{
    struct api_failure failure;
    const struct json *result = api_hosts(call->arena, &failure);
    if (!result)
        return command_fail(&failure.error, failure.status);
    if (words_flag(&call->words, "json"))
        print_json(call->arena, result);
    else
        JSON_EACH (host, json_get(result, "hosts"))
            print_line(call->arena, "%s", host->text);
    JSON_EACH (warning, json_get(result, "warnings"))
        say("a host of files may be missing. %s.", warning->text);
    return 0;
}

const struct command hosts_command = {
    "hosts",
    NULL,
    "Print the hosts that installs need.",
    "For the network's allow-list: apt's archives, the upstreams and sources, the hosts that their files are served "
    "from, the proxy and the log's collector. "
    "Each registry is asked about one package to find its files, so run this before the network is cut down.",
    { JSON_OPTION },
    .run = run
};
