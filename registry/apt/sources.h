/* The archives that apt is configured with, from both of its formats. */
#ifndef PKGWICKET_REGISTRY_APT_SOURCES_H
#define PKGWICKET_REGISTRY_APT_SOURCES_H

#include "lib/base/text.h"

/* The paths of sources.list and of the files in sources.list.d. */
strv apt_sources_files(struct arena *a);
/* Their enabled URIs, each once, with $(ARCH) replaced. */
strv apt_sources_archives(struct arena *a);
/* The same, where a mirror list on this machine stands for the URIs in it. */
strv apt_sources_uris(struct arena *a);
/* The URIs in the TEXT of a mirror list, which may be NULL. */
strv apt_sources_mirrors(struct arena *a, const char *text);

#endif
