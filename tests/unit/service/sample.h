/* Projects for the service's tests, read from a document as a registry would send it. */
#ifndef PKGWICKET_TESTS_UNIT_SERVICE_SAMPLE_H
#define PKGWICKET_TESTS_UNIT_SERVICE_SAMPLE_H

#include "service/protocol.h"
#include "tests/unit/suite.h"

/* When every sample was loaded, a date that is long before it, and one that is an hour before it. */
#define SAMPLE_NOW "2026-06-01T12:00:00Z"
#define OLD "2020-01-01T00:00:00Z"
#define NEW_DATE "2026-06-01T11:00:00Z"

/* TEXT has ' for ". The blob lasts as long as the program. */
const struct blob *sample_blob(const char *text);
/* A project named "a" of the registry https://example.org/, for the protocol's reader to fill in. */
struct project *sample_project(const struct protocol *protocol);
/* The project, once it is read, under the default policy. */
struct view sample_view(struct project *project);
/* The version that the manager would take, or "none". */
const char *sample_best(const struct view *view, const char *range, enum view_filter filter);

#endif
