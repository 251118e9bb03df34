#include "service/base/blob.h"
#include "tests/unit/suite.h"

TEST(a_blob_reads_the_same_from_memory_its_own_file_and_the_shared_one)
{
    enum { SIZE = 600000, PART = 7000, ACROSS = (512 << 10) - 100 };
    char *bytes = arena_alloc(a, SIZE, 1);
    char *got = arena_alloc(a, SIZE, 1);
    for (size_t i = 0; i < SIZE; i++)
        bytes[i] = (char)(i % 251);

    blob_init("/tmp");
    AUTO_BLOB(blob);
    assert_true(blob_add(&blob, bytes, PART));
    assert_true(blob_add(&blob, bytes + PART, SIZE - PART));
    assert_true(blob_read(&blob, ACROSS, got, PART));
    assert_memory_equal(got, bytes + ACROSS, PART);
    assert_false(blob_read(&blob, SIZE - 1, got, 2));

    assert_true(blob_settle(&blob));
    assert_true(blob_read(&blob, 0, got, SIZE));
    assert_memory_equal(got, bytes, SIZE);

    struct blob_window *window = NEW(a, struct blob_window);
    window->blob = &blob;
    for (size_t at = 0; at + PART <= SIZE; at += PART) {
        assert_true(blob_window_read(window, at, got, PART));
        assert_memory_equal(got, bytes + at, PART);
    }
}
