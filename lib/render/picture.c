/* Draws a figure: the body, matt and lit from over the viewer's shoulder, then its planes, axes and
 * exceptions, and a title. Each panel is drawn larger and averaged down, to smooth its edges. */
#include "base/parallel.h"
#include "base/select.h"
#include "e3sym.h"
#include "index/kdtree.h"
#include "render/canvas.h"
#include "render/figure.h"
#include "shape/marks.h"

#include <stdio.h>

/* ---- The body ---- */

typedef struct {
    const e3_body *body;
    e3_colors colors;
    double radius; /* of a site's ball, in a body without triangles */
} material;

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

static e3sym_status choose_material(material *look, const e3_body *body, e3_task *task) {
    *look = (material){.body = body};
    E3_TRY(e3_colors_read(&look->colors, &body->shape, task));
    if (body->kind == E3_BODY_MESH)
        return E3SYM_OK;
    bool scan = body->kind == E3_BODY_SCAN;
    double spacing, largest = scan                          ? LARGEST_SAMPLE
                              : body->shape.dimensions == 3 ? LARGEST_ATOM
                                                            : LARGEST_DOT;
    E3_TRY(find_spacing(body, scan ? SPACING_NEIGHBOURS : 1, &spacing, task));
    look->radius = e3_min((scan ? 1.1 : 0.42) * spacing, largest);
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

static vec3 triangle_color(const material *look, int triangle, vec3 point) {
    const e3_body *body = look->body;
    vec3 color = CLAY;
    if (e3_has_colors(&look->colors)) {
        double weights[3];
        e3_triangle_weights(body->points, body->triangles[triangle], point, weights);
        e3_color_at(&look->colors, body->triangle_sources[triangle], weights, &color);
    }
    return color;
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

static vec3 lit_color(const e3_canvas *canvas, const material *look, int x, int y,
                      e3_fragment seen) {
    const e3_body *body = look->body;
    vec3 point = e3_lens_unproject(&canvas->lens, (vec3){x + 0.5, y + 0.5, seen.depth});
    bool mesh = body->kind == E3_BODY_MESH;
    vec3 color =
        mesh ? triangle_color(look, seen.owner, point) : site_color(body, (uint32_t)seen.owner);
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

static void shade_body(const e3_canvas *canvas, const material *look) {
    const e3_lens *lens = &canvas->lens;
    const e3_body *body = look->body;
    e3_depth_clear(lens, canvas->fragments);
    e3_depth_draw_mesh(lens, body->points, body->triangles[0], body->triangle_count,
                       canvas->fragments);
    double radius = e3_max(look->radius * lens->zoom, 0.5 * canvas->pen);
    for (int i = 0; body->kind != E3_BODY_MESH && i < body->count; i++)
        e3_depth_draw_ball(lens, vec3_widen(body->points[i]), radius, i, canvas->fragments);
    memset(canvas->pixels, UINT8_MAX,
           (size_t)lens->width * (size_t)lens->height * sizeof *canvas->pixels);
    for (int y = 0; y < lens->height; y++)
        for (int x = 0; x < lens->width; x++) {
            ptrdiff_t pixel = (ptrdiff_t)y * lens->width + x;
            if (canvas->fragments[pixel].owner >= 0)
                e3_canvas_blend(canvas, pixel,
                                lit_color(canvas, look, x, y, canvas->fragments[pixel]), 1);
        }
}

/* ---- What is drawn over it ---- */

/* Sizes are in pens. */
static const double NAME_HEIGHT = 20, NAME_MARGIN = 12, ORDER_HEIGHT = 9, AXIS_WIDTH = 2.2;
static const double SHEET_OPACITY = 0.15, EDGE_ON = 0.02, IN_FRONT = 1e30;
static const vec3 TEXT_COLOR = {40, 44, 52};

/* Whether a plane passes between a pixel's surface and that of the pixel `step` further on. */
static bool cuts_between(const e3_fragment *here, ptrdiff_t step, double height, double rise,
                         double slope, double longest) {
    double from = here[-step].depth - here->depth, to = here[step].depth - here->depth;
    return fabs(from) < longest && fabs(to) < longest &&
           (height - rise + slope * from) * (height + rise + slope * to) <= 0;
}

static void draw_sheet(const e3_canvas *canvas, const vec3 corners[4], vec3 color, bool with_cut) {
    const e3_lens *lens = &canvas->lens;
    vec3 u = vec3_sub(corners[1], corners[0]), v = vec3_sub(corners[3], corners[0]);
    vec3 area = vec3_cross(u, v), normal = vec3_unit(area);
    if (fabs(normal.z) < EDGE_ON)
        return;
    int reach = (int)ceil(0.7 * canvas->pen);
    for (int y = reach; y < lens->height - reach; y++)
        for (int x = reach; x < lens->width - reach; x++) {
            double right = x + 0.5 - corners[0].x, down = y + 0.5 - corners[0].y;
            double s = (right * v.y - down * v.x) / area.z, t = (down * u.x - right * u.y) / area.z;
            if (s < 0 || s > 1 || t < 0 || t > 1)
                continue;
            ptrdiff_t pixel = (ptrdiff_t)y * lens->width + x;
            const e3_fragment *seen = &canvas->fragments[pixel];
            double above = seen->depth - (corners[0].z + s * u.z + t * v.z),
                   height = above * normal.z;
            if (with_cut && seen->owner >= 0 &&
                (cuts_between(seen, reach, height, reach * normal.x, normal.z, 8 * reach) ||
                 cuts_between(seen, (ptrdiff_t)reach * lens->width, height, reach * normal.y,
                              normal.z, 8 * reach)))
                e3_canvas_blend(canvas, pixel, color, 1);
            else if (above < 0)
                e3_canvas_blend(canvas, pixel, color, SHEET_OPACITY);
        }
}

static void draw_plane(const e3_canvas *canvas, const e3_body *body, const e3_figure_mark *mark) {
    vec3 corners[4], color = e3_color_of(mark->color);
    for (int i = 0; i < 4; i++)
        corners[i] = e3_lens_project(&canvas->lens, mark->corners[i]);
    if (body->shape.dimensions == 2) {
        corners[0].z = corners[1].z = IN_FRONT;
        e3_canvas_line(canvas, corners[0], corners[1], 1.4 * canvas->pen, color);
        return;
    }
    draw_sheet(canvas, corners, color, body->kind == E3_BODY_MESH);
    for (int i = 0; i < 4; i++)
        e3_canvas_line(canvas, corners[i], corners[(i + 1) % 4], canvas->pen, color);
}

static void draw_axis(const e3_canvas *canvas, const e3_figure_mark *mark) {
    vec3 from = e3_lens_project(&canvas->lens, mark->corners[0]), color = e3_color_of(mark->color);
    vec3 to = e3_lens_project(&canvas->lens, mark->corners[1]);
    vec3 outward = {to.x - from.x, to.y - from.y, 0};
    double height = ORDER_HEIGHT * canvas->pen;
    if (vec3_length(outward) < height) {
        outward = (vec3){1, -1, 0};
        to.z = from.z = IN_FRONT;
        e3_canvas_line(canvas, to, to, 3 * AXIS_WIDTH * canvas->pen, color);
    }
    e3_canvas_line(canvas, from, to, AXIS_WIDTH * canvas->pen, color);
    char order[40] = "~";
    if (mark->order)
        snprintf(order, sizeof order, "%d%s", mark->order, mark->noun ? mark->noun : "");
    double width = e3_text_width(order, height);
    outward = vec3_unit(outward);
    vec3 start = {to.x + outward.x * (width / 2 + 0.7 * height) - width / 2,
                  to.y + outward.y * 1.2 * height + height / 2, 0};
    ptrdiff_t tip = (ptrdiff_t)e3_clamp(to.y, 0, canvas->lens.height - 1) * canvas->lens.width +
                    (ptrdiff_t)e3_clamp(to.x, 0, canvas->lens.width - 1);
    if (mark->noun || to.z >= canvas->fragments[tip].depth)
        e3_canvas_text(canvas, order, start, height, color);
}

/* A ring that shows even where the body hides the place. */
static void draw_spot(const e3_canvas *canvas, const e3_figure_spot *spot, bool named) {
    enum {
        STEPS = 48
    };
    vec3 center = e3_lens_project(&canvas->lens, spot->center), color = e3_color_of(spot->color);
    double radius = e3_max(spot->radius * canvas->lens.zoom, 5 * canvas->pen);
    center.z = IN_FRONT;
    vec3 last = vec3_add(center, (vec3){radius, 0, 0});
    for (int i = 1; i <= STEPS; i++) {
        double angle = 2 * E3_PI * i / STEPS;
        vec3 next = vec3_step(center, radius, (vec3){cos(angle), sin(angle), 0});
        e3_canvas_line(canvas, last, next, 1.8 * canvas->pen, color);
        last = next;
    }
    double height = ORDER_HEIGHT * canvas->pen;
    if (named)
        e3_canvas_text(canvas, spot->kind,
                       vec3_add(center, (vec3){-e3_text_width(spot->kind, height) / 2,
                                               -radius - height / 2, 0}),
                       height, color);
}

static void draw_marks(const e3_canvas *canvas, const e3_figure *figure) {
    for (int i = figure->plane_count; i-- > 0;)
        draw_plane(canvas, &figure->body, &figure->planes[i]);
    for (int i = figure->axis_count; i-- > 0;)
        draw_axis(canvas, &figure->axes[i]);
    for (int i = 0; i < figure->spot_count; i++)
        draw_spot(canvas, &figure->spots[i],
                  i == 0 || figure->spots[i].kind != figure->spots[i - 1].kind);
}

/* A Schoenflies name with its subscript. Returns where the next letter would start. */
static vec3 draw_group_name(const e3_canvas *canvas, const char *name, vec3 start, double height) {
    char subscript[32];
    bool round = !strncmp(name + 1, "inf", 3);
    snprintf(subscript, sizeof subscript, "%s%s", round ? "~" : "", name + (round ? 4 : 1));
    vec3 next = e3_canvas_text(canvas, (char[]){name[0], '\0'}, start, height, TEXT_COLOR);
    next.y += 0.22 * height;
    next = e3_canvas_text(canvas, subscript, next, 0.62 * height, TEXT_COLOR);
    return (vec3){next.x, start.y, 0};
}

static void draw_title(const e3_canvas *canvas, const e3_figure *figure) {
    static const vec3 AMBER = {235, 160, 0};
    double height = NAME_HEIGHT * canvas->pen, margin = NAME_MARGIN * canvas->pen;
    double right = canvas->lens.width, bottom = canvas->lens.height, small = 0.55 * height;
    vec3 next = {margin, margin + height, 0};
    if (figure->group)
        next = draw_group_name(canvas, figure->group, next, height);
    if (figure->overall) {
        next = e3_canvas_text(canvas, "; ", next, 0.8 * height, TEXT_COLOR);
        next = draw_group_name(canvas, figure->overall, next, height);
        e3_canvas_text(canvas, figure->remark, vec3_add(next, (vec3){small / 2, 0, 0}), small,
                       TEXT_COLOR);
    }
    if (figure->caption) {
        small = e3_min(0.7 * height,
                       (right - 2 * margin) / e3_max(e3_text_width(figure->caption, 1), 1));
        e3_canvas_text(canvas, figure->caption, (vec3){margin, bottom - margin, 0}, small,
                       TEXT_COLOR);
    }
    const vec3 corners[4] = {
        {0, 0, IN_FRONT}, {right, 0, IN_FRONT}, {right, bottom, IN_FRONT}, {0, bottom, IN_FRONT}};
    for (int i = 0; figure->doubtful && i < 4; i++)
        e3_canvas_line(canvas, corners[i], corners[(i + 1) % 4], margin, AMBER);
}

/* ---- Panels ---- */

enum {
    MOST_PANELS = 3,
    MOST_MARKS = 3,
    MOST_PATTERNS = 8,
    MOST_LINES = 24, /* in 2D */
    LEAST_SIDE = 16,
    LARGEST_CANVAS = 3600 /* pixels along a side, past which there is no need to draw larger */
};

static const double PENS_ACROSS = 420, FILLED_SHARE = 0.86;

/* Degrees round from the front, and up from level: from a corner, the front and the top. */
static const double VIEWPOINTS[MOST_PANELS][2] = {{38, 24}, {0, 0}, {0, 90}};

static double length_along(const e3_figure *figure, vec3 direction) {
    double span[2];
    e3_figure_span(figure, direction, span);
    return span[1] - span[0];
}

static mat3 view_frame(const e3_figure *figure, int panel) {
    if (figure->body.shape.dimensions == 2)
        return mat3_identity();
    double round = VIEWPOINTS[panel][0] * E3_PI / 180, rise = VIEWPOINTS[panel][1] * E3_PI / 180;
    /* From the front, a plate that lies in its mirror would show only its rim. */
    if (panel == 1 && 4 * length_along(figure, figure->upright.row[0]) <
                          length_along(figure, figure->upright.row[1]))
        round = E3_PI / 2;
    vec3 eye = {sin(round) * cos(rise), -cos(round) * cos(rise), sin(rise)};
    return mat3_multiply(mat3_frame(eye, (vec3){cos(round), sin(round), 0}), figure->upright);
}

static void widen_by_marks(const e3_figure_mark *marks, int count, int corners, vec3 direction,
                           double span[2]) {
    for (int i = 0; i < count; i++)
        for (int k = 0; k < corners; k++) {
            span[0] = e3_min(span[0], vec3_dot(direction, marks[i].corners[k]));
            span[1] = e3_max(span[1], vec3_dot(direction, marks[i].corners[k]));
        }
}

static e3_lens lens_for(const e3_figure *figure, const material *look, int panel, int width,
                        int height) {
    e3_lens lens = {view_frame(figure, panel), {0, 0, 0}, INFINITY, width, height};
    for (int side = 0; side < 2; side++) {
        double span[2];
        vec3 direction = lens.frame.row[side];
        e3_figure_span(figure, direction, span);
        widen_by_marks(figure->planes, figure->plane_count,
                       figure->body.shape.dimensions == 2 ? 2 : 4, direction, span);
        widen_by_marks(figure->axes, figure->axis_count, 2, direction, span);
        lens.target = vec3_step(lens.target, (span[0] + span[1]) / 2, direction);
        double extent = e3_max(span[1] - span[0] + 2 * look->radius, 0.1);
        lens.zoom = e3_min(lens.zoom, FILLED_SHARE * (side ? height : width) / extent);
    }
    return lens;
}

static void average_down(const e3_canvas *canvas, int factor, uint8_t *pixels,
                         ptrdiff_t row_bytes) {
    int width = canvas->lens.width;
    for (ptrdiff_t y = 0; y < canvas->lens.height / factor; y++)
        for (ptrdiff_t x = 0; x < width / factor; x++) {
            int sums[3] = {0};
            for (int down = 0; down < factor; down++)
                for (int right = 0; right < factor; right++)
                    for (int channel = 0; channel < 3; channel++)
                        sums[channel] +=
                            canvas
                                ->pixels[(y * factor + down) * width + x * factor + right][channel];
            for (int channel = 0; channel < 3; channel++)
                pixels[y * row_bytes + 3 * x + channel] =
                    (uint8_t)((sums[channel] + factor * factor / 2) / (factor * factor));
        }
}

typedef struct {
    const e3_figure *figure;
    material look;
    e3_canvas canvases[MOST_PANELS];
    int factor;
    uint8_t *pixels;
    ptrdiff_t row_bytes;
} sheet;

static void draw_panel(const void *context, int first, int count) {
    const sheet *s = context;
    for (ptrdiff_t i = first; i < first + count; i++) {
        const e3_canvas *canvas = &s->canvases[i];
        shade_body(canvas, &s->look);
        draw_marks(canvas, s->figure);
        if (i == 0)
            draw_title(canvas, s->figure);
        average_down(canvas, s->factor, s->pixels + 3 * i * (canvas->lens.width / s->factor),
                     s->row_bytes);
    }
}

static e3sym_status draw_panels(const e3_figure *figure, int width, int height, uint8_t *pixels,
                                e3_task *task) {
    E3_REQUIRE(task, pixels, "the place for the pixels");
    if (e3_min_int(width, height) < LEAST_SIDE ||
        e3_max_int(width, height) > E3SYM_MAX_PICTURE_SIDE)
        return e3_fail(task->error, E3SYM_ERROR_ARGUMENT,
                       "a picture's sides must be from %d to %d pixels", LEAST_SIDE,
                       E3SYM_MAX_PICTURE_SIDE);
    int panels = figure->body.shape.dimensions == 3 && width >= 2 * height ? MOST_PANELS : 1;
    int panel_width = width / panels;
    int factor = 2 * e3_max_int(panel_width, height) > LARGEST_CANVAS ? 1 : 2;
    size_t area = (size_t)panel_width * (size_t)height * (size_t)(factor * factor);
    sheet s = {
        .figure = figure, .factor = factor, .pixels = pixels, .row_bytes = 3 * (ptrdiff_t)width};
    E3_TRY(choose_material(&s.look, &figure->body, task));
    if (figure->tints)
        s.look.colors.paint = (e3sym_paint){.triangle_colors = figure->tints};
    e3_canvas *canvases = s.canvases;
    double zoom = INFINITY; /* the same in every panel, so that lengths compare */
    for (int i = 0; i < panels; i++) {
        canvases[i] =
            (e3_canvas){lens_for(figure, &s.look, i, factor * panel_width, factor * height),
                        E3_NEW(&task->scratch, e3_fragment, area),
                        e3_arena_alloc(&task->scratch, area, sizeof *canvases->pixels),
                        e3_max(factor * e3_min_int(panel_width, height) / PENS_ACROSS, 1.5)};
        if (!canvases[i].fragments || !canvases[i].pixels)
            return e3_out_of_memory(task->error);
        zoom = e3_min(zoom, canvases[i].lens.zoom);
    }
    E3_TRY(e3_task_progress(task, "draw", 0.3));
    memset(pixels, UINT8_MAX, 3 * (size_t)width * (size_t)height);
    for (int i = 0; i < panels; i++)
        canvases[i].lens.zoom = zoom;
    e3_parallel(draw_panel, &s, panels, 1, task->threads);
    return E3SYM_OK;
}

static e3sym_status render(const e3sym_shape *shape, const e3sym_result *result, int width,
                           int height, uint8_t *pixels, e3_task *task) {
    E3_REQUIRE(task, result, "the result");
    bool flat = e3sym_result_summary(result)->cloud.dimensions == 2;
    e3_figure figure;
    E3_TRY(e3_figure_create(&figure, shape, result, flat ? MOST_LINES : MOST_MARKS, task));
    return draw_panels(&figure, width, height, pixels, task);
}

static e3sym_status render_bop(const e3sym_shape *shape, const e3sym_bop *bop, const char *caption,
                               int width, int height, uint8_t *pixels, e3_task *task) {
    E3_REQUIRE(task, bop, "the label");
    e3_figure figure;
    E3_TRY(e3_figure_of_bop(&figure, shape, bop, MOST_MARKS, task));
    figure.caption = caption;
    return draw_panels(&figure, width, height, pixels, task);
}

static e3sym_status render_parts(const e3sym_shape *shape, const e3sym_parts *parts, int width,
                                 int height, uint8_t *pixels, e3_task *task) {
    E3_REQUIRE(task, parts, "the parts");
    e3_figure figure;
    E3_TRY(e3_figure_of_parts(&figure, shape, parts, MOST_PATTERNS, task));
    return draw_panels(&figure, width, height, pixels, task);
}

e3sym_status e3sym_parts_render(const e3sym_shape *shape, const e3sym_parts *parts, int width,
                                int height, const e3sym_options *options, uint8_t *pixels,
                                e3sym_error *error) {
    E3_RUN_TASK(options, error, render_parts(shape, parts, width, height, pixels, &task));
}

e3sym_status e3sym_bop_render(const e3sym_shape *shape, const e3sym_bop *bop, const char *caption,
                              int width, int height, const e3sym_options *options, uint8_t *pixels,
                              e3sym_error *error) {
    E3_RUN_TASK(options, error, render_bop(shape, bop, caption, width, height, pixels, &task));
}

e3sym_status e3sym_render(const e3sym_shape *shape, const e3sym_result *result, int width,
                          int height, const e3sym_options *options, uint8_t *pixels,
                          e3sym_error *error) {
    E3_RUN_TASK(options, error, render(shape, result, width, height, pixels, &task));
}
