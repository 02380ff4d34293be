/* Each operation beside detection, on scans and meshes from small to huge. The largest size is the
 * argument, if there is one. */
#include "support/operations.h"
#include "support/detect.h"
#include "support/forms.h"
#include "support/require.h"
#include "support/timing.h"

enum {
    WIDTH = 1800,
    HEIGHT = 600,
    DEFAULT_LARGEST = 1000000
};

typedef struct {
    e3sym_shape shape;
    e3sym_symmetry symmetry;
    double *distances;
    int64_t *partners;
    uint8_t *pixels;
} subject;

static void detect(void *context) {
    e3sym_result_free(detect_shape(&((subject *)context)->shape, NULL));
}

static void align(void *context) {
    subject *s = context;
    REQUIRE_OK(e3sym_align(&s->shape, &s->symmetry, NULL, NULL, (double[16]){0}, &error));
}

static void deviation(void *context) {
    subject *s = context;
    REQUIRE_OK(e3sym_deviation(&s->shape, &s->symmetry, NULL, s->distances, NULL, &error));
}

static void pairs(void *context) {
    subject *s = context;
    REQUIRE_OK(e3sym_pairs(&s->shape, &s->symmetry, NULL, s->partners, s->distances, &error));
}

static void symmetrize(void *context) {
    subject *s = context;
    e3sym_repair *repair;
    REQUIRE_OK(e3sym_symmetrize(&s->shape, &s->symmetry, E3SYM_BLEND_AVERAGE, NULL, NULL, &repair,
                                &error));
    e3sym_repair_free(repair);
}

static void complete(void *context) {
    subject *s = context;
    e3sym_repair *repair;
    REQUIRE_OK(e3sym_complete(&s->shape, &s->symmetry, NULL, &repair, &error));
    e3sym_repair_free(repair);
}

static void render(void *context) {
    subject *s = context;
    REQUIRE_OK(e3sym_render(&s->shape, s->symmetry.result, WIDTH, HEIGHT, NULL, s->pixels, &error));
}

static void diameter(void *context) {
    REQUIRE_OK(e3sym_diameter(&((subject *)context)->shape, NULL, &(double){0}, &error));
}

static void label(void *context) {
    e3sym_bop *bop;
    REQUIRE_OK(e3sym_bop_create(&((subject *)context)->shape, NULL, &bop, &error));
    e3sym_bop_free(bop);
}

static void time_all(const e3_solid *solid, const e3sym_result *result) {
    static const struct {
        const char *name;
        timed_fn *run;
    } rows[] = {{"align", align},       {"deviation", deviation},
                {"pairs", pairs},       {"symmetrize", symmetrize},
                {"complete", complete}, {"render", render},
                {"diameter", diameter}, {"bop", label}};
    subject s = {e3_solid_shape(solid), symmetry_of(result),
                 calloc(solid->point_count, sizeof(double)),
                 calloc(solid->point_count, sizeof(int64_t)), calloc(3, (size_t)WIDTH * HEIGHT)};
    REQUIRE(s.distances && s.partners && s.pixels);
    char title[96];
    snprintf(title, sizeof title, "A pot as a %s of %zu points",
             solid->triangle_count ? "mesh" : "cut scan", solid->point_count);
    print_heading(title);
    double baseline = seconds_for(detect, &s);
    print_timing("detect", baseline, baseline);
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++)
        if (rows[i].run != label || solid->triangle_count)
            print_timing(rows[i].name, seconds_for(rows[i].run, &s), baseline);
    free(s.distances);
    free(s.partners);
    free(s.pixels);
}

int main(int argc, char **argv) {
    size_t largest = argc > 1 ? strtoul(argv[1], NULL, 10) : DEFAULT_LARGEST;
    e3_random random = {1};
    e3_solid mesh = make_shape("pot", 1);
    e3sym_result *result = detect_solid(&mesh, NULL);
    const size_t sizes[] = {500, 50000, largest};
    for (int i = 0; i < 3; i++) {
        e3_solid scan = copy_of(&mesh);
        sample_surface(&scan, sizes[i] * 10 / 9, &random);
        cut_away(&scan, 0.1, &random);
        time_all(&scan, result);
        e3_solid_free(&scan);
    }
    for (int i = 0; i < 3; i++) {
        while (2 * mesh.point_count < sizes[i])
            subdivide(&mesh);
        e3_solid bent = copy_of(&mesh);
        for (size_t k = 0; k < bent.point_count; k++)
            bent.points[k].x += 0.004 * sin(9 * bent.points[k].z);
        time_all(&bent, result);
        e3_solid_free(&bent);
    }
    e3sym_result_free(result);
    e3_solid_free(&mesh);
    return EXIT_SUCCESS;
}
