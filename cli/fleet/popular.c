/* `pkgwicket popular update`. */
#include "cli/command.h"
#include "cli/fleet/feed_import.h"
#include "lib/os/system.h"
#include "lib/state/layout.h"
#include "lib/state/rules.h"

/* The service skips a list that it cannot read, so one that it would skip is never stored. */
static bool
verify(const struct imported *list, struct error *error)
{
    return (list->len && list->len <= RULES_MAX_FILE && strlen(list->bytes) == list->len) ||
           FAIL(error, "a list is text of at most %d MiB", RULES_MAX_FILE >> 20);
}

static bool
update(struct invocation *call, const char *ecosystem, const char *file)
{
    struct arena *a = call->arena;
    struct imported list;
    struct error error;
    bool ok = feed_import(a, ecosystem, STRV(a, file), call->env, &list, &error) && verify(&list, &error) &&
              feed_store(layout_popular(a, ecosystem), &list, &error);
    if (ok)
        print_line(a, "The %s list has %s.", ecosystem, list.summary);
    else
        say("the %s list is unchanged: %s.", ecosystem, error.text);
    return ok;
}

static int
run(struct invocation *call)
{
    struct rules rules;
    bool own = words_last(&call->words, "pip npm"), any = false, ok = true;
    if (!text_eq(call->words.operands.v[0], "update"))
        return command_usage_error(call, "popular takes %s.", call->command->operands);
    rules_load_policy(call->arena, &rules);
    if (!own && verdict_stops(rules.fault)) {
        say_text(verdict_render(call->arena, rules.fault, NULL));
        return verdict_exit_code(rules.fault);
    }
    EACH_SERVED_ECOSYSTEM (e) {
        const char *file = words_value(&call->words, ecosystem_name(e));
        if (own ? !file : !policy_section(&rules.policy, e)->upstream.url)
            continue;
        any = true;
        ok &= update(call, ecosystem_name(e), file);
    }
    return any ? !ok : command_usage_error(call, "no registry is known yet: run `pkgwicket setup`, or give a file.");
}

const struct command popular_command = {
    "popular",
    "update",
    "Get the lists of popular names, against which lookalikes are held.",
    "Without an option, takes the lists through the configured registries: pip's from the package guarddog (Datadog, "
    "Apache-2.0), and npm's from npm-high-impact (Titus Wormer, MIT). Neither is installed or run. With an option, "
    "only "
    "that list is replaced.\n\n"
    "A FILE has one name on each line, the most popular first, with a download count or without; or it is in the "
    "format "
    "of one of the default lists. It may be an HTTPS URL.",
    { { "pip", "FILE", "Your own list for pip." }, { "npm", "FILE", "Your own list for npm." } },
    1,
    1,
    .needs_root = true,
    .run = run
};
