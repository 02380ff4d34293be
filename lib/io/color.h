/* The sRGB curve (IEC 61966-2-1), for glTF, whose colours are linear. Levels are from 0 to 1. */
#pragma once

#include <math.h>

static inline double e3_linear_of(double srgb) {
    return srgb <= 0.04045 ? srgb / 12.92 : pow((srgb + 0.055) / 1.055, 2.4);
}

static inline double e3_srgb_of(double linear) {
    return linear <= 0.0031308 ? linear * 12.92 : 1.055 * pow(linear, 1 / 2.4) - 0.055;
}
