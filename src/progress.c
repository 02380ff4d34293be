#include "progress.h"

#include <math.h>
#include <omp.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

static const double FIRST_DELAY = 0.25, REDRAW_DELAY = 0.08; /* seconds */
static const char FULL[] = "##############################";
enum {
    BAR_WIDTH = sizeof FULL - 1
};

static double next_drawing;
static bool on_screen;

int show_progress(void *user, const char *stage, double done) {
    (void)user;
    double now = omp_get_wtime();
    if (next_drawing == 0)
        next_drawing = isatty(STDERR_FILENO) ? now + FIRST_DELAY : INFINITY;
    if (now < next_drawing)
        return 0;
    next_drawing = now + REDRAW_DELAY;
    fprintf(stderr, "\r[%-*.*s] %3.0f%% %.36s\033[K", BAR_WIDTH, (int)(done * BAR_WIDTH), FULL,
            100 * done, stage);
    on_screen = true;
    return 0;
}

void clear_progress(void) {
    if (on_screen)
        fputs("\r\033[K", stderr);
    on_screen = false;
}
