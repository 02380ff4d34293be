/* Pictures and volumes: how detection and symmetrize grow with the number of values. */
#include "support/rasters.h"
#include "support/require.h"
#include "support/timing.h"

typedef struct {
    e3sym_raster *raster;
    e3sym_result *result;
} job;

static void detect(void *context) {
    job *j = context;
    e3sym_result_free(j->result);
    j->result = detect_raster(j->raster, NULL);
    REQUIRE(e3sym_result_overall(j->result)->order == 2);
}

static void symmetrize(void *context) {
    const job *j = context;
    e3sym_symmetry symmetry = {.size = sizeof symmetry, .result = j->result};
    e3sym_raster *made;
    REQUIRE_OK(e3sym_raster_symmetrize(j->raster, &symmetry, E3SYM_BLEND_AVERAGE, NULL, NULL, &made,
                                       &error));
    e3sym_raster_free(made);
}

/* A thing with a mirror; in a picture, among things with none. */
static e3sym_raster *subject(int side, bool flat) {
    e3sym_raster *raster = flat ? blank_raster(side * 3 / 2, side, 1, 3, E3SYM_VALUE_UINT8)
                                : blank_raster(side, side, side, 1, E3SYM_VALUE_INT16);
    vec3 middle = {0.5 * side, 0.5 * side, flat ? 0 : 0.5 * side};
    e3_group mirror = e3_group_of_mirror((vec3){3, 1, flat ? 0 : 2}, middle);
    e3_group none = plane_group(1, false, 0, 0.75 * side, 0.5 * side);
    add_spots(raster, 0, &mirror, 40, 0.35 * side, (flat ? 0.012 : 0.03) * side, 120, 1);
    if (flat)
        add_spots(raster, 1, &none, 200, side, 0.012 * side, 80, 2);
    return raster;
}

int main(void) {
    static const int sides[2][3] = {{64, 128, 256}, {400, 1600, 4000}};
    for (int flat = 1; flat >= 0; flat--) {
        print_heading(flat ? "RGB pictures, beside detection in the smallest"
                           : "Volumes, beside detection in the smallest");
        double baseline = 0;
        for (int i = 0; i < 3; i++) {
            job j = {subject(sides[flat][i], flat), NULL};
            char label[64];
            double seconds = seconds_for(detect, &j);
            baseline = i ? baseline : seconds;
            snprintf(label, sizeof label, "detect, %.2f million",
                     1e-6 * (double)e3_raster_count(j.raster));
            print_timing(label, seconds, baseline);
            print_timing("  symmetrize", seconds_for(symmetrize, &j), baseline);
            e3sym_result_free(j.result);
            e3sym_raster_free(j.raster);
        }
    }
    return 0;
}
