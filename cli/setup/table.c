/* Every manager that is set up. The order is that of doctor's findings and, within an ecosystem, of precedence. */
#include "manager/apt/setup/setup.h"
#include "manager/bun/setup/setup.h"
#include "manager/cargo/setup/setup.h"
#include "manager/npm/setup/setup.h"
#include "manager/pdm/setup/setup.h"
#include "manager/pip/setup/setup.h"
#include "manager/pipenv/setup/setup.h"
#include "manager/pipx/setup/setup.h"
#include "manager/poetry/setup/setup.h"
#include "manager/uv/setup/setup.h"

const struct manager_setup *const manager_setup_table[] = {
    &apt_setup,  &pip_setup,    &npm_setup,   &uv_setup,  &pipenv_setup, &pdm_setup,
    &pipx_setup, &poetry_setup, &cargo_setup, &bun_setup, NULL,
};
