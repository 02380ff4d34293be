/* A picture with its lines and centres, or a volume as three slices across the world's axes with
 * the traces of its planes and its axes. */
#include "base/motion.h"
#include "base/parallel.h"
#include "base/random.h"
#include "base/select.h"
#include "render/canvas.h"
#include "shape/grid.h"

#include <stdio.h>

enum {
    PANEL_SIDE = 512,
    LONGEST_PICTURE = 2048, /* unless a size is asked for */
    MOST_MARKS = 8,
    WINDOW_SAMPLES = 8192,
    CIRCLE_SIDES = 96
};

static const vec3 best_plane = {255, 214, 10}, other_plane = {64, 200, 255};
static const vec3 axis_color = {255, 80, 200}, outline = {0, 0, 0};

typedef struct {
    e3sym_raster raster;
    e3_affine to_index;
    double black, white, limit;
    e3_canvas canvas;
} view;

/* Bytes of a picture are shown as they are, and anything else over the range that it has. */
static void set_window(view *v) {
    const e3sym_raster *raster = &v->raster;
    v->white = e3_raster_white(raster);
    if (raster->channels > 1 || (raster->dimensions == 2 && raster->type == E3SYM_VALUE_UINT8))
        return;
    float values[WINDOW_SAMPLES];
    e3_random random = {1};
    for (int i = 0; i < WINDOW_SAMPLES; i++)
        values[i] =
            (float)e3_raster_value(raster, e3_random_bits(&random) % e3_raster_count(raster));
    v->black = e3_quantile(values, WINDOW_SAMPLES, 0.005);
    v->white = e3_quantile(values, WINDOW_SAMPLES, 0.999);
    if (v->white <= v->black)
        v->white = v->black + 1;
}

static vec3 color_at(const view *v, double x, double y) {
    double values[E3_MAX_CHANNELS];
    vec3 place = e3_lens_unproject(&v->canvas.lens, (vec3){x, y, 0});
    int channels = v->raster.channels;
    if (!e3_raster_sample(&v->raster, e3_move(&v->to_index, place), false, values))
        return (vec3){0, 0, 0};
    if (v->limit > 0) {
        uint8_t rgb[3];
        e3sym_color_ramp(values, 1, v->limit, rgb);
        return e3_color_of(rgb);
    }
    for (int k = 0; k < channels; k++)
        values[k] = e3_clamp((values[k] - v->black) / (v->white - v->black), 0, 1);
    vec3 color = {values[0], values[channels > 2], values[channels > 2 ? 2 : 0]};
    double alpha = channels % 2 ? 1 : values[channels - 1];
    return vec3_scale(vec3_step(vec3_scale(color, alpha), 1 - alpha, (vec3){0.7, 0.7, 0.7}),
                      UINT8_MAX);
}

static void paint_rows(const void *context, int first, int count) {
    const view *v = context;
    const e3_lens *lens = &v->canvas.lens;
    /* A picture that shrinks is averaged, or its fine textures would alias. */
    int across = v->raster.dimensions == 2 ? (int)e3_clamp(ceil(1 / lens->zoom - 0.01), 1, 3) : 1;
    for (int y = first; y < first + count; y++)
        for (int x = 0; x < lens->width; x++) {
            vec3 sum = {0, 0, 0};
            for (int down = 0; down < across; down++)
                for (int right = 0; right < across; right++)
                    sum = vec3_add(
                        sum, color_at(v, x + (right + 0.5) / across, y + (down + 0.5) / across));
            ptrdiff_t pixel = (ptrdiff_t)y * lens->width + x;
            e3_canvas_blend(&v->canvas, pixel, vec3_scale(sum, 1.0 / (across * across)), 1);
            v->canvas.fragments[pixel] = (e3_fragment){-INFINITY, -1};
        }
}

static void draw_line(const e3_canvas *canvas, vec3 from, vec3 to, double pens, vec3 color) {
    e3_canvas_line(canvas, e3_lens_project(&canvas->lens, from), e3_lens_project(&canvas->lens, to),
                   pens * canvas->pen, color);
}

static void draw_plane(const view *v, const e3sym_plane *plane, double reach, vec3 color) {
    const e3_lens *lens = &v->canvas.lens;
    vec3 from = vec3_load(plane->ends[0], 2), to = vec3_load(plane->ends[1], 2);
    if (v->raster.dimensions == 3) {
        vec3 normal = vec3_load(plane->normal, 3), across = vec3_across(normal, lens->frame.row[2]);
        if (vec3_length(across) < 0.2)
            return;
        double height = vec3_dot(normal, lens->target) + plane->offset;
        vec3 foot = vec3_step(lens->target, -height / vec3_dot(across, across), across);
        vec3 along = vec3_unit(vec3_cross(across, lens->frame.row[2]));
        from = vec3_step(foot, -reach, along);
        to = vec3_step(foot, reach, along);
    }
    draw_line(&v->canvas, from, to, 3.4, outline);
    draw_line(&v->canvas, from, to, 2, color);
}

static void draw_axis(const view *v, const e3sym_axis *axis, double reach) {
    const e3_canvas *canvas = &v->canvas;
    vec3 center = vec3_load(axis->point, 3), way = vec3_load(axis->direction, 3);
    vec3 tip = vec3_step(center, reach, way), spoke = {axis->radius, 0, 0};
    mat3 turn = mat3_rotation((vec3){0, 0, 1}, 2 * E3_PI / CIRCLE_SIDES);
    for (int i = 0; axis->radius > 0 && i < CIRCLE_SIDES; i++, spoke = mat3_apply(turn, spoke))
        draw_line(canvas, vec3_add(center, spoke), vec3_add(center, mat3_apply(turn, spoke)), 2,
                  axis_color);
    draw_line(canvas, vec3_step(center, -reach, way), tip, 2, axis_color);
    draw_line(canvas, tip, tip, 7, axis_color);
    char order[16] = "~";
    if (axis->order)
        (void)snprintf(order, sizeof order, "%d", axis->order);
    vec3 start = e3_lens_project(&canvas->lens, tip);
    e3_canvas_text(canvas, order, (vec3){start.x + 6 * canvas->pen, start.y - 6 * canvas->pen, 0},
                   14 * canvas->pen, axis_color);
}

static void draw_marks(const view *v, const e3sym_result *result) {
    double reach = 0.55 * e3sym_result_summary(result)->cloud.diameter;
    for (size_t i = MOST_MARKS; i--;)
        if (e3sym_result_plane(result, i))
            draw_plane(v, e3sym_result_plane(result, i), reach, i ? other_plane : best_plane);
    for (size_t i = MOST_MARKS; i--;)
        if (e3sym_result_axis(result, i))
            draw_axis(v, e3sym_result_axis(result, i), reach);
}

/* It looks at the centre of a volume's symmetry. */
static e3_lens lens_of(const view *v, const e3sym_result *result, int width, int height) {
    const int *extent = v->raster.extent;
    e3_affine map = e3_raster_to_world(&v->raster);
    vec3 last = {extent[0] - 1, extent[1] - 1, extent[2] - 1};
    e3_lens lens = {{{{1, 0, 0}, {0, -1, 0}, {0, 0, -1}}},
                    e3_move(&map, vec3_scale(last, 0.5)),
                    e3_min((double)width / extent[0], (double)height / extent[1]),
                    width,
                    height};
    if (v->raster.dimensions == 2)
        return lens;
    double size = 0.75 * vec3_length(mat3_apply(map.linear, last));
    if (result) {
        size = 1.25 * e3sym_result_summary(result)->cloud.diameter;
        lens.target = vec3_load(e3sym_result_overall(result)->center, 3);
    }
    lens.zoom = e3_min(width, height) / size;
    return lens;
}

/* Of the means over coarse cells, in which the thin line along a misplaced edge is lost. */
static e3sym_status find_largest(const e3sym_raster *raster, vec3 *place, e3_task *task) {
    e3_index_box all = {{0}, {raster->extent[0], raster->extent[1], raster->extent[2]}};
    e3_grid means;
    E3_TRY(e3_grid_reduce(raster, all, 16 * 16 * 16, &means, &task->scratch, task));
    int best = 0;
    for (int i = 1; i < e3_grid_count(&means); i++)
        best = means.values[i] > means.values[best] ? i : best;
    *place = e3_grid_place(&means, best);
    return E3SYM_OK;
}

static e3sym_status draw_panels(view *v, const e3sym_result *result, e3sym_raster *picture,
                                e3_task *task) {
    static const mat3 sides[] = {{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}},
                                 {{{1, 0, 0}, {0, 0, 1}, {0, -1, 0}}},
                                 {{{0, 1, 0}, {0, 0, 1}, {1, 0, 0}}}};
    int panels = v->raster.dimensions == 2 ? 1 : 3, height = picture->extent[1];
    size_t width = (size_t)(picture->extent[0] / panels), count = width * (size_t)height;
    e3_lens lens = lens_of(v, result, (int)width, height);
    v->canvas = (e3_canvas){.lens = lens,
                            .fragments = E3_NEW(&task->scratch, e3_fragment, count),
                            .pixels = e3_arena_zeroed(&task->scratch, count, 3),
                            .pen = e3_max(e3_max((double)width, height) / 700, 1)};
    if (!v->canvas.fragments || !v->canvas.pixels)
        return e3_out_of_memory(task->error);
    vec3 through = lens.target;
    if (panels > 1 && v->limit > 0)
        E3_TRY(find_largest(&v->raster, &through, task));
    uint8_t(*pixels)[3] = memset((void *)picture->values, 0, 3 * e3_raster_count(picture));
    for (int panel = 0; panel < panels; panel++) {
        E3_TRY(e3_task_progress(task, "draw", (double)panel / panels));
        vec3 eye = sides[panel].row[2];
        v->canvas.lens.frame = panels > 1 ? sides[panel] : lens.frame;
        v->canvas.lens.target =
            vec3_step(lens.target, vec3_dot(eye, vec3_sub(through, lens.target)), eye);
        e3_parallel(paint_rows, v, height, 16, task->threads);
        if (result)
            draw_marks(v, result);
        for (int y = 0; y < height; y++)
            memcpy(pixels + (size_t)y * (size_t)picture->extent[0] + (size_t)panel * width,
                   v->canvas.pixels + (size_t)y * width, 3 * width);
    }
    return E3SYM_OK;
}

static e3sym_status render(const e3sym_raster *raster, const e3sym_result *result, int width,
                           int height, double limit, e3sym_raster **made, e3_task *task) {
    E3_REQUIRE(task, made, "the place for the picture");
    *made = NULL;
    view v = {.limit = limit};
    E3_TRY(e3_raster_read(raster, &v.raster, task->error));
    const int *extent = v.raster.extent;
    bool flat = v.raster.dimensions == 2;
    if (result && e3sym_result_summary(result)->cloud.dimensions != v.raster.dimensions)
        return e3_fail(task->error, E3SYM_ERROR_ARGUMENT, "the result is of another shape");
    double aspect = flat ? (double)extent[0] / extent[1] : 3;
    if (!width && !height)
        width = flat ? (int)e3_clamp(LONGEST_PICTURE * e3_min(aspect, 1), 3, e3_max(extent[0], 3))
                     : 3 * PANEL_SIDE;
    height = height ? height : (int)e3_clamp(round(width / aspect), 2, E3SYM_MAX_PICTURE_SIDE);
    width = width ? width : (int)e3_clamp(round(height * aspect), 3, E3SYM_MAX_PICTURE_SIDE);
    if (width < 3 || height < 2 || e3_max_int(width, height) > E3SYM_MAX_PICTURE_SIDE)
        return e3_fail(task->error, E3SYM_ERROR_ARGUMENT,
                       "a picture's sides are from 3 to %d pixels", E3SYM_MAX_PICTURE_SIDE);
    e3_affine to_world = e3_raster_to_world(&v.raster);
    v.to_index = e3_affine_inverse(&to_world);
    set_window(&v);
    e3sym_raster model, *picture;
    e3sym_raster_init(&model, sizeof model);
    memcpy(model.extent, (int[]){width, height, 1}, sizeof model.extent);
    model.channels = 3;
    E3_TRY(e3_raster_create(&model, &picture, task->error));
    e3sym_status status = draw_panels(&v, result, picture, task);
    if (status)
        e3sym_raster_free(picture);
    else
        *made = picture;
    return status;
}

e3sym_status e3sym_raster_render(const e3sym_raster *raster, const e3sym_result *result, int width,
                                 int height, double limit, const e3sym_options *options,
                                 e3sym_raster **made, e3sym_error *error) {
    E3_RUN_TASK(options, error, render(raster, result, width, height, limit, made, &task));
}
