#include "lib/command/order.h"
#include "manager/apt/grammar/grammar.h"
#include "manager/npm/grammar/grammar.h"
#include "manager/pip/grammar/grammar.h"
#include "registry/npm/names.h"
#include "registry/pypi/names.h"
#include "tests/unit/suite.h"

static struct step
step_with(const struct grammar *grammar, const char *spec)
{
    struct step step = { .grammar = grammar, .ecosystem = grammar->ecosystem, .verb = "install", .elevated = true };
    assert_verdict(step_add_package(a, &step, spec), "allow");
    return step;
}

/* The first item as its manager gets it, or the refusal's reason. */
static const char *
first_item(const struct step *step)
{
    const struct order *order;
    struct verdict v = order_make(a, step, &order);
    return order ? order_item_text(a, order, order->items.v) : reason_of(v);
}

static bool
has_grammar(const struct order_grammar *grammar, const char *option)
{
    for (const struct value_grammar *row = grammar->values; row->options; row++)
        if (text_among(option, row->options))
            return true;
    return false;
}

TEST(every_kept_option_with_a_value_has_a_grammar_for_it)
{
    const struct order_grammar *grammars[] = { &apt_order_grammar, &pip_order_grammar, &npm_order_grammar };
    for (size_t i = 0; i < COUNT(grammars); i++) {
        strv kept = option_names(a, grammars[i]->options, OPTION_KEEP);
        EACH (name, kept) {
            struct option_def def;
            assert_true(option_find(a, grammars[i]->options, *name, &def));
            if (def.takes_value && !has_grammar(grammars[i], *name))
                fail_msg("--%s has no grammar", *name);
        }
    }
}

TEST(an_item_is_written_from_its_fields)
{
    struct step step = step_with(&pip_grammar, "Rich [ a , b ] ( >= 13 , <14 ) ;os_name=='posix'");
    assert_text(first_item(&step), "Rich[a,b]>=13,<14 ; os_name == \"posix\"");
    step = step_with(&npm_grammar, "mine@npm:@scope/name@^1.2 || 3");
    assert_text(first_item(&step), "mine@npm:@scope/name@^1.2 || 3");
}

TEST(a_field_that_breaks_its_grammar_makes_no_order)
{
    struct step step = step_with(&pip_grammar, "a");
    struct package *package = step.packages.v, clean = *package;
    package->range = "==1 --pre";
    assert_text(first_item(&step), "bad-name");
    *package = clean;
    package->extras = "b] --pre [c";
    assert_text(first_item(&step), "bad-name");
    *package = clean;
    package->marker = "\"a\" --find-links=/home";
    assert_text(first_item(&step), "bad-name");
    *package = clean;
    package->hashes = STRV(a, "sha256:00 --pre");
    assert_text(first_item(&step), "bad-name");
    *package = clean;
    package->name = "--pre";
    assert_text(first_item(&step), "bad-name");
}

TEST(a_file_is_ordered_only_as_roots_own_copy)
{
    struct step step = step_with(&pip_grammar, "/home/agent/a-1-py3-none-any.whl");
    assert_text(first_item(&step), "bad-name");
    step.packages.v->pinned = "/var/cache/a-1-py3-none-any.whl --pre";
    assert_text(first_item(&step), "bad-name");
    step.packages.v->pinned = "/var/cache/a-1-py3-none-any.whl";
    assert_holds(first_item(&step), "/var/cache/a-1-py3-none-any.whl");
}

TEST(an_option_is_ordered_only_from_the_allow_list_and_with_a_valid_value)
{
    struct step step = step_with(&pip_grammar, "a");
    PUSH(a, step.kept, (struct given){ .option.name = "retries", .value = "3", .typed = "--retries" });
    assert_text(first_item(&step), "a");
    step.kept.v->value = "3 --pre";
    assert_text(first_item(&step), "bad-option");
    *step.kept.v = (struct given){ .option.name = "find-links", .value = "x", .typed = "-f" };
    assert_text(first_item(&step), "bad-option");
}

TEST(a_derived_order_leaves_the_first_as_it_was)
{
    struct step step = step_with(&pip_grammar, "a>1");
    const struct order *order;
    step.packages.v->listed = true;
    step.packages.v->hashes = STRV(a, "sha256:00");
    assert_verdict(order_make(a, &step, &order), "allow");
    const struct order *later = order_with_built(a, order_with_version(a, order, 0, "2"), "a", "11");
    assert_text(order_file(a, later, ITEM_LISTED), "a==2 --hash=sha256:00 --hash=sha256:11\n");
    assert_text(order_file(a, order, ITEM_LISTED), "a>1 --hash=sha256:00\n");
}
