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

static const char *
node_script(strv words, size_t *length)
{
    if (words.n < 2 || !text_ends(words.v[1], "-cli.js"))
        return NULL;
    *length = 2;
    return words.v[1];
}

const struct frontend npm_frontend = { .manager = "npm", .is_named = is_npm };
const struct frontend npx_frontend = { .manager = "npm", .is_named = is_npx };
const struct interpreter node_interpreter = { .is_named = is_node, .target = node_script };
