#include "faults/allocator.h"

#include "base/random.h"
#include "support/require.h"

#include <errno.h>
#include <execinfo.h>
#include <stdbool.h>
#include <string.h>

enum {
    MOST_LIVE = 1 << 16,
    MOST_REQUESTS = 1 << 18,
    MOST_FRAMES = 64,
    MOST_SOILED = 1 << 14 /* bytes at the start of a block */
};

/* The linker sends calls of malloc to __wrap_malloc, and of __real_malloc to malloc. */
void *real_malloc(size_t size) __asm__("__real_malloc");
void *real_calloc(size_t count, size_t size) __asm__("__real_calloc");
void *real_realloc(void *block, size_t size) __asm__("__real_realloc");
void real_free(void *block) __asm__("__real_free");
void *watched_malloc(size_t size) __asm__("__wrap_malloc");
void *watched_calloc(size_t count, size_t size) __asm__("__wrap_calloc");
void *watched_realloc(void *block, size_t size) __asm__("__wrap_realloc");
char *watched_strdup(const char *text) __asm__("__wrap_strdup");
void watched_free(void *block) __asm__("__wrap_free");

/* Fault tests run the library on one thread. */
static bool watching;
static long failing_request;
static allocations seen;
static void *live[MOST_LIVE];
uint64_t request_stacks[MOST_REQUESTS];

void watch_allocations(long failing) {
    watching = true;
    failing_request = failing;
    seen = (allocations){0};
}

allocations stop_watching(void) {
    watching = false;
    return seen;
}

static void note_stack(void) {
    void *frames[MOST_FRAMES];
    uint64_t hash = 0;
    for (int i = backtrace(frames, MOST_FRAMES); i--;)
        hash = e3_hash(hash + (uintptr_t)frames[i]);
    REQUIRE(seen.requests < MOST_REQUESTS);
    request_stacks[seen.requests] = hash;
}

static bool must_fail(void) {
    if (watching && failing_request == NOTE_STACKS)
        note_stack();
    if (!watching || seen.requests++ != failing_request)
        return false;
    errno = ENOMEM;
    return true;
}

static void *remember(void *block) {
    if (watching && block) {
        REQUIRE(seen.live < MOST_LIVE);
        live[seen.live++] = block;
    }
    return block;
}

/* A block that the C library allocated for its caller was never seen here. */
static void forget(const void *block) {
    for (long i = seen.live - 1; watching && i >= 0; i--)
        if (live[i] == block) {
            live[i] = live[--seen.live];
            return;
        }
}

void *watched_malloc(size_t size) {
    void *block = must_fail() ? NULL : remember(real_malloc(size));
    if (block && watching)
        memset(block, (int)(failing_request & 0xff), size < MOST_SOILED ? size : MOST_SOILED);
    return block;
}

void *watched_calloc(size_t count, size_t size) {
    return must_fail() ? NULL : remember(real_calloc(count, size));
}

void *watched_realloc(void *block, size_t size) {
    if (must_fail())
        return NULL;
    forget(block);
    return remember(real_realloc(block, size));
}

char *watched_strdup(const char *text) {
    size_t size = strlen(text) + 1;
    char *copy = watched_malloc(size);
    return copy ? memcpy(copy, text, size) : NULL;
}

void watched_free(void *block) {
    forget(block);
    real_free(block);
}
