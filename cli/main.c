/* pkgwicket. Under another name, through a link, it is a manager's wrapper, apt's hook or npm's script shell. */
#include "cli/command.h"
#include "lib/command/plan.h"
#include "lib/command/recognise.h"
#include "lib/os/system.h"
#include "lib/state/bundle.h"
#include "lib/state/layout.h"
#include "manager/apt/root/driver.h"
#include "manager/npm/driver/scripts.h"

#include <stdio.h>
#include <unistd.h>

static const struct command *
command_named(const char *name)
{
    const struct command *const *command = commands;
    while (*command && !text_eq((*command)->name, name))
        command++;
    return *command;
}

static int
invoke(struct invocation *call, strv args)
{
    struct arena *a = call->arena;
    const struct command *command = call->command;
    strv spellings = STRV(a, "help|h");
    for (const struct command_option *option = command_options(a, command); option->spelling; option++)
        PUSH(a, spellings, text_format(a, "%s%s", option->spelling, option->value ? "=" : ""));
    const struct option_row table[] = { { OPTION_KEEP, strv_join(a, spellings, " ") }, { 0 } };
    struct verdict v =
        words_getopt(a, &(struct getopt_style){ table, false, command->takes_command ? words_at_operand : NULL }, args,
                     &call->words);
    if (verdict_stops(v))
        return command_usage_error(call, "%s", v.cause);
    EACH (given, call->words.options)
        if (given->option.unknown)
            return command_usage_error(call, "%s has no option \"%s\".", command->name, given->typed);
    if (words_flag(&call->words, "help")) {
        help_print(a, command);
        return 0;
    }
    if (call->words.operands.n < command->least || call->words.operands.n > command->most)
        return command_usage_error(call, "%s takes %s.", command->name,
                                   command->most ? command->operands : "no operands");
    if (command->needs_root && geteuid() != layout()->owner)
        return command_fail(&(struct error){ "only root may do that" }, EXIT_REFUSE);
    return command->run(call);
}

/* The build and bash's completion use `help --man` and `help --words`. */
static int
help(struct invocation *call, strv args)
{
    const char *form = args.n && *args.v[0] == '-' ? args.v[0] : NULL, *name = args.v[form != NULL];
    const struct command *command = command_named(name);
    if ((name && !command) || (form && !text_among(form, "--man --words")))
        return command_usage_error(call, "there is no help on \"%s\".", text_or(name, form));
    (!form ? help_print : text_eq(form, "--man") ? help_print_man : help_print_words)(call->arena, command);
    return 0;
}

static int
dispatch(struct invocation *call, strv args)
{
    if (!args.n)
        return command_usage_error(call, "say what to do, such as `pkgwicket check -- pip install rich`.");
    if (text_among(args.v[0], "help --help -h"))
        return help(call, strv_from(call->arena, args, 1));
    call->command = command_named(text_among(args.v[0], "--version -V") ? "version" : args.v[0]);
    return call->command ? invoke(call, strv_from(call->arena, args, 1))
                         : command_usage_error(call, "there is no command \"%s\".", args.v[0]);
}

int
main(int argc, char **argv)
{
    static struct arena arena;
    struct arena *a = &arena;
    program_start();
    strv words = strv_of(a, (const char *const *)argv), args = strv_from(a, words, 1),
         env = strv_of(a, (const char *const *)environ);
    const char *name = argc > 0 ? text_basename(argv[0]) : "";
    /* A bundle that is out of order can still be turned off, and one that is out of place can be put in place. */
    if (!text_eq(name, "pkgwicket") || !args.n || !text_among(args.v[0], "disable inject help --help -h"))
        bundle_insist();
    if (frontend_named(name) || text_eq(name, "pip-compile"))
        return wrapper_main(a, words, env);
    if (text_eq(name, text_basename(layout_program(a, "apt-hook"))))
        return apt_hook_main(a, env);
    if (text_eq(name, text_basename(layout()->script_shell)))
        return scripts_main(a, args, env);

    int status = dispatch(&(struct invocation){ .arena = a, .env = env }, args);
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    say("the output could not be written.");
    return status ? status : 1;
}
