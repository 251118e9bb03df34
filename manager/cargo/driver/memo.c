#include "manager/cargo/driver/memo.h"

#include "lib/base/digest.h"
#include "lib/os/file.h"
#include "lib/state/gate_clock.h"
#include "lib/state/inventory.h"
#include "lib/state/layout.h"
#include "manager/cargo/driver/settings.h"

#include <stdio.h>
#include <unistd.h>

#define VARIABLES "CARGO_REGISTRIES_* CARGO_REGISTRY_* CARGO_RESOLVER_* CARGO_UNSTABLE_*"

enum { KEY_DIGITS = 32, EPOCH_DIGITS = 12 };

static const char *
rules_key(const struct job *job)
{
    struct arena *a = job->arena;
    time_t now = gate_clock_now();
    struct buf text = { .arena = a };
    buf_printf(&text, "%s %s %d", PACKAGE_VERSION, job->policy->hash, job->records_only);
    EACH (decision, job->request->rules->decisions) {
        bool has_lapsed = decision->until && decision->until <= now;
        if (decision->subject.ecosystem == job->step->ecosystem && !has_lapsed)
            json_write(&text, decision_to_json(a, decision));
    }
    return digest_text(a, buf_text(&text));
}

const char *
cargo_memo_epoch(const struct job *job)
{
    struct arena *a = job->arena;
    const char *text = text_format(a, "%s %lld", rules_key(job), inventory_stamp(layout()->feed));
    return text_slice(a, digest_text(a, text), EPOCH_DIGITS);
}

/* SUBJECT is the path of the manifest or the lockfile that it is about. */
static const char *
memo_path(const struct job *job, const char *subject)
{
    struct arena *a = job->arena;
    return text_format(a, "%s/.pkgwicket/%.*s", cargo_state(job)->home, KEY_DIGITS, digest_text(a, subject));
}

/* It need not outlast a crash, but another build may be reading it. */
static void
save(const struct job *job, const char *subject, const struct json *memo)
{
    struct arena *a = job->arena;
    const char *path = memo_path(job, subject);
    const char *directory = text_dirname(a, path);
    const char *draft = text_format(a, "%s.%d", path, (int)getpid());

    struct error ignored; /* the project is then judged again */
    if (!file_is_directory(directory) && !file_make_directory(directory, 0700, NULL, &ignored))
        return;
    if (!file_create(draft, json_render(a, memo), &ignored) || rename(draft, path) < 0)
        unlink(draft);
}

static void
add_words(struct digest *digest, strv words)
{
    EACH (word, words)
        digest_add(digest, *word, strlen(*word) + 1);
}

static void
add_files(struct digest *digest, strv paths)
{
    EACH (path, paths) {
        SCRATCH(scratch);
        add_words(digest, STRV(&scratch, *path, text_or(file_text(&scratch, *path), "")));
    }
}

/* Of all that decides what cargo would fetch. */
static const char *
inputs_key(const struct job *job, const char *lock, strv watched)
{
    struct arena *a = job->arena;
    struct digest digest;
    digest_start(&digest);

    add_files(&digest, STRV(a, lock));
    add_files(&digest, cargo_settings_files(job));
    EACH (pattern, watched)
        add_files(&digest, file_glob(a, *pattern));

    add_words(&digest, cargo_option_words(a, job->step, "config"));
    add_words(&digest, cargo_option_words(a, job->step, "lockfile-path"));
    EACH (entry, job->env)
        if (text_among(*entry, VARIABLES) && !text_ends(env_name(a, *entry), "_TOKEN"))
            add_words(&digest, STRV(a, *entry));
    return digest_finish(a, &digest);
}

struct cargo_recall
cargo_memo_recall(const struct job *job)
{
    struct arena *a = job->arena;
    const struct json *memo = file_json(a, memo_path(job, cargo_state(job)->manifest));
    const char *lock = json_get_text(memo, "lock");
    if (!lock || !text_eq(json_get_text(memo, "inputs"), inputs_key(job, lock, json_get_strings(a, memo, "watched"))))
        return (struct cargo_recall){ 0 };

    return (struct cargo_recall){ .is_resolved = json_get_bool(memo, "resolved"),
                                  .is_judged = text_eq(json_get_text(memo, "epoch"), cargo_memo_epoch(job)) };
}

void
cargo_memo_note(const struct job *job, struct cargo_recall known)
{
    struct arena *a = job->arena;
    const struct cargo_state *state = cargo_state(job);
    struct json *memo = json_object(a);
    json_put_text(a, memo, "lock", state->lock);
    json_put(a, memo, "watched", json_strings(a, state->watched));
    json_put_text(a, memo, "inputs", inputs_key(job, state->lock, state->watched));
    json_put_bool(a, memo, "resolved", known.is_resolved);
    if (known.is_judged)
        json_put_text(a, memo, "epoch", cargo_memo_epoch(job));
    save(job, state->manifest, memo);
}

struct cargo_admitted
cargo_memo_admitted(const struct job *job)
{
    const struct json *memo = file_json(job->arena, memo_path(job, cargo_state(job)->lock));
    return (struct cargo_admitted){ json_get_strings(job->arena, memo, "pins"),
                                    text_eq(json_get_text(memo, "rules"), rules_key(job)) };
}

void
cargo_memo_admit(const struct job *job, strv ids)
{
    struct arena *a = job->arena;
    struct json *memo = json_object(a);
    json_put_text(a, memo, "rules", rules_key(job));
    json_put(a, memo, "pins", json_strings(a, ids));
    save(job, cargo_state(job)->lock, memo);
}
