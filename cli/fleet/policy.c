#include "cli/api.h"
#include "cli/command.h"
#include "lib/base/json_read.h"
#include "lib/base/url.h"
#include "lib/os/file.h"
#include "lib/os/system.h"

static bool
is_overridden(const struct conf_setting *setting, const struct table *last)
{
    return !setting->element && table_get(last, setting->key) != setting;
}

static int
run(struct invocation *call)
{
    struct arena *a = call->arena;
    struct rules rules;
    struct table last = { 0 };
    struct json *result = json_object(a), *list = json_array(a);
    const char *draft = call->words.operands.n ? call->words.operands.v[0] : NULL;
    bool as_json = words_flag(&call->words, "json");
    if (draft && !file_is_folder(draft))
        return command_usage_error(call, "%s is not a folder.", draft);
    if (draft)
        rules_load_draft(a, draft, &rules);
    else
        rules_load_policy(a, &rules);
    if (verdict_stops(rules.fault)) {
        say_text(verdict_render(a, rules.fault, NULL));
        return EXIT_POLICY;
    }
    EACH (setting, rules.policy.settings)
        table_put(a, &last, setting->key, setting);
    EACH (setting, rules.policy.settings) {
        struct json *item = json_object(a);
        bool built_in = *setting->file == '(';
        const char *value = url_redact(a, json_render(a, setting->value));
        if (is_overridden(setting, &last))
            continue;
        json_put_text(a, item, "key", setting->key);
        json_put(a, item, "value", json_parse(a, value));
        json_put_bool(a, item, "element", setting->element);
        json_put_text(a, item, "file", built_in ? NULL : setting->file);
        json_put_number(a, item, "line", built_in ? 0 : setting->line);
        json_put(a, list, NULL, item);
        if (!as_json)
            print_line(a, "%-64s # %s", text_format(a, "%s %s %s", setting->key, setting->element ? "+=" : "=", value),
                       built_in ? "default" : text_format(a, "%s:%d", setting->file, setting->line));
    }
    json_put_text(a, result, "hash", rules.policy.hash);
    json_put(a, result, "settings", list);
    if (as_json)
        print_json(a, result);
    return 0;
}

const struct command policy_command = { "policy",
                                        "[FOLDER]",
                                        "Check the policy, and print it merged.",
                                        "Prints each setting that is in force, with its file and line; += marks an "
                                        "element of a list. A broken policy exits 78, and says where it is broken. "
                                        "With FOLDER, it reads the files there in the place of the machine's.",
                                        { JSON_OPTION },
                                        0,
                                        1,
                                        .run = run };
