#include "manager/npm/driver/script_report.h"

#include "lib/base/json_read.h"
#include "lib/os/file.h"
#include "lib/os/system.h"
#include "manager/npm/driver/scripts.h"
#include "runner/job/finish.h"

#include <fcntl.h>
#include <unistd.h>

static bool
append(const char *path, int flags, const char *line)
{
    if (!path)
        return false;
    SCRATCH(scratch);
    AUTO_CLOSE int fd = open(path, O_WRONLY | O_APPEND | O_NOCTTY | O_CLOEXEC | flags);
    return fd >= 0 && fd_puts(fd, text_format(&scratch, "%s\n", line));
}

/* The parent is the manager, whose standard error the caller does see. */
static void
file_and_tell(struct arena *a, struct verdict hold, const struct rules *rules, strv env)
{
    const struct request request = { .typed = STRV(a, "npm", text_or(env_get(env, "npm_command"), "install")),
                                     .caller = user_by_id(a, geteuid()),
                                     .env = env,
                                     .rules = rules };
    struct job job = job_start_bare(a, &request);
    job_add(&job, hold);
    job_file_holds(&job);
    job_release(&job);

    const char *message = verdicts_render(a, job.filed, rules->policy.hold_hint);
    if (!append(text_format(a, "/proc/%d/fd/2", getppid()), O_NONBLOCK, message))
        say_text(message);
}

void
script_report_send(struct arena *a, const struct script_report *report, const struct rules *rules, strv env)
{
    struct json *line = verdict_to_json(a, report->hold);
    json_put_text(a, line, "directory", report->directory);
    json_put_bool(a, line, "optional", report->optional);
    if (!append(env_get(env, SCRIPTS_REPORT), O_NOFOLLOW, json_render(a, line)))
        file_and_tell(a, report->hold, rules, env);
}

script_reports
script_reports_read(struct arena *a, const char *text)
{
    script_reports reports = { 0 };
    strv lines = text_split(a, text, "\n");
    EACH (each, lines) {
        const struct json *line = json_parse(a, *each);
        const struct script_report report = { verdict_from_json(line), json_get_text(line, "directory"),
                                              json_get_bool(line, "optional") };
        if (report.hold.reason == REASON_NEEDS_SCRIPT && file_exists(report.directory))
            PUSH(a, reports, report);
    }
    return reports;
}
