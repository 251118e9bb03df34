#include "lib/command/verb.h"

#include "lib/base/text.h"

struct command_start
command_start_of(strv args, const char *valued)
{
    struct command_start start = { 0 };
    for (size_t i = 0; i < args.n && !start.object; i++) {
        const char *word = args.v[i];
        if (text_among(word, valued))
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

bool
command_has(strv args, const char *words)
{
    EACH (word, args)
        if (text_among(*word, words))
            return true;
    return false;
}
