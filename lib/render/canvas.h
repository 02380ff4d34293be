/* One panel of a picture while it is being drawn. A colour is a vec3 from 0 to 255. */
#pragma once

#include "index/depth_buffer.h"

typedef struct {
    e3_lens lens;
    e3_fragment *fragments;
    uint8_t (*pixels)[3];
    double pen; /* the width of a thin line, in pixels */
} e3_canvas;

static inline vec3 e3_color_of(const uint8_t *rgb) {
    return (vec3){rgb[0], rgb[1], rgb[2]};
}

static inline void e3_canvas_blend(const e3_canvas *canvas, ptrdiff_t pixel, vec3 color,
                                   double opacity) {
    uint8_t *rgb = canvas->pixels[pixel];
    vec3 mixed = vec3_step(vec3_scale(e3_color_of(rgb), 1 - opacity), opacity, color);
    rgb[0] = (uint8_t)(e3_min(mixed.x, UINT8_MAX) + 0.5);
    rgb[1] = (uint8_t)(e3_min(mixed.y, UINT8_MAX) + 0.5);
    rgb[2] = (uint8_t)(e3_min(mixed.z, UINT8_MAX) + 0.5);
}

/* A line with round ends between two projected points. It is faint where the body hides it. */
void e3_canvas_line(const e3_canvas *canvas, vec3 from, vec3 to, double width, vec3 color);

/* Digits, letters and a few signs, with '~' for infinity, from the left end of a baseline. Only the
 * letters of groups' names have capitals. Returns where the next letter would start. */
vec3 e3_canvas_text(const e3_canvas *canvas, const char *text, vec3 start, double height,
                    vec3 color);
double e3_text_width(const char *text, double height);
