#include "cli/command.h"
#include "cli/setup/managers.h"
#include "lib/state/rules.h"

static int
run(struct invocation *call)
{
    struct arena *a = call->arena;
    struct rules rules;
    struct json *object = json_object(a);
    bool json = words_flag(&call->words, "json");
    rules_load_policy(a, &rules);
    strv env = door_environment(a, &rules.policy, call->env);
    EACH (entry, env) {
        const char *name = env_name(a, *entry), *value = env_get(env, name);
        json_put_text(a, object, name, value);
        if (!json)
            print_line(a, "%s%s=%s",
                       words_flag(&call->words, "export")       ? "export "
                       : words_flag(&call->words, "dockerfile") ? "ENV "
                                                                : "",
                       name, text_shell_quote(a, value));
    }
    if (json)
        print_json(a, object);
    return 0;
}

const struct command env_command = {
    "env",
    NULL,
    "Print the variables that a Dockerfile's ENV needs.",
    "Prints NAME=VALUE lines: the present PATH with the wrappers first, the global npmrc for an npm under any prefix, "
    "and a new value for each present variable that would send a manager past the gate.",
    { JSON_OPTION,
      { "export", NULL, "Print them for a shell's eval." },
      { "dockerfile", NULL, "Print them as ENV instructions." } },
    .run = run
};
