#include "index/depth_buffer.h"

void e3_depth_clear(const e3_lens *lens, e3_fragment *fragments) {
    for (size_t i = 0; i < (size_t)lens->width * (size_t)lens->height; i++)
        fragments[i] = (e3_fragment){-INFINITY, -1};
}

static void offer(const e3_lens *lens, int x, int y, double depth, int32_t owner,
                  e3_fragment *fragments) {
    e3_fragment *there = &fragments[(ptrdiff_t)y * lens->width + x];
    if (depth > there->depth)
        *there = (e3_fragment){(float)depth, owner};
}

static void draw_triangle(const e3_lens *lens, vec3 a, vec3 b, vec3 c, int32_t owner,
                          e3_fragment *fragments) {
    static const double OVERLAP = 1e-9; /* so that no pixel falls between two triangles */
    vec3 low = {e3_min(a.x, e3_min(b.x, c.x)), e3_min(a.y, e3_min(b.y, c.y)), 0};
    vec3 high = {e3_max(a.x, e3_max(b.x, c.x)), e3_max(a.y, e3_max(b.y, c.y)), 0};
    e3_window window = e3_lens_window(lens, low, high, OVERLAP);
    vec3 u = vec3_sub(b, a), v = vec3_sub(c, a);
    double area = u.x * v.y - u.y * v.x;
    if (window.left > window.right || area == 0)
        return;
    for (int y = window.top; y <= window.bottom; y++)
        for (int x = window.left; x <= window.right; x++) {
            double right = (x + 0.5 - a.x) / area, down = (y + 0.5 - a.y) / area;
            double s = right * v.y - down * v.x, t = down * u.x - right * u.y;
            if (s >= -OVERLAP && t >= -OVERLAP && s + t <= 1 + OVERLAP)
                offer(lens, x, y, a.z + s * u.z + t * v.z, owner, fragments);
        }
}

/* Whether a column (side 0) or row of pixels' middles crosses the triangle. Of a fine mesh, few do.
 */
static bool straddles_a_pixel(const e3_lens *lens, int side, vec3 a, vec3 b, vec3 c) {
    static const double POSITIVE = 1 << 20, SLACK = 1e-6; /* so that a cast rounds down */
    vec3 way = vec3_scale(lens->frame.row[side], side ? -lens->zoom : lens->zoom);
    double start =
        POSITIVE - 0.5 + (side ? lens->height : lens->width) / 2.0 - vec3_dot(way, lens->target);
    double p = vec3_dot(way, a), q = vec3_dot(way, b), r = vec3_dot(way, c);
    return (int64_t)(start - SLACK + e3_min(p, e3_min(q, r))) !=
           (int64_t)(start + SLACK + e3_max(p, e3_max(q, r)));
}

void e3_depth_draw_mesh(const e3_lens *lens, const vec3f *vertices, const uint32_t *corners,
                        int count, e3_fragment *fragments) {
    const e3_lens fixed = *lens;
    for (int i = 0; i < count; i++, corners += 3) {
        vec3 a = vec3_widen(vertices[corners[0]]), b = vec3_widen(vertices[corners[1]]),
             c = vec3_widen(vertices[corners[2]]);
        if (straddles_a_pixel(&fixed, 0, a, b, c) && straddles_a_pixel(&fixed, 1, a, b, c))
            draw_triangle(&fixed, e3_lens_project(&fixed, a), e3_lens_project(&fixed, b),
                          e3_lens_project(&fixed, c), i, fragments);
    }
}

void e3_depth_draw_ball(const e3_lens *lens, vec3 center, double radius, int32_t owner,
                        e3_fragment *fragments) {
    vec3 p = e3_lens_project(lens, center);
    e3_window window = e3_lens_window(lens, p, p, radius);
    for (int y = window.top; y <= window.bottom; y++)
        for (int x = window.left; x <= window.right; x++) {
            double rise = radius * radius - e3_square(x + 0.5 - p.x) - e3_square(y + 0.5 - p.y);
            if (rise >= 0)
                offer(lens, x, y, p.z + sqrt(rise), owner, fragments);
        }
}
