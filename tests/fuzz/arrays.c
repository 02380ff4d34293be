/* Fuzzes the array API: a shape and options built from the bytes go through detection, and then
 * through one more call. Each must fail with a message, or give finite numbers.
 *
 * Raw bytes would almost never be symmetric, nor many enough to be a surface, so the first bytes
 * can ask for the points to be copied around a point group, and for the triangles to be sampled. */
#include "base/arena.h"
#include "support/calls.h"
#include "support/detect.h"
#include "support/forms.h"
#include "support/require.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

enum {
    MOST_POINTS = 600
};

typedef struct {
    const uint8_t *next;
    size_t left;
} reader;

/* Past the end it gives 0, which is always the plainest choice. */
static unsigned choose(reader *r, unsigned choices) {
    if (!r->left)
        return 0;
    r->left--;
    return *r->next++ % choices;
}

static double coordinate(reader *r) {
    static const double odd[] = {NAN, INFINITY, 1e300, -1e38, 1e9, 1e-7, 1e-40, 1e-310};
    unsigned byte = choose(r, 256);
    return byte < 8 ? odd[byte] : byte - 128.0;
}

static e3sym_options read_options(reader *r) {
    static const double tolerances[] = {0, 0, 0, 1e-300, 1e-6, 0.003, 0.1, 1};
    static const double radii[] = {0.15, 0.001, 0.5, 1}, sensor[] = {0, 0, 200};
    e3sym_options options = default_options();
    options.threads = 1;
    options.kind = choose(r, 3);
    options.method = choose(r, 3);
    options.tolerance = tolerances[choose(r, 8)];
    options.clustering = choose(r, 3);
    unsigned flags = choose(r, 256);
    options.partial = (flags & 3) == 3;
    options.sensor = flags & 4 ? sensor : NULL;
    options.refine = !(flags & 8);
    options.use_colors = !!(flags & 16);
    options.frame_averaging = !(flags & 32);
    options.sample_count = 16 + (int)choose(r, 100);
    options.patch_size = 4 + (int)choose(r, 30);
    options.patch_radius[0] = radii[choose(r, 4)];
    options.cluster_distance = radii[choose(r, 4)];
    return options;
}

static e3_solid read_solid(reader *r) {
    e3_family family = choose(r, E3_CINFV);
    int order = (family >= E3_CNV ? 2 : 1) + (int)choose(r, 12);
    e3_solid solid = {.group = {family, family < E3_T ? order : 0, mat3_identity(), {0, 0, 0}}};
    double scale = pow(10, (const double[]){0, 0, 0, -30, 30, -150, 150, -3}[choose(r, 8)]);
    double shift = choose(r, 8) == 7 ? 1e12 * scale : 0;
    unsigned triangles = choose(r, 32), samples = 2 * choose(r, 256);

    e3_solid motif = {0};
    for (unsigned i = 0; i < triangles; i++) {
        uint32_t a = choose(r, 256), b = choose(r, 256), c = choose(r, 256);
        e3_solid_add_triangle(&motif, a, b, c);
    }
    while (r->left && motif.point_count < MOST_POINTS) {
        double x = coordinate(r), y = coordinate(r), z = coordinate(r);
        e3_solid_add_point(&motif, (vec3){x, y, z});
    }
    for (size_t i = 0; i < 3 * motif.triangle_count; i++)
        motif.triangles[i / 3][i % 3] %= motif.point_count ? motif.point_count : 1;
    for (int i = 0; i < e3_group_size(&solid.group) && solid.point_count < MOST_POINTS; i++)
        e3_solid_append(&solid, &motif, mat3_scale(e3_group_element(&solid.group, i).linear, scale),
                        (vec3){shift, 0, 0});
    e3_solid_free(&motif);
    if (samples && solid.triangle_count && solid.point_count)
        sample_surface(&solid, samples, &(e3_random){0});
    return solid;
}

/* Reads the same numbers in other ways, and adds labels, weights and colours. */
static void dress(e3sym_shape *shape, unsigned layout, unsigned extras, e3_arena *arena) {
    size_t count = shape->point_count;
    int32_t *labels = E3_NEW(arena, int32_t, count);
    float *weights = E3_NEW(arena, float, count);
    REQUIRE(labels && weights);
    for (size_t i = 0; i < count; i++) {
        labels[i] = (const int32_t[]){0, INT32_MIN, INT32_MAX}[i % (1 + extras / 8 % 3)];
        weights[i] =
            (const float[]){1, 0, 3e38F, 1e-44F}[(i + extras / 64) % (1 + extras / 16 % 4)];
    }
    shape->labels = extras & 1 ? labels : NULL;
    shape->weights = extras & 2 ? weights : NULL;
    shape->colors = extras & 4 ? shape->points : NULL;
    if (layout == 1) {
        shape->dimensions = 2;
        shape->point_stride = sizeof(vec3);
    } else if (layout == 2) {
        shape->scalar = E3SYM_FLOAT32;
    } else if (layout >= 4 && layout <= E3SYM_MAX_DIMENSIONS) {
        shape->dimensions = (int)layout;
        shape->point_count = 3 * count / layout;
    }
}

static void require_sane(e3sym_status status, const trial *t) {
    REQUIRE(status ? status == t->error.status && t->error.message[0] : !t->not_finite);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    reader r = {data, size};
    unsigned next_call = choose(&r, 2 * OPERATION_COUNT);
    unsigned layout = choose(&r, 64), extras = choose(&r, 256);
    trial t = {.options = read_options(&r)};
    e3_solid solid = read_solid(&r);
    e3_arena arena = {0};
    t.shape = e3_solid_shape(&solid);
    dress(&t.shape, layout, extras, &arena);

    e3sym_cloud *cloud;
    e3sym_result *result = NULL;
    e3sym_status status = make_cloud(&t, &cloud);
    if (!status)
        status = e3sym_detect(cloud, NULL, &t.options, &result, &t.error);
    if (!status)
        note_result(&t, result);
    require_sane(status, &t);
    t.result = result;
    if (next_call <= OPERATION_COUNT)
        require_sane((next_call ? operations[next_call - 1].run : call_features)(&t), &t);

    e3sym_result_free(result);
    e3sym_cloud_free(cloud);
    e3_arena_free(&arena);
    e3_solid_free(&solid);
    return 0;
}
