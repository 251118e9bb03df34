#include "manager/npm/grammar/frontends.h"

static bool
is_npm(const char *name)
{
    return text_among(name, "npm npm-cli.js");
}

static bool
is_npx(const char *name)
{
    return text_among(name, "npx npx-cli.js");
}

static bool
is_node(const char *name)
{
    return text_among(name, "node nodejs");
}

/* Any other option may take the next word as its value, or mean that no script is run. */
static bool
is_plain_option(const char *word)
{
    if (text_among(word, "--eval=* --print=* --run=*"))
        return false;
    return text_starts(word, "--no-") || (text_starts(word, "--") && strchr(word, '='));
}

static const char *
node_script(strv words, size_t *length)
{
    size_t i = 1;
    while (i < words.n && is_plain_option(words.v[i]))
        i++;
    if (i == words.n)
        return NULL;

    const struct frontend *frontend = frontend_named(words.v[i]);
    if (!frontend || frontend->interpreter != &node_interpreter)
        return NULL;
    *length = i + 1;
    return words.v[i];
}

const struct frontend npm_frontend = { .manager = "npm", .is_named = is_npm, .interpreter = &node_interpreter };
const struct frontend npx_frontend = { .manager = "npm", .is_named = is_npx, .interpreter = &node_interpreter };
const struct interpreter node_interpreter = { .is_named = is_node, .target = node_script };
