#include "faults/faults.h"

#include "faults/allocator.h"

#include <check.h>
#include <stdlib.h>

enum {
    FEW_REQUESTS = 128
};

typedef struct {
    trial trial;
    e3sym_status status;
    allocations allocations;
} outcome;

static outcome run(call_fn *call, const trial *start, long failing) {
    outcome o = {.trial = *start};
    watch_allocations(failing);
    o.status = call(&o.trial);
    o.allocations = stop_watching();
    return o;
}

static bool failed_with(const outcome *o, e3sym_status status) {
    return o->status == status && o->trial.error.status == status && o->trial.error.message[0];
}

static bool same(const outcome *a, const outcome *b) {
    return a->status == b->status && a->trial.hash == b->trial.hash;
}

/* Whether the same call stack asks both before and after this request. */
static bool is_amid_repeats(long request, long count) {
    long before = request - 1, after = request + 1;
    while (before >= 0 && request_stacks[before] != request_stacks[request])
        before--;
    while (after < count && request_stacks[after] != request_stacks[request])
        after++;
    return before >= 0 && after < count;
}

long fail_each_allocation(const char *name, call_fn *call, const trial *start) {
    outcome whole = run(call, start, NOTE_STACKS);
    long count = whole.allocations.requests;
    bool fails_every_one = count <= FEW_REQUESTS || getenv("E3SYM_TEST_EVERY_FAULT");
    ck_assert_msg(!whole.status, "%s: %s", name, whole.trial.error.message);
    ck_assert_msg(!whole.allocations.live, "%s leaks", name);
    for (long failing = 0; failing <= count; failing++) {
        if (!fails_every_one && is_amid_repeats(failing, count))
            continue;
        outcome o = run(call, start, failing);
        ck_assert_msg(same(&o, &whole) || (failing < count && failed_with(&o, E3SYM_ERROR_MEMORY)),
                      "%s, failing allocation %ld of %ld: %s", name, failing, count,
                      o.status ? o.trial.error.message : "another result");
        ck_assert_msg(!o.allocations.live, "%s, failing allocation %ld: leaks", name, failing);
    }
    return count;
}

typedef struct {
    long calls, cancelling;
    bool sound;
} watcher;

static int on_progress(void *user, const char *stage, double done) {
    watcher *w = user;
    w->sound &= stage && stage[0] && done >= 0 && done <= 1;
    return w->calls++ == w->cancelling;
}

long cancel_at_each_step(const char *name, call_fn *call, const trial *start) {
    outcome unwatched = run(call, start, -1);
    watcher w = {0, -1, true};
    trial watched = *start;
    watched.options.progress = on_progress;
    watched.options.progress_user = &w;
    outcome whole = run(call, &watched, -1);
    ck_assert_msg(!whole.status, "%s: %s", name, whole.trial.error.message);
    ck_assert_msg(same(&whole, &unwatched), "%s: a callback changes the result", name);
    ck_assert_msg(w.sound, "%s: progress has no stage, or is outside 0 to 1", name);
    long count = w.calls;
    for (long step = 0; step < count; step++) {
        w = (watcher){0, step, true};
        outcome o = run(call, &watched, -1);
        ck_assert_msg(failed_with(&o, E3SYM_ERROR_CANCELLED) && w.calls == step + 1,
                      "%s, cancelled at call %ld of %ld: status %d after %ld calls", name, step,
                      count, o.status, w.calls);
        ck_assert_msg(!o.allocations.live, "%s, cancelled at call %ld: leaks", name, step);
    }
    return count;
}
