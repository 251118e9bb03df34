#include "lib/base/table.h"

#include <string.h>

uint64_t
table_hash(const char *key)
{
    uint64_t hash = 0xcbf29ce484222325U; /* FNV-1a */
    for (; *key; key++)
        hash = (hash ^ (unsigned char)*key) * 0x100000001b3U;
    return hash ^ hash >> 32;
}

static struct table_slot *
slot_for(const struct table *table, const char *key)
{
    size_t i = table_hash(key) & (table->cap - 1);
    while (table->slots[i].key && strcmp(table->slots[i].key, key) != 0)
        i = (i + 1) & (table->cap - 1);
    return &table->slots[i];
}

void *
table_get(const struct table *table, const char *key)
{
    return table->cap && key ? slot_for(table, key)->value : NULL;
}

void
table_put(struct arena *a, struct table *table, const char *key, void *value)
{
    if (table->n * 2 >= table->cap) {
        struct table larger = { .n = table->n, .cap = table->cap ? table->cap * 2 : 8 };
        larger.slots = arena_alloc(a, larger.cap, sizeof(*larger.slots));
        for (size_t i = 0; i < table->cap; i++)
            if (table->slots[i].key)
                *slot_for(&larger, table->slots[i].key) = table->slots[i];
        *table = larger;
    }
    struct table_slot *slot = slot_for(table, key);
    table->n += slot->key == NULL;
    *slot = (struct table_slot){ key, value };
}
