#include "manager/corepack/driver/fetch.h"

#include "lib/state/layout.h"
#include "manager/npm/driver/reroute.h"
#include "runner/job/ask.h"
#include "runner/job/directory.h"
#include "runner/job/launch.h"
#include "runner/job/registry.h"

/* It follows the definition of `gate`. */
static const char *const module_lines[] = {
    "const fetch = globalThis.fetch",
    "globalThis.fetch = (input, { headers, method } = {}) => {",
    "  const url = String(input).replace(/#.*/, '')",
    "  const atGate = url.startsWith(gate.url) ? url : `${gate.url}tarball/${encodeURIComponent(url)}`",
    "  return fetch(atGate, { method, headers: { accept: headers?.Accept ?? '*/*' } })",
    "}",
    "",
    "// corepack starts a manager in its own process, as Node has started corepack. That is a request of its own.",
    "const Module = require('module'), runMain = Module.runMain",
    "Module.runMain = (...args) => {",
    "  Module.runMain = (script) => {",
    "    if (gate.onlyFetches) return",
    "    const env = { ...process.env, ...gate.callers }",
    "    for (const name in env) if (env[name] === null) delete env[name]",
    "    const words = [/^[a-z]+/.exec(require('path').basename(script))[0], ...process.argv.slice(2)]",
    "    const how = { argv0: 'corepack', env, stdio: 'inherit' }",
    "    const ended = require('child_process').spawnSync(gate.cli, words, how)",
    "    process.exit(ended.status ?? 1)",
    "  }",
    "  return runMain(...args)",
    "}",
    "",
    NULL,
};

static const char *
module_text(const struct job *job, bool only_fetches)
{
    struct arena *a = job->arena;
    struct json *callers = json_object(a);
    json_put_text(a, callers, "NODE_OPTIONS", env_get(job->env, "NODE_OPTIONS"));
    json_put_text(a, callers, "COREPACK_NPM_REGISTRY", env_get(job->env, "COREPACK_NPM_REGISTRY"));

    struct json *gate = json_object(a);
    json_put_text(a, gate, "url", job_url(job, ""));
    json_put_text(a, gate, "cli", layout()->cli);
    json_put_bool(a, gate, "onlyFetches", only_fetches);
    json_put(a, gate, "callers", callers);
    return text_format(a, "const gate = %s\n%s", json_render(a, gate), strv_join(a, strv_of(a, module_lines), "\n"));
}

/* yarn's own site has these tags. The registry calls that release `latest`. */
static strv
with_registrys_tags(struct arena *a, strv args)
{
    args = strv_from(a, args, 0);
    EACH (word, args)
        if (text_among(*word, "yarn@stable yarn@berry"))
            *word = "yarn@latest";
    return args;
}

int
corepack_fetch(struct job *job)
{
    struct arena *a = job->arena;
    bool only_fetches = text_eq(job->step->verb, COREPACK_FETCH_FIRST);
    const char *module = job_write(job, "corepack.cjs", module_text(job, only_fetches));
    if (!module)
        return EXIT_UNAVAILABLE;
    npm_node_require(a, module, &job->env);
    env_set(a, &job->env, "COREPACK_NPM_REGISTRY", job_url(job, "npm"));

    /* A failure that is not the gate's happens again in the command that follows, which reports it. */
    struct launch launch = { .args = with_registrys_tags(a, job->step->args), .hushed = only_fetches };
    int status = launch_run(job, &launch);
    registry_explain(job, status, buf_text(&launch.output));
    return status;
}
