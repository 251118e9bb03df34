/* The methods: each names its parameters, and hands them to cli/api.h. */
#include "cli/tool/rpc.h"

#include "lib/base/date.h"
#include "lib/base/json_read.h"

#include <errno.h>
#include <unistd.h>

enum { USUAL_LAST = 100, MAX_LAST = 10000 };

/* clang-format off */
#define PACKAGE_PARAMS(required)                                                                                       \
    { "ecosystem", RPC_TEXT, required, "apt pip npm",                                                                  \
      "apt for system programs and libraries, pip for Python, npm for JavaScript.", .judged = true },                  \
    { "names", RPC_TEXTS, required, NULL,                                                                              \
      "Exact registry names, one in each string, with a version if one is needed: \"jq\", \"httpx==0.28.1\", "         \
      "\"typescript@5\". Not import names, options or paths.", API_INSTALL_MAX_NAMES, true },                          \
    { "scope", RPC_TEXT, false, "machine project",                                                                     \
      "machine (the default) installs for the whole system. project adds a dependency to the project in cwd, with "    \
      "`uv add` or `npm install --save`, and updates its manifest and lockfile." },                                    \
    { "cwd", RPC_TEXT, false, NULL, "The project's folder, as an absolute path." }
/* clang-format on */

const struct rpc_param rpc_install_params[] = { PACKAGE_PARAMS(true), { 0 } };

const struct rpc_param rpc_check_params[] = {
    PACKAGE_PARAMS(false),
    { "command", RPC_TEXTS,
      .description = "In the place of ecosystem and names: a whole command as its words, such as "
                     "[\"sudo\", \"apt-get\", \"install\", \"jq\"]." },
    { "offline", RPC_FLAG, .description = "Apply only the grammar and the policy's lists, and ask no registry." },
    { 0 }
};

static const struct rpc_param no_params[] = { { 0 } };
static const struct rpc_param approve_params[] = { { "id", RPC_TEXT, true }, { "for", RPC_TEXT }, { 0 } };
static const struct rpc_param reject_params[] = { { "id", RPC_TEXT, true }, { "why", RPC_TEXT }, { 0 } };
static const struct rpc_param log_params[] = { { "last", RPC_COUNT, .most = MAX_LAST },
                                               { "since", RPC_TEXT },
                                               { "user", RPC_TEXT },
                                               { "verdict", RPC_TEXT, .choices = "allow hold refuse pass" },
                                               { "reason", RPC_TEXT },
                                               { "ecosystem", RPC_TEXT, .choices = "apt pip npm" },
                                               { "name", RPC_TEXT },
                                               { "run_id", RPC_TEXT },
                                               { "door", RPC_TEXT },
                                               { 0 } };

static const char *
text_param(const struct rpc_call *call, const char *name)
{
    return json_get_text(call->params, name);
}

static struct api_install
install_of(const struct rpc_call *call)
{
    return (struct api_install){ .ecosystem = text_param(call, "ecosystem"),
                                 .names = json_get_strings(call->arena, call->params, "names"),
                                 .env = call->env,
                                 .project = text_eq(text_param(call, "scope"), "project"),
                                 .progress = call->progress,
                                 .context = call->context };
}

static const struct json *
call_install(struct rpc_call *call)
{
    struct api_install install = install_of(call);
    return api_install(call->arena, &install);
}

static const struct json *
call_check(struct rpc_call *call)
{
    struct api_install install = install_of(call);
    struct api_check check = { .words = json_get_strings(call->arena, call->params, "command"),
                               .env = call->env,
                               .offline = json_get_bool(call->params, "offline") };
    int status;
    if (check.words.n ? install.ecosystem || install.names.n || install.project
                      : !install.ecosystem || !install.names.n)
        return rpc_fail(call, RPC_INVALID_PARAMS, "check takes either \"ecosystem\" and \"names\", or \"command\"");
    return check.words.n ? api_check(call->arena, &check, &status)
                         : api_install_check(call->arena, &install, check.offline);
}

static const struct json *
call_pending(struct rpc_call *call)
{
    return api_pending(call->arena, &call->failure);
}

static const struct json *
call_decide(struct rpc_call *call)
{
    time_t seconds = 0;
    if (text_param(call, "for") && (!duration_parse(text_param(call, "for"), &seconds) || !seconds))
        return rpc_fail(call, RPC_INVALID_PARAMS, "\"for\" must be a number with a unit, such as 7d or 36h");
    return api_decide(call->arena, call->method, text_param(call, "id"), seconds, text_param(call, "why"),
                      &call->failure);
}

struct collection {
    struct arena *arena;
    struct json *records;
};

static void
collect(void *context, const struct json *record)
{
    SCRATCH(scratch);
    const struct collection *c = context;
    json_put(c->arena, c->records, NULL, json_parse(c->arena, json_render(&scratch, record)));
}

static const struct json *
call_log(struct rpc_call *call)
{
    const char *since = text_param(call, "since");
    long long last = json_get_number(call->params, "last");
    struct collection collection = { call->arena, json_array(call->arena) };
    struct api_log_filter filter = { .user = text_param(call, "user"),
                                     .verdict = text_param(call, "verdict"),
                                     .reason = text_param(call, "reason"),
                                     .ecosystem = text_param(call, "ecosystem"),
                                     .name = text_param(call, "name"),
                                     .run_id = text_param(call, "run_id"),
                                     .door = text_param(call, "door"),
                                     .last = last ? (size_t)last : USUAL_LAST };
    time_t ago;
    if (since && !(filter.since = duration_parse(since, &ago) ? time(NULL) - ago : date_parse(since)))
        return rpc_fail(call, RPC_INVALID_PARAMS,
                        "\"since\" must be a day such as 2026-01-15, or a duration such as 2h");
    return api_log(&filter, collect, &collection, &call->failure) ? collection.records : NULL;
}

static const struct json *
call_hosts(struct rpc_call *call)
{
    return api_hosts(call->arena, &call->failure);
}

static const struct json *
call_version(struct rpc_call *call)
{
    return api_version(call->arena);
}

static const struct method {
    const char *name;
    const struct rpc_param *params;
    const struct json *(*call)(struct rpc_call *call);
} methods[] = {
    { "install", rpc_install_params, call_install },
    { "check", rpc_check_params, call_check },
    { "pending", no_params, call_pending },
    { "approve", approve_params, call_decide },
    { "reject", reject_params, call_decide },
    { "log", log_params, call_log },
    { "hosts", no_params, call_hosts },
    { "version", no_params, call_version },
};

static const struct json *
invoke(struct rpc_call *call, const struct method *method)
{
    if (!rpc_params_check(call, method->params))
        return NULL;
    const char *cwd = text_param(call, "cwd");
    if (cwd && chdir(cwd) < 0)
        return rpc_fail(call, RPC_INVALID_PARAMS, "\"cwd\" must be a folder: %.300s: %s", cwd, strerror(errno));
    const struct json *result = method->call(call);
    if (!result && !call->code)
        call->code = RPC_FAILED;
    return result;
}

const struct json *
rpc_dispatch(struct rpc_call *call)
{
    strv names = { 0 };
    for (size_t i = 0; i < COUNT(methods); i++) {
        if (text_eq(methods[i].name, call->method))
            return invoke(call, &methods[i]);
        PUSH(call->arena, names, methods[i].name);
    }
    return rpc_fail(call, RPC_NO_METHOD, "there is no method \"%.100s\"; there are %s", call->method,
                    strv_join(call->arena, names, ", "));
}
