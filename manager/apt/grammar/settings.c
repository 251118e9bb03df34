/* The settings that -o may hand to an apt that runs as root. Others can name programs to run and files to trust. */
#include "manager/apt/grammar/grammar.h"
#include "manager/apt/grammar/parse.h"

/* A key is in lower case. NULL for its values means a number or a truth value. */
static const struct {
    const char *key;
    const char *values;
} settings[] = {
    { "dpkg::options::", "--force-confold --force-confdef --force-confnew --force-confmiss --force-unsafe-io" },
    { "acquire::retries", NULL },
    { "apt::retries", NULL }, /* two common misspellings, which apt ignores */
    { "apt::acquire::retries", NULL },
    { "acquire::check-valid-until", NULL }, /* for old suites and wrong clocks; signatures are still checked */
    { "acquire::check-date", NULL },
    { "acquire::max-futuretime", NULL },
    { "acquire::allowreleaseinfochange", NULL },
    { "acquire::allowreleaseinfochange::suite", NULL },
    { "acquire::queue-mode", "host access" },
    { "acquire::http::timeout", NULL },
    { "acquire::https::timeout", NULL },
    { "acquire::forceipv4", NULL },
    { "acquire::forceipv6", NULL },
    { "acquire::http::pipeline-depth", NULL },
    { "acquire::http::no-cache", NULL },
    { "acquire::languages", "none" },
    { "acquire::gzipindexes", NULL },
    { "acquire::pdiffs", NULL },
    { "acquire::compressiontypes::order::", "gz xz" },
    { "dpkg::lock::timeout", NULL },
    { "dpkg::use-pty", NULL },
    { "dpkg::progress-fancy", NULL },
    { "apt::install-recommends", NULL },
    { "apt::install-suggests", NULL },
    { "apt::get::assume-yes", NULL },
    { "apt::color", NULL },
    { "apt::autoremove::recommendsimportant", NULL },
    { "apt::autoremove::suggestsimportant", NULL },
    { "apt::keep-downloaded-packages", NULL },
    { "apt::get::always-include-phased-updates", NULL },
    { "apt::update::error-mode", "any" },
    { "debug::pkgproblemresolver", NULL },
};

static bool
is_number_or_truth(struct arena *a, const char *value)
{
    const char *digits = text_or(text_after(value, "-"), value);
    return text_only(digits, TEXT_DIGITS) || apt_truth(a, value) != APT_NEITHER;
}

bool
apt_setting_allowed(const char *setting)
{
    SCRATCH(scratch);
    const char *key = text_lower(&scratch, env_name(&scratch, setting));
    const char *value = text_after(strchr(setting, '='), "=");
    if (!value)
        return false;

    for (size_t i = 0; i < COUNT(settings); i++) {
        if (!text_eq(key, settings[i].key))
            continue;
        if (settings[i].values)
            return text_among(value, settings[i].values);
        return is_number_or_truth(&scratch, value);
    }
    return false;
}
