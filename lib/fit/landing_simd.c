/* The landings of e3_land_on_surface, a probe a lane, for probes without marks. They are used
 * where they are made, so that none is ever stored. */
#include "fit/icp_lanes.h"

enum {
    FIELDS = sizeof(e3_surfel) / sizeof(float)
};

/* The probes and what they land on, as columns of the fields of a surfel. */
typedef struct {
    float linear[3][3];
    float from[FIELDS][E3_LANDING_BATCH], to[FIELDS][E3_LANDING_BATCH];
    float moved[3][E3_LANDING_BATCH];
    int32_t found[E3_LANDING_BATCH]; /* -1 for nothing, and past the last probe */
} batch;

#define FIELD(columns, name) ((columns)[offsetof(e3_surfel, name) / sizeof(float)])

static inline void set_column(float columns[FIELDS][E3_LANDING_BATCH], int i,
                              const e3_surfel *disc) {
    float fields[FIELDS];
    memcpy(fields, disc, sizeof fields);
#pragma GCC unroll 16
    for (int k = 0; k < FIELDS; k++)
        columns[k][i] = fields[k];
}

static void search(const e3_surface_pair *pair, const e3_isometry *move, int first, int count,
                   double cap, batch *b) {
    const e3_surface *onto = pair->onto;
    int padded = (count + LANES - 1) / LANES * LANES;
    vec3f places[E3_LANDING_BATCH] = {{0, 0, 0}}, moved[E3_LANDING_BATCH];
    e3_foot feet[E3_LANDING_BATCH];
    for (int i = 0; i < padded; i++) {
        const e3_surfel *probe = &pair->from[e3_probe_number(pair, first + (i < count ? i : 0))];
        set_column(b->from, i, probe);
        places[i] = probe->point;
    }
    for (int row = 0; row < 3; row++) {
        vec3f narrow = vec3_narrow(move->linear.row[row]);
        memcpy(b->linear[row], &narrow, sizeof narrow);
    }
    e3_find_feet(onto, move, places, sizeof *places, count, e3_search_cap(onto, cap), E3_TOUCHING,
                 moved, feet);
    for (int i = 0; i < padded; i++) {
        int own = i < count ? i : 0, found = e3_max_int(feet[own].index, 0);
        b->found[i] = i < count ? feet[i].index : -1;
        b->moved[0][i] = moved[own].x, b->moved[1][i] = moved[own].y, b->moved[2][i] = moved[own].z;
        set_column(b->to, i,
                   onto->mesh ? &(e3_surfel){.point = feet[own].point,
                                             .normal = onto->mesh->normals[found]}
                              : &onto->surfels[found]);
    }
}

/* As an e3_landing, with `height` along the normal from the target to `moved`. */
typedef struct {
    vpoint from, moved, normal, slip_way;
    vfloat height, slip, variance, distance, tilt;
} landing;

static inline landing land(const e3_surface *surface, const batch *b, int i, float cap) {
    const vfloat zero = vsplat(0);
    landing l = {.from = vload_point(FIELD(b->from, point) + i, E3_LANDING_BATCH),
                 .moved = vload_point(b->moved[0] + i, E3_LANDING_BATCH),
                 .normal = vload_point(FIELD(b->to, normal) + i, E3_LANDING_BATCH)};
    vpoint own = vturned(b->linear, vload_point(FIELD(b->from, normal) + i, E3_LANDING_BATCH));
    vpoint offset = vdifference(l.moved, vload_point(FIELD(b->to, point) + i, E3_LANDING_BATCH));
    vpoint across = vcross(l.normal, own);
    vfloat sine = vsqrt(vdot(across, across)), length = vsqrt(vdot(offset, offset));
    if (surface->mesh) {
        vint on_edge =
            (length > 10 * E3_TOUCHING) & (vabs(vdot(offset, l.normal)) < 0.99F * length);
        l.normal = vselect_point(on_edge, vscaled(offset, 1 / (length + 1e-30F)), l.normal);
        l.height = vdot(offset, l.normal);
        l.distance = length;
        l.tilt = vmin(sine, E3_TILT_PER_DISTANCE * length);
    } else {
        vfloat agreement = vdot(l.normal, own), thickness = vload(FIELD(b->to, thickness) + i);
        vfloat sign = vselect(agreement < 0, vsplat(1), vsplat(-1));
        vpoint mean = vdifference(l.normal, vscaled(own, sign));
        l.normal = vselect_point(vabs(agreement) > E3_ALIKE_COSINE,
                                 vscaled(mean, 1 / vsqrt(vdot(mean, mean) + 1e-30F)), l.normal);
        l.height = vdot(offset, l.normal);
        vpoint sideways = vdifference(offset, vscaled(l.normal, l.height));
        vfloat aside = vsqrt(vdot(sideways, sideways));
        l.slip = vmax(aside - vload(FIELD(b->to, radius) + i), zero);
        l.slip_way = vscaled(sideways, 1 / (aside + 1e-30F));
        vfloat above = vmax(vabs(l.height) - E3_EXPLAINED_DEVIATIONS * thickness, zero);
        vfloat own_thickness = vload(FIELD(b->from, thickness) + i);
        l.variance = thickness * thickness + own_thickness * own_thickness;
        l.distance = vmax(vsqrt(above * above + l.slip * l.slip),
                          length - (float)e3_explained_by_hole(surface->hole));
        l.tilt = vmax(
            sine - vload(FIELD(b->from, roughness) + i) - vload(FIELD(b->to, roughness) + i), zero);
    }
    vint lost = vload_int(b->found + i) < 0;
    l.distance = vselect(lost, vsplat(cap), l.distance);
    l.tilt = vselect(lost, vsplat(1), l.tilt);
    return l;
}

void SIMD_NAME(e3_surface_misses)(const e3_surface_pair *pair, const e3_isometry *move, int first,
                                  int count, double cap, float *distances, float *tilts) {
    batch b;
    search(pair, move, first, count, cap, &b);
    for (int i = 0; i < count; i += LANES) {
        landing l = land(pair->onto, &b, i, (float)cap);
        vstore(distances + i, l.distance);
        vstore(tilts + i, l.tilt);
    }
}

e3_pull SIMD_NAME(e3_surface_pull)(const void *shape, const e3_isometry *move, int first, int count,
                                   double scale) {
    const e3_surface_pair *pair = shape;
    const e3_surface *surface = pair->onto;
    float cap = (float)e3_match_cap(scale), squared = (float)(scale * scale);
    batch b;
    search(pair, move, first, count, cap, &b);
    const batch *found = &b;
    e3_lane_step step = {0};
    vfloat weights = {0}, squares = {0};
    for (int i = 0; i < count; i += LANES) {
        landing l = land(surface, found, i, cap);
        vfloat spread = squared + 2 * l.variance,
               wider = spread + l.height * l.height + l.slip * l.slip;
        vfloat weight = spread * squared / (wider * wider) * (1 - E3_TILT_LOSS * l.tilt);
        weight = vselect(l.distance < cap, weight, vsplat(0));
        e3_lane_step_add(&step, found->linear, l.from, l.moved, l.normal, l.height, weight);
        if (!surface->mesh)
            e3_lane_step_add(&step, found->linear, l.from, l.moved, l.slip_way, l.slip,
                             vselect(l.slip > 0, 0.5F * weight, vsplat(0)));
        weights += weight;
        squares += weight * l.distance * l.distance;
    }
    e3_pull sum = {.weight = vsum(weights), .squares = vsum(squares)};
    e3_lane_step_merge(&sum.step, &step);
    return sum;
}
