#include "render/figure.h"

#include "base/motion.h"
#include "ops/canonical.h"

enum {
    SPAN_SAMPLES = 50000
};

static const double PLANE_MARGIN = 0.05, AXIS_MARGIN = 0.12;
static const double SOLE_THICKNESS = 0.015;
static const double LEVEL = 0.1; /* the sine of a slope that still counts as level */

static const uint8_t PLANE_COLORS[][4] = {{0, 114, 178, 70}, {0, 158, 115, 70}, {150, 90, 190, 70}};
static const uint8_t FAILED_COLOR[4] = {225, 160, 0, 70};
static const uint8_t MAIN_AXIS_COLOR[4] = {205, 50, 30, 255}, AXIS_COLOR[4] = {230, 125, 20, 255};

void e3_figure_span(const e3_figure *figure, vec3 direction, double span[2]) {
    span[0] = INFINITY;
    span[1] = -INFINITY;
    for (int i = 0; i < figure->body.count; i += figure->body.count / SPAN_SAMPLES + 1) {
        double along = vec3_dot(direction, vec3_widen(figure->body.points[i]));
        span[0] = e3_min(span[0], along);
        span[1] = e3_max(span[1], along);
    }
}

/* The area of the box round the lowest sites, on which the body would stand. */
static double footprint(const e3_figure *figure, mat3 upright) {
    double span[2];
    e3_figure_span(figure, upright.row[2], span);
    vec3 low = {1, 1, 0}, high = {-1, -1, 0};
    for (int i = 0; i < figure->body.count; i += figure->body.count / SPAN_SAMPLES + 1) {
        vec3 p = mat3_apply(upright, vec3_widen(figure->body.points[i]));
        if (p.z < span[0] + SOLE_THICKNESS) {
            low = (vec3){e3_min(low.x, p.x), e3_min(low.y, p.y), 0};
            high = (vec3){e3_max(high.x, p.x), e3_max(high.y, p.y), 0};
        }
    }
    return (high.x - low.x) * (high.y - low.y);
}

/* Files have z or y up. Of those that lie in the mirror, this takes the one that stands better. */
static bool stand_as_in_the_file(e3_figure *figure, vec3 normal) {
    normal = vec3_scale(normal, normal.x < 0 ? -1 : 1);
    mat3 z_up = mat3_frame(vec3_across((vec3){0, 0, 1}, normal), normal);
    mat3 y_up = mat3_frame(vec3_across((vec3){0, 1, 0}, normal), normal);
    bool z_fits = fabs(normal.z) < LEVEL, y_fits = fabs(normal.y) < LEVEL;
    figure->upright =
        z_fits && (!y_fits || 2 * footprint(figure, z_up) >= footprint(figure, y_up)) ? z_up : y_up;
    return z_fits || y_fits;
}

static e3sym_status find_upright(e3_figure *figure, const e3_chosen *chosen, e3_task *task) {
    const e3_group *group = &chosen->group;
    mat3 *upright = &figure->upright;
    *upright = mat3_identity();
    bool lone_mirror = group->family == E3_CNH && group->order == 1;
    if (chosen->body.shape.dimensions == 2 ||
        ((lone_mirror || e3_group_size(group) == 1) &&
         stand_as_in_the_file(figure, group->frame.row[lone_mirror ? 2 : 0])))
        return E3SYM_OK;
    e3_isometry motion;
    E3_TRY(e3_canonical_motion(chosen, &motion, task));
    *upright = motion.linear;
    if (upright->row[2].z < LEVEL * LEVEL - 1 || upright->row[2].y < LEVEL * LEVEL - 1)
        *upright = mat3_frame(vec3_scale(upright->row[2], -1), upright->row[0]);
    return E3SYM_OK;
}

/* Brings `most` marks to the front: each time, the one least parallel to those before it, and most
 * square to the view. An axis of the first one's order stays first. */
static int keep_unlike(e3_figure_mark *marks, size_t count, size_t most, mat3 upright) {
    if (count <= most)
        return (int)count;
    for (size_t kept = 0; kept < most; kept++) {
        size_t best = kept;
        double least = INFINITY;
        for (size_t i = kept; i < count; i++) {
            vec3 seen = mat3_apply(upright, marks[i].direction);
            double squareness = e3_max(fabs(seen.x), e3_max(fabs(seen.y), fabs(seen.z))),
                   likeness = 0;
            for (size_t k = 0; k < kept; k++)
                likeness = e3_max(likeness, fabs(vec3_dot(marks[i].direction, marks[k].direction)));
            likeness += (kept || marks[i].order == marks[0].order ? 0 : 1) - squareness / 2;
            best = likeness < least - 1e-6 ? i : best;
            least = e3_min(least, likeness);
        }
        e3_figure_mark chosen = marks[best];
        marks[best] = marks[kept];
        marks[kept] = chosen;
    }
    return (int)most;
}

/* The points on the line through `point` that lie a margin past the body. */
static void reach_past(const e3_figure *figure, vec3 point, vec3 direction, double margin,
                       vec3 ends[2]) {
    double span[2];
    e3_figure_span(figure, direction, span);
    ends[0] = vec3_step(vec3_across(point, direction), span[0] - margin, direction);
    ends[1] = vec3_step(vec3_across(point, direction), span[1] + margin, direction);
}

static void size_plane(const e3_figure *figure, const e3sym_plane *plane, e3_figure_mark *mark) {
    const e3_body *body = &figure->body;
    vec3 normal = mark->direction, up = figure->upright.row[2], sides[2], ends[2];
    vec3 point = vec3_scale(normal, -(vec3_dot(normal, body->center) + plane->offset) / body->size);
    mat3 frame =
        mat3_frame(normal, fabs(vec3_dot(normal, up)) < 0.99 ? up : figure->upright.row[0]);
    reach_past(figure, point, frame.row[1], PLANE_MARGIN, mark->corners);
    if (body->shape.dimensions == 2)
        return;
    memcpy(sides, mark->corners, sizeof sides);
    for (ptrdiff_t i = 0; i < 2; i++) {
        reach_past(figure, sides[i], frame.row[0], PLANE_MARGIN, ends);
        mark->corners[i] = ends[0];
        mark->corners[3 - i] = ends[1];
    }
}

static void mark_planes(e3_figure *figure, const e3sym_result *result, size_t most) {
    const e3sym_summary *summary = e3sym_result_summary(result);
    size_t count = summary->plane_count;
    /* Beside symmetries that hold, a plane that does not would only distract. */
    if (count && summary->order != 1 && !e3sym_result_plane(result, 0)->fit.holds)
        count = 0;
    for (size_t i = 0; i < count; i++) {
        const e3sym_plane *plane = e3sym_result_plane(result, i);
        figure->planes[i] = (e3_figure_mark){
            .index = i, .holds = plane->fit.holds, .direction = vec3_load(plane->normal, 3)};
    }
    figure->plane_count = keep_unlike(figure->planes, count, most, figure->upright);
    for (int i = 0; i < figure->plane_count; i++) {
        e3_figure_mark *mark = &figure->planes[i];
        bool many = (size_t)figure->plane_count > sizeof PLANE_COLORS / sizeof *PLANE_COLORS;
        memcpy(mark->color, mark->holds ? PLANE_COLORS[many ? 0 : i] : FAILED_COLOR,
               sizeof mark->color);
        size_plane(figure, e3sym_result_plane(result, mark->index), mark);
    }
}

static void mark_axes(e3_figure *figure, const e3sym_result *result, size_t most) {
    size_t count = e3sym_result_summary(result)->axis_count;
    int dimensions = figure->body.shape.dimensions;
    for (size_t i = 0; i < count; i++) {
        const e3sym_axis *axis = e3sym_result_axis(result, i);
        vec3 direction = vec3_load(axis->direction, 3);
        figure->axes[i] = (e3_figure_mark){
            .index = i,
            .holds = axis->fit.holds,
            .direction =
                vec3_scale(direction, vec3_dot(direction, figure->upright.row[2]) < 0 ? -1 : 1),
            .order = axis->order};
    }
    figure->axis_count = keep_unlike(figure->axes, count, most, figure->upright);
    for (int i = 0; i < figure->axis_count; i++) {
        e3_figure_mark *mark = &figure->axes[i];
        const double *point = e3sym_result_axis(result, mark->index)->point;
        memcpy(mark->color, mark->order == figure->axes[0].order ? MAIN_AXIS_COLOR : AXIS_COLOR,
               sizeof mark->color);
        reach_past(figure, e3_body_inward(&figure->body, vec3_load(point, dimensions)),
                   mark->direction, AXIS_MARGIN, mark->corners);
    }
}

e3sym_status e3_figure_create(e3_figure *figure, const e3sym_shape *shape,
                              const e3sym_result *result, size_t most, e3_task *task) {
    e3_chosen chosen;
    E3_TRY(e3_choose(&chosen, shape,
                     &(e3sym_symmetry){.size = sizeof(e3sym_symmetry), .result = result}, true,
                     task));
    const e3sym_summary *summary = e3sym_result_summary(result);
    *figure = (e3_figure){.body = chosen.body,
                          .planes = E3_NEW(&task->scratch, e3_figure_mark, summary->plane_count),
                          .axes = E3_NEW(&task->scratch, e3_figure_mark, summary->axis_count)};
    if (!figure->planes || !figure->axes)
        return e3_out_of_memory(task->error);
    E3_TRY(e3_task_progress(task, "pose", 0.1));
    E3_TRY(find_upright(figure, &chosen, task));
    const e3sym_plane *first = e3sym_result_plane(result, 0);
    if (first && !summary->order &&
        fabs(vec3_dot(vec3_load(first->normal, 3), figure->upright.row[2])) < LEVEL &&
        summary->cloud.dimensions == 3)
        figure->upright =
            mat3_frame(figure->upright.row[2], vec3_load(first->normal, 3)); /* any turn will do */
    mark_planes(figure, result, most);
    mark_axes(figure, result, most);
    return E3SYM_OK;
}
