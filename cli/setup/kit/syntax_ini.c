/* Setting a key in an INI file, such as pip.conf or an npmrc. */
#include "cli/setup/kit/syntax.h"
#include "lib/base/ini.h"

static const char *
set(struct arena *a, const char *text, struct edit_setting setting, const char **old, struct error *error)
{
    (void)error;
    *old = ini_lines(a, text, setting.section, setting.key);
    return ini_replace(a, text, setting.section, setting.key, setting.line);
}

static const char *
restore(struct arena *a, const char *text, struct edit_setting setting, const char *old)
{
    ini_entries written = ini_parse(a, setting.line);
    if (written.n == 0)
        return text;

    const char *present = ini_get(ini_parse(a, text), setting.section, setting.key);
    if (!text_eq(present, written.v[0].value))
        return text;
    return ini_replace(a, text, setting.section, setting.key, old);
}

const struct syntax ini_syntax = { .decode = text_decode, .set = set, .restore = restore };
