#include "lib/state/rules.h"

#include "lib/os/file.h"
#include "lib/os/trusted.h"
#include "lib/state/layout.h"

#include <errno.h>

typedef VEC(struct policy_file) policy_files;

static bool
add_file(struct arena *a, const char *path, bool draft, policy_files *files, struct error *error)
{
    const char *text = draft ? file_text(a, path) : NULL;
    if (draft ? !text && !FAIL(error, "%s is not a text file that can be read", path)
              : !trusted_read(a, path, RULES_MAX_FILE, &text, error))
        return false;
    if (text)
        PUSH(a, *files, (struct policy_file){ path, text });
    return true;
}

static bool
gather(struct arena *a, const char *folder, bool draft, policy_files *files, struct error *error)
{
    strv names;
    if ((!draft && !trusted_path(a, folder, error) && errno != ENOENT) || !file_list(a, folder, &names, error))
        return false;
    if (names.n > RULES_MAX_FILES)
        return FAIL(error, "%s has more than %d files", folder, RULES_MAX_FILES);
    EACH (name, names) {
        size_t before = files->n;
        if (**name == '.' || !text_ends(text_lower(a, *name), ".conf"))
            continue;
        if (!add_file(a, text_path(a, folder, *name), draft, files, error))
            return false;
        if (files->n == before)
            return FAIL(error, "%s/%s is a link that leads nowhere", folder, *name);
    }
    return draft || add_file(a, layout()->launch_policy, false, files, error);
}

static void
load(struct arena *a, const char *folder, bool draft, struct rules *rules)
{
    policy_files files = { 0 };
    struct error unread, unparsed;
    bool read = gather(a, folder, draft, &files, &unread);
    *rules = (struct rules){ 0 };
    bool parsed = policy_parse(a, files.v, read ? files.n : 0, &rules->policy, &unparsed);
    rules->fault = read && parsed ? ALLOW : verdict_policy_error(a, read ? &unparsed : &unread);
}

void
rules_load_policy(struct arena *a, struct rules *rules)
{
    load(a, layout()->policy, false, rules);
}

void
rules_load_draft(struct arena *a, const char *folder, struct rules *rules)
{
    load(a, folder, true, rules);
}

bool
rules_load_decisions(struct arena *a, decisionv *decisions, struct error *error)
{
    const char *text;
    if (!trusted_read(a, layout()->decisions, RULES_MAX_FILE, &text, error))
        return false;
    return !text || decisions_parse(a, text, decisions, error) ||
           FAIL(error, "%s: %s", layout()->decisions, error->text);
}

void
rules_load(struct arena *a, struct rules *rules)
{
    struct error error;
    rules_load_policy(a, rules);
    if (!verdict_stops(rules->fault) && !rules_load_decisions(a, &rules->decisions, &error))
        rules->fault = verdict_policy_error(a, &error);
}
