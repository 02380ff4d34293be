#include "fit/partial/scene.h"

enum {
    REACH = 3, /* in cells */
    ROW = 2 * REACH + 2,
    MARGIN = REACH + 2, /* the outermost cells stay empty */
    MOST_SPLATS = 4096,
    FIELD_MAX = (1 << E3_PACKED_BITS) - 1
};

static int32_t pack(const float fields[3]) {
    int32_t packed = 0;
    for (int axis = 0; axis < 3; axis++)
        packed |= (int32_t)(fields[axis] + 0.5F) << axis * E3_PACKED_BITS;
    return packed;
}

/* Positive floats sort as their bits do, so the least number is that of the nearest sample. */
static void splat(const e3_nearest_grid *grid, const float place[3], int32_t sample) {
    int x = (int)place[0] - REACH, y = (int)place[1], z = (int)place[2];
    float along[ROW];
    for (int i = 0; i < ROW; i++)
        along[i] = ((float)(x + i) + 0.5F - place[0]) * ((float)(x + i) + 0.5F - place[0]) + 1;
    for (int k = z - REACH; k <= z + REACH; k++)
        for (int j = y - REACH; j <= y + REACH; j++) {
            float dy = (float)j + 0.5F - place[1], dz = (float)k + 0.5F - place[2];
            float across = dy * dy + dz * dz;
            int32_t *row = grid->cells + ((k * grid->size[1] + j) * grid->size[0] + x);
#pragma omp simd
            for (int i = 0; i < ROW; i++) {
                union {
                    float distance;
                    int32_t bits;
                } key = {along[i] + across};
                row[i] = e3_min_int(row[i], (key.bits & -(1 << E3_SCENE_BITS)) | sample);
            }
        }
}

e3sym_status e3_scene_build_grid(e3_scene *scene, e3_task *task) {
    e3_nearest_grid *grid = &scene->grid;
    float low[3] = {INFINITY, INFINITY, INFINITY}, high[3] = {-INFINITY, -INFINITY, -INFINITY};
    for (int i = 0; i < scene->count; i++) {
        const float point[3] = {scene->points[i].x, scene->points[i].y, scene->points[i].z};
        for (int axis = 0; axis < 3; axis++) {
            low[axis] = point[axis] < low[axis] ? point[axis] : low[axis];
            high[axis] = point[axis] > high[axis] ? point[axis] : high[axis];
        }
    }
    int cells = 1;
    for (int axis = 0; axis < 3; axis++) {
        grid->low[axis] = low[axis] - (MARGIN - 0.5F) / E3_GRID_CELLS_PER_UNIT;
        float extent = high[axis] - grid->low[axis];
        grid->size[axis] = (int)(extent * E3_GRID_CELLS_PER_UNIT) + MARGIN + 1;
        grid->step[axis] = extent / FIELD_MAX;
        cells *= grid->size[axis];
    }
    grid->cells = E3_NEW(&task->scratch, int32_t, cells);
    grid->points = E3_NEW(&task->scratch, int32_t, scene->count);
    grid->normals = E3_NEW(&task->scratch, int32_t, scene->count);
    if (!grid->cells || !grid->points || !grid->normals)
        return e3_out_of_memory(task->error);
    for (int i = 0; i < cells; i++)
        grid->cells[i] = E3_NO_SAMPLE;

    for (int i = 0; i < scene->count; i++) {
        vec3f p = scene->points[i], n = scene->patches[i].normal;
        float point[3] = {p.x, p.y, p.z}, normal[3] = {n.x, n.y, n.z}, place[3];
        for (int axis = 0; axis < 3; axis++) {
            place[axis] = (point[axis] - grid->low[axis]) * E3_GRID_CELLS_PER_UNIT;
            point[axis] = (point[axis] - grid->low[axis]) / grid->step[axis];
            normal[axis] = (normal[axis] + 1) * E3_PACKED_NORMAL_SCALE;
        }
        grid->points[i] = pack(point);
        grid->normals[i] = pack(normal);
        if (i < MOST_SPLATS)
            splat(grid, place, i);
    }
    return E3SYM_OK;
}
