/* Set-up's texts and lists that name particular managers, and belong to none of them. */
#ifndef PKGWICKET_CLI_SETUP_TEXT_TABLE_H
#define PKGWICKET_CLI_SETUP_TEXT_TABLE_H

extern const char setup_description[];
extern const char env_description[];
extern const char start_description[];
extern const char start_from_env_help[];
extern const char doctor_description[];

extern const char doctor_private_detail[];
extern const char doctor_no_sudo_remedy[];
extern const char doctor_system_manager[];
extern const char doctor_past_sudo_effect[];
extern const char doctor_no_sandbox_effect[];
/* Spaces lie between the words of this. The gate refuses the command, and without the gate it only complains. */
extern const char doctor_refused_command[];

#endif
