/* `uv add`, `remove` and `version`, up to where they would install. */
#ifndef PKGWICKET_MANAGER_UV_DRIVER_EDIT_H
#define PKGWICKET_MANAGER_UV_DRIVER_EDIT_H

#include "manager/uv/driver/files.h"

/* The manifests and the lock, as they are now. */
uv_snapshotv uv_edit_snapshots(const struct job *job);
void uv_edit_undo(struct job *job, uv_snapshotv snapshots);
/* Changes the manifest and the lock, and returns uv's exit status. */
int uv_edit(struct job *job);

#endif
