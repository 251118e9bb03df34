/* The tags of an HTML page, as far as a simple index needs them. */
#ifndef PKGWICKET_REGISTRY_PYPI_SERVICE_HTML_H
#define PKGWICKET_REGISTRY_PYPI_SERVICE_HTML_H

#include "service/base/blob.h"

/* The attributes of the next opening tag, as an object, with its name in *NAME. At the end *NAME is NULL. */
const struct json *html_next_tag(struct arena *a, struct blob_cursor *cursor, const char **name);
const char *html_escape(struct arena *a, const char *text);

#endif
