#include "lib/state/log_file.h"

#include "lib/base/date.h"
#include "lib/base/json_read.h"
#include "lib/os/file.h"
#include "lib/os/system.h"
#include "lib/os/user.h"
#include "lib/state/layout.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

enum { RESERVE_BYTES = 64 << 10, LOCK_WAIT_MS = 3000, ID_DIGITS = 32 };

static int
open_in_folder(const char *name, int flags, mode_t mode, struct stat *st, struct error *error)
{
    struct stat folder_st;
    AUTO_CLOSE int folder = open(layout()->log, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    int fd = folder < 0 ? -1
                        : openat(folder, name,
                                 flags | O_RDWR | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC, mode);
    if (fd < 0 || fstat(folder, &folder_st) < 0 || fstat(fd, st) < 0)
        error_from_errno(error, "open the log %s/%s", layout()->log, name);
    else if (!S_ISREG(st->st_mode) || st->st_nlink != 1)
        error_set(error, "the log %s/%s is not a plain file", layout()->log, name);
    else if ((st->st_size == 0 && fchmod(fd, mode) < 0) ||
             (st->st_uid != folder_st.st_uid && fchown(fd, folder_st.st_uid, folder_st.st_gid) < 0))
        error_from_errno(error, "hand the log %s/%s to the service", layout()->log, name);
    else
        return fd;
    fd_close(&fd);
    return -1;
}

static int
open_locked(const char *name, struct error *error)
{
    struct stat st;
    int fd = open_in_folder(name, 0, 0600, &st, error);
    for (long long deadline = clock_ms() + LOCK_WAIT_MS; fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) < 0; usleep(200)) {
        if (errno != EWOULDBLOCK || clock_ms() > deadline) {
            error_from_errno(error, "lock the log");
            fd_close(&fd);
        }
    }
    return fd;
}

int
journal_lock(struct error *error)
{
    return open_locked(".lock", error);
}

bool
journal_list(struct arena *a, journal_files *files, struct error *error)
{
    strv names;
    long long number = 0, last = 0;
    *files = (journal_files){ 0 };
    if (!file_list(a, layout()->log, &names, error))
        return false;
    EACH (name, names) {
        const char *rest = text_after(*name, "log.");
        if (rest && strlen(rest) == strlen("00000000.jsonl") && text_ends(rest, ".jsonl") &&
            text_number(text_slice(a, rest, 8), &number))
            PUSH(a, *files, (struct journal_file){ text_path(a, layout()->log, *name), last = number });
    }
    PUSH(a, *files, (struct journal_file){ text_path(a, layout()->log, "log.jsonl"), last + 1 });
    return true;
}

static bool
rotate(struct error *error)
{
    SCRATCH(scratch);
    journal_files files;
    if (!journal_list(&scratch, &files, error))
        return false;
    const struct journal_file *current = &files.v[files.n - 1];
    if (rename(current->path, text_format(&scratch, "%s/log.%08lld.jsonl", layout()->log, current->number)) < 0)
        return FAIL_ERRNO(error, "rotate the log");
    for (size_t i = 0; i + JOURNAL_KEEP < files.n; i++)
        unlink(files.v[i].path);
    return true;
}

static int
open_current(struct stat *st, struct error *error)
{
    int fd = open_in_folder("log.jsonl", O_APPEND, 0644, st, error);
    if (fd < 0 || st->st_size < JOURNAL_ROTATE_BYTES)
        return fd;
    close(fd);
    return rotate(error) ? open_in_folder("log.jsonl", O_APPEND, 0644, st, error) : -1;
}

bool
journal_reserve(struct error *error)
{
    struct stat st;
    AUTO_CLOSE int lock = journal_lock(error);
    AUTO_CLOSE int fd = lock < 0 ? -1 : open_current(&st, error);
    return fd >= 0 && (fallocate(fd, FALLOC_FL_KEEP_SIZE, st.st_size, RESERVE_BYTES) == 0 || errno == EOPNOTSUPP ||
                       FAIL_ERRNO(error, "make room in the log"));
}

/* Not syslog(3): inside sudo that would disturb sudo's own connection, and it can block. */
static void
send_to_syslog(struct arena *a, const char *line)
{
    static const struct sockaddr_un address = { .sun_family = AF_UNIX, .sun_path = "/dev/log" };
    const char *message = text_format(a, "<86>pkgwicket[%d]: %s", (int)getpid(), line); /* authpriv.info */
    AUTO_CLOSE int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (fd >= 0)
        sendto(fd, message, strlen(message) - 1, MSG_DONTWAIT | MSG_NOSIGNAL, (const struct sockaddr *)&address,
               sizeof(address));
}

static bool
append_line(const struct policy *policy, const char *line, struct error *error)
{
    SCRATCH(scratch);
    if (policy->syslog)
        send_to_syslog(&scratch, line);

    struct stat st;
    AUTO_CLOSE int lock = journal_lock(error);
    AUTO_CLOSE int fd = lock < 0 ? -1 : open_current(&st, error);
    if (fd < 0)
        return false;
    char last = '\n';
    if (st.st_size && (pread(fd, &last, 1, st.st_size - 1) != 1 || last != '\n'))
        line = text_format(&scratch, "\n%s", line); /* a torn line must not swallow this one */
    if (fd_puts(fd, line))
        return true;
    error_from_errno(error, "write the log");
    (void)!ftruncate(fd, st.st_size);
    return false;
}

/*
 * Returns the descriptor that holds the quota's own lock, or -1. A flood waits on that lock, and leaves the log's to
 * everyone else. The quota is written at once, which shows that it can be charged.
 */
static int
open_quota(const char *user, enum quota_kind kind, struct quota *quota, struct error *error)
{
    SCRATCH(scratch);
    int fd = open_locked(quota_file_name(&scratch, user, kind), error);
    if (fd < 0)
        return -1;
    if (!quota_read(fd, kind, time(NULL), quota, error) || !quota_write(fd, quota, error))
        fd_close(&fd);
    return fd;
}

static enum quota_kind
install_kind(uid_t writer)
{
    return writer == 0 ? QUOTA_ROOT_INSTALL : QUOTA_OWN_INSTALL;
}

static bool
is_install(enum quota_kind kind)
{
    return kind == QUOTA_ROOT_INSTALL || kind == QUOTA_OWN_INSTALL;
}

bool
journal_admit(const char *user, uid_t sender, struct error *error)
{
    SCRATCH(scratch);
    struct arena *a = &scratch;
    struct quota quota;
    AUTO_CLOSE int fd = open_quota(user, install_kind(sender), &quota, error);
    if (fd < 0)
        return false;

    /* Root must always be able to fix the machine, and could delete the log anyway. */
    bool is_root = text_eq(user, user_by_id(a, 0).name);
    if (quota_level(&quota) == QUOTA_USED_UP && !is_root)
        return FAIL(error, "%s has used up the log's quota for %s; wait until %s, or ask root to remove %s/%s", user,
                    quota_words(quota.kind), date_stamp(a, quota.time + quota_wait(&quota)), layout()->log,
                    quota_file_name(a, user, quota.kind));
    return journal_reserve(error);
}

/* One record on its way into the log. */
struct entry {
    struct arena *arena;
    const struct policy *policy;
    struct record_stamp stamp;
    const char *line;
    struct quota quota;
};

/* From the line, as that is bounded and the record need not be. What root has installed is never left out. */
static const char *
brief_line(const struct entry *entry, enum quota_kind kind)
{
    const struct json *record = json_parse(entry->arena, entry->line);
    return record_brief_line(entry->arena, record, &entry->stamp, kind == QUOTA_ROOT_INSTALL);
}

static bool
append_charged(struct entry *entry, const char *line, struct error *error)
{
    if (!append_line(entry->policy, line, error))
        return false;
    entry->quota.used += (long long)strlen(line);
    return true;
}

static bool
report_dropped(struct entry *entry, struct error *error)
{
    struct arena *a = entry->arena;
    struct quota *quota = &entry->quota;
    long long count = quota->dropped - quota->reported;
    if (count <= 0)
        return true;

    struct record_stamp stamp = entry->stamp;
    stamp.id = random_hex(a, ID_DIGITS);
    const char *cause = text_format(a, "records dropped: %lld. %s has used up the log's quota for %s.", count,
                                    stamp.user, quota_words(quota->kind));
    if (!append_charged(entry, record_dropped_line(a, count, cause, &stamp), error))
        return false;
    quota->reported = quota->dropped;
    return true;
}

/* A notice each time the count has doubled keeps it visible, in a few lines however long the flood is. */
static bool
drop(struct entry *entry, struct error *error)
{
    entry->quota.dropped++;
    if (entry->quota.dropped < 2 * entry->quota.reported)
        return true;
    return report_dropped(entry, error);
}

static bool
append_within_quota(struct entry *entry, struct error *error)
{
    struct quota *quota = &entry->quota;
    enum quota_level level = quota_level(quota);
    if (level == QUOTA_USED_UP && !is_install(quota->kind))
        return drop(entry, error);

    if (!report_dropped(entry, error))
        return false;
    quota->dropped = 0;
    quota->reported = 0;
    if (level == QUOTA_AMPLE)
        return append_charged(entry, entry->line, error);
    return append_charged(entry, brief_line(entry, quota->kind), error);
}

/* An install has been admitted, and gets its record. Anything else would be written without a bound. */
static bool
append_without_quota(const struct entry *entry, enum quota_kind kind, struct error *error)
{
    const char *line = brief_line(entry, kind);
    if (is_install(kind))
        return append_line(entry->policy, line, error);
    if (entry->policy->syslog)
        send_to_syslog(entry->arena, line);
    return false;
}

static bool
append_record(const struct policy *policy, const char *user, enum quota_kind kind, const struct json *record,
              struct error *error)
{
    SCRATCH(scratch);
    struct entry entry = { .arena = &scratch, .policy = policy };
    entry.stamp =
        (struct record_stamp){ random_hex(&scratch, ID_DIGITS), user, policy->run_id, policy->hash, time(NULL) };
    entry.line = record_line(&scratch, record, &entry.stamp);

    AUTO_CLOSE int fd = open_quota(user, kind, &entry.quota, error);
    if (fd < 0)
        return append_without_quota(&entry, kind, error);
    bool appended = append_within_quota(&entry, error);
    struct error ignored; /* to fail now would have the record written twice */
    (void)!quota_write(fd, &entry.quota, &ignored);
    return appended;
}

/* A run that was cut short has no status, and may have installed anything. */
static bool
may_have_installed(const struct json *record)
{
    if (json_first(json_get(record, "run")) || json_first(json_get(record, "installed")))
        return true;
    return json_get_number(record, "status") < 0;
}

bool
journal_append(const struct policy *policy, const char *user, const struct json *record, struct error *error)
{
    enum quota_kind kind = QUOTA_OTHER;
    if (text_eq(json_get_text(record, "door"), "decision"))
        kind = QUOTA_DECISION;
    else if (may_have_installed(record))
        kind = install_kind(geteuid());
    return append_record(policy, user, kind, record, error);
}

bool
journal_append_sent(const struct policy *policy, const char *user, const struct json *record, uid_t sender, bool opened,
                    struct error *error)
{
    /* Root opens every run too, but sends the record anew if the service was restarted meanwhile. */
    bool admitted = opened || sender == 0;
    enum quota_kind kind = QUOTA_OTHER;
    if (admitted && may_have_installed(record))
        kind = install_kind(sender);
    return append_record(policy, user, kind, record, error);
}
