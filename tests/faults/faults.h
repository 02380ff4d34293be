/* Makes a call fail at every point where it can, and asserts that it fails cleanly each time. The
 * program is linked with malloc and its kin wrapped (mk/faults.mk). */
#pragma once

#include "support/calls.h"

/* Fails each allocation in turn. Each run must report that memory ran out, or else give just what
 * it gives with enough memory, and must leave nothing allocated. New memory holds other bytes in
 * each run, so a result that depends on them shows too. Returns the number of allocations.
 *
 * The time grows with the square of that number, so where it is large, only the first and the last
 * of each call stack fail, unless E3SYM_TEST_EVERY_FAULT is set. */
long fail_each_allocation(const char *name, call_fn *call, const trial *start);

/* Cancels at each progress call in turn. Each run must stop there, say so, and leave nothing
 * allocated. Progress must stay within 0 to 1. Returns the number of calls. */
long cancel_at_each_step(const char *name, call_fn *call, const trial *start);
