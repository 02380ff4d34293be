/* The allocator that the libraries get in a fault test. */
#pragma once

#include <stdint.h>

typedef struct {
    long requests; /* since watching began */
    long live;     /* blocks from those that are not yet freed */
} allocations;

/* A hash of each request's call stack, from the last run that watched with NOTE_STACKS. */
extern uint64_t request_stacks[];

enum {
    NOTE_STACKS = -2
};

/* Request number `failing`, counted from 0, gives NULL; none does if it is negative. */
void watch_allocations(long failing);
allocations stop_watching(void);
