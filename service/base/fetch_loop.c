/* The thread behind fetch_perform(). */
#include "service/base/fetch.h"
#include "service/base/thread.h"

/* While a transfer runs, its pace is looked at this often even if nothing comes. */
enum { BUSY_POLL_MS = 250, IDLE_POLL_MS = 600000, MAX_CONNECTIONS = 48 };

struct transfer {
    CURL *handle;
    CURLcode result;
    bool done;
    pthread_cond_t finished;
    struct transfer *next;
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct transfer *waiting;
static CURLM *multi;

static void
finish(struct transfer *t, CURLcode result)
{
    t->result = result;
    t->done = true;
    pthread_cond_signal(&t->finished);
}

static void
take_waiting(void)
{
    LOCKED(&mutex);
    while (waiting) {
        struct transfer *t = waiting;
        waiting = t->next;
        if (curl_multi_add_handle(multi, t->handle) != CURLM_OK)
            finish(t, CURLE_OUT_OF_MEMORY);
    }
}

static void
finish_done(void)
{
    for (;;) {
        int left;
        const CURLMsg *message = curl_multi_info_read(multi, &left);
        if (!message)
            return;

        char *transfer = NULL;
        CURLcode result = message->data.result; /* the message does not outlast its handle's removal */
        curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &transfer);
        curl_multi_remove_handle(multi, message->easy_handle);
        LOCKED(&mutex);
        finish((void *)transfer, result);
    }
}

static void *
drive(void *unused)
{
    for (;;) {
        int running = 0;
        take_waiting();
        curl_multi_perform(multi, &running);
        finish_done();
        curl_multi_poll(multi, NULL, 0, running ? BUSY_POLL_MS : IDLE_POLL_MS, NULL);
    }
    return unused;
}

/* Needs the lock. */
static bool
start_once(void)
{
    if (multi)
        return true;
    multi = curl_multi_init();
    if (!multi)
        return false;

    curl_multi_setopt(multi, CURLMOPT_MAXCONNECTS, (long)MAX_CONNECTIONS);
    curl_multi_setopt(multi, CURLMOPT_MAX_HOST_CONNECTIONS, (long)MAX_CONNECTIONS);
    if (!thread_start(drive, NULL))
        arena_exhausted();
    return true;
}

CURLcode
fetch_perform(CURL *handle)
{
    struct transfer t = { .handle = handle, .finished = PTHREAD_COND_INITIALIZER };
    LOCKED(&mutex);
    if (!start_once())
        return CURLE_OUT_OF_MEMORY;

    curl_easy_setopt(handle, CURLOPT_PRIVATE, &t);
    t.next = waiting;
    waiting = &t;
    curl_multi_wakeup(multi);
    while (!t.done)
        pthread_cond_wait(&t.finished, &mutex);
    pthread_cond_destroy(&t.finished);
    return t.result; /* NOLINT(clang-analyzer-core.StackAddressEscape): the thread took T off the list */
}
