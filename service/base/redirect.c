#include "service/base/redirect.h"

#include "lib/base/url.h"

#include <arpa/inet.h>

/* The first that holds an address counts. IPv4 is written as IPv6 maps it. */
static const struct block {
    const char *start;
    unsigned bits, kind;
} blocks[] = {
    { "::ffff:0.0.0.0", 96 + 8, ADDRESS_LOOPBACK },
    { "::ffff:127.0.0.0", 96 + 8, ADDRESS_LOOPBACK },
    { "::", 127, ADDRESS_LOOPBACK },
    { "::ffff:169.254.0.0", 96 + 16, ADDRESS_LINK_LOCAL },
    { "fe80::", 10, ADDRESS_LINK_LOCAL },
    { "::ffff:10.0.0.0", 96 + 8, ADDRESS_PRIVATE },
    { "::ffff:100.64.0.0", 96 + 10, ADDRESS_PRIVATE },
    { "::ffff:172.16.0.0", 96 + 12, ADDRESS_PRIVATE },
    { "::ffff:192.168.0.0", 96 + 16, ADDRESS_PRIVATE },
    { "fc00::", 7, ADDRESS_PRIVATE },
};

static bool
bit_of(const struct in6_addr *address, unsigned i)
{
    return address->s6_addr[i / 8] & (0x80U >> (i % 8));
}

static bool
block_holds(const struct block *block, const struct in6_addr *address)
{
    struct in6_addr start;
    if (inet_pton(AF_INET6, block->start, &start) != 1)
        return false;
    for (unsigned i = 0; i < block->bits; i++)
        if (bit_of(&start, i) != bit_of(address, i))
            return false;
    return true;
}

unsigned
address_kind(const char *host)
{
    SCRATCH(scratch);
    if (text_eq(host, "localhost") || text_ends(host, ".localhost"))
        return ADDRESS_LOOPBACK;

    const char *text = text_or(text_after(host, "["), host);
    text = text_slice(&scratch, text, strcspn(text, "]%"));
    if (!strchr(text, ':'))
        text = text_format(&scratch, "::ffff:%s", text);
    struct in6_addr address;
    if (inet_pton(AF_INET6, text, &address) != 1)
        return ADDRESS_PUBLIC;

    for (size_t i = 0; i < COUNT(blocks); i++)
        if (block_holds(&blocks[i], &address))
            return blocks[i].kind;
    return ADDRESS_PUBLIC;
}

/* What has come over TLS, or from this machine, does not go on in the clear. */
static bool
keeps_protection(const struct redirect *r, const struct url *from, const struct url *to)
{
    if (text_eq(to->scheme, "https"))
        return true;
    if (r->of_document)
        return r->configured && url_is_secure(to);
    if (text_eq(from->scheme, "https"))
        return false;
    return url_is_secure(to) || !url_is_secure(from);
}

/* A company's registry keeps its files in the company's network. */
static unsigned
reach_of_stranger(const struct redirect *r)
{
    if (r->of_document || r->from_kind == ADDRESS_LINK_LOCAL)
        return ADDRESS_PUBLIC;
    return ADDRESS_PUBLIC | r->from_kind;
}

unsigned
redirect_reach(const struct redirect *r)
{
    SCRATCH(scratch);
    struct url from;
    struct url to;
    if (!url_parse(&scratch, r->from, &from) || !url_parse(&scratch, r->to, &to))
        return 0;
    if (url_same_origin(&scratch, r->from, r->to))
        return ADDRESS_PUBLIC | r->from_kind | address_kind(from.host);
    if (!keeps_protection(r, &from, &to))
        return 0;
    if (r->configured)
        return ADDRESS_ANY;

    unsigned reach = reach_of_stranger(r);
    if (!(reach & address_kind(to.host)))
        return 0;
    return reach;
}
