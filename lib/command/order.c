#include "lib/command/order.h"

#include "lib/base/url.h"
#include "lib/command/grammar.h"

enum { MAX_VALUE = 1000, MAX_LOCATION = 4096 };

bool
order_value_number(const char *value)
{
    return text_only(value, TEXT_DIGITS);
}

bool
order_value_word(const char *value)
{
    return text_only(value, TEXT_ALNUM "._+-") && strchr(TEXT_ALNUM, *value);
}

bool
order_value_date(const char *value)
{
    return text_only(value, TEXT_ALNUM ".:+-/, ") && strchr(TEXT_ALNUM, *value);
}

static bool
value_fits(const struct order_grammar *grammar, const char *option, const char *value)
{
    if (strlen(value) > MAX_VALUE)
        return false;
    for (const struct value_grammar *row = grammar->values; row->options; row++)
        if (text_among(option, row->options))
            return row->valid(value);
    return false;
}

static struct verdict
add_option(struct arena *a, struct order *order, strv allowed, const struct given *given)
{
    size_t id = 0;
    while (id < allowed.n && !text_eq(allowed.v[id], given->option.name))
        id++;
    if (id == allowed.n)
        return given_refuse(a, given, "could change what root reads, writes or runs");
    if (given->value && !value_fits(order->grammar, allowed.v[id], given->value))
        return given_refuse(a, given, "has a value that cannot reach root");
    PUSH(a, order->options, (struct order_option){ id, given->negated, given->value });
    return ALLOW;
}

/* An absolute path, or a repository's URL. No manager finds a space, a comment or a variable in it. */
static bool
location_valid(const char *location)
{
    if (!text_only(location, TEXT_ALNUM "-._~!+/:@%#") || strlen(location) > MAX_LOCATION)
        return false;
    return *location == '/' || text_starts(location, "git+");
}

static enum item_role
role_of(const struct package *package)
{
    if (package->constraint)
        return ITEM_CONSTRAINT;
    return package->listed ? ITEM_LISTED : ITEM_TYPED;
}

static struct verdict
add_item(struct arena *a, struct order *order, const struct package *package, bool draft)
{
    struct order_item item = { .role = role_of(package), .origin = package->origin, .name = package->name };
    bool valid = !item.name || order->ecosystem->name_valid(item.name);

    if (package->origin == ORIGIN_REGISTRY) {
        valid &= item.name != NULL;
    } else if (draft) {
        item.location = url_redact(a, package->source);
    } else {
        item.location = package->pinned;
        valid &= location_valid(item.location);
    }
    if (!valid || !order->grammar->take_item(a, package, &item))
        return ecosystem_bad_name(a, order->ecosystem, package->typed,
                                  "its name, version and every other part in the form that the manager's manual gives");
    PUSH(a, order->items, item);
    return ALLOW;
}

static struct verdict
fill(struct arena *a, const struct step *step, bool draft, struct order *order)
{
    const struct order_grammar *grammar = step->grammar ? step->grammar->order : NULL;
    if (!grammar || !text_among(step->verb, grammar->verbs))
        return verdict_stop(a, REASON_BAD_OPTION, "Run it without sudo.", "the gate does not run this as root.");
    *order = (struct order){ .grammar = grammar, .ecosystem = step->ecosystem, .verb = step->verb };

    strv allowed = option_names(a, grammar->options, OPTION_KEEP);
    EACH (given, step->kept) {
        struct verdict v = add_option(a, order, allowed, given);
        if (verdict_stops(v))
            return v;
    }
    const packagev *lists[] = { &step->packages, &step->constrained };
    for (size_t i = 0; i < COUNT(lists); i++) {
        EACH (package, *lists[i]) {
            struct verdict v = add_item(a, order, package, draft);
            if (verdict_stops(v))
                return v;
        }
    }
    EACH (name, step->builds)
        if (step->ecosystem->name_valid(*name))
            PUSH(a, order->builds, *name);
    EACH (name, step->binaries_only)
        if (step->ecosystem->name_valid(*name) || text_eq(*name, STEP_EVERY_NAME))
            PUSH(a, order->binaries_only, *name);
    return ALLOW;
}

static struct verdict
make(struct arena *a, const struct step *step, bool draft, const struct order **order)
{
    struct order *made = NEW(a, struct order);
    struct verdict v = fill(a, step, draft, made);
    *order = verdict_stops(v) ? NULL : made;
    return v;
}

struct verdict
order_make(struct arena *a, const struct step *step, const struct order **order)
{
    return make(a, step, false, order);
}

struct verdict
order_draft(struct arena *a, const struct step *step, const struct order **order)
{
    return make(a, step, true, order);
}

struct verdict
order_preview(struct arena *a, const struct step *step, strv *argv)
{
    const struct order *order;
    struct verdict v = order_draft(a, step, &order);
    if (!order)
        return v;
    strv files = { 0 };
    EACH (file, step->files)
        PUSH(a, files, text_format(a, "--requirement=%s", *file));
    EACH (file, step->constraints)
        PUSH(a, files, text_format(a, "--constraint=%s", *file));
    *argv = order_argv(a, order, files);
    return ALLOW;
}

const char *
order_option_name(struct arena *a, const struct order *order, const struct order_option *option)
{
    return option_names(a, order->grammar->options, OPTION_KEEP).v[option->id];
}

const struct order_option *
order_find(const struct order *order, const char *name)
{
    SCRATCH(scratch);
    const struct order_option *last = NULL;
    EACH (option, order->options)
        if (text_eq(order_option_name(&scratch, order, option), name))
            last = option;
    return last;
}

bool
order_flag(const struct order *order, const char *name)
{
    const struct order_option *option = order_find(order, name);
    return option && !option->negated;
}

const char *
order_item_text(struct arena *a, const struct order *order, const struct order_item *item)
{
    return order->grammar->item_text(a, item);
}

strv
order_argv(struct arena *a, const struct order *order, strv own)
{
    strv allowed = option_names(a, order->grammar->options, OPTION_KEEP);
    strv options = { 0 };
    EACH (option, order->options) {
        const struct given given = { .option.name = allowed.v[option->id],
                                     .value = option->value,
                                     .negated = option->negated };
        PUSH(a, options, given_canonical(a, &given));
    }
    strv names = { 0 };
    EACH (item, order->items)
        if (item->role == ITEM_TYPED)
            PUSH(a, names, order_item_text(a, order, item));

    strv argv = order->grammar->head(a, order, options, own);
    if (names.n)
        PUSH(a, argv, "--");
    strv_extend(a, &argv, names);
    return argv;
}

const char *
order_file(struct arena *a, const struct order *order, enum item_role role)
{
    struct buf out = { .arena = a };
    EACH (item, order->items) {
        if (item->role != role)
            continue;
        buf_puts(&out, order_item_text(a, order, item));
        EACH (hash, item->hashes)
            buf_printf(&out, " --hash=%s", *hash);
        buf_putc(&out, '\n');
    }
    return buf_text(&out);
}

static struct order *
copy_of(struct arena *a, const struct order *order)
{
    struct order *copy = NEW(a, struct order);
    *copy = (struct order){ .grammar = order->grammar,
                            .ecosystem = order->ecosystem,
                            .verb = order->verb,
                            .builds = order->builds,
                            .binaries_only = order->binaries_only };
    EACH (option, order->options)
        PUSH(a, copy->options, *option);
    EACH (item, order->items)
        PUSH(a, copy->items, *item);
    return copy;
}

const struct order *
order_with_file(struct arena *a, const struct order *order, size_t index, const char *name, const char *path)
{
    struct order *copy = copy_of(a, order);
    struct order_item *item = &copy->items.v[index];
    item->origin = ORIGIN_FILE;
    item->name = name;
    item->location = path;
    item->subdirectory = NULL;
    return copy;
}

struct verdict
order_with_names(struct arena *a, const struct order *order, strv names, const struct order **result)
{
    struct step step = { .ecosystem = order->ecosystem };
    struct order *copy = copy_of(a, order);
    copy->verb = "install";
    copy->items = (order_itemv){ 0 };
    *result = NULL;
    EACH (name, names) {
        struct verdict v = step_add_package(a, &step, *name);
        if (!verdict_stops(v))
            v = add_item(a, copy, &step.packages.v[step.packages.n - 1], false);
        if (verdict_stops(v))
            return v;
    }
    *result = copy;
    return ALLOW;
}

const struct order *
order_with_version(struct arena *a, const struct order *order, size_t index, const char *version)
{
    struct order *copy = copy_of(a, order);
    struct order_item *item = &copy->items.v[index];
    item->origin = ORIGIN_REGISTRY;
    item->location = NULL;
    item->range = text_format(a, "%s%s", order->ecosystem->pin, version);
    return copy;
}

const struct order *
order_with_built(struct arena *a, const struct order *order, const char *name, const char *digest)
{
    struct order *copy = copy_of(a, order);
    copy->builds = (strv){ 0 };
    EACH (each, order->builds)
        if (!text_eq(*each, name))
            PUSH(a, copy->builds, *each);
    EACH (item, copy->items) {
        if (!item->hashes.n || !text_eq(item->name, name))
            continue;
        item->hashes = strv_from(a, item->hashes, 0);
        PUSH(a, item->hashes, text_format(a, "sha256:%s", digest));
    }
    return copy;
}

const struct order *
order_for_build(struct arena *a, const struct order *order, const struct order_item *item)
{
    struct order *build = NEW(a, struct order);
    *build =
        (struct order){ .grammar = order->grammar, .ecosystem = order->ecosystem, .verb = order->grammar->build_verb };
    EACH (option, order->options)
        if (text_among(order_option_name(a, order, option), order->grammar->build_options))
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

strv
step_argv(struct arena *a, const struct step *step)
{
    strv argv = { 0 };
    if (step->elevated) {
        order_preview(a, step, &argv);
        return argv;
    }
    strv_extend(a, &argv, step->program);
    strv_extend(a, &argv, step->args);
    return argv;
}
