/* The squared distance transform is separable: one sweep along each axis (Saito and Toriwaki,
 * 1994). */
#include "propose/field.h"

#include <string.h>

enum {
    MARGIN = E3_FIELD_REACH + 1,
    VECTOR_BYTES = 64,
    MOST_SPLATS = 16384
};

static const double cell_size = 1.0 / 60;

void e3_field_sweep_reference(const uint8_t *from, uint8_t *to, int count, int stride) {
    for (int i = 0; i < count; i++) {
        int least = from[i];
        for (int k = -E3_FIELD_REACH; k <= E3_FIELD_REACH; k++)
            least = e3_min_int(least, from[i + k * stride] + k * k);
        to[i] = (uint8_t)least;
    }
}

int e3_field_sum_reference(const e3_field *field, const float map[3][4], int probes) {
    int sum = 0;
    for (int i = 0; i < probes; i++) {
        vec3f p = e3_columns_get(&field->probes, i);
        int index = 0;
        for (int axis = 2; axis >= 0; axis--) {
            float place =
                map[axis][0] * p.x + map[axis][1] * p.y + map[axis][2] * p.z + map[axis][3];
            index = index * field->size[axis] + (int)e3_clamp(place, 0, field->size[axis] - 1);
        }
        sum += field->cells[index];
    }
    return sum;
}

static double mean_square(const e3_field *field, const e3_isometry *move, int probes) {
    vec3 shift = vec3_sub(move->shift, field->origin);
    const double shifts[3] = {shift.x, shift.y, shift.z}, scale = 1 / field->cell;
    float map[3][4];
    for (int axis = 0; axis < 3; axis++) {
        vec3f row = vec3_narrow(vec3_scale(move->linear.row[axis], scale));
        map[axis][0] = row.x;
        map[axis][1] = row.y;
        map[axis][2] = row.z;
        map[axis][3] = (float)(shifts[axis] * scale);
    }
    return E3_KERNEL(field->simd, e3_field_sum)(field, (const float(*)[4])map, probes) *
           e3_square(field->cell) / probes;
}

double e3_field_miss(const e3_field *field, const e3_isometry *move, int probes) {
    /* Signed, so that guesses below the floor are still told apart. */
    double excess = mean_square(field, move, probes) - field->floor;
    return copysign(sqrt(fabs(excess)), excess);
}

static void splat(const e3_field *field, const e3_surface *surface, uint8_t *cells) {
    vec3f origin = vec3_narrow(field->origin);
    float scale = (float)(1 / field->cell);
    int size_x = field->size[0], size_y = field->size[1],
        count = e3_min_int(surface->count, MOST_SPLATS);
    for (int i = 0; i < count; i++) {
        vec3f p = surface->surfels[i].point;
        int x = (int)((p.x - origin.x) * scale), y = (int)((p.y - origin.y) * scale),
            z = (int)((p.z - origin.z) * scale);
        cells[(z * size_y + y) * size_x + x] = 0;
    }
}

e3sym_status e3_field_build(e3_field *field, const e3_surface *surface, e3_task *task) {
    vec3 extent = vec3_sub(vec3_widen(surface->high), vec3_widen(surface->low));
    /* A flat shape lies in the middle of its cells, not between two layers of them. */
    vec3 origin = vec3_step(vec3_widen(surface->low), -(MARGIN + 0.5) * cell_size, (vec3){1, 1, 1});
    *field = (e3_field){.origin = origin,
                        .cell = cell_size,
                        .simd = task->simd,
                        .floor = 0.35 * e3_square(surface->spacing)};
    const double extents[3] = {extent.x, extent.y, extent.z};
    for (int axis = 0; axis < 3; axis++)
        field->size[axis] = (int)(extents[axis] / cell_size) + 2 * MARGIN + 2;
    int layer = field->size[0] * field->size[1], count = layer * field->size[2];
    size_t margin = (size_t)E3_FIELD_REACH * (size_t)layer + VECTOR_BYTES,
           total = 2 * (size_t)count + 3 * margin;
    uint8_t *memory = E3_NEW(&task->scratch, uint8_t, total);
    if (!memory || !e3_columns_new(&field->probes, E3_FIELD_PROBES, &task->scratch))
        return e3_out_of_memory(task->error);
    memset(memory, E3_FIELD_FAR, total);
    uint8_t *first = memory + margin, *second = first + count + margin;
    splat(field, surface, first);
    e3_field_sweep_fn *sweep = E3_KERNEL(task->simd, e3_field_sweep);
    sweep(first, second, count, 1);
    sweep(second, first, count, field->size[0]);
    sweep(first, second, count, layer);
    field->cells = second;
    for (int i = 0; i < E3_FIELD_PROBES; i++)
        e3_columns_set(&field->probes, i,
                       surface->surfels[surface->probes[i % surface->probe_count]].point);
    return E3SYM_OK;
}
