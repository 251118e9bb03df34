/* Every manager's driver. A command whose grammar has no row here is refused. */
#include "manager/apt/root/driver.h"
#include "manager/apt/root/maintenance.h"
#include "manager/bun/driver/driver.h"
#include "manager/cargo/driver/driver.h"
#include "manager/corepack/driver/driver.h"
#include "manager/npm/driver/driver.h"
#include "manager/pdm/driver/driver.h"
#include "manager/pip/driver/driver.h"
#include "manager/pipenv/driver/driver.h"
#include "manager/pipx/driver/driver.h"
#include "manager/pnpm/driver/driver.h"
#include "manager/poetry/driver/driver.h"
#include "manager/uv/driver/driver.h"
#include "manager/yarn/driver/driver.h"

const struct driver *const driver_table[] = { &apt_driver,   &pip_driver,      &npm_driver,
                                              &uv_driver,    &pipenv_driver,   &pdm_driver,
                                              &pipx_driver,  &poetry_driver,   &apt_maintenance_driver,
                                              &cargo_driver, &pnpm_driver,     &bun_driver,
                                              &yarn_driver,  &corepack_driver, NULL };
