#include "cli/api.h"
#include "cli/fleet/log_summary.h"
#include "cli/fleet/records.h"
#include "lib/os/system.h"
#include "lib/policy/record.h"
#include "tests/unit/suite.h"

#include <sys/mman.h>

static void
render(void *lines, const struct json *record)
{
    PUSH(a, *(strv *)lines, text_replace(a, json_render(a, record), "\"", "'"));
}

/* TEXT and the result have ' for ". */
static const char *
records_in(const char *text, const char *fields)
{
    AUTO_CLOSE int fd = memfd_create("log", 0);
    assert_true(fd_puts(fd, text_replace(a, text, "'", "\"")));

    strv lines = { 0 };
    struct records records = { .fields = fields, .visit = render, .context = &lines };
    struct error error;
    assert_true(records_read(&records, text_format(a, "/proc/self/fd/%d", fd), &error));
    return text_format(a, "%s, %zu skipped", strv_join(a, lines, " "), records.skipped);
}

TEST(lines_that_are_no_records_are_skipped_and_blank_ones_not_counted)
{
    assert_text(records_in("\xef\xbb\xbf{'v':1}\r\n\n \n[1]\n{'v':0}\n{'v':1,\n{'v':2}", NULL),
                "{'v':1} {'v':2}, 3 skipped");
}

TEST(only_the_wanted_members_of_a_record_are_kept)
{
    assert_text(records_in("{'v':1,'ms':2,'cause':{'ms':3}}\n", "ms"), "{'v':1,'ms':2}, 0 skipped");
}

TEST(an_overlong_line_is_skipped_once_and_its_end_is_no_record)
{
    const char *padding = text_format(a, "%*s", 5 * RECORD_MAX, "");
    assert_text(records_in(text_format(a, "x%s{'v':1}\n{'v':2}\nx%s{'v':3}", padding, padding), NULL),
                "{'v':2}, 2 skipped");
}

TEST(a_log_filter_needs_all_its_members_to_fit)
{
    const struct json *record = json_of("{'user':'amy','ecosystem':'pip','time':'2026-01-15T12:00:00Z',"
                                        "'names':['a-b'],'installed':[{'name':'dep'}]}");
    assert_true(api_log_fits(&(struct api_log_filter){ .user = "amy", .name = "A_B" }, record));
    assert_true(api_log_fits(&(struct api_log_filter){ .name = "dep", .since = api_log_since("2026-01-15") }, record));
    assert_false(api_log_fits(&(struct api_log_filter){ .user = "amy", .name = "other" }, record));
    assert_false(api_log_fits(&(struct api_log_filter){ .reason = "denied" }, record));
    assert_false(api_log_fits(&(struct api_log_filter){ .since = api_log_since("2026-01-16") }, record));
    assert_int_equal(api_log_since("soon"), 0);
}

TEST(a_summary_keeps_stopped_and_observed_apart_with_the_most_frequent_first)
{
    struct log_summary summary = { .arena = a };
    log_summary_add(&summary, json_of("{'reason':'denied','ecosystem':'pip','names':['a']}"));
    log_summary_add(&summary, json_of("{'reason':'denied','ecosystem':'pip','names':['b','c']}"));
    log_summary_add(&summary, json_of("{'reason':'denied','ecosystem':'pip','names':['b','c']}"));
    log_summary_add(&summary, json_of("{'observed':[{'reason':'undated','name':'d'}]}"));
    log_summary_add(&summary, json_of("{'dropped':7}"));

    const struct json *wanted = json_of("{'requests':4,'allowed':1,'dropped':7,"
                                        "'observed':[{'reason':'undated','ecosystem':'-','what':'d -','count':1}],"
                                        "'stopped':[{'reason':'denied','ecosystem':'pip','what':'b c','count':2},"
                                        "{'reason':'denied','ecosystem':'pip','what':'a','count':1}],"
                                        "'fell_back':[],'would_fall_back':[]}");
    assert_text(json_render(a, log_summary_to_json(&summary)), json_render(a, wanted));
}
