/* pip's part of lib/command/order.h. */
#include "lib/command/order.h"
#include "manager/pip/grammar/grammar.h"
#include "registry/pypi/marker.h"
#include "registry/pypi/names.h"
#include "registry/pypi/pep440.h"

/* The kept options that `pip wheel` gets too. */
#define BUILD_OPTIONS "ignore-requires-python no-build-isolation pre verbose"

/* Names with commas between them, or ":all:" or ":none:". */
static bool
is_names(const char *value)
{
    return text_only(value, TEXT_ALNUM "._-,:") && *value != '-';
}

static const struct value_grammar values[] = {
    { "upgrade-strategy", order_value_word },
    { "retries resume-retries", order_value_number },
    { "all-releases only-final", is_names },
    { "uploaded-prior-to", order_value_date },
    { 0 },
};

static const char *
location_text(struct arena *a, const struct order_item *item)
{
    bool needs_url = item->name || item->subdirectory;
    const char *text = item->location;
    if (*text == '/' && needs_url)
        text = text_format(a, "file://%s", text);
    if (item->subdirectory)
        text = text_format(a, "%s#subdirectory=%s", text, item->subdirectory);
    return text;
}

static const char *
item_text(struct arena *a, const struct order_item *item)
{
    struct buf out = { .arena = a };
    if (item->name)
        buf_puts(&out, text_or(item->spelling, item->name));
    else
        buf_puts(&out, location_text(a, item));
    if (item->extras.n > 0)
        buf_printf(&out, "[%s]", strv_join(a, item->extras, ","));

    if (!item->location)
        buf_puts(&out, item->range);
    else if (item->name)
        buf_printf(&out, " @ %s", location_text(a, item));

    if (item->marker)
        buf_printf(&out, " ; %s", item->marker);
    return buf_text(&out);
}

static bool
take_extras(struct arena *a, const char *text, struct order_item *item)
{
    strv extras = text_split(a, text, ",");
    EACH (each, extras) {
        const char *extra = text_trim(a, *each);
        if (!*extra)
            continue;
        if (!pypi_ecosystem.name_valid(extra))
            return false;
        PUSH(a, item->extras, extra);
    }
    return true;
}

static bool
take_hashes(struct arena *a, strv hashes, struct order_item *item)
{
    EACH (each, hashes) {
        const char *algorithm = "sha256"; /* a lockfile's have no prefix */
        const char *digits = text_lower(a, *each);
        const char *colon = strchr(digits, ':');
        if (colon) {
            algorithm = text_slice(a, digits, (size_t)(colon - digits));
            digits = colon + 1;
        }
        if (!text_among(algorithm, "sha256 sha384 sha512") || !text_only(digits, TEXT_HEX))
            return false;
        PUSH(a, item->hashes, text_format(a, "%s:%s", algorithm, digits));
    }
    return true;
}

/* A lockfile knows a file that has no digest by its URL, which is no hash to give pip. */
static strv
digests_of(struct arena *a, const struct package *package)
{
    strv digests = { 0 };
    EACH (hash, package->hashes)
        if (!package->locked || text_only(*hash, TEXT_HEX))
            PUSH(a, digests, *hash);
    return digests;
}

static bool
take_subdirectory(struct arena *a, const char *source, struct order_item *item)
{
    strv fragment = text_split(a, text_after(strchr(source, '#'), "#"), "&");
    item->subdirectory = env_get(fragment, "subdirectory");
    if (!item->subdirectory)
        return true;

    bool leads_outside = *item->subdirectory == '/' || strstr(item->subdirectory, "..");
    return text_only(item->subdirectory, TEXT_ALNUM "._+-/") && !leads_outside;
}

static bool
take_range(struct arena *a, const char *range, struct order_item *item)
{
    if (!pep440_range_valid(range))
        return false;
    strv clauses = text_split(a, text_replace(a, range, " ", ""), ",");
    item->range = strv_join(a, clauses, ",");
    if (*item->range && !text_only(item->range, TEXT_ALNUM "._+!*-,<>=~"))
        return false;

    /* Valid parts can still join into something else, such as the name of a file. */
    struct package again;
    if (verdict_stops(pip_spec(a, item_text(a, item), &again)))
        return false;
    return again.origin == ORIGIN_REGISTRY && text_eq(again.name, item->name);
}

static bool
take_item(struct arena *a, const struct package *package, struct order_item *item)
{
    if (pypi_ecosystem.name_valid(package->spelling))
        item->spelling = package->spelling;
    if (package->marker) {
        item->marker = marker_normal(a, package->marker);
        if (!item->marker)
            return false;
    }
    if (!take_extras(a, package->extras, item))
        return false;
    if (!take_hashes(a, digests_of(a, package), item))
        return false;

    if (item->origin == ORIGIN_REGISTRY)
        return take_range(a, package->range, item);
    return take_subdirectory(a, package->source, item);
}

static strv
head(struct arena *a, const struct order *order, strv options, strv own)
{
    strv argv = STRV(a, "pip", order->verb, "--quiet", "--no-input");
    strv_extend(a, &argv, options);
    strv_extend(a, &argv, own);
    if (text_eq(order->verb, "uninstall"))
        PUSH(a, argv, "--yes");
    if (!text_eq(order->verb, "install"))
        return argv;

    /* Building runs a package's code, so only what the order names is built. */
    PUSH(a, argv, "--only-binary=:all:");
    EACH (name, order->builds)
        PUSH(a, argv, text_format(a, "--no-binary=%s", *name));
    return argv;
}

static strv
file_options(struct arena *a, const struct step *step)
{
    strv options = { 0 };
    EACH (file, step->files)
        PUSH(a, options, text_format(a, "--requirement=%s", *file));
    EACH (file, step->constraints)
        PUSH(a, options, text_format(a, "--constraint=%s", *file));
    return options;
}

const struct order_grammar pip_order_grammar = {
    .verbs = "install uninstall",
    .options = pip_options,
    .values = values,
    .take_item = take_item,
    .item_text = item_text,
    .head = head,
    .file_options = file_options,
};

const char *
order_file(struct arena *a, const struct order *order, enum item_role role)
{
    struct buf out = { .arena = a };
    EACH (item, order->items) {
        if (item->role != role)
            continue;
        buf_puts(&out, item_text(a, item));
        EACH (hash, item->hashes)
            buf_printf(&out, " --hash=%s", *hash);
        buf_putc(&out, '\n');
    }
    return buf_text(&out);
}

const struct order *
order_for_build(struct arena *a, const struct order *order, const struct order_item *item)
{
    struct order *build = NEW(a, struct order);
    *build = (struct order){ .grammar = order->grammar, .ecosystem = order->ecosystem, .verb = "wheel" };

    EACH (option, order->options)
        if (text_among(order_option_name(a, order, option), BUILD_OPTIONS))
            PUSH(a, build->options, *option);
    PUSH(a, build->items,
         (struct order_item){ .role = ITEM_LISTED,
                              .origin = item->origin,
                              .name = item->name,
                              .location = item->location,
                              .subdirectory = item->subdirectory,
                              .hashes = item->hashes });
    return build;
}
