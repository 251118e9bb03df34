/* apt's part of lib/command/order.h. */
#include "lib/command/order.h"
#include "manager/apt/grammar/grammar.h"
#include "registry/apt/names.h"

/* A suite, or a selector such as n=bookworm. */
static bool
is_release(const char *value)
{
    return text_only(value, TEXT_ALNUM "._+-/=,") && strchr(TEXT_ALNUM, *value);
}

static const struct value_grammar values[] = {
    { "error-on host-architecture", order_value_word },
    { "target-release build-profiles", is_release },
    { "option", apt_setting_allowed },
    { 0 },
};

static bool
take_item(struct arena *a, const struct package *package, struct order_item *item)
{
    (void)a;
    item->architecture = package->architecture;
    item->range = package->range;
    if (item->origin != ORIGIN_REGISTRY)
        return item->origin == ORIGIN_FILE;
    if (item->architecture && !text_only(item->architecture, TEXT_LOWER TEXT_DIGITS))
        return false;
    return apt_range_valid(item->range);
}

static const char *
item_text(struct arena *a, const struct order_item *item)
{
    if (item->location)
        return item->location;
    if (item->architecture)
        return text_format(a, "%s:%s%s", item->name, item->architecture, item->range);
    return text_format(a, "%s%s", item->name, item->range);
}

static const char *
manual_spelling(const char *option)
{
    if (text_eq(option, "--new-pkgs"))
        return "--with-new-pkgs";
    return option;
}

static strv
head(struct arena *a, const struct order *order, strv options, strv own)
{
    strv argv = STRV(a, "apt-get", order->verb, "-y", "-q");
    EACH (option, options)
        PUSH(a, argv, manual_spelling(*option));
    PUSH(a, argv, APT_LITERAL_NAMES);
    strv_extend(a, &argv, own);
    return argv;
}

const struct order_grammar apt_order_grammar = {
    .verbs = "install upgrade dist-upgrade build-dep remove purge autoremove update clean autoclean distclean check",
    .options = apt_options,
    .values = values,
    .take_item = take_item,
    .item_text = item_text,
    .head = head,
};
