#include "shape/frame.h"

#include "base/eigen3.h"
#include "base/parallel.h"
#include "base/random.h"
#include "index/diameter.h"
#include "shape/shape.h"

#include <float.h>

enum {
    WITNESSES = 31,
    DIAMETER_ENDS = 128,
    PARALLEL_POINTS = 8192
};

static double median(double *values, int count) {
    for (int i = 1; i < count; i++)
        for (int j = i; j > 0 && values[j] < values[j - 1]; j--) {
            double lower = values[j];
            values[j] = values[j - 1];
            values[j - 1] = lower;
        }
    return values[count / 2];
}

/* A mesh is its corners, not the points that no triangle uses. */
static size_t entry_count(const e3sym_shape *shape) {
    return shape->triangle_count ? 3 * shape->triangle_count : shape->point_count;
}

static bool read_entry(const e3sym_shape *shape, size_t entry, vec3 *point) {
    size_t index = shape->triangle_count ? shape->triangles[entry] : entry;
    *point = e3_shape_point(shape, index);
    return e3_shape_uses(shape, index);
}

/* Without squares, which would overflow. */
static double widest_offset(vec3 a, vec3 b) {
    return e3_max(fabs(a.x - b.x), e3_max(fabs(a.y - b.y), fabs(a.z - b.z)));
}

static int draw_witnesses(const e3sym_shape *shape, vec3 *points) {
    e3_random random = {0};
    size_t entries = entry_count(shape);
    int count = 0;
    for (int draw = 0; draw < 8 * WITNESSES && count < WITNESSES; draw++)
        count += read_entry(shape, e3_random_bits(&random) % entries, &points[count]);
    for (size_t entry = 0; entry < entries && count < WITNESSES; entry++)
        count += read_entry(shape, entry, &points[count]);
    return count;
}

e3sym_status e3_frame_guess(const e3sym_shape *shape, e3_frame *frame, e3sym_error *error) {
    vec3 points[WITNESSES];
    int count = draw_witnesses(shape, points);
    if (!count)
        return e3_fail(error, E3SYM_ERROR_SHAPE, "the shape has no point that is finite%s",
                       shape->weights ? " and has a weight" : "");
    double x[WITNESSES], y[WITNESSES], z[WITNESSES], offsets[WITNESSES];
    for (int i = 0; i < count; i++) {
        x[i] = points[i].x;
        y[i] = points[i].y;
        z[i] = points[i].z;
    }
    vec3 center = {median(x, count), median(y, count), median(z, count)}, point;
    for (int i = 0; i < count; i++)
        offsets[i] = widest_offset(points[i], center);
    double size = median(offsets, count);
    for (size_t entry = 0; size == 0 && entry < entry_count(shape); entry++)
        if (read_entry(shape, entry, &point))
            size = widest_offset(point, center);
    if (size == 0)
        return e3_fail(error, E3SYM_ERROR_SHAPE, "all the points are equal");
    if (size < 1e-290 || size > 1e290)
        return e3_fail(error, E3SYM_ERROR_LIMIT, "the shape's size must be from 1e-290 to 1e290");
    *frame = (e3_frame){{center.x, center.y, center.z}, size, mat3_identity()};
    return E3SYM_OK;
}

e3sym_status e3_frame_settle(e3_frame *frame, const vec3f *points, int count,
                             const e3_moments *moments, int dimensions, e3_frame *change,
                             e3_task *task) {
    vec3 mean = e3_moments_mean(moments), center = e3_frame_outward(frame, mean);
    *change = (e3_frame){{mean.x, mean.y, mean.z}, 0, mat3_identity()};
    if (dimensions == 3)
        change->turn = e3_eigen3_of(e3_moments_covariance(moments)).vectors;
    E3_TRY(e3_diameter(points, count, DIAMETER_ENDS, &change->diameter, task));
    if (change->diameter < FLT_MIN)
        return e3_fail(task->error, E3SYM_ERROR_SHAPE, "all the points are equal");
    *frame = (e3_frame){{center.x, center.y, center.z},
                        frame->diameter * change->diameter,
                        mat3_multiply(change->turn, frame->turn)};
    return E3SYM_OK;
}

typedef struct {
    const e3_frame *change;
    vec3f *points;
} reframing;

static void reframe(const void *context, int first, int count) {
    const reframing *job = context;
    const e3_frame step = *job->change;
    vec3f *points = job->points + first;
    for (int i = 0; i < count; i++)
        points[i] = vec3_narrow(e3_frame_inward(&step, vec3_widen(points[i])));
}
E3_WIDEN(reframe)

void e3_frame_apply(const e3_frame *change, vec3f *points, int count, const e3_task *task) {
    e3_parallel(E3_WIDEST(task->simd, reframe), &(reframing){change, points}, count,
                PARALLEL_POINTS, task->threads);
}
