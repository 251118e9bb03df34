#include "tests/unit/suite.h"

#include "lib/base/json_read.h"

static struct arena arena;
struct arena *const a = &arena;
static VEC(struct CMUnitTest) tests;

void
suite_add(struct CMUnitTest test)
{
    PUSH(a, tests, test);
}

const char *
reason_of(struct verdict v)
{
    return text_or(verdict_reason_word(v), verdict_word(v));
}

const struct policy *
policy_of(const char *text)
{
    struct policy *policy = NEW(a, struct policy);
    struct error error;
    if (!policy_parse(a, &(struct policy_file){ "test.conf", text }, 1, policy, &error))
        fail_msg("%s", error.text);
    return policy;
}

const struct json *
json_of(const char *text)
{
    const struct json *value = json_parse(a, text_replace(a, text, "'", "\""));
    assert_non_null(value);
    return value;
}

const char *
packages_of(const struct step *step)
{
    static const char *const origins[] = {
        [ORIGIN_DIRECTORY] = "folder", [ORIGIN_FILE] = "file", [ORIGIN_URL] = "url", [ORIGIN_GIT] = "git"
    };
    strv all = { 0 };
    EACH (p, step->packages)
        PUSH(a, all,
             text_trim(a, p->origin == ORIGIN_REGISTRY ? text_format(a, "%s %s", p->name, p->range)
                                                       : text_format(a, "%s %s", origins[p->origin], p->source)));
    return strv_join(a, all, ", ");
}

int
main(void)
{
    return _cmocka_run_group_tests("unit", tests.v, tests.n, NULL, NULL) != 0;
}
