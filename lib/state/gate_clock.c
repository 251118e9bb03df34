#include "lib/state/gate_clock.h"

#include "lib/base/json_read.h"
#include "lib/os/file.h"
#include "lib/os/system.h"
#include "lib/state/layout.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum { TOLERANCE_SECONDS = 120, MAX_FILE_BYTES = 100 };

/* Of the directories that the service writes, this is the one that everyone can read. */
static const char *
note_path(struct arena *a)
{
    return text_path(a, layout()->log, "clock.json");
}

/* The directory is the service's, and root reads this too. */
static const struct json *
read_note(struct arena *a)
{
    char text[MAX_FILE_BYTES] = "";
    AUTO_CLOSE int fd = open(note_path(a), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0 || read(fd, text, sizeof(text) - 1) < 0)
        return NULL;
    return json_parse(a, text);
}

time_t
gate_clock_now(void)
{
    SCRATCH(scratch);
    const struct json *note = read_note(&scratch);
    long long machines_then = json_get_number(note, "machine");
    long long registrys_then = json_get_number(note, "registry");
    time_t now = time(NULL);

    /* The machine's clock may have been put right since. It is then nearer to the registry's than to its old self. */
    if (llabs(now - registrys_then) <= llabs(now - machines_then))
        return now;
    return now + registrys_then - machines_then;
}

void
gate_clock_set(time_t date)
{
    SCRATCH(scratch);
    if (llabs(date - gate_clock_now()) < TOLERANCE_SECONDS)
        return;

    time_t now = time(NULL);
    if (llabs(date - now) < TOLERANCE_SECONDS) {
        unlink(note_path(&scratch));
        return;
    }
    struct json *note = json_object(&scratch);
    json_put_number(&scratch, note, "machine", now);
    json_put_number(&scratch, note, "registry", date);
    struct error ignored; /* the next answer tries again */
    (void)!file_put(note_path(&scratch), json_render(&scratch, note), 0644, &ignored);
}
