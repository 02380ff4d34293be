/* Point sets: time a point as a set grows, and the spectral method beside the default. */
#include "base/motion.h"
#include "base/random.h"
#include "support/detect.h"
#include "support/require.h"
#include "support/timing.h"

typedef struct {
    e3sym_shape shape;
    e3sym_options options;
} job;

static void detect(void *context) {
    const job *j = context;
    e3sym_result *result = detect_shape(&j->shape, &j->options);
    REQUIRE(j->options.method == E3SYM_METHOD_SPECTRAL ||
            e3sym_result_summary(result)->order == 48);
    e3sym_result_free(result);
}

/* Orbits of Oh, through a ball or on its skin, where all the radii are equal. */
static double seconds_a_point(size_t orbits, bool hollow, e3sym_method method) {
    e3_group group = {E3_OH, 0, mat3_identity(), {0, 0, 0}};
    e3_random random = {1};
    size_t size = (size_t)e3_group_size(&group);
    double *points = malloc(3 * orbits * size * sizeof *points);
    REQUIRE(points);
    for (size_t orbit = 0; orbit < orbits; orbit++) {
        double radius = hollow ? 1 : cbrt(e3_random_uniform(&random));
        vec3 seed = vec3_scale(e3_random_direction(&random), radius);
        for (size_t i = 0; i < size; i++) {
            e3_isometry move = e3_group_element(&group, (int)i);
            vec3_store(e3_move(&move, seed), 3, points + 3 * (orbit * size + i));
        }
    }
    job j = {.options = default_options()};
    e3sym_shape_init(&j.shape, sizeof j.shape);
    j.shape.points = points;
    j.shape.point_count = orbits * size;
    j.options.kind = E3SYM_KIND_DISCRETE;
    j.options.method = method;
    double seconds = seconds_for(detect, &j);
    free(points);
    return seconds / (double)j.shape.point_count;
}

int main(void) {
    static const char *const titles[] = {"A ball, time a point", "A shell, time a point",
                                         "A ball by the spectral method, time a point"};
    double baseline = 0;
    for (int kind = 0; kind < 3; kind++) {
        print_heading(titles[kind]);
        for (size_t orbits = 2; orbits <= 2000; orbits *= 10) {
            char label[32];
            (void)snprintf(label, sizeof label, "%zu points", 48 * orbits);
            double seconds = seconds_a_point(orbits, kind == 1,
                                             kind == 2 ? E3SYM_METHOD_SPECTRAL : E3SYM_METHOD_AUTO);
            baseline = baseline > 0 ? baseline : seconds;
            print_timing(label, seconds, baseline);
        }
    }
    return 0;
}
