/* The allocator that the libraries get in a fault test. */
#pragma once

#include <stddef.h>

typedef struct {
    long requests; /* since watching began */
    long live;     /* blocks from those that are not yet freed */
} allocations;

/* Request number `failing`, counted from 0, gives NULL; none does if it is negative. */
void watch_allocations(long failing);
allocations stop_watching(void);
