#include "lib/policy/ecosystem.h"

#include "lib/policy/verdict.h"

#include <stdlib.h>

size_t
ecosystem_index(const struct ecosystem *ecosystem)
{
    for (size_t i = 0; ecosystem_table[i]; i++)
        if (ecosystem_table[i] == ecosystem)
            return i;
    abort(); /* no pointer to an ecosystem comes from anywhere else */
}

const struct ecosystem *
ecosystem_after(const struct ecosystem *previous, bool only_served)
{
    size_t i = 0;
    if (previous)
        i = ecosystem_index(previous) + 1;
    while (only_served && ecosystem_table[i] && !ecosystem_table[i]->served)
        i++;
    return ecosystem_table[i];
}

const struct ecosystem *
ecosystem_named(const char *name)
{
    EACH_ECOSYSTEM (e)
        if (text_eq(name, e->name))
            return e;
    return NULL;
}

const char *
ecosystem_name(const struct ecosystem *ecosystem)
{
    return ecosystem ? ecosystem->name : NULL;
}

const char *
ecosystem_choice(struct arena *a)
{
    strv all_but_last = { 0 };
    const char *last = NULL;
    EACH_ECOSYSTEM (e) {
        if (last)
            PUSH(a, all_but_last, last);
        last = e->name;
    }
    return text_format(a, "%s or %s", strv_join(a, all_but_last, ", "), text_or(last, ""));
}

bool
ecosystem_same_version(const struct ecosystem *ecosystem, const char *x, const char *y)
{
    if (text_eq(x, y))
        return true;
    if (!x || !y || !ecosystem || !ecosystem->compare)
        return false;
    return ecosystem->compare(x, y) == 0;
}

bool
ecosystem_file_name_plain(const char *name)
{
    return text_only(name, TEXT_ALNUM "-_.+!~") && *name != '.';
}

const char *
ecosystem_copy_name(struct arena *a, const char *name, const char *ending)
{
    if (ecosystem_file_name_plain(name) && text_ends(name, ending))
        return name;
    return text_format(a, "file%s", ending);
}

struct verdict
ecosystem_bad_name(struct arena *a, const struct ecosystem *ecosystem, const char *text, const char *form)
{
    return verdict_stop(a, REASON_BAD_NAME, text_format(a, "Write %s.", form),
                        "\"%.200s\" does not name %s %s package.", text, ecosystem->article, ecosystem->name);
}
