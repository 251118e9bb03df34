#include "lib/base/table.h"

#include <string.h>

#define FNV_OFFSET_BASIS 0xcbf29ce484222325U
#define FNV_PRIME 0x100000001b3U

enum { FIRST_SLOTS = 8 };

/* FNV-1a, with the upper half folded into the lower, which chooses the slot. */
uint64_t
table_hash(const char *key)
{
    uint64_t hash = FNV_OFFSET_BASIS;
    for (; *key; key++)
        hash = (hash ^ (unsigned char)*key) * FNV_PRIME;
    return hash ^ hash >> 32;
}

/* The slot that holds KEY, or else the empty one where it belongs. CAP is a power of two, and some slot is empty. */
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
    if (table->cap == 0 || !key)
        return NULL;
    return slot_for(table, key)->value;
}

static void
grow(struct arena *a, struct table *table)
{
    struct table larger = { .n = table->n, .cap = table->cap * 2 };
    if (larger.cap == 0)
        larger.cap = FIRST_SLOTS;
    larger.slots = arena_alloc(a, larger.cap, sizeof(*larger.slots));

    for (size_t i = 0; i < table->cap; i++)
        if (table->slots[i].key)
            *slot_for(&larger, table->slots[i].key) = table->slots[i];
    *table = larger;
}

void
table_put(struct arena *a, struct table *table, const char *key, void *value)
{
    if (table->n * 2 >= table->cap)
        grow(a, table);

    struct table_slot *slot = slot_for(table, key);
    if (!slot->key)
        table->n++;
    *slot = (struct table_slot){ key, value };
}
