/* What an orthographic camera sees: the nearest triangle or point at each pixel. */
#pragma once

#include "base/vec3.h"

#include <stddef.h>
#include <stdint.h>

/* In a picture x runs right, y down and z towards the eye, all in pixels. */
typedef struct {
    mat3 frame;  /* its rows point right, up and towards the eye */
    vec3 target; /* lands in the middle of the picture */
    double zoom; /* pixels to a unit */
    int width, height;
} e3_lens;

static inline vec3 e3_lens_project(const e3_lens *lens, vec3 point) {
    vec3 p = vec3_scale(mat3_apply(lens->frame, vec3_sub(point, lens->target)), lens->zoom);
    return (vec3){lens->width / 2.0 + p.x, lens->height / 2.0 - p.y, p.z};
}

static inline vec3 e3_lens_unproject(const e3_lens *lens, vec3 pixel) {
    vec3 p = {pixel.x - lens->width / 2.0, lens->height / 2.0 - pixel.y, pixel.z};
    return vec3_step(lens->target, 1 / lens->zoom, mat3_apply_transposed(lens->frame, p));
}

typedef struct {
    float depth;   /* z, or -INFINITY where there is nothing */
    int32_t owner; /* the triangle or site, or -1 */
} e3_fragment;

/* The pixels whose middles may lie in a box, clipped to the picture. The ends are included. */
typedef struct {
    int left, top, right, bottom;
} e3_window;

/* The least pixel whose middle is not below x, within 0 to `count`. */
static inline int e3_first_pixel_from(double x, int count) {
    return count - (int)(count - e3_clamp(x - 0.5, 0, count));
}

static inline e3_window e3_lens_window(const e3_lens *lens, vec3 a, vec3 b, double margin) {
    return (e3_window){e3_first_pixel_from(e3_min(a.x, b.x) - margin, lens->width),
                       e3_first_pixel_from(e3_min(a.y, b.y) - margin, lens->height),
                       e3_first_pixel_from(e3_max(a.x, b.x) + margin, lens->width) - 1,
                       e3_first_pixel_from(e3_max(a.y, b.y) + margin, lens->height) - 1};
}

/* `fragments` has one for each pixel, row by row. */
void e3_depth_clear(const e3_lens *lens, e3_fragment *fragments);
void e3_depth_draw_mesh(const e3_lens *lens, const vec3f *vertices, const uint32_t *corners,
                        int count, e3_fragment *fragments);

/* Only the triangles that run anticlockwise, which is all that shows of a closed mesh. */
void e3_depth_draw_fronts(const e3_lens *lens, const vec3f *vertices, const uint32_t *corners,
                          int count, e3_fragment *fragments);

/* A ball, with its radius in pixels. */
void e3_depth_draw_ball(const e3_lens *lens, vec3 center, double radius, int32_t owner,
                        e3_fragment *fragments);

/* The barycentric weights of a point in the triangle that a fragment saw. */
void e3_triangle_weights(const vec3f *vertices, const uint32_t corners[3], vec3 point,
                         double weights[3]);
