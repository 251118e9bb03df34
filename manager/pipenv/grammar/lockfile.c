#include "manager/pipenv/grammar/lockfile.h"

#include "registry/pypi/names.h"

static void
add_pin(struct arena *a, const struct json *entry, bool is_default, packagev *pins)
{
    const char *range = json_get_text(entry, "version");
    if (!pypi_ecosystem.name_valid(entry->key) || !pypi_ecosystem.version_valid(text_after(range, "==")))
        return;
    JSON_EACH (member, entry)
        if (text_among(member->key, "file path git hg svn bzr"))
            return;

    const char *name = pypi_ecosystem.name_normal(a, entry->key);
    PUSH(a, *pins,
         (struct package){ .typed = text_format(a, "%s%s", name, range),
                           .name = name,
                           .range = range,
                           .conditional = !is_default || json_get(entry, "markers"),
                           .listed = true,
                           .locked = true });
}

packagev
pipenv_lock_pins(struct arena *a, const struct json *lock)
{
    packagev pins = { 0 };
    JSON_EACH (category, lock)
        JSON_EACH (entry, category)
            add_pin(a, entry, text_eq(category->key, "default"), &pins);
    return pins;
}

project_sources
pipenv_manifest_sources(struct arena *a, const struct json *pipfile)
{
    project_sources sources = { 0 };
    JSON_EACH (source, json_get(pipfile, "source"))
        project_add_source(a, json_get_text(source, "name"), source, &sources);
    return sources;
}

static const char *
unquoted(struct arena *a, const char *value)
{
    if (text_starts(value, "\""))
        return text_slice(a, value + 1, strcspn(value + 1, "\""));
    if (text_starts(value, "'"))
        return text_slice(a, value + 1, strcspn(value + 1, "'"));
    return text_slice(a, value, strcspn(value, TEXT_SPACE));
}

strv
pipenv_dotenv(struct arena *a, const char *text)
{
    strv variables = { 0 };
    strv lines = text_split(a, text, "\r\n");
    EACH (each, lines) {
        const char *line = text_trim(a, *each);
        line = text_or(text_after(line, "export "), line);
        const char *name = text_trim(a, env_name(a, line));
        const char *value = text_after(strchr(line, '='), "=");
        if (value && text_only(name, TEXT_ALNUM "_"))
            PUSH(a, variables, text_format(a, "%s=%s", name, unquoted(a, text_trim(a, value))));
    }
    return variables;
}
