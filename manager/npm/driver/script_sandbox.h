/* What a dependency's install script gets of the caller's variables and files. */
#ifndef PKGWICKET_MANAGER_NPM_DRIVER_SCRIPT_SANDBOX_H
#define PKGWICKET_MANAGER_NPM_DRIVER_SCRIPT_SANDBOX_H

#include "manager/npm/driver/script_place.h"
#include "runner/job/confine/confine.h"

/* npm's own variables that a script gets. Its settings can hold anything, so only those for building are here. */
#define NPM_SCRIPT_VARIABLES                                                                                           \
    "NODE NODE_ENV INIT_CWD PYTHON GYP_DEFINES npm_command npm_execpath npm_node_execpath "                            \
    "npm_lifecycle_* "                                                                                                 \
    "npm_package_* npm_config_user_agent npm_config_npm_version npm_config_loglevel npm_config_prefix "                \
    "npm_config_global_prefix npm_config_local_prefix npm_config_node_gyp npm_config_nodedir npm_config_python "       \
    "npm_config_make npm_config_jobs npm_config_arch npm_config_platform npm_config_libc npm_config_cpu "              \
    "npm_config_os "                                                                                                   \
    "npm_config_runtime npm_config_target* npm_config_disturl npm_config_build_from_source npm_config_omit"
#define NPM_TRUSTED_VARIABLES                                                                                          \
    NPM_SCRIPT_VARIABLES " NODE_EXTRA_CA_CERTS npm_config_cafile npm_config_proxy npm_config_https_proxy "             \
                         "npm_config_noproxy npm_config_registry"

/* ARGV is the real shell and its arguments. */
struct confined script_sandbox_for(struct arena *a, const struct script_place *place, strv argv, strv env,
                                   bool trusted);

#endif
