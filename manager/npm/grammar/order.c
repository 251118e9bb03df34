/* npm's part of lib/command/order.h. */
#include "lib/command/order.h"
#include "manager/npm/grammar/grammar.h"
#include "registry/npm/names.h"
#include "registry/npm/semver.h"

static bool
is_name(const char *value)
{
    return npm_ecosystem.name_valid(value);
}

static const struct value_grammar values[] = {
    { "omit include only also tag loglevel install-strategy cpu os libc", order_value_word },
    { "min-release-age maxsockets fetch-retries fetch-retry-factor fetch-retry-maxtimeout fetch-retry-mintimeout "
      "fetch-timeout",
      order_value_number },
    { "before", order_value_date },
    { "min-release-age-exclude", is_name },
    { 0 },
};

static const char *
item_text(struct arena *a, const struct order_item *item)
{
    if (item->location && item->name)
        return text_format(a, "%s@%s", item->name, item->location);
    if (item->location)
        return item->location;

    const char *text = item->name;
    if (*item->range)
        text = text_format(a, "%s@%s", text, item->range);
    if (item->alias)
        text = text_format(a, "%s@npm:%s", item->alias, text);
    return text;
}

static bool
range_or_tag_valid(const char *range)
{
    if (!*range || text_only(range, TEXT_ALNUM "-_.!~*'()"))
        return true;
    return text_only(range, TEXT_ALNUM ".+-<>=^~*| ") && semver_range_valid(range);
}

static bool
take_item(struct arena *a, const struct package *package, struct order_item *item)
{
    item->range = package->range;
    item->alias = package->alias;
    if (item->origin != ORIGIN_REGISTRY)
        return true;
    if (!range_or_tag_valid(item->range))
        return false;
    if (item->alias && !is_name(item->alias))
        return false;

    /* Valid parts can still join into something else, such as the name of a file. */
    struct package again;
    if (verdict_stops(npm_spec(a, item_text(a, item), &again)))
        return false;
    return again.origin == ORIGIN_REGISTRY && text_eq(again.name, item->name);
}

static strv
head(struct arena *a, const struct order *order, strv options, strv own)
{
    strv argv = STRV(a, "npm", order->verb, "--no-fund", "--no-audit", "--ignore-scripts");
    strv_extend(a, &argv, options);
    PUSH(a, argv, "--global");
    strv_extend(a, &argv, own);
    return argv;
}

const struct order_grammar npm_order_grammar = {
    .verbs = "install update uninstall rebuild",
    .options = npm_options,
    .values = values,
    .take_item = take_item,
    .item_text = item_text,
    .head = head,
};
