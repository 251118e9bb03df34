/* Counts what the log's records say was stopped, and what observe mode would have stopped. */
#ifndef PKGWICKET_CLI_FLEET_LOG_SUMMARY_H
#define PKGWICKET_CLI_FLEET_LOG_SUMMARY_H

#include "lib/base/json.h"
#include "lib/base/table.h"

/* Start one as { .arena = a }. */
struct log_summary {
    struct arena *arena;
    struct table by_key;
    VEC(struct log_tally *) tallies;
    long long requests;
    long long allowed;
    long long dropped;
};

void log_summary_add(struct log_summary *summary, const struct json *record);
/* These two put the most frequent first. */
const struct json *log_summary_to_json(struct log_summary *summary);
void log_summary_print(struct log_summary *summary);

#endif
