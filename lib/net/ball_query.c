#include "net/ball_query.h"

void e3_ball_scan_reference(const e3_samples *samples, vec3f center, float radius, e3_ball *patch) {
    patch->count = 0;
    for (int i = 0; i < samples->count && patch->count < E3_MAX_PATCH_SIZE; i++) {
        float x = samples->x[i] - center.x, y = samples->y[i] - center.y;
        float z = samples->z[i] - center.z;
        if (x * x + y * y + z * z < radius * radius) {
            patch->x[patch->count] = x / radius;
            patch->y[patch->count] = y / radius;
            patch->z[patch->count++] = z / radius;
        }
    }
}
