/* The parallel loop. Work is cut into blocks that do not depend on the number of threads, so a sum
 * that is kept block by block, and added in order, has the same bits on any of them. */
#pragma once

#include "base/task.h"

/* Does the items from `first` up to `first + count`. */
typedef void e3_block_fn(const void *context, int first, int count);

/* Runs `count` items in blocks of `size`. With `threads` of 1, or one block, it stays on the
 * caller's thread. A loop that starts inside another does too. */
void e3_parallel(e3_block_fn *run, const void *context, int count, int size, int threads);

/* For a block function whose plain loops the compiler can vectorize. E3_WIDEN, after it, makes a
 * copy for AVX2, and E3_WIDEST picks one. Every aarch64 has NEON already. */
#if defined(__x86_64__)
#define E3_WIDEN(name)                                                                             \
    __attribute__((flatten, target("avx2,bmi,bmi2"))) static void name##_wide(                     \
        const void *context, int first, int count) {                                               \
        name(context, first, count);                                                               \
    }
#define E3_WIDEST(level, name) ((level) == E3_SIMD_REFERENCE ? (name) : name##_wide)
#else
#define E3_WIDEN(name)
#define E3_WIDEST(level, name) ((void)(level), name)
#endif

/* From 0 up to the loop's `threads`: which scratch memory a block may use. */
int e3_thread_number(void);

static inline int e3_block_count(int count, int size) {
    return (count + size - 1) / size;
}

/* The task's threads if there are `enough` items to be worth waking them, and otherwise 1. */
static inline int e3_threads_for(const e3_task *task, size_t count, size_t enough) {
    return count >= enough ? task->threads : 1;
}

enum {
    E3_BLOCK_SIZE = 256
};

/* The part of a call's progress that a loop fills. */
typedef struct {
    const char *name;
    double from, to;
} e3_stage;

/* A long loop in blocks of E3_BLOCK_SIZE, with progress and cancellation. */
e3sym_status e3_for_blocks(e3_block_fn *run, const void *context, int count, e3_stage stage,
                           e3_task *task);
