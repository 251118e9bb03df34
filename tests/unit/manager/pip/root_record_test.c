#include "manager/pip/root/record.h"
#include "tests/unit/suite.h"

TEST(a_record_is_read_as_csv_without_malformed_hashes_and_sizes)
{
    record_rows rows = pip_record_parse(a, "\"a,\"\"b\"\".py\",sha256=x-_,12\r\n,no,path\nc.py,x y,-1\n\"open,");
    assert_int_equal(rows.n, 3);
    assert_text(rows.v[0].path, "a,\"b\".py");
    assert_text(rows.v[0].hash, "sha256=x-_");
    assert_text(rows.v[0].size, "12");
    assert_text(rows.v[1].hash, "");
    assert_text(rows.v[1].size, "");
    assert_text(rows.v[2].path, "open,");
}

TEST(a_record_is_written_sorted_and_as_seen_from_the_site_directory)
{
    record_rows rows = { 0 };
    PUSH(a, rows, (struct record_row){ "/usr/lib/site/m.py", "h", "1" });
    PUSH(a, rows, (struct record_row){ "/usr/lib/site2/a,b", "", "" });
    PUSH(a, rows, (struct record_row){ "/etc/x", "", "" });
    assert_text(pip_record_render(a, rows, "/usr/lib/site"), "\"../site2/a,b\",,\r\n../../../etc/x,,\r\nm.py,h,1\r\n");
}

TEST(a_records_hash_is_base64_for_urls)
{
    assert_text(pip_record_hash(a, "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"),
                "sha256=47DEQpj8HBSa-_TImW-5JCeuQeRkm5NMpJWZG3hSuFU");
}

TEST(a_record_holds_no_path_that_python_would_split)
{
    assert_true(pip_record_can_hold("a b/c.py"));
    assert_false(pip_record_can_hold("a\nb"));
    assert_false(pip_record_can_hold("a\xe2\x80\xa8z"));
}
