/* Every program that is recognised as a manager. This is linked into the part of the plugin that every sudo loads. */
#include "manager/apt/grammar/frontends.h"
#include "manager/bun/grammar/frontends.h"
#include "manager/cargo/grammar/frontends.h"
#include "manager/corepack/grammar/frontends.h"
#include "manager/npm/grammar/frontends.h"
#include "manager/pdm/grammar/frontends.h"
#include "manager/pip/grammar/frontends.h"
#include "manager/pipenv/grammar/frontends.h"
#include "manager/pipx/grammar/frontends.h"
#include "manager/pnpm/grammar/frontends.h"
#include "manager/poetry/grammar/frontends.h"
#include "manager/uv/grammar/frontends.h"
#include "manager/yarn/grammar/frontends.h"

const struct frontend *const frontend_table[] = {
    &apt_frontend,    &dpkg_frontend,  &pip_frontend,      &npm_frontend,  &npx_frontend,
    &uv_frontend,     &uvx_frontend,   &pipenv_frontend,   &pdm_frontend,  &pipx_frontend,
    &poetry_frontend, &cargo_frontend, &pnpm_frontend,     &pnpx_frontend, &bun_frontend,
    &bunx_frontend,   &yarn_frontend,  &corepack_frontend, NULL,
};

const struct frontend *const maintenance_table[] = {
    &empty_lists_frontend,     &dpkg_configure_frontend, &dpkg_architecture_frontend,
    &locale_gen_frontend,      &locale_edit_frontend,    &ldconfig_frontend,
    &ca_certificates_frontend, &service_frontend,        NULL,
};

const struct interpreter *const interpreter_table[] = { &python_interpreter, &node_interpreter, NULL };
