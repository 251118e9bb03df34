#include "manager/apt/grammar/grammar.h"

#include "lib/command/machine.h"
#include "lib/os/trusted.h"
#include "manager/apt/grammar/maintenance.h"
#include "manager/apt/grammar/parse.h"

#define APT_GET "/usr/bin/apt-get"

static struct verdict
parse(struct arena *a, struct step *step)
{
    if (step->frontend == &apt_frontend)
        return apt_parse(a, step);
    if (step->frontend == &dpkg_frontend)
        return dpkg_parse(a, step);
    return apt_maintenance_grammar.parse(a, step);
}

static struct verdict
apply_policy(struct arena *a, struct step *step, const struct policy *policy)
{
    if (text_eq(step->verb, "install") && !policy_section(policy, &apt_ecosystem)->recommends)
        apt_default_to_no_recommends(a, step);
    return ALLOW;
}

static strv
machine_apt(struct arena *a, const struct step *step, const struct policy *policy)
{
    if (!machine_file(a, step, step->program.v[0], policy))
        return (strv){ 0 };
    struct error ignored;
    if (!trusted_path(a, APT_GET, &ignored))
        return (strv){ 0 };
    return STRV(a, APT_GET);
}

const struct grammar apt_grammar = {
    .manager = "apt",
    .ecosystem = &apt_ecosystem,
    .parse = parse,
    .apply_policy = apply_policy,
    .installs_for_machine = true,
    .order = &apt_order_grammar,
    .machine_program = machine_apt,
    .kept_variables = "ACCEPT_EULA NEEDRESTART_SUSPEND RUNLEVEL UCF_FORCE_CONFFOLD UCF_FORCE_CONFFNEW "
                      "UCF_FORCE_CONFOLD UCF_FORCE_CONFNEW",
    /* They are of no use to a run that never prompts. */
    .dropped_variables = "DEBIAN_FRONTEND DEBIAN_PRIORITY DEBCONF_NONINTERACTIVE_SEEN DEBCONF_NOWARNINGS "
                         "DEBCONF_FRONTEND APT_LISTCHANGES_FRONTEND APT_LISTBUGS_FRONTEND "
                         "APT_KEY_DONT_WARN_ON_DANGEROUS_USAGE NEEDRESTART_MODE",
};
