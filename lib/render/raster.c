#include "render/raster.h"

/* The least pixel whose middle is not below x, within 0 to `count`. */
static int first_pixel_from(double x, int count) {
    return count - (int)(count - e3_clamp(x - 0.5, 0, count));
}

e3_window e3_lens_window(const e3_lens *lens, vec3 a, vec3 b, double margin) {
    return (e3_window){first_pixel_from(e3_min(a.x, b.x) - margin, lens->width),
                       first_pixel_from(e3_min(a.y, b.y) - margin, lens->height),
                       first_pixel_from(e3_max(a.x, b.x) + margin, lens->width) - 1,
                       first_pixel_from(e3_max(a.y, b.y) + margin, lens->height) - 1};
}

void e3_raster_clear(const e3_lens *lens, e3_fragment *fragments) {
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

void e3_raster_mesh(const e3_lens *lens, const e3_body *body, e3_fragment *fragments) {
    const e3_lens fixed = *lens;
    for (int i = 0; i < body->triangle_count; i++)
        draw_triangle(&fixed, e3_lens_project(&fixed, e3_body_corner(body, i, 0)),
                      e3_lens_project(&fixed, e3_body_corner(body, i, 1)),
                      e3_lens_project(&fixed, e3_body_corner(body, i, 2)), i, fragments);
}

void e3_raster_ball(const e3_lens *lens, vec3 center, double radius, int32_t owner,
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
