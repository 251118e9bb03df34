#include "lib/state/network.h"
#include "tests/unit/lib/os/temp_dir.h"

static bool
read_text(const char *text, struct network *network, struct error *error)
{
    return network_read(a, temp_dir_put(temp_dir_new(), "network.conf", text, 0600), network, error);
}

TEST(network_settings_read_back_and_an_empty_one_is_taken_back)
{
    temp_dir_need_root();
    struct error error;
    struct network written = { .proxy = "p", .no_proxy = "n", .client_cert = "c", .ca_files = STRV(a, "x", "y") };
    PUSH(a, written.credentials, (struct credential){ "https://example.org/", "user", "\"secret", NULL });
    PUSH(a, written.credentials, (struct credential){ .url = "https://example.org/a/", .token = "token" });

    struct network network = { 0 };
    assert_true(read_text(network_render(a, &written), &network, &error));
    assert_text(network_render(a, &network), network_render(a, &written));

    assert_true(read_text("proxy = \"\";", &network, &error));
    assert_null(network.proxy);
    assert_text(network.no_proxy, "n");
}

TEST(credentials_need_a_url_and_one_way_to_log_in)
{
    temp_dir_need_root();
    strv groups =
        STRV(a, "user = 'u';", "url = 'https://example.org';", "url = 'https://example.org'; user = 'u'; token = 't';",
             "url = 'https://example.org'; token = 't\\nHeader: x';");
    EACH (group, groups) {
        struct error error;
        const char *text = text_format(a, "credentials = ({ %s });", text_replace(a, *group, "'", "\""));
        assert_false(read_text(text, &(struct network){ 0 }, &error));
        assert_holds(error.text, "network.conf:1: credentials need");
    }
}

TEST(credentials_go_to_their_own_origin_by_the_longest_prefix)
{
    struct network network = { 0 };
    PUSH(a, network.credentials, (struct credential){ .url = "https://example.org/a/b/", .token = "long" });
    PUSH(a, network.credentials, (struct credential){ .url = "https://example.org/a/", .token = "short" });

    assert_text(credentials_find(network.credentials, "https://example.org/a/b/c")->token, "long");
    assert_text(credentials_find(network.credentials, "https://example.org/a/bc")->token, "short");
    assert_non_null(credentials_find(network.credentials, "https://example.org/files/x"));
    strv others = STRV(a, "http://example.org/a/", "https://example.org:8443/a/", "https://example.org.test/a/", "");
    EACH (url, others)
        assert_null(credentials_find(network.credentials, *url));
}
