/* Sets a body upright, and cuts its planes, axes and exceptions to its size: for a picture, or as
 * small meshes for a scene or an editor. */
#include "render/figure.h"

#include "base/motion.h"
#include "detect/result.h"
#include "e3sym.h"
#include "ops/bop.h"
#include "ops/canonical.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    SPAN_SAMPLES = 50000
};

static const double PLANE_MARGIN = 0.05, AXIS_MARGIN = 0.12;
static const double SOLE_THICKNESS = 0.015;
static const double LEVEL = 0.1; /* the sine of a slope that still counts as level */

static const uint8_t PLANE_COLORS[][4] = {{0, 114, 178, 70}, {0, 158, 115, 70}, {150, 90, 190, 70}};
static const uint8_t FAILED_COLOR[4] = {225, 160, 0, 70};
static const uint8_t SPOT_COLORS[][4] = {
    {215, 30, 130, 110}, {120, 80, 40, 110}, {110, 110, 110, 110}, {0, 150, 170, 110}};
static const char *const SPOT_KINDS[] = {"feature", "extra", "ground", "missing"};
static const double LEAST_SPOT = 0.012, LARGEST_SPOT = 0.25;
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
            low = vec3_least(low, p);
            high = vec3_greatest(high, p);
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
    size_t count = e3sym_result_summary(result)->plane_count;
    /* Beside true symmetries, a plane that is only the best there is would distract. */
    e3_group overall = e3_result_group(result, true);
    if (e3_group_size(&overall) != 1 && !e3_group_has_mirror(&overall))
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

/* Takes `count` axes that have their index, direction and order, and a point as their first corner.
 */
static void size_axes(e3_figure *figure, size_t count, size_t most) {
    figure->axis_count = keep_unlike(figure->axes, count, most, figure->upright);
    for (e3_figure_mark *mark = figure->axes; mark < figure->axes + figure->axis_count; mark++) {
        if (vec3_dot(mark->direction, figure->upright.row[2]) < 0)
            mark->direction = vec3_scale(mark->direction, -1);
        memcpy(mark->color, mark->order == figure->axes[0].order ? MAIN_AXIS_COLOR : AXIS_COLOR,
               sizeof mark->color);
        reach_past(figure, mark->corners[0], mark->direction, AXIS_MARGIN, mark->corners);
    }
}

static void mark_axes(e3_figure *figure, const e3sym_result *result, size_t most) {
    size_t count = e3sym_result_summary(result)->axis_count;
    for (size_t i = 0; i < count; i++) {
        const e3sym_axis *axis = e3sym_result_axis(result, i);
        vec3 point = vec3_load(axis->point, figure->body.shape.dimensions);
        figure->axes[i] = (e3_figure_mark){.index = i,
                                           .holds = axis->fit.holds,
                                           .direction = vec3_load(axis->direction, 3),
                                           .corners = {e3_body_inward(&figure->body, point)},
                                           .order = axis->order};
    }
    size_axes(figure, count, most);
}

static void mark_exceptions(e3_figure *figure, const e3sym_result *result) {
    const e3sym_overall *overall = e3sym_result_overall(result);
    int count = figure->spot_count = (int)overall->exception_count, features = 0;
    for (int i = 0; i < count; i++) {
        const e3sym_exception *exception = e3sym_result_exception(result, (size_t)i);
        figure->spots[i] = (e3_figure_spot){
            .kind = SPOT_KINDS[exception->kind],
            .center = e3_body_inward(&figure->body,
                                     vec3_load(exception->center, figure->body.shape.dimensions)),
            .radius =
                e3_clamp(1.2 * exception->radius / figure->body.size, LEAST_SPOT, LARGEST_SPOT)};
        memcpy(figure->spots[i].color, SPOT_COLORS[exception->kind], sizeof *SPOT_COLORS);
        features += exception->kind == E3SYM_EXCEPTION_FEATURE;
    }
    figure->group = e3sym_result_summary(result)->group;
    figure->overall = count || strcmp(figure->group, overall->group) != 0 ? overall->group : NULL;
    if (count)
        snprintf(figure->remark, sizeof figure->remark, "but for %d %s%s", count,
                 features == count ? "feature" : "exception", count > 1 ? "s" : "");
    else
        snprintf(figure->remark, sizeof figure->remark, "overall");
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
                          .axes = E3_NEW(&task->scratch, e3_figure_mark, summary->axis_count),
                          .spots = E3_NEW(&task->scratch, e3_figure_spot,
                                          e3sym_result_overall(result)->exception_count)};
    if (!figure->planes || !figure->axes || !figure->spots)
        return e3_out_of_memory(task->error);
    E3_TRY(e3_task_progress(task, "pose", 0.1));
    E3_TRY(find_upright(figure, &chosen, task));
    const e3sym_plane *first = e3sym_result_plane(result, 0);
    if (first && !e3sym_result_overall(result)->order &&
        fabs(vec3_dot(vec3_load(first->normal, 3), figure->upright.row[2])) < LEVEL &&
        summary->cloud.dimensions == 3)
        figure->upright =
            mat3_frame(figure->upright.row[2], vec3_load(first->normal, 3)); /* any turn will do */
    mark_planes(figure, result, most);
    mark_axes(figure, result, most);
    mark_exceptions(figure, result);
    return E3SYM_OK;
}

e3sym_status e3_figure_of_bop(e3_figure *figure, const e3sym_shape *shape, const e3sym_bop *bop,
                              size_t most, e3_task *task) {
    e3_chosen chosen = {.group = e3_bop_group(bop), .closed = true, .tolerance = 0.01};
    task->options.kind = E3SYM_KIND_SURFACE;
    E3_TRY(e3_body_create(&chosen.body, shape, NULL, task));
    chosen.group.center = e3_body_inward(&chosen.body, chosen.group.center);
    e3_group_axis axes[E3_MAX_AXES];
    int count = e3_group_axes(&chosen.group, axes);
    *figure = (e3_figure){.body = chosen.body,
                          .axes = E3_NEW(&task->scratch, e3_figure_mark, count),
                          .group = bop->group,
                          .doubtful = bop->borderline};
    if (!figure->axes)
        return e3_out_of_memory(task->error);
    E3_TRY(find_upright(figure, &chosen, task));
    for (int i = 0; i < count; i++)
        figure->axes[i] = (e3_figure_mark){.holds = true,
                                           .direction = axes[i].direction,
                                           .corners = {chosen.group.center},
                                           .order = axes[i].order};
    size_axes(figure, (size_t)count, most);
    return E3SYM_OK;
}

/* ---- Parts ---- */

static const uint8_t DESIGN_COLORS[][3] = {{150, 190, 230}, {170, 215, 160}, {235, 215, 140},
                                           {200, 170, 220}, {140, 210, 205}, {230, 175, 175},
                                           {190, 195, 130}, {170, 170, 215}};
static const uint8_t PATTERN_COLORS[][3] = {
    {215, 60, 40}, {235, 140, 20}, {190, 40, 150}, {20, 120, 90}};
static const uint8_t GROUND_COLOR[3] = {205, 205, 205};

static void tint_part(const e3sym_body *body, const uint32_t *items, size_t count,
                      uint8_t *colors) {
    const uint8_t *own =
        DESIGN_COLORS[body->design % (sizeof DESIGN_COLORS / sizeof *DESIGN_COLORS)];
    for (size_t i = 0; i < 3 * count; i++)
        colors[3 * (size_t)items[i / 3] + i % 3] =
            (uint8_t)(own[i % 3] * (body->mirrored ? 0.6 : 1));
}

static const uint8_t *pattern_color(size_t index) {
    return PATTERN_COLORS[index % (sizeof PATTERN_COLORS / sizeof *PATTERN_COLORS)];
}

/* Colours the scene's `count` triangles, or else its points. */
static void tint_parts(const e3sym_parts *parts, bool triangles, size_t count, uint8_t *colors) {
    for (size_t i = 0; i < count; i++)
        memcpy(colors + 3 * i, GROUND_COLOR, 3);
    const e3sym_body *body;
    for (size_t i = 0; (body = e3sym_parts_body(parts, i)); i++)
        tint_part(body, triangles ? body->triangle_sources : body->sources,
                  triangles ? body->shape.triangle_count : body->shape.point_count, colors);
    for (size_t i = e3sym_parts_get_info(parts)->pattern_count; i-- > 0;) {
        const e3sym_pattern *pattern = e3sym_parts_pattern(parts, i);
        bool of_triangles = e3sym_parts_body(parts, pattern->part)->shape.triangle_count;
        for (size_t k = 0; of_triangles == triangles && k < pattern->member_count; k++)
            memcpy(colors + 3 * (size_t)pattern->members[k], pattern_color(i), 3);
    }
}

e3sym_status e3sym_parts_colors(const e3sym_parts *parts, uint8_t *colors, e3sym_error *error) {
    if (!parts || !colors)
        return e3_fail(error, E3SYM_ERROR_ARGUMENT,
                       "the parts or the place for the colours is NULL");
    tint_parts(parts, false, e3sym_parts_get_info(parts)->point_count, colors);
    return E3SYM_OK;
}

static bool are_parts_of(const e3sym_parts *parts, const e3sym_shape *shape) {
    bool fits =
        e3sym_parts_get_info(parts)->point_count == shape->point_count && shape->dimensions == 3;
    const e3sym_body *body;
    for (size_t i = 0; (body = e3sym_parts_body(parts, i)); i++)
        fits &= !body->shape.triangle_count ||
                body->triangle_sources[body->shape.triangle_count - 1] < shape->triangle_count;
    return fits;
}

static e3_figure_mark mark_pattern(const e3_body *body, const e3sym_parts *parts, size_t index) {
    const e3sym_pattern *pattern = e3sym_parts_pattern(parts, index);
    static const char *const screws[2][2] = {{" left-hand turns", " in a left-hand helix"},
                                             {" right-hand turns", " in a right-hand helix"}};
    const char *screw = screws[pattern->hand > 0][pattern->twist > 0];
    double step = pattern->step * (pattern->twist > 0 ? pattern->twist / (2 * E3_PI) : 1);
    e3_figure_mark mark = {.index = index,
                           .direction = vec3_load(pattern->direction, 3),
                           .order = pattern->count,
                           .noun = pattern->hand                        ? screw
                                   : pattern->kind == E3SYM_PATTERN_ROW ? " in a row"
                                                                        : " in a ring"};
    /* The axes of two rings of a wheel differ in length, so that both counts can be read. */
    double reach =
        pattern->kind == E3SYM_PATTERN_RING ? pattern->radius : 0.6 * pattern->count * step;
    vec3 middle = e3_body_inward(body, vec3_load(pattern->point, 3));
    for (int end = 0; end < 2; end++)
        mark.corners[end] = vec3_step(middle, (end ? reach : -reach) / body->size, mark.direction);
    memcpy(mark.color, pattern_color(index), 3);
    return mark;
}

e3sym_status e3_figure_of_parts(e3_figure *figure, const e3sym_shape *shape,
                                const e3sym_parts *parts, size_t most, e3_task *task) {
    const e3sym_parts_info *info = e3sym_parts_get_info(parts);
    *figure =
        (e3_figure){.upright = mat3_identity(),
                    .axis_count = (int)(info->pattern_count < most ? info->pattern_count : most)};
    e3_body *body = &figure->body;
    E3_TRY(e3_body_create(body, shape, NULL, task));
    if (!are_parts_of(parts, &body->shape))
        return e3_fail(task->error, E3SYM_ERROR_ARGUMENT, "the parts are those of another shape");
    bool mesh = body->kind == E3_BODY_MESH;
    size_t count = mesh ? body->shape.triangle_count : body->shape.point_count;
    uint8_t *colors = E3_NEW(&task->scratch, uint8_t, 3 * count);
    figure->axes = E3_NEW(&task->scratch, e3_figure_mark, figure->axis_count);
    if (!colors || !figure->axes)
        return e3_out_of_memory(task->error);
    tint_parts(parts, mesh, count, colors);
    figure->tints = mesh ? colors : NULL;
    body->shape.colors = mesh ? NULL : colors;
    if (info->has_ground)
        figure->upright = mat3_frame(vec3_load(info->ground, 3), (vec3){1, 0, 0});
    for (int i = 0; i < figure->axis_count; i++)
        figure->axes[i] = mark_pattern(body, parts, (size_t)i);
    snprintf(figure->remark, sizeof figure->remark, "%d part%s", (int)info->part_count,
             info->part_count == 1 ? "" : "s");
    figure->caption = figure->remark;
    return E3SYM_OK;
}

/* ---- Glyphs ---- */

enum {
    ROD_SIDES = 12,
    BALL_RINGS = 5,
    MOST_POINTS = BALL_RINGS * ROD_SIDES + 2,
    MOST_TRIANGLES = 2 * BALL_RINGS * ROD_SIDES
};

static const double ROD_RADIUS = 0.004, DISC_RADIUS = 0.012, STRIP_HALF_WIDTH = 0.002;

typedef struct {
    e3sym_glyph glyph;
    double points[MOST_POINTS][3];
    uint32_t triangles[MOST_TRIANGLES][3];
} stored_glyph;

struct e3sym_glyphs {
    size_t count;
    stored_glyph items[];
};

static void add_point(stored_glyph *item, const e3_body *body, vec3 point) {
    vec3_store(e3_body_outward(body, point), 3, item->points[item->glyph.shape.point_count++]);
}

static void add_triangle(stored_glyph *item, uint32_t a, uint32_t b, uint32_t c) {
    memcpy(item->triangles[item->glyph.shape.triangle_count++], (uint32_t[]){a, b, c},
           sizeof *item->triangles);
}

static void begin_glyph(stored_glyph *item, const e3_body *body, const e3_figure_mark *mark,
                        e3sym_operation operation) {
    e3sym_glyph *glyph = &item->glyph;
    *glyph = (e3sym_glyph){.operation = operation, .index = mark->index};
    memcpy(glyph->color, mark->color, sizeof glyph->color);
    for (int end = 0; end < 2; end++)
        vec3_store(e3_body_outward(body, mark->corners[end]), 3, glyph->ends[end]);
    e3sym_shape_init(&glyph->shape, sizeof glyph->shape);
    glyph->shape.points = item->points;
    glyph->shape.triangles = item->triangles[0];
}

static void make_plane(stored_glyph *item, const e3_body *body, const e3_figure_mark *mark) {
    begin_glyph(item, body, mark, E3SYM_MIRROR);
    snprintf(item->glyph.name, sizeof item->glyph.name, "mirror %d", (int)mark->index + 1);
    for (int i = 0; i < 4; i++)
        add_point(item, body,
                  body->shape.dimensions == 3
                      ? mark->corners[i]
                      : vec3_step(mark->corners[i == 1 || i == 2],
                                  i < 2 ? STRIP_HALF_WIDTH : -STRIP_HALF_WIDTH, mark->direction));
    add_triangle(item, 0, 1, 2);
    add_triangle(item, 0, 2, 3);
    if (body->shape.dimensions == 2)
        item->glyph.color[3] = UINT8_MAX;
}

static void make_axis(stored_glyph *item, const e3_body *body, const e3_figure_mark *mark) {
    begin_glyph(item, body, mark, E3SYM_ROTATION);
    char *name = item->glyph.name;
    if (mark->order)
        snprintf(name, sizeof item->glyph.name, "axis %d (%d-fold)", (int16_t)(mark->index + 1),
                 (int16_t)mark->order);
    else
        snprintf(name, sizeof item->glyph.name, "axis %d (continuous)", (int16_t)(mark->index + 1));
    bool flat = body->shape.dimensions == 2;
    mat3 frame = flat ? mat3_identity() : mat3_frame(mark->direction, (vec3){1, 0, 0});
    for (int end = 1; end >= flat; end--)
        for (int i = 0; i < ROD_SIDES; i++) {
            double angle = 2 * E3_PI * i / ROD_SIDES;
            vec3 out = mat3_apply_transposed(frame, (vec3){cos(angle), sin(angle), 0});
            add_point(item, body,
                      vec3_step(mark->corners[end], flat ? DISC_RADIUS : ROD_RADIUS, out));
        }
    for (uint32_t i = 2; i < ROD_SIDES; i++) {
        add_triangle(item, 0, i - 1, i);
        if (!flat)
            add_triangle(item, ROD_SIDES, ROD_SIDES + i, ROD_SIDES + i - 1);
    }
    for (uint32_t i = 0; i < ROD_SIDES && !flat; i++) {
        uint32_t next = (i + 1) % ROD_SIDES;
        add_triangle(item, i, ROD_SIDES + i, next);
        add_triangle(item, next, ROD_SIDES + i, ROD_SIDES + next);
    }
}

static void make_ball(stored_glyph *item, const e3_body *body, const e3_figure_spot *spot,
                      int index) {
    e3_figure_mark mark = {.index = (size_t)index, .corners = {spot->center, spot->center}};
    memcpy(mark.color, spot->color, sizeof mark.color);
    begin_glyph(item, body, &mark, E3SYM_IDENTITY);
    snprintf(item->glyph.name, sizeof item->glyph.name, "exception %d (%s)", (int16_t)(index + 1),
             spot->kind);
    const uint32_t top = BALL_RINGS * ROD_SIDES, bottom = top + 1;
    for (uint32_t ring = 0; ring < BALL_RINGS; ring++)
        for (uint32_t side = 0; side < ROD_SIDES; side++) {
            double down = E3_PI * (ring + 1) / (BALL_RINGS + 1),
                   round = 2 * E3_PI * side / ROD_SIDES;
            vec3 out = {sin(down) * cos(round), sin(down) * sin(round), cos(down)};
            add_point(item, body, vec3_step(spot->center, spot->radius, out));
            uint32_t here = ring * ROD_SIDES + side,
                     next = ring * ROD_SIDES + (side + 1) % ROD_SIDES;
            add_triangle(item, here, next, ring ? here - ROD_SIDES : top);
            add_triangle(item, next, here, ring + 1 < BALL_RINGS ? next + ROD_SIDES : bottom);
        }
    for (int end = 1; end >= -1; end -= 2)
        add_point(item, body, vec3_add(spot->center, (vec3){0, 0, end * spot->radius}));
}

static e3sym_status make_glyphs(const e3_figure *figure, e3sym_glyphs **glyphs, e3_task *task) {
    size_t count =
        (size_t)figure->plane_count + (size_t)figure->axis_count + (size_t)figure->spot_count;
    e3sym_glyphs *made = *glyphs = malloc(sizeof *made + count * sizeof *made->items);
    if (!made)
        return e3_out_of_memory(task->error);
    made->count = count;
    stored_glyph *next = made->items;
    for (int i = 0; i < figure->plane_count; i++)
        make_plane(next++, &figure->body, &figure->planes[i]);
    for (int i = 0; i < figure->axis_count; i++)
        make_axis(next++, &figure->body, &figure->axes[i]);
    for (int i = 0; i < figure->spot_count; i++)
        make_ball(next++, &figure->body, &figure->spots[i], i);
    return E3SYM_OK;
}

static e3sym_status create(const e3sym_shape *shape, const e3sym_result *result, size_t most,
                           bool exceptions, e3sym_glyphs **glyphs, e3_task *task) {
    E3_REQUIRE(task, glyphs, "the place for the glyphs");
    e3_figure figure;
    most = most ? most : SIZE_MAX;
    E3_TRY(e3_figure_create(&figure, shape, result, exceptions ? 0 : most, task));
    figure.spot_count = exceptions ? (int)e3_min(figure.spot_count, (double)most) : 0;
    return make_glyphs(&figure, glyphs, task);
}

e3sym_status e3sym_glyphs_create(const e3sym_shape *shape, const e3sym_result *result, size_t most,
                                 const e3sym_options *options, e3sym_glyphs **glyphs,
                                 e3sym_error *error) {
    if (glyphs)
        *glyphs = NULL;
    E3_RUN_TASK(options, error, create(shape, result, most, false, glyphs, &task));
}

e3sym_status e3sym_exception_glyphs_create(const e3sym_shape *shape, const e3sym_result *result,
                                           size_t most, const e3sym_options *options,
                                           e3sym_glyphs **glyphs, e3sym_error *error) {
    if (glyphs)
        *glyphs = NULL;
    E3_RUN_TASK(options, error, create(shape, result, most, true, glyphs, &task));
}

void e3sym_glyphs_free(e3sym_glyphs *glyphs) {
    free(glyphs);
}

const e3sym_glyph *e3sym_glyphs_get(const e3sym_glyphs *glyphs, size_t index) {
    return glyphs && index < glyphs->count ? &glyphs->items[index].glyph : NULL;
}
