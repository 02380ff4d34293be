/* Planes and axes as small meshes, for a scene or an editor. */
#include "base/motion.h"
#include "render/figure.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    ROD_SIDES = 12,
    MOST_POINTS = 2 * ROD_SIDES,
    MOST_TRIANGLES = 4 * ROD_SIDES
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

static e3sym_status create(const e3sym_shape *shape, const e3sym_result *result, size_t most,
                           e3sym_glyphs **glyphs, e3_task *task) {
    E3_REQUIRE(task, glyphs, "the place for the glyphs");
    e3_figure figure;
    E3_TRY(e3_figure_create(&figure, shape, result, most ? most : SIZE_MAX, task));
    size_t count = (size_t)figure.plane_count + (size_t)figure.axis_count;
    e3sym_glyphs *made = malloc(sizeof *made + count * sizeof *made->items);
    if (!made)
        return e3_out_of_memory(task->error);
    made->count = count;
    for (int i = 0; i < figure.plane_count; i++)
        make_plane(&made->items[i], &figure.body, &figure.planes[i]);
    for (int i = 0; i < figure.axis_count; i++)
        make_axis(&made->items[figure.plane_count + i], &figure.body, &figure.axes[i]);
    *glyphs = made;
    return E3SYM_OK;
}

e3sym_status e3sym_glyphs_create(const e3sym_shape *shape, const e3sym_result *result, size_t most,
                                 const e3sym_options *options, e3sym_glyphs **glyphs,
                                 e3sym_error *error) {
    if (glyphs)
        *glyphs = NULL;
    E3_RUN_TASK(options, error, create(shape, result, most, glyphs, &task));
}

void e3sym_glyphs_free(e3sym_glyphs *glyphs) {
    free(glyphs);
}

const e3sym_glyph *e3sym_glyphs_get(const e3sym_glyphs *glyphs, size_t index) {
    return glyphs && index < glyphs->count ? &glyphs->items[index].glyph : NULL;
}
