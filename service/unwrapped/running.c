#include "service/unwrapped/running.h"

#include "service/run/run.h"

#include <stdlib.h>
#include <sys/param.h>

enum { MAX_INTERPRETER_WORDS = 8, MAX_ASKED = 1000, MAX_CANDIDATES = 64, MAX_ANCESTORS = 16 };

#define EACH_PROGRAM(program, protocol)                                                                                \
    for (const struct program *program = (protocol)->programs; (program) && (program)->names; (program)++)

static bool
is_option(const char *word)
{
    return *word == '-';
}

/* A word that follows an option may be its value. */
static bool
may_be_value(strv words, size_t i)
{
    return is_option(words.v[i - 1]) && !strchr(words.v[i - 1], '=');
}

/* Finds the word that names the program: the first, or an interpreter's script or module. */
static bool
find_name(const struct program *program, strv words, size_t *at)
{
    for (*at = 0; *at < words.n && *at < MAX_INTERPRETER_WORDS; ++*at) {
        const char *word = text_basename(words.v[*at]);
        if (text_among(word, program->names))
            return true;
        if (*at == 0 && !text_among(word, program->interpreters))
            return false;
        if (*at > 0 && !is_option(words.v[*at]) && !may_be_value(words, *at))
            return false;
    }
    return false;
}

static enum purpose
purpose_of_verb(const struct program *program, const char *verb)
{
    if (text_among(verb, program->installs))
        return PURPOSE_INSTALL;
    if (text_among(verb, program->runs))
        return PURPOSE_RUN;
    if (text_among(verb, program->downloads))
        return PURPOSE_DOWNLOAD;
    return PURPOSE_LOOK;
}

/* Moves *AT from the program's name to its verb. */
static enum purpose
find_verb(const struct program *program, strv words, size_t *at)
{
    for (++*at; *at < words.n; ++*at) {
        const char *word = words.v[*at];
        if (is_option(word) || text_among(word, program->groups))
            continue;
        enum purpose purpose = purpose_of_verb(program, word);
        if (purpose != PURPOSE_LOOK || !may_be_value(words, *at))
            return purpose;
    }
    return PURPOSE_LOOK;
}

static bool
has_group(const struct program *program, strv words)
{
    EACH (word, words)
        if (text_among(*word, program->groups))
            return true;
    return false;
}

/* The service cannot see which directory a relative path starts from. */
static const char *
if_absolute(const char *path)
{
    if (!text_starts(path, "/"))
        return NULL;
    return path;
}

static void
read_options(struct arena *a, struct running_command *command, size_t first)
{
    const struct program *program = command->program;
    strv words = command->words;
    for (size_t i = first; i < words.n; i++) {
        const char *option = text_slice(a, words.v[i], strcspn(words.v[i], "="));
        if (text_among(option, program->dry_options))
            command->purpose = PURPOSE_LOOK;
        if (text_among(option, program->url_options))
            command->keeps_urls = true;

        const char *value = text_or(text_after(words.v[i] + strlen(option), "="), words.v[i + 1]);
        if (text_among(option, program->directory_options))
            command->target.path = if_absolute(value);
        if (text_among(option, program->interpreter_options))
            command->target.interpreter = if_absolute(value);
    }
}

static void
read_packages(struct arena *a, struct running_command *command, size_t first)
{
    for (size_t i = first; i < command->words.n && command->asked.n < MAX_ASKED; i++) {
        struct package package = { 0 };
        if (is_option(command->words.v[i]))
            continue;
        if (verdict_stops(command->protocol->ecosystem->read_spec(a, command->words.v[i], &package)))
            continue;
        if (package.name && package.origin == ORIGIN_REGISTRY)
            PUSH(a, command->asked, package);
    }
}

bool
running_read(struct arena *a, const struct protocol *protocol, const struct program *program, strv words,
             struct running_command *command)
{
    size_t name;
    if (!find_name(program, words, &name))
        return false;
    if (program->needs_group && !has_group(program, words))
        return false;

    size_t verb = name;
    *command = (struct running_command){ .protocol = protocol, .program = program, .words = words };
    command->purpose = find_verb(program, words, &verb);
    if (program->targets_interpreter && name > 0)
        command->target.interpreter = if_absolute(words.v[0]);
    if (command->purpose != PURPOSE_RUN) /* there the options may be those of the program that it starts */
        read_options(a, command, name + 1);
    read_packages(a, command, verb + 1);
    return true;
}

const struct package *
running_asks_for(const struct running_command *command, const char *name)
{
    EACH (package, command->asked)
        if (text_eq(package->name, name))
            return package;
    return NULL;
}

struct running_command
running_copy(struct arena *a, const struct running_command *command)
{
    strv words = { 0 };
    EACH (word, command->words)
        PUSH(a, words, text_copy(a, *word));

    struct running_command copy = { 0 };
    (void)!running_read(a, command->protocol, command->program, words, &copy); /* these words have been read before */
    copy.process = command->process;
    return copy;
}

const struct program *
running_program_of(const struct http_request *request)
{
    EACH_SERVED_PROTOCOL (protocol)
        EACH_PROGRAM (program, protocol)
            if (text_among(http_header(request, "user-agent"), program->agents))
                return program;
    return NULL;
}

enum purpose
running_purpose_of(const struct http_request *request)
{
    const struct program *program = running_program_of(request);
    if (!program || !program->verb_header)
        return PURPOSE_UNKNOWN;
    const char *verb = http_header(request, program->verb_header);
    if (!verb)
        return PURPOSE_UNKNOWN;
    return purpose_of_verb(program, verb);
}

/* A request for a tunnel often has no User-Agent. */
static bool
may_have_sent(const struct program *program, const struct http_request *request)
{
    const char *agent = http_header(request, "user-agent");
    if (!agent)
        return text_eq(request->method, "CONNECT");
    return text_among(agent, program->agents);
}

static bool
read_process(struct arena *a, pid_t pid, const struct http_request *request, struct running_command *command)
{
    strv words = process_words(a, pid);
    EACH_SERVED_PROTOCOL (protocol)
        EACH_PROGRAM (program, protocol)
            if (may_have_sent(program, request) && running_read(a, protocol, program, words, command))
                return process_read(pid, &command->process);
    return false;
}

static bool
is_wrapped(const struct running_command *command)
{
    return run_is_opened_by(command->process.pid) || run_is_opened_by(command->process.parent);
}

static bool
descends_from(const struct running_command *command, const struct running_command *ancestor)
{
    struct process process = command->process;
    for (int i = 0; i < MAX_ANCESTORS && process.started >= ancestor->process.started; i++) {
        if (process.parent == ancestor->process.pid)
            return true;
        if (!process_read(process.parent, &process))
            return false;
    }
    return false;
}

static bool
fetches_to_the_end(const struct running_command *command)
{
    return command->purpose == PURPOSE_INSTALL || command->purpose == PURPOSE_DOWNLOAD;
}

/* An install answers for what it starts, such as the pip that fetches for a build. Any other command waits for that. */
static bool
gives_way(const struct running_command *command, runningv all)
{
    EACH (other, all) {
        if (other == command)
            continue;
        if (fetches_to_the_end(other) && descends_from(command, other))
            return true;
        if (!fetches_to_the_end(command) && descends_from(other, command))
            return true;
    }
    return false;
}

static bool
any_has_purpose(runningv commands, enum purpose purpose)
{
    EACH (command, commands)
        if (command->purpose == purpose)
            return true;
    return false;
}

static int
newest_first(const void *x, const void *y)
{
    const struct process *p = &((const struct running_command *)x)->process;
    const struct process *q = &((const struct running_command *)y)->process;
    if (p->started > q->started)
        return -1;
    if (p->started < q->started)
        return 1;
    return q->pid - p->pid;
}

static runningv
running_commands(struct arena *a, uid_t uid, const struct http_request *request)
{
    runningv all = { 0 };
    pidv pids = process_list(a, uid);
    EACH (pid, pids) {
        SCRATCH(scratch);
        struct running_command command;
        if (read_process(&scratch, *pid, request, &command))
            PUSH(a, all, running_copy(a, &command));
    }
    if (all.n > 0)
        qsort(all.v, all.n, sizeof(*all.v), newest_first);
    all.n = MIN(all.n, MAX_CANDIDATES);
    return all;
}

runningv
running_candidates(struct arena *a, uid_t uid, const struct http_request *request)
{
    runningv all = running_commands(a, uid, request);
    runningv possible = { 0 };
    EACH (command, all)
        if (!is_wrapped(command) && !gives_way(command, all))
            PUSH(a, possible, *command);

    enum purpose stated = running_purpose_of(request);
    if (!any_has_purpose(possible, stated))
        return possible;
    runningv fitting = { 0 };
    EACH (command, possible)
        if (command->purpose == stated)
            PUSH(a, fitting, *command);
    return fitting;
}
