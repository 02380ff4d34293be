#include "index/farthest.h"

bool e3_columns_new(e3_columns *columns, int count, e3_arena *arena) {
    *columns = (e3_columns){count, E3_NEW(arena, float, count), E3_NEW(arena, float, count),
                            E3_NEW(arena, float, count)};
    return columns->x && columns->y && columns->z;
}

int e3_farthest_reference(const e3_columns *points, vec3f from, float *gaps) {
    int farthest = 0;
    float widest = -1;
    for (int i = 0; i < points->count; i++) {
        float x = points->x[i] - from.x, y = points->y[i] - from.y, z = points->z[i] - from.z;
        float gap = x * x + y * y + z * z;
        if (gaps)
            gap = gaps[i] = gaps[i] < gap ? gaps[i] : gap;
        if (gap > widest) {
            widest = gap;
            farthest = i;
        }
    }
    return farthest;
}
