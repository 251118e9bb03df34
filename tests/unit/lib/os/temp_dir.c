#include "tests/unit/lib/os/temp_dir.h"

#include "lib/os/file.h"
#include "lib/os/tree.h"

#include <unistd.h>

static const char *top;

__attribute__((destructor)) static void
remove_top(void)
{
    tree_remove(top);
}

const char *
temp_dir_new(void)
{
    struct error error;
    if (!top)
        top = file_real(a, file_temp_directory(a, "/tmp", &error));
    assert_non_null(top);

    const char *directory = file_temp_directory(a, top, &error);
    assert_non_null(directory);
    return directory;
}

const char *
temp_dir_put(const char *directory, const char *name, const char *text, mode_t mode)
{
    struct error error;
    const char *path = text_path(a, directory, name);
    const char *parent = text_dirname(a, path);
    if (!file_exists(parent))
        assert_true(file_make_directory(parent, 0755, NULL, &error));
    assert_true(file_put(path, text, mode, &error));
    return path;
}

const char *
temp_dir_link(const char *directory, const char *name, const char *target)
{
    const char *path = text_path(a, directory, name);
    assert_int_equal(symlink(target, path), 0);
    return path;
}

void
temp_dir_need_root(void)
{
    if (geteuid() != 0)
        skip();
}
