#include "cli/setup/kit/manager_setup.h"

const struct manager_setup *
manager_setup_after(const struct manager_setup *previous, const struct ecosystem *ecosystem)
{
    const struct manager_setup *const *row = manager_setup_table;
    if (previous) {
        while (*row != previous)
            row++;
        row++;
    }

    for (; *row; row++)
        if (!ecosystem || (*row)->ecosystem == ecosystem)
            return *row;
    return NULL;
}
