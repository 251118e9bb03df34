#include "manager/npm/driver/pins.h"

#include "lib/base/shell.h"
#include "lib/os/file.h"
#include "manager/npm/driver/members.h"
#include "registry/npm/lockfile.h"
#include "registry/npm/names.h"

#define MODULES "node_modules/"

/* MEMBER is its directory within the workspace, or NULL for the root. */
static void
read_manifest(struct arena *a, const struct npm_workspace *workspace, const char *directory, const char *member,
              struct project_pins *project)
{
    JSON_EACH (list, file_json(a, text_path(a, directory, "package.json"))) {
        if (!json_is(list, JSON_OBJECT) || !text_among(list->key, "dependencies devDependencies optionalDependencies"))
            continue;
        JSON_EACH (item, list) {
            struct wish wish = { .declared = true };
            if (!json_text(item) || verdict_stops(npm_dependency(a, item->key, item->text, &wish.package)))
                continue;
            if (member)
                wish.option = text_format(a, "--workspace=%s", member);
            if (wish.package.origin == ORIGIN_REGISTRY && !table_get(&workspace->members, wish.package.name))
                PUSH(a, project->declared, wish);
        }
    }
}

void
npm_pins_read(struct arena *a, const struct npm_workspace *workspace, struct project_pins *project)
{
    const char *root = workspace->root;
    if (!root || !workspace->lockfile)
        return;
    project->lockfile = workspace->lockfile;
    const struct json *lock = file_json(a, project->lockfile);

    struct step locked = { 0 };
    lockfile_npm(a, lock, NULL, &locked);
    EACH (package, locked.packages)
        if (package->origin == ORIGIN_REGISTRY)
            PUSH(a, project->locked, (struct installed){ package->name, package->range });

    read_manifest(a, workspace, root, NULL, project);
    const char *inside = text_format(a, "%s/", text_or(file_real(a, root), root));
    strv members = npm_members(a, root, file_json(a, text_path(a, root, "package.json")));
    EACH (member, members)
        read_manifest(a, workspace, *member, text_or(text_after(*member, inside), *member), project);
}

/* With --package-lock-only npm installs nothing, so the pins that are still held do not stop it. */
static strv
command_for(struct arena *a, const struct project_pins *project, const char *verb)
{
    strv words = STRV(a, "npm", verb, "--package-lock-only");
    const char *root = text_dirname(a, project->lockfile);
    if (!text_eq(file_real(a, root), file_real(a, ".")))
        PUSH(a, words, text_format(a, "--prefix=%s", root));
    return words;
}

static const char *
specifier_for(struct arena *a, const struct redeclared *change)
{
    const struct package *package = &change->wish->package;
    if (package->alias)
        return text_format(a, "%s@npm:%s@%s", package->alias, package->name, change->version);
    return text_format(a, "%s@%s", package->name, change->version);
}

/* All of one manifest's go into one command, as npm resolves the whole tree each time. */
static const char *
redeclaring_command(struct arena *a, const struct repinning *repinning, const char *member_option)
{
    strv words = command_for(a, repinning->project, "install");
    if (*member_option)
        PUSH(a, words, member_option);

    strv specifiers = { 0 };
    EACH (change, repinning->redeclared) {
        if (!text_eq(text_or(change->wish->option, ""), member_option))
            continue;
        /* npm would save a caret, and so widen a narrower range. */
        if (!text_among(change->wish->package.range, "^* >* latest") && !text_only(change->wish->package.range, "*"))
            strv_add_once(a, &words, "--save-exact");
        strv_add_once(a, &specifiers, specifier_for(a, change));
    }
    strv_extend(a, &words, specifiers);
    return shell_join(a, words);
}

static bool
is_dropped(const struct repinning *repinning, const struct json *entry)
{
    const char *name = entry->key;
    while (strstr(name, MODULES))
        name = strstr(name, MODULES) + strlen(MODULES);
    name = text_or(json_get_text(entry, "name"), name);

    EACH (pin, repinning->dropped)
        if (text_eq(pin->name, name) && text_eq(pin->version, json_get_text(entry, "version")))
            return true;
    return false;
}

/*
 * No command of npm's moves an indirect dependency down: `npm update` keeps a later version that fits. But npm resolves
 * anew whatever the lockfile lacks. The oldest format has no paths to delete, and is resolved anew as a whole.
 */
static const char *
dropping_command(struct arena *a, const struct repinning *repinning)
{
    static const char script[] = "[,f,...paths]=process.argv; l=require(f); for (p of paths) delete l.packages[p]; "
                                 "fs.writeFileSync(f, JSON.stringify(l,null,2))";
    const char *lockfile = repinning->project->lockfile;
    const struct json *entries = json_get(file_json(a, lockfile), "packages");
    if (!json_is(entries, JSON_OBJECT))
        return shell_join(a, command_for(a, repinning->project, "update"));

    strv words = STRV(a, "node", "-e", script, text_or(file_real(a, lockfile), lockfile));
    JSON_EACH (entry, entries)
        if (strstr(entry->key, MODULES) && is_dropped(repinning, entry))
            PUSH(a, words, entry->key);
    return shell_join(a, words);
}

const char *
npm_pins_command(const struct job *job, const struct repinning *repinning)
{
    struct arena *a = job->arena;
    strv commands = { 0 };
    if (repinning->dropped.n > 0)
        PUSH(a, commands, dropping_command(a, repinning));

    bool resolves_all = false;
    EACH (change, repinning->redeclared) {
        strv_add_once(a, &commands, redeclaring_command(a, repinning, text_or(change->wish->option, "")));
        if (!change->wish->option)
            resolves_all = true;
    }
    if (repinning->moved.n > 0 && !resolves_all)
        PUSH(a, commands, shell_join(a, command_for(a, repinning->project, "install")));
    return strv_join(a, commands, " && ");
}
