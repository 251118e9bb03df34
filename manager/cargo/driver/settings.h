/* Asks cargo itself for its version, its configuration and its workspace. */
#ifndef PKGWICKET_MANAGER_CARGO_DRIVER_SETTINGS_H
#define PKGWICKET_MANAGER_CARGO_DRIVER_SETTINGS_H

#include "manager/cargo/driver/state.h"

/* Sets the state's home and config_root, for the command as it now stands. */
void cargo_settings_locate(struct job *job);
/* The configuration files that exist, and those that the command names. */
strv cargo_settings_files(const struct job *job);

/* Is this cargo one that the gate understands? */
bool cargo_settings_version_is_known(struct job *job);
/* Fills in the state's configuration. False if cargo cannot read it. */
bool cargo_settings_read(struct job *job);
/* Replaces DRAFT's verb while that is an alias. False after adding a stop. */
bool cargo_settings_expand_aliases(struct job *job, struct step *draft);
/* The manifest at the root of the state's manifest's workspace; NULL if cargo cannot tell. */
const char *cargo_settings_workspace(struct job *job);

bool cargo_settings_offline(const struct job *job);
/* Hands the caller's tokens for the registries that the policy lists to the service. */
void cargo_settings_offer_logins(struct job *job);

#endif
