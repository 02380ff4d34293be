/* A picture or a volume, prepared for detection: its values and their gradients at three scales. */
#pragma once

#include "shape/grid.h"

enum {
    E3_LEVELS = 3
};

/* A jet is a channel's gradient times the level's `length`, then its value less the mean about it.
 * So all four numbers change alike with distance, and none with slow changes of light or gain. */
typedef e3_float4 e3_jet;

typedef struct {
    e3_jet jet;
    vec3f place;
    int channel;
} e3_jet_probe;

typedef struct {
    e3_grid jets;  /* four floats for each channel, in the cloud's frame; NaN where left out */
    double step;   /* between its nodes */
    double length; /* the shift at which a blurred edge stops matching itself */
    float noise;   /* the mean square of a jet of noise alone */
    float typical; /* the median square of the probes' jets */
    int probe_count;
    e3_jet_probe *probes; /* drawn as densely as the gradient is steep, in random order */
} e3_level;

typedef struct e3_raster {
    int dimensions;
    int channels; /* lightness; then two of hue, if it is coloured; then any alpha */
    bool colored;
    bool isolated;              /* most of its border is an even background */
    bool handed;                /* it can have no mirror */
    mat3 axes;                  /* the principal axes of what differs from the background */
    e3_level levels[E3_LEVELS]; /* finest first */
    bool featureless;           /* a picture whose gradients are spread as those of noise are */
    bool drowned;               /* noise is all that even the clearest level has */
    int clear;                  /* the first that noise does not drown */
} e3_raster;

/* The jet at a place, given as an index of the level's grid. False where nothing is known. */
static inline bool e3_jet_at(const e3_level *level, e3_float4 index, int channel, e3_jet *jet) {
    const e3_grid *grid = &level->jets;
    int axes = grid->extent[2] > 1 ? 3 : 2;
    ptrdiff_t strides[3] = {grid->channels, grid->channels * grid->extent[0],
                            grid->channels * grid->extent[0] * grid->extent[1]};
    const float *at = grid->values + 4 * channel;
    float parts[3] = {0};
    for (int axis = 0; axis < axes; axis++) {
        float last = (float)grid->extent[axis] - 1.001F, x = index[axis];
        /* Near a border with nothing known past it, the blur is one-sided. */
        if (!(x >= 1.5F && x <= last - 1.5F)) {
            if (!grid->zero_outside && (last > 8 || !(x >= 0 && x <= last)))
                return false;
            x = x > 0 ? fminf(x, last) : 0;
        }
        parts[axis] = x - (float)(int)x;
        at += (int)x * strides[axis];
    }
    e3_jet slices[2] = {0};
    for (int z = 0; z < axes - 1; z++) {
        const float *front = at + z * strides[2], *back = front + strides[1];
        e3_jet a = e3_float4_at(front), b = e3_float4_at(back);
        a += parts[0] * (e3_float4_at(front + strides[0]) - a);
        b += parts[0] * (e3_float4_at(back + strides[0]) - b);
        slices[z] = a + parts[1] * (b - a);
    }
    *jet = slices[0] + parts[2] * (slices[1] - slices[0]);
    return !isnan((*jet)[0]);
}
