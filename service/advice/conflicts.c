#include "service/advice/conflicts.h"

typedef VEC(strv) setv;

void
conflicts_add(struct conflicts *c, strv members)
{
    strv set = { 0 };
    EACH (member, members)
        PUSH(&c->arena, set, text_copy(&c->arena, *member));

    EACH (member, set) {
        setv *sets = table_get(&c->by_member, *member);
        if (!sets) {
            sets = NEW(&c->arena, setv);
            table_put(&c->arena, &c->by_member, *member, sets);
        }
        PUSH(&c->arena, *sets, set);
    }
}

static bool
is_completed_by(strv set, const char *key, const struct table *picked)
{
    EACH (member, set)
        if (!text_eq(*member, key) && !table_get(picked, *member))
            return false;
    return true;
}

const strv *
conflicts_find(const struct conflicts *c, const char *key, const struct table *picked)
{
    const setv *sets = table_get(&c->by_member, key);
    if (!sets)
        return NULL;
    EACH (set, *sets)
        if (is_completed_by(*set, key, picked))
            return set;
    return NULL;
}
