#include "propose/e3sym/feature_colors.h"

#include "base/random.h"

#include <string.h>

enum {
    SIZE = E3SYM_FEATURE_SIZE,
    MOST_MEASURED = 2048, /* features, for the covariance */
    POWER_STEPS = 60
};

typedef struct {
    float rows[SIZE][SIZE];
} matrix;

static void add_scaled(float *restrict sum, float scale, const float *restrict values) {
    for (int i = 0; i < SIZE; i++)
        sum[i] += scale * values[i];
}

static double dot(const float *a, const float *b) {
    double sum = 0;
    for (int i = 0; i < SIZE; i++)
        sum += (double)a[i] * b[i];
    return sum;
}

static void add_outer(matrix *sum, float scale, const float *vector) {
    for (int i = 0; i < SIZE; i++)
        add_scaled(sum->rows[i], scale * vector[i], vector);
}

static void add_covariance(matrix *covariance, const float *features, size_t count) {
    size_t stride = (count - 1) / MOST_MEASURED + 1, measured = (count - 1) / stride + 1;
    float mean[SIZE] = {0}, share = 1 / (float)measured;
    for (size_t i = 0; i < count; i += stride)
        add_scaled(mean, share, features + i * SIZE);
    for (size_t i = 0; i < count; i += stride) {
        float offset[SIZE];
        memcpy(offset, features + i * SIZE, sizeof offset);
        add_scaled(offset, -1, mean);
        add_outer(covariance, share, offset);
    }
}

/* Power iteration, from a fixed start so that the sign is the same for a shape in any pose. The
 * component is then taken out of the matrix. */
static void take_largest_component(matrix *covariance, float *component) {
    e3_random random = {1};
    for (int i = 0; i < SIZE; i++)
        component[i] = (float)e3_random_normal(&random);
    double variance = 0;
    for (int step = 0; step < POWER_STEPS; step++) {
        float product[SIZE] = {0};
        for (int i = 0; i < SIZE; i++)
            add_scaled(product, component[i], covariance->rows[i]);
        variance = sqrt(dot(product, product));
        for (int i = 0; i < SIZE; i++)
            component[i] = variance > 0 ? (float)(product[i] / variance) : 0;
    }
    add_outer(covariance, (float)-variance, component);
}

e3sym_status e3_feature_colors(const float *features, size_t count, uint8_t *colors,
                               e3_task *task) {
    if (!count)
        return E3SYM_OK;
    matrix *covariance = E3_ZEROED(&task->scratch, matrix, 1);
    double *along = E3_NEW(&task->scratch, double, count);
    if (!covariance || !along)
        return e3_out_of_memory(task->error);
    add_covariance(covariance, features, count);
    for (int channel = 0; channel < 3; channel++) {
        float component[SIZE];
        take_largest_component(covariance, component);
        double low = INFINITY, high = -INFINITY;
        for (size_t i = 0; i < count; i++) {
            along[i] = dot(component, features + i * SIZE);
            low = e3_min(low, along[i]);
            high = e3_max(high, along[i]);
        }
        for (size_t i = 0; i < count; i++)
            colors[3 * i + channel] =
                high > low ? (uint8_t)lrint((along[i] - low) / (high - low) * UINT8_MAX) : 0;
    }
    return E3SYM_OK;
}
