#include "plugin/full_rule.h"

#include "lib/os/file.h"

#include <stdio.h>

enum { MAX_LINE = 256 };

/* Such as "agent ALL=(ALL) NOPASSWD: ALL", or "%sudo ALL=(ALL:ALL) ALL". */
static bool
is_full_rule(struct arena *a, const char *line, const struct judge_caller *caller)
{
    if (*line == '#')
        return false;
    strv words = text_split(a, line, TEXT_SPACE "=:()");
    if (words.n < 3 || !text_eq(words.v[1], "ALL") || !text_eq(words.v[words.n - 1], "ALL"))
        return false;
    const char *group = text_after(words.v[0], "%");
    if (group)
        return strv_has(caller->groups, group);
    return text_eq(words.v[0], caller->name);
}

static bool
has_full_rule(struct arena *a, const char *path, const struct judge_caller *caller)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    bool found = false;
    char line[MAX_LINE];
    while (!found && fgets(line, sizeof(line), file))
        found = is_full_rule(a, line, caller);
    (void)fclose(file);
    return found;
}

bool
full_rule_names(const struct judge_caller *caller)
{
    SCRATCH(scratch);
    strv files = file_glob(&scratch, "/etc/sudoers.d/*");
    PUSH(&scratch, files, "/etc/sudoers");
    EACH (file, files) {
        bool is_ignored = strchr(text_basename(*file), '.') || text_ends(*file, "~");
        if (!is_ignored && has_full_rule(&scratch, *file, caller))
            return true;
    }
    return false;
}
