#include "manager/npm/driver/reroute.h"

#include "lib/base/url.h"
#include "lib/state/layout.h"
#include "registry/npm/paths.h"
#include "runner/job/directory.h"

/* It follows the definition of `gate`, and uses only Node's public interface and the headers that npm sends. */
static const char *const module_lines[] = {
    "const http = require('http'), https = require('https'), processes = require('child_process')",
    "const pick = (names) => Object.fromEntries(names.map((name) => [name, process.env[name]]))",
    "",
    "const own = pick(['NODE_OPTIONS']), original = pick(Object.keys(gate.settings))",
    "Object.assign(process.env, gate.settings)",
    "if (gate.nodeOptions === null) delete process.env.NODE_OPTIONS",
    "else process.env.NODE_OPTIONS = gate.nodeOptions",
    "",
    "const send = http.request, agent = new http.Agent({ keepAlive: true, maxSockets: 15 })",
    "const sentBack = new Set() // in record mode, the URLs that the gate leaves to npm",
    "const header = (options, name) => String(options?.headers?.[name])",
    "for (const client of [http, https]) {",
    "  const request = client.request",
    "  client.request = (options, ...rest) => {",
    "    const isTarball = header(options, 'pacote-req-type') === 'tarball'",
    "    const sparesGit = gate.recordsOnly || gate.approved.length > 0",
    "    const isSpared = sparesGit && header(options, 'pacote-pkg-id').startsWith('git:')",
    "    if (!isTarball || isSpared || options.host === `127.0.0.1:${gate.port}`) return request(options, ...rest)",
    "",
    "    const login = options.auth ? `${options.auth}@` : ''",
    "    const url = `${options.protocol}//${login}${options.host}${options.path}`",
    "    if (sentBack.has(url)) return request(options, ...rest)",
    "    const noteAnswer = ({ statusCode }) => gate.recordsOnly && statusCode === 307 && sentBack.add(url)",
    "",
    "    const { authorization, ...headers } = options.headers",
    "    const path = gate.path + encodeURIComponent(url)",
    "    return send({ host: '127.0.0.1', port: gate.port, path, headers, agent, timeout: options.timeout }, ...rest)",
    "      .prependListener('response', noteAnswer)",
    "  }",
    "}",
    "",
    "const isRemote = (word) => /^([a-z+]+:\\/\\/|git@)/.test(word)",
    "const isUnapproved = (word) => isRemote(word) && !gate.approved.some((url) => word.startsWith(url))",
    "const spawn = processes.spawn",
    "processes.spawn = (file, args, options) => {",
    "  if (!Array.isArray(args)) return spawn(file, args, options)",
    "  const env = { ...(options?.env ?? process.env), ...original }",
    "  if (file === process.execPath) Object.assign(env, own) // the npm that prepares a repository",
    "  if (/(^|\\/)git$/.test(file) && args.some(isUnapproved)) Object.assign(env, gate.gitVariables)",
    "",
    "  // npm 10 forgets its script-shell when it prepares a repository.",
    "  const prepares = env.npm_lifecycle_event === 'prepare' && /git-clone/.test(options?.cwd)",
    "  return spawn(prepares && /(^|\\/)sh$/.test(file) ? gate.scriptShell : file, args, { ...options, env })",
    "}",
    "",
    NULL,
};

/* These are right only with the module, so it is the module that sets them. */
static struct json *
settings_for(struct arena *a, struct npm_reroute how)
{
    struct json *settings = json_object(a);
    json_put_text(a, settings, "npm_config_replace_registry_host", "never");
    json_put_text(a, settings, "npm_config_allow_remote", "all");
    if (how.allows_git)
        json_put_text(a, settings, "npm_config_allow_git", "all");
    return settings;
}

static struct json *
variables_to_json(struct arena *a, strv variables)
{
    struct json *object = json_object(a);
    EACH (entry, variables) {
        const char *name = env_name(a, *entry);
        json_put_text(a, object, name, env_get(variables, name));
    }
    return object;
}

static const char *
module_text(const struct job *job, struct npm_reroute how, const char *node_options)
{
    struct arena *a = job->arena;
    struct json *gate = json_object(a);
    json_put_number(a, gate, "port", job->port);
    json_put_bool(a, gate, "recordsOnly", job->records_only);
    json_put_text(a, gate, "path", URL_GATE_SEGMENT NPM_TARBALL_PATH);
    json_put_text(a, gate, "scriptShell", layout()->script_shell);
    json_put_text(a, gate, "nodeOptions", node_options);
    json_put(a, gate, "settings", settings_for(a, how));
    json_put(a, gate, "gitVariables", variables_to_json(a, how.git_variables));
    json_put(a, gate, "approved", json_strings(a, how.approved_repositories));
    return text_format(a, "const gate = %s\n%s", json_render(a, gate), strv_join(a, strv_of(a, module_lines), "\n"));
}

/* As one word of NODE_OPTIONS. */
static const char *
quoted(struct arena *a, const char *path)
{
    return text_format(a, "\"%s\"", text_replace(a, text_replace(a, path, "\\", "\\\\"), "\"", "\\\""));
}

void
npm_node_require(struct arena *a, const char *module, strv *env)
{
    const char *options = text_or(env_get(*env, "NODE_OPTIONS"), "");
    env_set(a, env, "NODE_OPTIONS", text_format(a, "--require %s %s", quoted(a, module), options));
}

bool
npm_reroute(struct job *job, struct npm_reroute how, strv *env)
{
    struct arena *a = job->arena;
    const char *node_options = env_get(*env, "NODE_OPTIONS");
    const char *text = module_text(job, how, node_options);
    const char *path;
    if (job->step->elevated)
        path = job_give(job, "reroute.cjs", text);
    else
        path = job_write(job, "reroute.cjs", text);
    if (!path)
        return false;

    npm_node_require(a, path, env);
    return true;
}
