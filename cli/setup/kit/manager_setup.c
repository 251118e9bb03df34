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

bool
manager_setup_points_any(const struct ecosystem *ecosystem)
{
    EACH_MANAGER_OF (m, ecosystem)
        if (!m->is_only_wrapped)
            return true;
    return false;
}
