#include "runner/job/registry.h"

#include "lib/base/url.h"
#include "registry/npm/names.h"
#include "registry/pypi/names.h"

bool
registry_judge_indexes(struct job *job)
{
    struct arena *a = job->arena;
    const struct step *step = job->step;
    const char *first = policy_section(job->policy, step->ecosystem)->upstream.url;
    strv more = { 0 };
    EACH (index, step->indexes) {
        const struct registry *known = policy_registry(job->policy, step->ecosystem, index->url);
        if ((index_is_local(index) && !step->elevated) ||
            !job_add(job, step_index_hold(a, step->ecosystem, index, job->policy)) || !known || index->scope)
            continue;
        if (index->class == OPTION_LINKS && step->elevated)
            job_add(job, verdict_stop(a, REASON_BAD_OPTION, "Name it with --extra-index-url, or install without sudo.",
                                      "root's pip reads no --find-links page."));
        else if (index->class == OPTION_INDEX)
            first = known->url;
        else if (index->class == OPTION_MORE_INDEX)
            strv_add_once(a, &more, known->url);
    }
    if (step->ecosystem == &npm_ecosystem)
        job->npm_registry = first;
    job->registries = STRV(a, step->ecosystem == &pypi_ecosystem ? first : NULL);
    EACH (url, more)
        strv_add_once(a, &job->registries, *url);
    return !job->stops.n;
}

const char *
registry_pip_url(const struct job *job, const char *base, const char *url)
{
    const struct registry *registry = policy_registry(job->policy, &pypi_ecosystem, url);
    bool upstream = !registry || registry == &policy_section(job->policy, &pypi_ecosystem)->upstream;
    return text_format(job->arena, "%s" URL_GATE_SEGMENT "/pip/%s/", base,
                       upstream ? "simple" : registry_id(job->arena, registry));
}

static struct json *
question_for(struct job *job, const struct package *package, const struct asking *asking)
{
    struct arena *a = job->arena;
    struct json *item = json_object(a);
    struct url url;
    json_put_text(a, item, "name", package->name);
    json_put_text(a, item, "range", package->range);
    json_put_bool(a, item, "conditional", package->conditional);
    if (package->locked) {
        json_put_bool(a, item, "locked", true);
        json_put_text(a, item, "source", package->source);
        json_put(a, item, "hashes", json_strings(a, package->hashes));
        json_put_bool(a, item, "rerouted",
                      url_parse(a, package->source, &url) && text_eq(url.host, asking->rerouted_host));
    } else {
        json_put_bool(a, item, "typed", !asking->unsatisfied);
        json_put_bool(a, item, "unsatisfied", asking->unsatisfied);
        json_put_bool(a, item, "build",
                      strv_has(job->step->builds, ":all:") || strv_has(job->step->builds, package->name));
    }
    return item;
}

bool
registry_judge(struct job *job, packagev packages, struct asking asking)
{
    struct arena *a = job->arena;
    struct json *request = client_request(a, "judge"), *list = json_array(a);
    strv names = { 0 };
    EACH (package, packages) {
        /* A marker may rule it out here. If the manager does want it, the index judges it. */
        if (package->origin != ORIGIN_REGISTRY || (package->conditional && !package->locked))
            continue;
        json_put(a, list, NULL, question_for(job, package, &asking));
        PUSH(a, names, package->name);
    }
    if (!names.n && !json_first(asking.expected))
        return !job->stops.n;
    json_put_text(a, request, "ecosystem", ecosystem_name(job->step->ecosystem));
    json_put(a, request, "registries", json_strings(a, job->registries));
    json_put(a, request, "packages", list);
    json_put(a, request, "expected", job->request->dry ? NULL : asking.expected);
    json_put_bool(a, request, "prefetch", !job->request->dry && !asking.unsatisfied);

    size_t i = 0;
    JSON_EACH (result, json_get(job_ask(job, request), "packages")) {
        if (i < names.n && json_get_text(result, "version"))
            PUSH(a, job->expected, (struct installed){ names.v[i], json_get_text(result, "version") });
        if (i < names.n && json_get_bool(result, "build"))
            strv_add_once(a, &job->step->builds, names.v[i]);
        i++;
    }
    return !job->stops.n;
}

void
registry_judge_bundled(struct job *job, packagev bundled)
{
    struct arena *a = job->arena;
    struct json *request = client_request(a, "names"), *list = json_array(a);
    EACH (package, bundled) {
        struct json *item = json_object(a);
        json_put_text(a, item, "name", package->name);
        json_put_text(a, item, "version", package->range);
        json_put_text(a, item, "carrier", "a package of the lockfile");
        json_put(a, list, NULL, item);
    }
    json_put_text(a, request, "ecosystem", ecosystem_name(job->step->ecosystem));
    json_put(a, request, "packages", list);
    if (bundled.n && !job->stops.n)
        job_ask(job, request);
}

void
registry_judge_output(struct job *job, const char *output, const char *marker, bool unsatisfied)
{
    struct arena *a = job->arena;
    struct step found = { .ecosystem = job->step->ecosystem };
    for (const char *at = text_without_colours(a, output); (at = strstr(at, marker)) && found.packages.n < 100;) {
        at += strlen(marker);
        char *spec = text_trim(a, text_slice(a, at, strcspn(at, ";\r\n")));
        const char *asker = strstr(spec, " (from ");
        spec[asker ? (size_t)(asker - spec) : strlen(spec) - text_ends(spec, ".")] = '\0';
        step_add_package(a, &found, spec);
    }
    EACH (package, found.packages)
        package->listed = true;
    registry_judge(job, found.packages, (struct asking){ .unsatisfied = unsatisfied });
}

static bool
mentions(struct arena *a, const char *output, const char *name)
{
    strv words = text_split(a, output, TEXT_SPACE "`'\"<>=!~,;:()[]");
    EACH (word, words)
        if (text_eq(pypi_ecosystem.name_normal(a, *word), name))
            return true;
    return false;
}

static void
find_cause(struct job *job, const struct json *report, const char *output)
{
    struct arena *a = job->arena;
    verdictv hidden = { 0 };
    verdicts_from_json(a, &hidden, json_get(report, "hidden"));
    registry_judge_output(job, output,
                          job->step->ecosystem == &npm_ecosystem ? "No matching version found for "
                                                                 : "No matching distribution found for ",
                          true);
    EACH (v, hidden) /* uv quotes the reason of each yanked release that was in its way */
        if (strstr(output, "No solution found") && strstr(output, "pkgwicket:") && mentions(a, output, v->subject.name))
            job_add(job, *v);
    if (strstr(output, "EALLOWREMOTE") || strstr(output, "EALLOWGIT"))
        job_add(job, verdict_stop(
                         a, REASON_FOREIGN_SOURCE,
                         "Name that source in an `npm install` of its own, to get a hold that a person can approve.",
                         "a dependency names a URL or a git repository, which npm's error above shows."));
}

const struct json *
registry_explain(struct job *job, int status, const char *output)
{
    struct arena *a = job->arena;
    struct json *request = client_request(a, "report"), *typed = json_object(a);
    struct error error;
    if (job->stops.n || job->interrupted)
        return NULL;
    EACH (package, job->step->packages)
        if (package->origin == ORIGIN_REGISTRY)
            json_put_text(a, typed, package->name, package->range);
    json_put(a, request, "installed", installed_to_json(a, job->record.installed));
    json_put(a, request, "typed", typed);
    /* With the caller's own rights, what npm has fetched is the best account of what it has installed. */
    json_put_bool(a, request, "as_fetched", status == 0 && !job->step->elevated);
    const struct json *report = client_ask(a, &job->client, request, -1, 120, &error);
    if (!report && job->step->action != ACTION_EXECUTE)
        job_fault(job, &error);

    verdictv stops = { 0 };
    verdicts_from_json(a, &stops, json_get(report, "stops"));
    EACH (v, stops) /* that a name is missing is the registry's word, and matters only if it was needed */
        if (v->reason != REASON_NOT_FOUND || (status && job->step->action != ACTION_EXECUTE))
            job_add(job, *v);
    if (status == 0) {
        strv_extend(a, &job->notes, json_get_strings(a, report, "notes"));
        verdicts_from_json(a, &job->record.observed, json_get(report, "observed"));
    } else if (report && !job->stops.n && !job->step->no_index) {
        find_cause(job, report, output);
    }
    return report;
}
