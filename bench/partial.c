/* How often plain detection is right on generated scans, and how honest its confidence is. */
#include "fit/search.h"
#include "support/damaged.h"
#include "support/detect.h"
#include "support/require.h"

enum {
    SCANS = 300,
    SHERDS = 100,
    GEARS = 90,
    GEAR_POINTS = 10000,
    BANDS = 4
};

static const double band_floors[BANDS + 1] = {0, 0.5, 0.9, 0.99, 1};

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

static bool is_right(const e3_solid *scan, const e3sym_plane *plane) {
    return plane &&
           is_right_mirror(scan, (vec3){plane->normal[0], plane->normal[1], plane->normal[2]},
                           plane->offset);
}

/* The papers' methods look for no damage unless they are told of it. */
static void run_mirrors(const char *title, damage kind, e3sym_method method, tally bands[BANDS]) {
    tally first = {0}, named = {0}, false_claims = {0};
    e3sym_options options = default_options();
    options.method = method;
    options.partial = method != E3SYM_METHOD_AUTO;
    for (uint64_t seed = 0; seed < SCANS; seed++) {
        e3_random random = {e3_hash(seed)};
        e3_solid scan = make_object(seed);
        damage_randomly(&scan, kind, &random);
        e3sym_result *result = scan.point_count > 300 ? detect_solid(&scan, &options) : NULL;
        const e3sym_plane *plane = result ? e3sym_result_plane(result, 0) : NULL;
        if (plane && bands) {
            int band = BANDS - 1;
            while (plane->fit.confidence < band_floors[band])
                band--;
            add(&bands[band], is_right(&scan, plane));
        }
        if (result && e3_group_size(&scan.group) == 1) {
            add(&false_claims, e3sym_result_overall(result)->order != 1);
        } else if (result && e3_group_has_mirror(&scan.group)) {
            add(&first, is_right(&scan, plane));
            add(&named, is_right(&scan, plane) && e3sym_result_overall(result)->order != 1);
        }
        e3sym_result_free(result);
        e3_solid_free(&scan);
    }
    printf("\n%s\n", title);
    print_tally("objects with a mirror whose first plane is right", first);
    print_tally("the same, and named in the overall group", named);
    print_tally("objects with no symmetry that are given one", false_claims);
}

static void judge_axis(e3_solid *scan, tally t[2]) {
    e3sym_options options = default_options();
    for (options.partial = 0; options.partial < 2; options.partial++) {
        e3sym_result *result = detect_solid(scan, &options);
        add(&t[options.partial], has_right_axis(scan, result));
        e3sym_result_free(result);
    }
    e3_solid_free(scan);
}

static void run_wheels(void) {
    static e3_solid (*const makers[])(int, uint64_t) = {e3_make_spur_gear, e3_make_helical_gear,
                                                        e3_make_bevel_gear};
    tally sherds[2] = {0}, gears[2] = {0};
    printf("\nRotations: the right order, and the axis within 2 degrees\n");
    for (uint64_t seed = 0; seed < SHERDS; seed++) {
        e3_solid sherd = make_sherd(1000 + seed, 0.002);
        judge_axis(&sherd, sherds);
    }
    print_tally("a sixth of a pot, with 0.2% noise", sherds[0]);
    print_tally("the same, with --partial", sherds[1]);
    for (uint64_t seed = 0; seed < GEARS; seed++) {
        e3_random random = {e3_hash(1000 + seed)};
        e3_solid gear = makers[seed % 3](9 + (int)e3_random_below(&random, 91), seed);
        break_wheel(&gear, GEAR_POINTS, 0.3 + 0.45 * e3_random_uniform(&random), &random);
        add_noise(&gear, seed % 2 ? 0.001 : 0, &random);
        pose_randomly(&gear, &random);
        judge_axis(&gear, gears);
    }
    print_tally("30% to 75% of a gear of 9 to 99 teeth", gears[0]);
    print_tally("the same, with --partial", gears[1]);
}

int main(void) {
    static const char *const titles[DAMAGES] = {"Broken", "One view", "With extra things", "Whole"};
    run_wheels();
    tally bands[BANDS] = {0};
    for (damage kind = 0; kind < DAMAGES; kind++)
        run_mirrors(titles[kind], kind, E3SYM_METHOD_AUTO, bands);
    printf("\nRight first planes, by their confidence\n");
    for (int band = 0; band < BANDS; band++) {
        char label[32];
        snprintf(label, sizeof label, "%.2f to %.2f", band_floors[band], band_floors[band + 1]);
        print_tally(label, bands[band]);
    }
    run_mirrors("Broken, from the E3Sym votes alone", DAMAGE_CUT, E3SYM_METHOD_E3SYM, NULL);
    run_mirrors("Broken, from the spectral alignments alone", DAMAGE_CUT, E3SYM_METHOD_SPECTRAL,
                NULL);
    return 0;
}
