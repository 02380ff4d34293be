/* How often detection is right on generated partial scans, and how honest its confidence is. */
#include "support/damaged.h"
#include "support/detect.h"
#include "support/require.h"

enum {
    SCANS = 300,
    SHERDS = 200,
    GEARS = 150,
    GEAR_POINTS = 10000,
    BANDS = 4
};

static const double band_floors[BANDS] = {0, 0.5, 0.9, 0.99};

typedef struct {
    int right, count;
} tally;

static void add(tally *t, bool right) {
    t->right += right;
    t->count++;
}

static void print_tally(const char *label, tally t) {
    printf("  %-58s %4d of %4d  %5.1f%%\n", label, t.right, t.count,
           100.0 * t.right / e3_max_int(t.count, 1));
    fflush(stdout);
}

static e3sym_result *detect_partial(const e3_solid *scan, e3sym_method method) {
    e3sym_options options = default_options();
    options.partial = 1;
    options.method = method;
    return detect_solid(scan, &options);
}

static bool is_right(const e3_solid *scan, const e3sym_plane *plane) {
    return plane &&
           is_right_mirror(scan, (vec3){plane->normal[0], plane->normal[1], plane->normal[2]},
                           plane->offset);
}

static void run_mirrors(const char *title, damage kind, e3sym_method method) {
    tally first = {0}, false_claims = {0}, bands[BANDS] = {0};
    for (uint64_t seed = 0; seed < SCANS; seed++) {
        e3_solid scan = make_damaged(kind, seed);
        e3sym_result *result = detect_partial(&scan, method);
        const e3sym_plane *plane;
        bool confident = false;
        for (size_t i = 0; (plane = e3sym_result_plane(result, i)); i++) {
            int band = BANDS - 1;
            while (plane->fit.confidence < band_floors[band])
                band--;
            add(&bands[band], is_right(&scan, plane));
            confident |= plane->fit.confidence > 0.9;
        }
        if (e3_group_size(&scan.group) == 1)
            add(&false_claims, confident);
        else
            add(&first, is_right(&scan, e3sym_result_plane(result, 0)));
        e3sym_result_free(result);
        e3_solid_free(&scan);
    }
    printf("\n%s\n", title);
    print_tally("symmetric shapes whose first plane is right", first);
    if (method != E3SYM_METHOD_AUTO)
        return;
    print_tally("asymmetric shapes with a plane above 0.9", false_claims);
    for (int band = 0; band < BANDS; band++) {
        char label[64];
        snprintf(label, sizeof label, "right planes among those of confidence %.2f to %.2f",
                 band_floors[band], band + 1 < BANDS ? band_floors[band + 1] : 1);
        print_tally(label, bands[band]);
    }
}

static void judge_axis(e3_solid *scan, tally *t) {
    e3sym_result *result = detect_partial(scan, E3SYM_METHOD_AUTO);
    add(t, has_right_axis(scan, result));
    e3sym_result_free(result);
    e3_solid_free(scan);
}

static void run_wheels(void) {
    static e3_solid (*const makers[])(int, uint64_t) = {e3_make_spur_gear, e3_make_helical_gear,
                                                        e3_make_bevel_gear};
    tally sherds = {0}, gears = {0};
    printf("\nRotations: the right order, and the axis within 2 degrees\n");
    for (uint64_t seed = 0; seed < SHERDS; seed++) {
        e3_solid sherd = make_sherd(1000 + seed, 0.002);
        judge_axis(&sherd, &sherds);
    }
    print_tally("a sixth of a pot, with 0.2% noise", sherds);
    for (uint64_t seed = 0; seed < GEARS; seed++) {
        e3_random random = {e3_hash(1000 + seed)};
        e3_solid gear = makers[seed % 3](9 + (int)e3_random_below(&random, 91), seed);
        break_wheel(&gear, GEAR_POINTS, 0.3 + 0.45 * e3_random_uniform(&random), &random);
        add_noise(&gear, seed % 2 ? 0.001 : 0, &random);
        pose_randomly(&gear, &random);
        judge_axis(&gear, &gears);
    }
    print_tally("30% to 75% of a gear of 9 to 99 teeth", gears);
}

int main(void) {
    run_mirrors("Mirrors of broken shapes", DAMAGE_CUT, E3SYM_METHOD_AUTO);
    run_mirrors("Mirrors of single views", DAMAGE_VIEW, E3SYM_METHOD_AUTO);
    run_mirrors("Broken shapes, from the E3Sym votes alone", DAMAGE_CUT, E3SYM_METHOD_E3SYM);
    run_mirrors("Single views, from the E3Sym votes alone", DAMAGE_VIEW, E3SYM_METHOD_E3SYM);
    run_wheels();
    return 0;
}
