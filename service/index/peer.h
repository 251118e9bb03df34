/* Asks the kernel whose socket is at the other end of a loopback connection. */
#ifndef PKGWICKET_SERVICE_INDEX_PEER_H
#define PKGWICKET_SERVICE_INDEX_PEER_H

#include <sys/types.h>

/* -1 if that cannot be told. */
uid_t peer_uid(int fd);

#endif
