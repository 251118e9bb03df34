#include "lib/base/json_read.h"
#include "lib/policy/record.h"
#include "tests/unit/suite.h"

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

static struct record
large_install(void)
{
    struct record record = { .typed = STRV(a, "pip", "install", "-r", "all.txt"), .verdict = ALLOW };
    for (int i = 0; i < 5000; i++) {
        const char *name = text_format(a, "a-package-with-quite-a-long-name-%d", i);
        PUSH(a, record.names, name);
        PUSH(a, record.installed, (struct installed){ name, "1:2.30.4+dfsg-1~deb12u1" });
    }
    PUSH(a, record.run, record.names);
    return record;
}

static const char *
shortened(const struct json *line)
{
    return strv_join(a, json_get_strings(a, line, "shortened"), " ");
}

TEST(a_large_install_gets_its_whole_record)
{
    struct record record = large_install();
    const struct json *line = json_parse(a, record_line(a, record_to_json(a, &record), &stamp));
    assert_int_equal(installed_from_json(a, json_get(line, "installed")).n, 5000);
    assert_int_equal(json_get_strings(a, line, "names").n, 5000);
    assert_null(json_get(line, "shortened"));
}

TEST(what_is_cut_is_named)
{
    const struct json *line = json_parse(a, line_for(STRV(a, "pip", text_format(a, "%3000s", ""), "last")));
    assert_text(shortened(line), "typed");
    assert_true(text_ends(json_get_strings(a, line, "typed").v[1], "\xe2\x80\xa6"));

    struct record record = { .more_names = true, .verdict = ALLOW };
    assert_text(shortened(json_parse(a, record_line(a, record_to_json(a, &record), &stamp))), "names");
}

TEST(a_brief_record_can_keep_what_was_installed)
{
    struct record record = large_install();
    const char *brief = record_brief_line(a, record_to_json(a, &record), &stamp, false);
    assert_true(strlen(brief) < 2048);
    assert_text(shortened(json_parse(a, brief)), "installed run names");

    const struct json *line = json_parse(a, record_brief_line(a, record_to_json(a, &record), &stamp, true));
    assert_int_equal(installed_from_json(a, json_get(line, "installed")).n, 5000);
    assert_text(shortened(line), "run names");
}

TEST(no_content_makes_a_record_larger_than_its_limit)
{
    char *digits = text_format(a, "%*s", 2 * RECORD_MAX, "");
    memset(digits, '1', strlen(digits));
    struct record record = large_install();
    for (int i = 0; i < 3; i++) {
        installedv more = large_install().installed;
        EACH (each, more)
            PUSH(a, record.installed, *each);
    }
    struct json *sent = record_to_json(a, &record), *keyed = json_object(a);
    json_put_bool(a, keyed, digits, true);
    json_put(a, sent, "cause", keyed);
    json_put(a, sent, "ms", &(struct json){ .type = JSON_NUMBER, .text = digits });
    const char *line = record_line(a, sent, &stamp);
    assert_true(strlen(line) < RECORD_MAX);
    assert_text(shortened(json_parse(a, line)), "installed run names cause ms");
}
