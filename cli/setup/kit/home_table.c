/* Where version managers and installers put a user's own programs. The first row with a match wins. */
#include "cli/setup/kit/inquiry.h"

const char *const home_program_table[] = {
    ".local/bin", ".pyenv/shims", ".nvm/versions/node/*/bin", "*conda*/bin", "miniforge*/bin", ".cargo/bin",
    ".volta/bin", NULL,
};
