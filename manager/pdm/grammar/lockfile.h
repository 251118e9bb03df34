/* PDM's lockfile and sources, from their parsed documents. */
#ifndef PKGWICKET_MANAGER_PDM_GRAMMAR_LOCKFILE_H
#define PKGWICKET_MANAGER_PDM_GRAMMAR_LOCKFILE_H

#include "manager/pip/grammar/project.h"

/* What pdm.lock pins from a registry. A package that only some machines or groups get is conditional. */
packagev pdm_lock_pins(struct arena *a, const struct json *lock);
/* Those of a pyproject.toml. */
void pdm_manifest_sources(struct arena *a, const struct json *manifest, project_sources *sources);
/* Those of a pdm.toml or a config.toml. */
void pdm_config_sources(struct arena *a, const struct json *config, project_sources *sources);

#endif
