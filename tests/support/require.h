/* For steps that are not what a test or benchmark is about. A failure ends the program. */
#pragma once

#include "e3sym.h"

#include <stdio.h>
#include <stdlib.h>

#define REQUIRE(condition)                                                                         \
    ((condition)                                                                                   \
         ? (void)0                                                                                 \
         : (fprintf(stderr, "%s:%d: failed: %s\n", __FILE__, __LINE__, #condition), abort()))

/* `call` passes `&error`, which this declares. */
#define REQUIRE_OK(call)                                                                           \
    do {                                                                                           \
        e3sym_error error = {0};                                                                   \
        if ((call) != E3SYM_OK) {                                                                  \
            fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, error.message);                     \
            abort();                                                                               \
        }                                                                                          \
    } while (0)
