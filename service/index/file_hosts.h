/*
 * A manager that fetches a registry's files itself reaches their host through a tunnel. That host may send it on to a
 * store of which no listing has told.
 */
#ifndef PKGWICKET_SERVICE_INDEX_FILE_HOSTS_H
#define PKGWICKET_SERVICE_INDEX_FILE_HOSTS_H

#include "service/index/exchange.h"

/*
 * Does the host of the view's files send its clients elsewhere? The gate then fetches for the manager, as such a store
 * may have another host for each file. One file of each host is tried, every few minutes.
 */
bool file_hosts_redirect(const struct view *view);

/* Notes that the client has been given the URLs of the view's files. */
void file_hosts_offered(struct exchange *x, const struct view *view);
/* Does a file that this user was lately offered lead to this "host:port"? Some hosts pass only large files on. */
bool file_hosts_lead_to(struct exchange *x, const char *authority);

#endif
