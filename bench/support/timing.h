/* The one way that benchmarks take and print times. */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

typedef void timed_fn(void *context);

/* The wall time of one call, in seconds: the least of as many calls as fit in a third of a second.
 * A call that takes longer than that is made once. */
double seconds_for(timed_fn *run, void *context);

/* A table's title, and a row of it with the time and how many times faster than `baseline` it is.
 */
void print_heading(const char *title);
void print_timing(const char *label, double seconds, double baseline);

#ifdef __cplusplus
}
#endif
