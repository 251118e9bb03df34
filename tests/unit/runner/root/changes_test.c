#include "lib/os/file.h"
#include "runner/root/changes.h"
#include "tests/unit/lib/os/temp_dir.h"

/* Proposes to remove "stale", and to replace the directory "package" with "copy". */
static const char *
propose_upgrade(void)
{
    const char *directory = temp_dir_new();
    const char *stale = temp_dir_put(directory, "stale", "old", 0644);
    temp_dir_put(directory, "package/file", "old", 0644);
    temp_dir_put(directory, "copy/file", "new", 0644);

    changev changes = { 0 };
    PUSH(a, changes, (struct change){ CHANGE_REMOVE_FILE, stale, "" });
    PUSH(a, changes,
         (struct change){ CHANGE_MOVE, text_path(a, directory, "package"), text_path(a, directory, "copy") });
    struct error error;
    assert_true(changes_propose(directory, changes, &error));
    return directory;
}

TEST(changes_that_are_only_proposed_are_taken_back)
{
    const char *directory = propose_upgrade();
    struct error error;
    assert_true(changes_settle(directory, &error));

    assert_text(file_text(a, text_path(a, directory, "package/file")), "old");
    assert_true(file_exists(text_path(a, directory, "stale")));
    assert_false(file_exists(text_path(a, directory, "copy")));
}

TEST(changes_that_are_decided_are_carried_out)
{
    const char *directory = propose_upgrade();
    struct error error;
    assert_true(changes_decide(directory, &error));
    assert_true(changes_settle(directory, &error));

    assert_text(file_text(a, text_path(a, directory, "package/file")), "new");
    assert_false(file_exists(text_path(a, directory, "stale")));
    assert_false(file_exists(text_path(a, directory, "copy.old")));
}
