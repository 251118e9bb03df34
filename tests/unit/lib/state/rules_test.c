#include "lib/state/rules.h"
#include "tests/unit/lib/os/temp_dir.h"

TEST(only_visible_conf_files_are_policy)
{
    struct rules rules;
    const char *directory = temp_dir_new();
    temp_dir_put(directory, ".hidden.conf", "broken", 0644);
    temp_dir_put(directory, "old.conf.bak", "broken", 0644);
    rules_load_draft(a, directory, &rules);
    assert_false(verdict_stops(rules.fault));

    temp_dir_put(directory, "upper.CONF", "broken", 0644);
    rules_load_draft(a, directory, &rules);
    assert_true(verdict_stops(rules.fault));
}

TEST(a_policy_file_that_cannot_be_read_stops_installs)
{
    struct rules rules;
    const char *directory = temp_dir_new();
    temp_dir_link(directory, "dangling.conf", "missing");
    rules_load_draft(a, directory, &rules);
    assert_true(verdict_stops(rules.fault));
}
