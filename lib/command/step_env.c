/* The variables that a caller may type before a manager that runs as root. */
#include "lib/command/plan.h"

static const char kept_names[] =
    "TZ LANG LANGUAGE LC_* ACCEPT_EULA NEEDRESTART_SUSPEND NO_COLOR FORCE_COLOR CI RUNLEVEL NODE_ENV "
    "UCF_FORCE_CONFFOLD UCF_FORCE_CONFFNEW UCF_FORCE_CONFOLD UCF_FORCE_CONFNEW "
    "PYTHONDONTWRITEBYTECODE PYTHONUNBUFFERED";

/* The gate sets these itself, or they are of no use to a run that never prompts. PATH only finds the program. */
static const char dropped_names[] =
    "DEBIAN_FRONTEND DEBIAN_PRIORITY DEBCONF_NONINTERACTIVE_SEEN DEBCONF_NOWARNINGS DEBCONF_FRONTEND "
    "APT_LISTCHANGES_FRONTEND APT_LISTBUGS_FRONTEND APT_KEY_DONT_WARN_ON_DANGEROUS_USAGE NEEDRESTART_MODE "
    "PATH HOME TERM USER PIP_BREAK_SYSTEM_PACKAGES PIP_ROOT_USER_ACTION PIP_NO_CACHE_DIR "
    "PIP_DISABLE_PIP_VERSION_CHECK PIP_NO_INPUT PIP_DEFAULT_TIMEOUT PIP_PROGRESS_BAR";

struct verdict
step_env_screen(struct arena *a, const struct step *step, strv *kept)
{
    EACH (assignment, step->env) {
        const char *name = env_name(a, *assignment), *value = *assignment + strlen(name) + 1;
        if (text_among(name, dropped_names))
            continue;
        /* libc opens the file that a time zone or a locale names. */
        bool plain = !*value || (text_only(value, text_eq(name, "TZ") ? TEXT_ALNUM "+-_/" : TEXT_ALNUM "+-_.@:") &&
                                 *value != '/' && strlen(value) < 100);
        if (!plain || !text_among(name, kept_names))
            return verdict_stop(a, REASON_BAD_ENV, "Run the command again without it.",
                                "the variable %.100s could change what root reads, writes or runs.", name);
        PUSH(a, *kept, *assignment);
    }
    return ALLOW;
}
