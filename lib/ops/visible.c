#include "ops/visible.h"

#include "base/random.h"
#include "index/depth_buffer.h"

enum {
    VIEWS = 96,
    SIDE = 64,
    PIXELS = SIDE * SIDE
};

static e3_lens lens_of(int view) {
    vec3 eye = e3_spiral_direction(view - VIEWS / 2, VIEWS / 2);
    return (e3_lens){mat3_frame(eye, (vec3){cos(view), sin(view), 1}), {0, 0, 0}, SIDE, SIDE, SIDE};
}

e3sym_status e3_visible_points(const e3_body *body, vec3f **points, int *count, e3_task *task) {
    vec3f *seen = *points = E3_NEW(&task->scratch, vec3f, VIEWS * PIXELS);
    e3_arena mark = task->scratch;
    e3_fragment(*pictures)[PIXELS] = e3_arena_alloc(&task->scratch, VIEWS, sizeof *pictures);
    if (!seen || !pictures)
        return e3_out_of_memory(task->error);
#pragma omp parallel for num_threads(task->threads)
    for (int view = 0; view < VIEWS; view++) {
        e3_lens lens = lens_of(view);
        e3_depth_clear(&lens, pictures[view]);
        e3_depth_draw_mesh(&lens, body->points, body->triangles[0], body->triangle_count,
                           pictures[view]);
    }
    e3_random random = {0};
    *count = 0;
    for (int view = 0; view < VIEWS; view++) {
        e3_lens lens = lens_of(view);
        for (int y = 0; y < SIDE; y++)
            for (int x = 0; x < SIDE; x++) {
                e3_fragment pixel = pictures[view][y * SIDE + x];
                if (pixel.owner < 0)
                    continue;
                uint32_t place = e3_random_below(&random, (uint32_t)*count + 1);
                seen[(*count)++] = seen[place];
                seen[place] =
                    vec3_narrow(e3_lens_unproject(&lens, (vec3){x + 0.5, y + 0.5, pixel.depth}));
            }
    }
    e3_arena_rewind(&task->scratch, mark);
    return E3SYM_OK;
}
