/* Lays out the panels of a picture. Each is drawn larger and averaged down, to smooth its edges. */
#include "render/overlay.h"
#include "render/shade.h"

enum {
    MOST_PANELS = 3,
    MOST_MARKS = 3,
    MOST_LINES = 24, /* in 2D */
    LEAST_SIDE = 16,
    LARGEST_CANVAS = 3600 /* pixels along a side, past which there is no need to draw larger */
};

static const double PENS_ACROSS = 420, FILLED_SHARE = 0.86;

/* Degrees round from the front, and up from level: from a corner, the front and the top. */
static const double VIEWPOINTS[MOST_PANELS][2] = {{38, 24}, {0, 0}, {0, 90}};

static mat3 view_frame(const e3_figure *figure, int panel) {
    if (figure->body.shape.dimensions == 2)
        return mat3_identity();
    double round = VIEWPOINTS[panel][0] * E3_PI / 180, rise = VIEWPOINTS[panel][1] * E3_PI / 180;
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

static e3_lens lens_for(const e3_figure *figure, const e3_finish *finish, int panel, int width,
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
        double extent = e3_max(span[1] - span[0] + 2 * finish->radius, 0.1);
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

static e3sym_status draw_panels(const e3_figure *figure, const char *group, int width, int height,
                                uint8_t *pixels, e3_task *task) {
    int panels = figure->body.shape.dimensions == 3 && width >= 2 * height ? MOST_PANELS : 1;
    int panel_width = width / panels;
    int factor = 2 * e3_max_int(panel_width, height) > LARGEST_CANVAS ? 1 : 2;
    size_t area = (size_t)panel_width * (size_t)height * (size_t)(factor * factor);
    e3_finish finish;
    E3_TRY(e3_finish_create(&finish, &figure->body, task));
    e3_canvas canvases[MOST_PANELS];
    double zoom = INFINITY; /* the same in every panel, so that lengths compare */
    for (int i = 0; i < panels; i++) {
        canvases[i] =
            (e3_canvas){lens_for(figure, &finish, i, factor * panel_width, factor * height),
                        E3_NEW(&task->scratch, e3_fragment, area),
                        e3_arena_alloc(&task->scratch, area, sizeof *canvases->pixels),
                        e3_max(factor * e3_min_int(panel_width, height) / PENS_ACROSS, 1.5)};
        if (!canvases[i].fragments || !canvases[i].pixels)
            return e3_out_of_memory(task->error);
        zoom = e3_min(zoom, canvases[i].lens.zoom);
    }
    E3_TRY(e3_task_progress(task, "draw", 0.3));
    memset(pixels, UINT8_MAX, 3 * (size_t)width * (size_t)height);
#pragma omp parallel for num_threads(e3_min_int(task->threads, panels))
    for (ptrdiff_t i = 0; i < panels; i++) {
        canvases[i].lens.zoom = zoom;
        e3_shade_body(&canvases[i], &finish);
        e3_draw_marks(&canvases[i], figure);
        if (i == 0)
            e3_draw_group_name(&canvases[i], group);
        average_down(&canvases[i], factor, pixels + 3 * i * panel_width, 3 * (ptrdiff_t)width);
    }
    return E3SYM_OK;
}

static e3sym_status render(const e3sym_shape *shape, const e3sym_result *result, int width,
                           int height, uint8_t *pixels, e3_task *task) {
    E3_REQUIRE(task, result && pixels, "the result or the place for the pixels");
    if (e3_min_int(width, height) < LEAST_SIDE ||
        e3_max_int(width, height) > E3SYM_MAX_PICTURE_SIDE)
        return e3_fail(task->error, E3SYM_ERROR_ARGUMENT,
                       "a picture's sides must be from %d to %d pixels", LEAST_SIDE,
                       E3SYM_MAX_PICTURE_SIDE);
    const e3sym_summary *summary = e3sym_result_summary(result);
    e3_figure figure;
    E3_TRY(e3_figure_create(&figure, shape, result,
                            summary->cloud.dimensions == 2 ? MOST_LINES : MOST_MARKS, task));
    return draw_panels(&figure, summary->group, width, height, pixels, task);
}

e3sym_status e3sym_render(const e3sym_shape *shape, const e3sym_result *result, int width,
                          int height, const e3sym_options *options, uint8_t *pixels,
                          e3sym_error *error) {
    E3_RUN_TASK(options, error, render(shape, result, width, height, pixels, &task));
}
