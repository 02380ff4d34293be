/* Detection from the caller's arrays to the result: by size, method, shape, threads and kernels.
 * The largest size is the argument, if there is one. */

#include "support/detect.h"
#include "support/forms.h"
#include "support/require.h"
#include "support/timing.h"

#include <string.h>

enum {
    DEFAULT_LARGEST = 10000000,
    USUAL_POINTS = 10000
};

typedef struct {
    const e3_solid *solid;
    e3sym_options options;
} job;

static void detect(void *context) {
    const job *j = context;
    e3sym_result_free(detect_solid(j->solid, &j->options));
}

static e3sym_options on_threads(int threads) {
    e3sym_options options = default_options();
    options.threads = threads;
    return options;
}

/* Prints a row, against the first of its table. */
static void time_row(const char *label, const e3_solid *solid, e3sym_options options,
                     double *baseline) {
    double seconds = seconds_for(detect, &(job){solid, options});
    *baseline = *baseline > 0 ? *baseline : seconds;
    print_timing(label, seconds, *baseline);
}

/* A scan of `points`, or with none a mesh of at least `triangles`. */
static e3_solid posed(const char *name, size_t points, size_t triangles) {
    e3_random random = {7};
    e3_solid solid = make_shape(name, 7);
    pose_randomly(&solid, &random);
    while (solid.triangle_count < triangles)
        subdivide(&solid);
    if (points)
        sample_surface(&solid, points, &random);
    return solid;
}

static void by_size(size_t largest) {
    static const size_t sizes[] = {500, USUAL_POINTS, 100000, 1000000, 10000000};
    for (int is_mesh = 0; is_mesh <= 1; is_mesh++) {
        print_heading(is_mesh ? "An aeroplane as a mesh, on one thread and then two"
                              : "An aeroplane as a scan, on one thread and then two");
        for (size_t i = 0; i < sizeof sizes / sizeof *sizes && sizes[i] <= largest >> (2 * is_mesh);
             i++) {
            e3_solid solid = posed("aeroplane", is_mesh ? 0 : sizes[i], is_mesh ? sizes[i] : 0);
            char label[64];
            snprintf(label, sizeof label, is_mesh ? "%zu triangles" : "%zu points",
                     is_mesh ? solid.triangle_count : solid.point_count);
            double baseline = 0;
            time_row(label, &solid, on_threads(1), &baseline);
            time_row("  on two threads", &solid, on_threads(2), &baseline);
            e3_solid_free(&solid);
        }
    }
}

static void by_method(void) {
    print_heading("A scan of a chair, by method and condition");
    e3_random random = {1};
    e3_solid clean = posed("chair", USUAL_POINTS, 0), noisy = copy_of(&clean);
    e3_solid cluttered = copy_of(&clean), cut = copy_of(&clean), view = posed("chair", 0, 0);
    add_noise(&noisy, 0.02, &random);
    add_clutter(&cluttered, 0.1, &random);
    cut_away(&cut, 0.25, &random);
    keep_one_view(&view, 2048, &random);
    e3sym_options usual = on_threads(1), votes = usual, spectral = usual, partial = usual;
    votes.method = E3SYM_METHOD_E3SYM;
    spectral.method = E3SYM_METHOD_SPECTRAL;
    partial.partial = 1;
    double baseline = 0;
    time_row("auto", &clean, usual, &baseline);
    time_row("e3sym", &clean, votes, &baseline);
    time_row("spectral", &clean, spectral, &baseline);
    time_row("2% noise", &noisy, usual, &baseline);
    time_row("10% clutter", &cluttered, usual, &baseline);
    time_row("a quarter cut away, partial", &cut, partial, &baseline);
    time_row("one view, partial", &view, partial, &baseline);
    e3_solid *solids[] = {&clean, &noisy, &cluttered, &cut, &view};
    for (size_t i = 0; i < sizeof solids / sizeof(e3_solid *); i++)
        e3_solid_free(solids[i]);
}

static void by_shape(void) {
    static const char *const names[] = {"chair",       "plate",   "vase",
                                        "sphere",      "gear:20", "helical-gear:99",
                                        "propeller:5", "Ih",      "blob"};
    for (int is_mesh = 0; is_mesh <= 1; is_mesh++) {
        print_heading(is_mesh ? "The slow tail, as meshes" : "The slow tail, as scans");
        double baseline = 0;
        for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
            e3_solid solid = posed(names[i], is_mesh ? 0 : USUAL_POINTS, 2000);
            time_row(names[i], &solid, on_threads(1), &baseline);
            e3_solid_free(&solid);
        }
    }
}

static void by_kernels(void) {
    static const char *const sets[] = {"avx512", "avx2", "neon", "reference"};
    static const char *const titles[] = {"Kernels, on a scan", "Kernels, on a mesh",
                                         "Kernels, with E3Sym on 512 points"};
    static const size_t points[] = {USUAL_POINTS, 0, 512};
    for (int form = 0; form < 3; form++) {
        print_heading(titles[form]);
        e3_solid solid = posed("table", points[form], 10000);
        e3sym_options options = on_threads(1);
        options.method = form == 2 ? E3SYM_METHOD_E3SYM : E3SYM_METHOD_AUTO;
        double baseline = 0;
        for (size_t i = 0; i < sizeof sets / sizeof *sets; i++) {
            setenv("E3SYM_SIMD", sets[i], 1);
            if (strcmp(e3sym_simd(), sets[i]) == 0)
                time_row(sets[i], &solid, options, &baseline);
        }
        unsetenv("E3SYM_SIMD");
        e3_solid_free(&solid);
    }
}

int main(int count, char **arguments) {
    by_size(count > 1 ? strtoull(arguments[1], NULL, 10) : DEFAULT_LARGEST);
    by_method();
    by_shape();
    by_kernels();
    return EXIT_SUCCESS;
}
