#include "shape/marks.h"

#include <stdlib.h>

enum {
    COLOR_SLACK = 48 /* of 255 in each channel: more than shading and compression leave in a scan */
};

e3_mark e3_mark_of(const e3sym_shape *shape, size_t point, const e3sym_options *options) {
    e3_mark mark = {shape->labels ? shape->labels[point] : 0, {0, 0, 0}};
    for (size_t channel = 0; shape->colors && options->use_colors && channel < 3; channel++)
        mark.color[channel] = shape->colors[3 * point + channel];
    return mark;
}

e3_mark e3_mark_between(const e3_mark corners[3], const double weights[3]) {
    int nearest = weights[1] > weights[0] ? 1 : 0;
    e3_mark mark = corners[weights[2] > weights[nearest] ? 2 : nearest];
    for (int channel = 0; channel < 3; channel++) {
        double level = 0;
        for (int corner = 0; corner < 3; corner++)
            level += weights[corner] * corners[corner].color[channel];
        mark.color[channel] = (uint8_t)lround(level);
    }
    return mark;
}

bool e3_marks_match(e3_mark a, e3_mark b) {
    bool match = a.label == b.label;
    for (int channel = 0; channel < 3; channel++)
        match &= abs(a.color[channel] - b.color[channel]) <= COLOR_SLACK;
    return match;
}

float e3_mark_tint(e3_mark mark) {
    /* Steps of the golden ratio keep small labels far apart. Unequal gains tell primaries apart. */
    double label = fmod(fabs(mark.label * 0.6180339887), 1);
    double color = (4 * mark.color[0] + 2 * mark.color[1] + mark.color[2]) / (7 * 255.0);
    return (float)(0.2 + 0.8 * (label + color));
}
