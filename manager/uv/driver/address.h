/* The gate's URLs for uv's indexes and files, and the way back from them. */
#ifndef PKGWICKET_MANAGER_UV_DRIVER_ADDRESS_H
#define PKGWICKET_MANAGER_UV_DRIVER_ADDRESS_H

#include "manager/uv/driver/state.h"

/* The gate's URL for the index at URL, as uv writes it into a lock. It ends in a slash if URL does. */
const char *uv_gate_url(struct job *job, const char *url);
/* The same with the run's token, as uv is given it. */
const char *uv_gate_url_with_token(struct job *job, const char *url);
/* The gate's URL for a file that the index at INDEX lists for NAME. */
const char *uv_gate_file_url(struct job *job, const char *index, const char *name, const char *file);
/* TEXT with the caller's own spelling for each of the gate's URLs. */
const char *uv_without_gate(struct job *job, const char *text);

#endif
