#include "base/options.h"

#include "base/error.h"
#include "base/ranges.h"
#include "base/sized.h"

#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdbool.h>

enum {
    MOST_REGIONS = 64
};

static const e3sym_options defaults = {
    .size = sizeof defaults,
    .refine = 1,
    .sample_count = 512,
    .patch_size = 32,
    .patch_radius = {0.3, 0.5},
    .cluster_distance = 0.05,
    .frame_averaging = 1,
    .error_limit = 4e-4,
};

const char *e3sym_version(void) {
    return E3SYM_VERSION;
}

void e3sym_options_init(e3sym_options *options, size_t size) {
    e3_sized_init(options, size, &defaults, sizeof defaults);
}

e3sym_status e3_options_read(const e3sym_options *theirs, e3sym_options *ours, e3sym_error *error) {
    *ours = defaults;
    E3_TRY(e3_sized_read(theirs, ours, sizeof *ours, "e3sym_options", error));
    const e3_range ranges[] = {
        {"threads", ours->threads, 0, INT_MAX},
        {"kind", ours->kind, E3SYM_KIND_AUTO, E3SYM_KIND_DISCRETE},
        {"method", ours->method, E3SYM_METHOD_AUTO, E3SYM_METHOD_SPECTRAL},
        {"tolerance", ours->tolerance, 0, 1},
        {"within", ours->within, 0, DBL_MAX},
        {"region_count", (double)ours->region_count, 0, ours->regions ? MOST_REGIONS : 0},
        {"sample_count", ours->sample_count, 16, E3_MAX_SAMPLE_COUNT},
        {"patch_size", ours->patch_size, 4, E3_MAX_PATCH_SIZE},
        {"patch_radius", ours->patch_radius[0], 0.001, 1},
        {"patch_radius", ours->patch_radius[1], 0.001, 1},
        {"cluster_distance", ours->cluster_distance, 0.001, 1},
        {"cluster_size", ours->cluster_size, 0, INT_MAX},
        {"clustering", ours->clustering, E3SYM_CLUSTER_SYMGROUP, E3SYM_CLUSTER_MEAN_SHIFT},
        {"error_limit", ours->error_limit, 0, 1},
        {"inlier_ratio", ours->inlier_ratio, 0, 1},
    };
    E3_TRY(e3_check_ranges(ranges, sizeof ranges / sizeof *ranges, error));
    if (ours->sensor && !isfinite(ours->sensor[0] + ours->sensor[1] + ours->sensor[2]))
        return e3_fail(error, E3SYM_ERROR_ARGUMENT, "the sensor's position is not finite");
    if (ours->up && !isnormal(fabs(ours->up[0]) + fabs(ours->up[1]) + fabs(ours->up[2])))
        return e3_fail(error, E3SYM_ERROR_ARGUMENT, "the up direction is zero or not finite");
    if (ours->within > 0 && ours->tolerance > 0)
        return e3_fail(error, E3SYM_ERROR_ARGUMENT,
                       "give a tolerance or a length within which to match, but not both");
    for (size_t i = 0; ours->regions && i < ours->region_count; i++) {
        const e3sym_region *region = &ours->regions[i];
        bool valid = region->radius >= 0 && isfinite(region->radius);
        for (int axis = 0; axis < 3; axis++)
            valid &= region->low[axis] <= region->high[axis];
        if (!valid)
            return e3_fail(
                error, E3SYM_ERROR_ARGUMENT,
                "region %zu needs a radius that is not negative, and its low corner first", i + 1);
    }
    return E3SYM_OK;
}
