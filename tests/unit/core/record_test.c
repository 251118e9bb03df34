#include "core/json_read.h"
#include "core/record.h"
#include "tests/unit/core/suite.h"

static const struct record_stamp stamp = { "id", "ann", NULL, "hash", 1767225600 };

static const char *
line_for(strv typed)
{
    return record_line(a, record_to_json(a, &(struct record){ .typed = typed, .verdict = ALLOW }), &stamp);
}

TEST(a_client_cannot_write_the_stamp)
{
    const struct json *line = json_parse(a, record_line(a, json_of("{'user':'root','more':1,'door':'pip'}"), &stamp));
    assert_text(json_get_text(line, "user"), "ann");
    assert_text(json_get_text(line, "time"), "2026-01-01T00:00:00Z");
    assert_text(json_get_text(line, "door"), "pip");
    assert_null(json_get(line, "more"));
}

TEST(secrets_stay_out_of_a_record)
{
    const char *line = line_for(STRV(a, "NPM_TOKEN=hush", "--otp", "hush", "--//example.org/:_authToken=hush",
                                     "https://u:hush@example.org/?key=hush", "token==1.0"));
    assert_null(strstr(line, "hush"));
    assert_holds(line, "token==1.0");
}

TEST(a_record_is_one_bounded_line)
{
    strv typed = STRV(a, "a\nb\033[2J\xff");
    const char *wide = text_format(a, "%3000s", "");
    while (typed.n < 1000)
        PUSH(a, typed, wide);
    const char *line = line_for(typed);
    assert_true(strlen(line) < RECORD_MAX);
    assert_text(strpbrk(line, "\n\033\xff"), "\n");
    assert_text(json_get_text(json_parse(a, line), "verdict"), "allow");
}
