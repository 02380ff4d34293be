/* How a failure reaches the caller. */
#pragma once

#include "base/os.h"
#include "e3sym.h"

/* Fills `error`, which may be NULL. */
E3_PRINTF(3, 4)
void e3_set_error(e3sym_error *error, e3sym_status status, const char *format, ...);

/* A macro, so that static analysis sees which status comes back. */
#define e3_fail(error, status, ...)                                                                \
    (e3_set_error(error, status, __VA_ARGS__), (e3sym_status)(status))
#define e3_out_of_memory(error) e3_fail(error, E3SYM_ERROR_MEMORY, "out of memory")

/* Returns from the calling function with the status of a call that fails. */
#define E3_TRY(call)                                                                               \
    do {                                                                                           \
        e3sym_status tried_ = (call);                                                              \
        if (tried_ != E3SYM_OK)                                                                    \
            return tried_;                                                                         \
    } while (0)
