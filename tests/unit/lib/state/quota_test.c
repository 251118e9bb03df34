#include "lib/base/date.h"
#include "lib/os/system.h"
#include "lib/state/quota.h"
#include "tests/unit/lib/os/temp_dir.h"

#include <fcntl.h>

enum { MIB = 1 << 20, NOW = 1700000000 };

static int
open_with(const char *text)
{
    return open(temp_dir_put(temp_dir_new(), "quota", text, 0600), O_RDWR | O_CLOEXEC);
}

static struct quota
quota_at(int fd, time_t now)
{
    struct quota quota;
    struct error error;
    assert_true(quota_read(fd, QUOTA_OTHER, now, &quota, &error));
    return quota;
}

static enum quota_level
level_at(int fd, time_t now)
{
    struct quota quota = quota_at(fd, now);
    return quota_level(&quota);
}

TEST(a_quota_that_is_used_up_refills_by_the_time_that_it_names)
{
    struct error error;
    AUTO_CLOSE int fd = open_with("");
    const struct quota quota = { .kind = QUOTA_OTHER, .used = 5LL * MIB, .dropped = 7, .time = NOW };
    assert_true(quota_write(fd, &quota, &error));

    assert_int_equal(quota_at(fd, NOW).dropped, 7);
    assert_int_equal(level_at(fd, NOW + quota_wait(&quota) - 1), QUOTA_USED_UP);
    assert_int_equal(level_at(fd, NOW + quota_wait(&quota)), QUOTA_LOW);
    assert_int_equal(level_at(fd, NOW + 7 * DAY), QUOTA_AMPLE);
    assert_int_equal(quota_at(fd, NOW + 100 * DAY).used, 0);
}

TEST(no_number_in_a_quotas_file_is_taken_on_trust)
{
    AUTO_CLOSE int damaged = open_with("{\"used\":99999999");
    assert_int_equal(quota_at(damaged, NOW).used, 0);

    AUTO_CLOSE int huge = open_with("{\"used\":9000000000000,\"time\":9000000000000}");
    assert_int_equal(quota_at(huge, NOW).used, 1024LL * MIB);
}

TEST(a_users_name_cannot_lead_out_of_the_logs_directory)
{
    assert_text(quota_file_name(a, "agent", QUOTA_ROOT_INSTALL), ".quota.agent.root");
    assert_text(quota_file_name(a, "#100001", QUOTA_OTHER), ".quota.#.other");
    assert_null(strchr(quota_file_name(a, "../x", QUOTA_OTHER), '/'));
}
