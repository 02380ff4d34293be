/* Runs code that may crash, hang or exhaust memory in a child process, so that the host cannot. */
#pragma once

#include "io/source.h"

/* All that comes back from the child, but for its output. */
typedef struct {
    e3sym_status status;
    char cause[300];
    unsigned flags;
} e3_verdict;

#define E3_CONDEMN(verdict, failure, ...)                                                          \
    ((verdict)->status = (failure),                                                                \
     (void)snprintf((verdict)->cause, sizeof(verdict)->cause, __VA_ARGS__))

typedef void e3_sandboxed_fn(const void *context, FILE *output, e3_verdict *verdict);

/* On success the source reads the child's output, and *flags are its verdict's. The child's memory
 * and time are bounded in proportion to the source's size. */
e3sym_status e3_run_sandboxed(e3_source *source, e3_sandboxed_fn *run, const void *context,
                              unsigned *flags);

/* In the child: widens those bounds for more bytes of input. */
void e3_sandbox_allow(uint64_t bytes);
