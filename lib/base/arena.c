#include "lib/base/arena.h"

#include <stdalign.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* Under ASan each object gets its own block, so that an overrun is seen. */
#ifndef __has_feature
#define __has_feature(feature) 0 /* NOLINT: clang's own name */
#endif
#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
enum { BLOCK_SIZE = 0 };
#else
enum { BLOCK_SIZE = 4000 };
#endif

struct arena_block {
    struct arena_block *next;
    size_t used, size;
    void (*release)(void *);
    void *object;
    alignas(max_align_t) char data[];
};

static void (*on_exhaustion)(void);

void
arena_on_exhaustion(void (*refuse)(void))
{
    on_exhaustion = refuse;
}

void
arena_exhausted(void)
{
    if (on_exhaustion)
        on_exhaustion();
    abort();
}

/* A block that is full from the start goes second, so that the room left in the first is still used. */
static struct arena_block *
block_add(struct arena *a, size_t size, bool full)
{
    struct arena_block *block = calloc(1, sizeof(*block) + size);
    if (!block)
        arena_exhausted();
    struct arena_block **place = full && a->blocks ? &a->blocks->next : &a->blocks;
    block->next = *place;
    block->size = size;
    *place = block;
    a->size += sizeof(*block) + size;
    return block;
}

void *
arena_alloc(struct arena *a, size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 4)
        arena_exhausted();

    struct arena_block *block = a->blocks;
    size_t rounded = (bytes + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
    if (rounded + 1 > BLOCK_SIZE / 4) {
        block = block_add(a, bytes, true);
        block->used = bytes;
        return block->data;
    }
    if (!block || block->size - block->used < rounded)
        block = block_add(a, BLOCK_SIZE, false);
    block->used += rounded;
    return block->data + block->used - rounded;
}

void
arena_defer(struct arena *a, void (*release)(void *), void *object)
{
    struct arena_block *block = block_add(a, 0, true);
    block->release = release;
    block->object = object;
}

void
arena_free(struct arena *a)
{
    for (struct arena_block *block = a->blocks; block; block = block->next)
        if (block->release)
            block->release(block->object);
    while (a->blocks) {
        struct arena_block *next = a->blocks->next;
        free(a->blocks);
        a->blocks = next;
    }
    a->size = 0;
}

void *
arena_grow(struct arena *a, void *items, size_t n, size_t *cap, size_t size)
{
    if (items && n + 1 < *cap)
        return items;
    *cap = n < 2 ? 4 : n * 2;
    void *larger = arena_alloc(a, *cap, size);
    if (items)
        memcpy(larger, items, n * size);
    return larger;
}
