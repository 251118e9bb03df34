#include "service/protocol.h"

static bool
reads_projects(const struct protocol *p)
{
    return p->load && p->file_url && p->file_digest && p->dependencies;
}

static bool
judges(const struct protocol *p)
{
    return p->choose && p->compare_hash && p->hashes_agree && p->screen_attached && p->screen_approved;
}

static bool
serves(const struct protocol *p)
{
    return p->serve && p->prefetch && p->requirements && p->agents && p->install_command && p->same_line &&
           p->probe_names;
}

bool
protocol_is_complete(const struct protocol *p)
{
    if (!p->ecosystem->served)
        return p->judge_chosen != NULL;
    if (p->popular_package && !(p->has_digest && p->unpack_popular))
        return false;
    return reads_projects(p) && judges(p) && serves(p);
}

const struct protocol *
protocol_of(const struct ecosystem *ecosystem)
{
    for (const struct protocol *const *row = protocol_table; *row; row++)
        if ((*row)->ecosystem == ecosystem && protocol_is_complete(*row))
            return *row;
    return NULL;
}

const struct protocol *
protocol_served(const struct ecosystem *ecosystem)
{
    if (!ecosystem || !ecosystem->served)
        return NULL;
    return protocol_of(ecosystem);
}

const struct protocol *
protocol_after(const struct protocol *previous)
{
    const struct ecosystem *e = previous ? previous->ecosystem : NULL;
    while ((e = ecosystem_after(e, true))) {
        const struct protocol *protocol = protocol_of(e);
        if (protocol)
            return protocol;
    }
    return NULL;
}

const struct protocol *
protocol_of_agent(const char *agent)
{
    EACH_SERVED_PROTOCOL (protocol)
        if (text_among(agent, protocol->agents))
            return protocol;
    return NULL;
}
