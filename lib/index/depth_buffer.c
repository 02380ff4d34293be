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
    /* The weights of b and c are linear along a row, and three limits on them leave one span. */
    double scale = 1 / area, ds = v.y * scale, dt = -u.y * scale, dz = ds * u.z + dt * v.z;
    const double slopes[3] = {ds, dt, -ds - dt};
    const double inverses[3] = {1 / slopes[0], 1 / slopes[1], 1 / slopes[2]};
    for (int y = window.top; y <= window.bottom; y++) {
        double right = window.left + 0.5 - a.x, down = (y + 0.5 - a.y) * scale;
        double s = right * ds - down * v.x, t = right * dt + down * u.x;
        const double rooms[3] = {s + OVERLAP, t + OVERLAP, 1 + OVERLAP - s - t};
        double from = 0, to = window.right - window.left, z = a.z + s * u.z + t * v.z;
        for (int k = 0; k < 3; k++) {
            double zero = -rooms[k] * inverses[k];
            from = slopes[k] > 0 ? e3_max(from, zero) : from;
            to = slopes[k] < 0 ? e3_min(to, zero) : slopes[k] == 0 && rooms[k] < 0 ? -1 : to;
        }
        if (!(from <= to))
            continue;
        for (int x = (int)from + ((int)from < from); x <= (int)to; x++)
            offer(lens, window.left + x, y, z + x * dz, owner, fragments);
    }
}

/* Whether a column or row of pixels' middles lies between three coordinates. Of a fine mesh, few
 * triangles have both. */
static bool straddles_a_pixel(double a, double b, double c) {
    static const double START = (1 << 20) - 0.5, SLACK = 1e-6; /* so that a cast rounds down */
    return (int64_t)(START - SLACK + e3_min(a, e3_min(b, c))) !=
           (int64_t)(START + SLACK + e3_max(a, e3_max(b, c)));
}

/* Triangles are taken in batches, whose first pass has no branch to guess wrong. */
static void draw_mesh(const e3_lens *lens, const vec3f *vertices, const uint32_t *corners,
                      int count, bool backs, e3_fragment *fragments) {
    enum {
        BATCH = 64
    };
    const e3_lens fixed = *lens;
    mat3 linear = mat3_scale(fixed.frame, fixed.zoom);
    linear.row[1] = vec3_scale(linear.row[1], -1);
    const e3_isometry project = {linear, e3_lens_project(&fixed, (vec3){0, 0, 0})};
    vec3 seen[BATCH][3] = {0};
    int owners[BATCH] = {0};
    for (int first = 0; first < count; first += BATCH) {
        int kept = 0;
        for (int i = first; i < e3_min_int(first + BATCH, count); i++, corners += 3) {
            vec3 a = seen[kept][0] = e3_move(&project, vec3_widen(vertices[corners[0]]));
            vec3 b = seen[kept][1] = e3_move(&project, vec3_widen(vertices[corners[1]]));
            vec3 c = seen[kept][2] = e3_move(&project, vec3_widen(vertices[corners[2]]));
            int faces = (b.x - a.x) * (c.y - a.y) < (b.y - a.y) * (c.x - a.x);
            int wide = straddles_a_pixel(a.x, b.x, c.x), high = straddles_a_pixel(a.y, b.y, c.y);
            owners[kept] = i;
            kept += (faces | backs) & wide & high;
        }
        for (int k = 0; k < kept; k++)
            draw_triangle(&fixed, seen[k][0], seen[k][1], seen[k][2], owners[k], fragments);
    }
}

void e3_depth_draw_mesh(const e3_lens *lens, const vec3f *vertices, const uint32_t *corners,
                        int count, e3_fragment *fragments) {
    draw_mesh(lens, vertices, corners, count, true, fragments);
}

void e3_depth_draw_fronts(const e3_lens *lens, const vec3f *vertices, const uint32_t *corners,
                          int count, e3_fragment *fragments) {
    draw_mesh(lens, vertices, corners, count, false, fragments);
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

void e3_triangle_weights(const vec3f *vertices, const uint32_t corners[3], vec3 point,
                         double weights[3]) {
    vec3 a = vec3_widen(vertices[corners[0]]), w = vec3_sub(point, a);
    vec3 u = vec3_sub(vec3_widen(vertices[corners[1]]), a);
    vec3 v = vec3_sub(vec3_widen(vertices[corners[2]]), a), normal = vec3_cross(u, v);
    normal = vec3_scale(normal, 1 / vec3_dot(normal, normal));
    weights[1] = e3_clamp(vec3_dot(vec3_cross(w, v), normal), 0, 1);
    weights[2] = e3_clamp(vec3_dot(vec3_cross(u, w), normal), 0, 1 - weights[1]);
    weights[0] = 1 - weights[1] - weights[2];
}
