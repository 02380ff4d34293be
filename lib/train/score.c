/* The F-score and the symmetry distance error of the paper's section 4.2. */
#include "base/sized.h"
#include "e3sym.h"
#include "fit/landing.h"
#include "propose/e3sym/planes.h"
#include "propose/e3sym/samples.h"
#include "shape/shape.h"
#include "train/corpus.h"

enum {
    PROBES = 1024,
    MOST_PLANES = 32 /* lines 30 degrees apart number fewer */
};

static const double threshold_step = 0.01, error_limit = 4e-4;
static const float anywhere = 1e3F;
static const e3sym_score nothing = {.size = sizeof nothing};

void e3sym_score_init(e3sym_score *score, size_t size) {
    e3_sized_init(score, size, &nothing, sizeof nothing);
}

/* Along the input's own axes. A mesh's box covers the vertices that its faces use. */
static e3_box box_of(const e3sym_shape *shape) {
    e3_box box = e3_box_empty();
    size_t count = shape->triangle_count ? 3 * shape->triangle_count : shape->point_count;
    for (size_t i = 0; i < count; i++) {
        size_t point = shape->triangle_count ? shape->triangles[i] : i;
        if (e3_shape_uses(shape, point))
            e3_box_add(&box, e3_shape_point(shape, point));
    }
    return box;
}

static e3sym_status check_planes(const double *numbers, size_t count, e3sym_error *error) {
    if (count && !numbers)
        return e3_fail(error, E3SYM_ERROR_ARGUMENT, "a list of planes is NULL");
    for (const double *plane = numbers; count--; plane += 4) {
        double length = vec3_length((vec3){plane[0], plane[1], plane[2]});
        if (!(length > 0) || !isfinite(length) || !isfinite(plane[3] / length))
            return e3_fail(error, E3SYM_ERROR_ARGUMENT,
                           "a plane is not finite, or its normal is zero");
    }
    return E3SYM_OK;
}

/* In the paper's coordinates, where the box is centred and its diagonal is 1. */
static e3_plane plane_in(e3_box box, const double *numbers) {
    vec3 normal = {numbers[0], numbers[1], numbers[2]};
    double offset = (numbers[3] + vec3_dot(normal, e3_box_center(box))) / vec3_length(normal);
    return (e3_plane){vec3_unit(normal), offset / e3_box_unit(box)};
}

/* Equation 13. */
static double distance_error(const e3sym_cloud *cloud, e3_box box, e3_plane plane) {
    const e3_surface *surface = cloud->surface;
    vec3 point = vec3_step(e3_box_center(box), -plane.offset * e3_box_unit(box), plane.normal);
    vec3 normal = mat3_apply(cloud->frame.turn, plane.normal);
    e3_isometry mirror =
        e3_isometry_about(mat3_mirror(normal), e3_frame_inward(&cloud->frame, point));
    int count = e3_min_int(PROBES, surface->count);
    double sum = 0;
    for (int i = 0; i < count; i++) {
        vec3f moved;
        e3_foot foot;
        e3_find_feet(surface, &mirror, &surface->surfels[i].point, 0, 1, anywhere, 0, &moved,
                     &foot);
        sum += foot.squared_distance;
    }
    return sum / count * e3_square(cloud->frame.diameter / e3_box_unit(box));
}

static void count_matches(e3sym_score *score, e3_box box, const e3_plane *found, int found_count,
                          const double *truth, size_t truth_count) {
    double nearest_truth[MOST_PLANES];
    for (int i = 0; i < found_count; i++)
        nearest_truth[i] = INFINITY;
    for (size_t j = 0; j < truth_count; j++) {
        double nearest_found = INFINITY;
        for (int i = 0; i < found_count; i++) {
            double distance = e3_plane_distance(found[i], plane_in(box, truth + 4 * j));
            nearest_found = e3_min(distance, nearest_found);
            nearest_truth[i] = e3_min(distance, nearest_truth[i]);
        }
        for (int t = 0; t < E3SYM_SCORE_THRESHOLDS; t++)
            score->false_negatives[t] += nearest_found > threshold_step * (t + 1);
    }
    for (int i = 0; i < found_count; i++)
        for (int t = 0; t < E3SYM_SCORE_THRESHOLDS; t++) {
            bool hit = nearest_truth[i] <= threshold_step * (t + 1);
            score->true_positives[t] += hit;
            score->false_positives[t] += !hit;
        }
}

/* With nothing to find and nothing found, nothing is wrong. */
static double f_score_of(const e3sym_score *score) {
    double sum = 0;
    for (int t = 0; t < E3SYM_SCORE_THRESHOLDS; t++) {
        double right = 2 * (double)score->true_positives[t];
        double wrong = (double)(score->false_positives[t] + score->false_negatives[t]);
        sum += wrong > 0 ? right / (right + wrong) : 1;
    }
    return sum / E3SYM_SCORE_THRESHOLDS;
}

e3sym_status e3sym_score_add(e3sym_score *score, const e3sym_shape *shape, const double *found,
                             size_t found_count, const double *truth, size_t truth_count,
                             e3sym_error *error) {
    if (!score || score->size < sizeof *score)
        return e3_fail(error, E3SYM_ERROR_ARGUMENT, "the score is not from e3sym_score_init");
    E3_TRY(check_planes(found, found_count, error));
    E3_TRY(check_planes(truth, truth_count, error));
    e3sym_shape own;
    E3_TRY(e3_shape_read(shape, &own, error));
    e3sym_cloud *cloud;
    E3_TRY(e3_surface_cloud(&own, &cloud, error));
    e3_box box = box_of(&own);
    e3_plane kept[MOST_PLANES];
    int count = 0;
    for (size_t i = 0; i < found_count && count < MOST_PLANES; i++) {
        e3_plane plane = plane_in(box, found + 4 * i);
        if (e3_plane_is_near_any(plane, kept, count))
            continue;
        double sde = distance_error(cloud, box, plane);
        score->valid_firsts += i == 0 && sde <= error_limit;
        score->sde += (sde - score->sde) / (double)++score->planes;
        kept[count++] = plane;
    }
    e3sym_cloud_free(cloud);
    count_matches(score, box, kept, count, truth, truth_count);
    score->shapes++;
    score->f_score = f_score_of(score);
    return E3SYM_OK;
}
