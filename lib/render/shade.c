#include "render/shade.h"

#include "base/select.h"
#include "index/kdtree.h"

enum {
    SPACING_SAMPLES = 20000,
    SPACING_PROBES = 256,
    SPACING_NEIGHBOURS = 5
};

static const vec3 CLAY = {214, 208, 198}, INK = {70, 74, 84};
static const vec3 LIGHT = {-0.36, 0.48, 0.8};
static const double LARGEST_SAMPLE = 0.005, LARGEST_ATOM = 0.06, LARGEST_DOT = 0.008;

static const uint8_t LABEL_COLORS[][3] = {{130, 135, 145}, {235, 235, 230}, {220, 90, 75},
                                          {90, 130, 215},  {110, 185, 110}, {235, 195, 75},
                                          {175, 120, 200}, {90, 195, 200}};

/* The usual distance to the k-th nearest site, found on a sample and scaled as on a surface. */
static e3sym_status find_spacing(const e3_body *body, int k, double *spacing, e3_task *task) {
    int count = e3_min_int(body->count, SPACING_SAMPLES),
        probes = e3_min_int(count, SPACING_PROBES);
    vec3f *sample = E3_NEW(&task->scratch, vec3f, count);
    if (!sample)
        return e3_out_of_memory(task->error);
    for (int i = 0; i < count; i++)
        sample[i] = body->points[(int64_t)i * body->count / count];
    e3_kdtree tree;
    E3_TRY(e3_kdtree_build(&tree, sample, count, &task->scratch, task));
    float gaps[SPACING_PROBES];
    for (int i = 0; i < probes; i++) {
        e3_neighbour found[SPACING_NEIGHBOURS + 1];
        int near = e3_kdtree_k_nearest(&tree, sample[i * count / probes], k + 1, 2, found);
        gaps[i] = found[near - 1].squared_distance;
    }
    *spacing = sqrt((double)e3_quantile(gaps, probes, 0.5) * count / body->count);
    return E3SYM_OK;
}

e3sym_status e3_finish_create(e3_finish *finish, const e3_body *body, e3_task *task) {
    *finish = (e3_finish){body, 0};
    if (body->kind == E3_BODY_MESH)
        return E3SYM_OK;
    bool scan = body->kind == E3_BODY_SCAN;
    double spacing, largest = scan                          ? LARGEST_SAMPLE
                              : body->shape.dimensions == 3 ? LARGEST_ATOM
                                                            : LARGEST_DOT;
    E3_TRY(find_spacing(body, scan ? SPACING_NEIGHBOURS : 1, &spacing, task));
    finish->radius = e3_min((scan ? 1.1 : 0.42) * spacing, largest);
    return E3SYM_OK;
}

static vec3 site_color(const e3_body *body, uint32_t site) {
    size_t source = body->sources[site];
    if (body->shape.colors)
        return e3_color_of(body->shape.colors + 3 * source);
    if (body->shape.labels)
        return e3_color_of(LABEL_COLORS[(uint32_t)body->shape.labels[source] %
                                        (sizeof LABEL_COLORS / sizeof *LABEL_COLORS)]);
    return body->shape.dimensions == 2 && body->kind != E3_BODY_MESH ? INK : CLAY;
}

static vec3 triangle_color(const e3_body *body, int triangle, vec3 point) {
    if (!body->shape.colors)
        return CLAY;
    vec3 sum = {0, 0, 0};
    double total = 0;
    for (int k = 0; k < 3; k++) {
        double weight =
            1e-30 +
            vec3_length(vec3_cross(vec3_sub(e3_body_corner(body, triangle, (k + 1) % 3), point),
                                   vec3_sub(e3_body_corner(body, triangle, (k + 2) % 3), point)));
        sum = vec3_step(sum, weight, site_color(body, body->triangles[triangle][k]));
        total += weight;
    }
    return vec3_scale(sum, 1 / total);
}

/* The mean of how much nearer the eye the surface is at `reach` pixels to either side, each as a
 * share of `full`. A slope cancels; a step or a hollow does not. */
static double hollowness(const e3_canvas *canvas, int x, int y, int reach, double full) {
    static const int ways[][2] = {{3, 0}, {0, 3}, {2, 2}, {2, -2}};
    int width = canvas->lens.width;
    if (x < reach || y < reach || x + reach >= width || y + reach >= canvas->lens.height)
        return 0;
    const e3_fragment *here = &canvas->fragments[(ptrdiff_t)y * width + x];
    double sum = 0;
    for (int i = 0; i < 4; i++) {
        ptrdiff_t step = (ptrdiff_t)(ways[i][1] * reach / 3) * width + ways[i][0] * reach / 3;
        double rise = (double)here[step].depth + here[-step].depth - 2.0 * here->depth;
        sum += isinf(rise) ? 1 : e3_clamp(rise / full, 0, 1);
    }
    return sum / 4;
}

static vec3 lit_color(const e3_canvas *canvas, const e3_finish *finish, int x, int y,
                      e3_fragment seen) {
    const e3_body *body = finish->body;
    vec3 point = e3_lens_unproject(&canvas->lens, (vec3){x + 0.5, y + 0.5, seen.depth});
    bool mesh = body->kind == E3_BODY_MESH;
    vec3 color =
        mesh ? triangle_color(body, seen.owner, point) : site_color(body, (uint32_t)seen.owner);
    if (body->shape.dimensions == 2)
        return color;
    int pen = (int)ceil(0.6 * canvas->pen) + 1;
    if (body->kind == E3_BODY_SCAN) {
        /* Samples have no normals here, so depth alone shapes them, as in eye-dome lighting. */
        double depth = e3_clamp(seen.depth / canvas->lens.zoom, -0.4, 0.4);
        return vec3_scale(color, (0.92 + 0.4 * depth) *
                                     (1 - 0.5 * hollowness(canvas, x, y, 2 * pen, 12 * pen)));
    }
    vec3 normal = mesh ? e3_body_area_vector(body, seen.owner)
                       : vec3_sub(point, vec3_widen(body->points[seen.owner]));
    normal = vec3_unit(mat3_apply(canvas->lens.frame, normal));
    double lit = vec3_dot(normal, LIGHT) * (normal.z < 0 ? -1 : 1);
    double light = 0.52 + 0.16 * fabs(normal.z) + 0.42 * e3_max(lit, 0);
    return vec3_scale(color, light * (1 - 0.55 * hollowness(canvas, x, y, pen, 5 * pen)));
}

void e3_shade_body(const e3_canvas *canvas, const e3_finish *finish) {
    const e3_lens *lens = &canvas->lens;
    const e3_body *body = finish->body;
    e3_depth_clear(lens, canvas->fragments);
    e3_depth_draw_mesh(lens, body->points, body->triangles[0], body->triangle_count,
                       canvas->fragments);
    double radius = e3_max(finish->radius * lens->zoom, 0.5 * canvas->pen);
    for (int i = 0; body->kind != E3_BODY_MESH && i < body->count; i++)
        e3_depth_draw_ball(lens, vec3_widen(body->points[i]), radius, i, canvas->fragments);
    memset(canvas->pixels, UINT8_MAX,
           (size_t)lens->width * (size_t)lens->height * sizeof *canvas->pixels);
    for (int y = 0; y < lens->height; y++)
        for (int x = 0; x < lens->width; x++) {
            ptrdiff_t pixel = (ptrdiff_t)y * lens->width + x;
            if (canvas->fragments[pixel].owner >= 0)
                e3_canvas_blend(canvas, pixel,
                                lit_color(canvas, finish, x, y, canvas->fragments[pixel]), 1);
        }
}
