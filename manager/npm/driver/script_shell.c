#include "manager/npm/driver/script_shell.h"

#include "lib/os/file.h"
#include "lib/state/layout.h"
#include "manager/npm/driver/script_report.h"
#include "manager/npm/driver/scripts.h"
#include "runner/job/directory.h"

const char *
npm_script_shell_instruct(struct job *job, const char *callers_shell, strv aliases)
{
    struct arena *a = job->arena;
    const char *report_file = job_write(job, "scripts", "");
    if (!report_file)
        return NULL;

    if (callers_shell && !text_eq(callers_shell, layout()->script_shell))
        env_set(a, &job->env, SCRIPTS_SHELL, callers_shell);
    env_set(a, &job->env, SCRIPTS_ALIASES, strv_join(a, aliases, " "));
    env_set(a, &job->env, SCRIPTS_REPORT, report_file);
    env_set(a, &job->env, SCRIPTS_STRICT, text_eq(job->step->verb, "rebuild") ? "1" : NULL);
    return report_file;
}

int
npm_script_shell_collect(struct job *job, const char *report_file, int status)
{
    const struct step *step = job->step;
    bool rebuilds = text_eq(step->verb, "rebuild");
    bool names_packages = step->words.operands.n > 1;
    script_reports reports = script_reports_read(job->arena, file_text(job->arena, report_file));
    EACH (report, reports) {
        if (job->records_only) {
            job_add(job, report->hold);
        } else if (rebuilds && (names_packages || !report->optional)) {
            job_add(job, report->hold);
            status = EXIT_HOLD;
        } else {
            verdicts_add(job->arena, &job->needs_script, report->hold);
        }
    }
    return status;
}
