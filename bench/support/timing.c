#include "timing.h"

#include <math.h>
#include <omp.h>
#include <stdio.h>

static const double budget_seconds = 1.0 / 3;

double seconds_for(timed_fn *run, void *context) {
    double least = INFINITY, start = omp_get_wtime(), now = start;
    /* The first run also pays for memory that the process has never touched. */
    for (int runs = 0; runs < 2 || now - start < budget_seconds; runs++) {
        double before = now;
        run(context);
        now = omp_get_wtime();
        least = fmin(least, now - before);
    }
    return least;
}

void print_heading(const char *title) {
    printf("\n%-52s %12s %9s\n", title, "ms", "speed");
}

void print_timing(const char *label, double seconds, double baseline) {
    printf("  %-50s %12.4f %8.2fx\n", label, 1e3 * seconds, baseline / seconds);
    fflush(stdout);
}
