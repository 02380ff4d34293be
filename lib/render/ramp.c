/* A diverging ramp, whose ends stay apart for the common kinds of colour blindness. */
#include "base/vec3.h"
#include "e3sym.h"

#include <string.h>

enum {
    STOPS = 5,
    UNKNOWN_GREY = 96
};

static const uint8_t stops[STOPS][3] = {
    {30, 70, 170}, {110, 165, 225}, {225, 225, 225}, {240, 150, 110}, {180, 25, 35}};

void e3sym_color_ramp(const double *values, size_t count, double limit, uint8_t *colors) {
    for (size_t i = 0; values && colors && i < count; i++, colors += 3) {
        if (isnan(values[i])) {
            memset(colors, UNKNOWN_GREY, 3);
            continue;
        }
        double share = limit > 0 ? e3_clamp(values[i] / limit, -1, 1) : 0;
        double place = (share + 1) / 2 * (STOPS - 1);
        int below = e3_min_int((int)place, STOPS - 2);
        for (int channel = 0; channel < 3; channel++) {
            int from = stops[below][channel], to = stops[below + 1][channel];
            colors[channel] = (uint8_t)(from + (place - below) * (to - from) + 0.5);
        }
    }
}
