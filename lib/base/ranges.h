/* Checks the caller's settings against a table. */
#pragma once

#include "e3sym.h"

typedef struct {
    const char *name;
    double value, low, high;
} e3_range;

/* Fails on the first value that is out of its range, or is not a number. */
e3sym_status e3_check_ranges(const e3_range *ranges, size_t count, e3sym_error *error);
