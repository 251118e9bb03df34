#include "lib/command/verb.h"

#include "lib/base/text.h"

/* In a bundle, the first option with a value takes the rest of the word, or else the next word. */
static bool
bundle_takes_next(const char *word, const char *valued)
{
    if (!text_starts(word, "-") || text_starts(word, "--"))
        return text_among(word, valued);
    for (const char *letter = word + 1; *letter; letter++) {
        const char option[] = { '-', *letter, '\0' };
        if (text_among(option, valued))
            return letter[1] == '\0';
    }
    return false;
}

static struct command_start
find_start(strv args, const char *valued, bool (*takes_next)(const char *word, const char *valued))
{
    struct command_start start = { 0 };
    for (size_t i = 0; i < args.n && !start.object; i++) {
        const char *word = args.v[i];
        if (takes_next(word, valued))
            i++;
        else if (text_among(word, "-* +*"))
            continue;
        else if (!start.verb)
            start.verb = word;
        else
            start.object = word;
    }
    return start;
}

struct command_start
command_start_of(strv args, const char *valued)
{
    return find_start(args, valued, text_among);
}

struct command_start
command_start_bundled(strv args, const char *valued)
{
    return find_start(args, valued, bundle_takes_next);
}

bool
command_has(strv args, const char *words)
{
    EACH (word, args)
        if (text_among(*word, words))
            return true;
    return false;
}
