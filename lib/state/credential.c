#include "lib/state/credential.h"

#include "lib/base/url.h"

struct credential
credential_in_url(struct arena *a, const char *url)
{
    struct credential credential = { .url = url_base(a, url) };
    struct url parsed;
    if (!url_parse(a, url, &parsed) || !parsed.userinfo)
        return credential;

    size_t user_length = strcspn(parsed.userinfo, ":");
    credential.user = url_decode(a, text_slice(a, parsed.userinfo, user_length));
    credential.password = url_decode(a, text_or(text_after(parsed.userinfo + user_length, ":"), ""));
    return credential;
}

static bool
is_usable(struct arena *a, const struct credential *credential)
{
    if (!credential->url)
        return false;
    if (!credential->token)
        return credential->user != NULL;
    if (credential->user)
        return false;

    /* A token goes into a header as it is, where a line break would start another. */
    return text_eq(credential->token, text_printable(a, credential->token));
}

bool
credential_from_json(struct arena *a, const struct json *object, struct credential *credential)
{
    *credential = (struct credential){ .url = url_base(a, json_get_text(object, "url")),
                                       .user = text_copy(a, json_get_text(object, "user")),
                                       .password = text_copy(a, json_get_text(object, "password")),
                                       .token = text_copy(a, json_get_text(object, "token")),
                                       .is_whole_header = json_get_bool(object, "whole_header") };
    return is_usable(a, credential);
}

struct json *
credentials_to_json(struct arena *a, credentialv credentials)
{
    struct json *array = json_array(a);
    EACH (credential, credentials) {
        struct json *object = json_object(a);
        json_put_text(a, object, "url", credential->url);
        json_put_text(a, object, "user", credential->user);
        json_put_text(a, object, "password", credential->password);
        json_put_text(a, object, "token", credential->token);
        if (credential->is_whole_header)
            json_put_bool(a, object, "whole_header", true);
        json_put(a, array, NULL, object);
    }
    return array;
}

/* One for another path on the same host counts least. */
static size_t
closeness(const struct credential *credential, const char *url)
{
    SCRATCH(scratch);
    if (!text_starts(url_base(&scratch, url), credential->url))
        return 0;
    return strlen(credential->url);
}

const struct credential *
credential_closer(const struct credential *x, const struct credential *y, const char *url)
{
    if (!x)
        return y;
    if (!y || closeness(x, url) > closeness(y, url))
        return x;
    return y;
}

const struct credential *
credentials_find(credentialv credentials, const char *url)
{
    SCRATCH(scratch);
    const struct credential *best = NULL;
    EACH (credential, credentials)
        if (url_same_origin(&scratch, credential->url, url))
            best = credential_closer(best, credential, url);
    return best;
}
