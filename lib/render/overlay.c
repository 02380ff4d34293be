#include "render/overlay.h"

#include <stdio.h>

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
    char order[16] = "~";
    if (mark->order)
        snprintf(order, sizeof order, "%d", mark->order);
    double width = e3_text_width(order, height);
    outward = vec3_unit(outward);
    vec3 start = {to.x + outward.x * (width / 2 + 0.7 * height) - width / 2,
                  to.y + outward.y * 1.2 * height + height / 2, 0};
    ptrdiff_t tip = (ptrdiff_t)e3_clamp(to.y, 0, canvas->lens.height - 1) * canvas->lens.width +
                    (ptrdiff_t)e3_clamp(to.x, 0, canvas->lens.width - 1);
    if (to.z >= canvas->fragments[tip].depth)
        e3_canvas_text(canvas, order, start, height, color);
}

void e3_draw_marks(const e3_canvas *canvas, const e3_figure *figure) {
    for (int i = figure->plane_count; i-- > 0;)
        draw_plane(canvas, &figure->body, &figure->planes[i]);
    for (int i = figure->axis_count; i-- > 0;)
        draw_axis(canvas, &figure->axes[i]);
}

void e3_draw_group_name(const e3_canvas *canvas, const char *name) {
    char subscript[32];
    bool round = !strncmp(name + 1, "inf", 3);
    snprintf(subscript, sizeof subscript, "%s%s", round ? "~" : "", name + (round ? 4 : 1));
    double height = NAME_HEIGHT * canvas->pen, margin = NAME_MARGIN * canvas->pen;
    vec3 next = e3_canvas_text(canvas, (char[]){name[0], '\0'}, (vec3){margin, margin + height, 0},
                               height, TEXT_COLOR);
    next.y += 0.22 * height;
    e3_canvas_text(canvas, subscript, next, 0.62 * height, TEXT_COLOR);
}
