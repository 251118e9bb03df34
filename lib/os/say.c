#include "lib/os/say.h"

#include "lib/base/url.h"
#include "lib/os/fd.h"

#include <unistd.h>

void
say_text(const char *text)
{
    SCRATCH(scratch);
    (void)!fd_puts(STDERR_FILENO, text_format(&scratch, "%s\n", text));
}

void
say(const char *format, ...)
{
    SCRATCH(scratch);
    va_list args;
    va_start(args, format);
    const char *line = text_vformat(&scratch, format, args);
    va_end(args);

    line = url_redact(&scratch, line);
    line = text_printable(&scratch, line);
    say_text(text_format(&scratch, "pkgwicket: %s", line));
}
