/* Judges a project's uv.lock. uv fetches its files without asking any index. */
#ifndef PKGWICKET_MANAGER_UV_DRIVER_LOCK_H
#define PKGWICKET_MANAGER_UV_DRIVER_LOCK_H

#include "runner/job/job.h"

struct uv_lock {
    const struct json *parsed;
    bool has_plan;    /* if anything is shunned: uv is able to say what it would install */
    strv shunned;     /* files that do not pass, of releases that have others which do */
    verdictv reasons; /* why they do not */
};

/* Adds the lock's stops. A hold counts only if uv, run as SYNC, would install the package; with no SYNC, always. */
struct uv_lock uv_lock_judge(struct job *job, strv sync);
void uv_lock_stop_for_shunned(struct job *job, const struct uv_lock *lock);
/* Before uv resolves: lets the index know the pins, where the policy asks a lower age of those. */
void uv_lock_announce_pins(struct job *job);
/* Does uv say that SYNC would install nothing? */
bool uv_lock_is_installed(struct job *job, strv sync);

#endif
