#include "render/canvas.h"

static const double HIDDEN_OPACITY = 0.16;

void e3_canvas_line(const e3_canvas *canvas, vec3 from, vec3 to, double width, vec3 color) {
    double radius = width / 2;
    vec3 way = vec3_sub(to, from);
    double squared_length = way.x * way.x + way.y * way.y + 1e-12;
    e3_window window = e3_lens_window(&canvas->lens, from, to, radius);
    for (int y = window.top; y <= window.bottom; y++) {
        e3_window row = window;
        if (fabs(way.y) > 1) {
            double above = e3_clamp((y + 0.5 - radius - from.y) / way.y, 0, 1);
            double below = e3_clamp((y + 0.5 + radius - from.y) / way.y, 0, 1);
            row = e3_lens_window(&canvas->lens, vec3_step(from, above, way),
                                 vec3_step(from, below, way), radius);
        }
        for (int x = row.left; x <= row.right; x++) {
            vec3 offset = {x + 0.5 - from.x, y + 0.5 - from.y, 0};
            double share = e3_clamp(vec3_dot(offset, way) / squared_length, 0, 1);
            if (e3_square(offset.x - share * way.x) + e3_square(offset.y - share * way.y) >
                radius * radius)
                continue;
            ptrdiff_t pixel = (ptrdiff_t)y * canvas->lens.width + x;
            double depth = squared_length < 1 ? e3_max(from.z, to.z) : from.z + share * way.z;
            e3_canvas_blend(canvas, pixel, color,
                            depth + radius >= canvas->fragments[pixel].depth ? 1 : HIDDEN_OPACITY);
        }
    }
}
