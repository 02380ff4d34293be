/* A pass for each level of reads keeps many of them in flight at once. */
#include "fit/icp_lanes.h"
#include "fit/overlap.h"

enum {
    BATCH = 64
};

typedef struct {
    vfloat matched, weight, squares, exposed[2];
    e3_lane_step step;
} lane_sums;

/* What a batch of probes finds where it lands. */
typedef struct {
    float moved[3][BATCH], depth[BATCH];
    int32_t cell[BATCH], pixel[BATCH], point[BATCH], normal[BATCH];
} landing;

static inline vpoint unpack(vint packed) {
    const int field = (1 << E3_PACKED_BITS) - 1;
    return (vpoint){vto_float(packed & field), vto_float(packed >> E3_PACKED_BITS & field),
                    vto_float(packed >> 2 * E3_PACKED_BITS)};
}

static inline vint cell_along(const e3_nearest_grid *grid, int axis, vfloat place) {
    return vtruncate(vclamp((place - grid->low[axis]) * E3_GRID_CELLS_PER_UNIT, 0,
                            (float)(grid->size[axis] - 1)));
}

static inline void find_pixels(const e3_camera *camera, vpoint moved, int i, landing *found) {
    vpoint along = vturned(camera->axes, moved);
    vfloat shrink =
        1 / vmax(1 + (float)camera->viewpoint.nearness * along.z, vsplat(E3_LEAST_DISTANCE));
    vint x = vtruncate(vclamp(along.x * shrink + camera->middle[0], 0, E3_CAMERA_PIXELS - 1));
    vint y = vtruncate(vclamp(along.y * shrink + camera->middle[1], 0, E3_CAMERA_PIXELS - 1));
    vstore_int(found->pixel + i, y * E3_CAMERA_PIXELS + x);
    vstore(found->depth + i, along.z);
}

static inline void land(const e3_overlap_job *job, int first, int count, landing *found) {
    const e3_nearest_grid *grid = &job->partial->grid;
    const e3_camera *camera = job->partial->camera;
    for (int i = 0; i < count; i += LANES) {
        vpoint moved = vturned(job->linear,
                               vload_point(&job->partial->probes->point[0][job->first + first + i],
                                           E3_PARTIAL_PROBES));
        moved = (vpoint){moved.x + job->shift[0], moved.y + job->shift[1], moved.z + job->shift[2]};
        vstore(found->moved[0] + i, moved.x);
        vstore(found->moved[1] + i, moved.y);
        vstore(found->moved[2] + i, moved.z);
        vint row = cell_along(grid, 2, moved.z) * grid->size[1] + cell_along(grid, 1, moved.y);
        vstore_int(found->cell + i, row * grid->size[0] + cell_along(grid, 0, moved.x));
        if (camera)
            find_pixels(camera, moved, i, found);
    }
    for (int i = 0; i < count; i++) {
        found->cell[i] = job->nearest ? job->nearest[first + i] : grid->cells[found->cell[i]];
        int sample = found->cell[i] & ((1 << E3_PARTIAL_BITS) - 1);
        found->point[i] = grid->points[sample];
        found->normal[i] = grid->normals[sample];
    }
    for (int i = 0; camera && i < count; i++)
        memcpy(&found->pixel[i], camera->depths[found->pixel[i]], sizeof *found->pixel);
}

static inline void sum_lanes(const e3_overlap_job *job, const landing *found, int i, int probe,
                             bool stepping, lane_sums *sums) {
    const e3_partial *partial = job->partial;
    const e3_probes *probes = partial->probes;
    const e3_nearest_grid *grid = &partial->grid;
    const vfloat zero = vsplat(0);
    vpoint point = vload_point(&probes->point[0][probe], E3_PARTIAL_PROBES);
    vpoint own_normal = vload_point(&probes->normal[0][probe], E3_PARTIAL_PROBES);
    vpoint moved = vload_point(&found->moved[0][i], BATCH);
    vpoint moved_normal = vturned(job->linear, own_normal);
    vint near = vload_int(found->cell + i) != E3_NO_SAMPLE;
    vpoint fields = unpack(vload_int(found->point + i));
    vpoint offset = vdifference(moved, (vpoint){grid->low[0] + grid->step[0] * fields.x,
                                                grid->low[1] + grid->step[1] * fields.y,
                                                grid->low[2] + grid->step[2] * fields.z});
    vpoint normal =
        vscaled(unpack(vload_int(found->normal + i)), vsplat(1 / E3_PACKED_NORMAL_SCALE));
    normal = (vpoint){normal.x - 1, normal.y - 1, normal.z - 1};
    vfloat height = vdot(offset, normal), distance = vsqrt(vdot(offset, offset));
    float width = job->look.width;
    vfloat rough = vload(probes->rough + probe), level = vramp(height * height, width * width, 0);
    vfloat agreement = vabs(vdot(moved_normal, normal)) + E3_ROUGH_ALLOWANCE * rough;
    vfloat match = vselect(near,
                           level * level * vramp(distance, 1.2F * job->reach, 0.85F * job->reach) *
                               vramp(agreement, E3_NORMALS_DIFFER, E3_NORMALS_AGREE),
                           zero);
    vfloat turn = (1 - vdot(own_normal, moved_normal)) * 0.5F;
    vpoint travel = vdifference(moved, point);
    vfloat weight = match * vmax(vramp(vsqrt(vdot(travel, travel)), E3_UNMOVED, E3_MOVED),
                                 E3_CROSSING_WORTH * (1 - turn) * (1 - rough));
    sums->matched += weight * (1 - E3_SLIDING_LOSS * vload(probes->plain + probe) *
                                       vramp(turn, E3_SLIDING_TURN, 0));
    sums->weight += weight;
    sums->squares += weight * height * height;
    if (partial->camera) {
        vint depths = vload_int(found->pixel + i);
        vfloat depth = vload(found->depth + i), unit = vsplat(1 / E3_DEPTH_STEPS_PER_UNIT);
        vfloat front = vto_float(((depths & 0xffff) ^ 0x8000) - 0x8000) * unit - depth;
        vfloat back = vto_float(depths >> 16) * unit + depth;
        vfloat miss = vselect(near, vramp(distance, 0, 3 * width), vsplat(1)) * (1 - match);
        sums->exposed[0] += vselect(front > width, miss, zero);
        sums->exposed[1] += vselect(back > width, miss, zero);
        vint pulled = near & (match < 0.5F) & (front > E3_PULL_CLEARANCE);
        if (!(partial->camera->viewpoint.sureness > E3_SURE_SIDE))
            pulled &= back > E3_PULL_CLEARANCE;
        vpoint outward = vscaled(offset, 1 / (distance + 1e-9F));
        weight = vselect(pulled, vsplat(E3_PULL), weight);
        normal = vselect_point(pulled, outward, normal);
        height = vselect(pulled, vmax(distance - (float)partial->surface->spacing, zero), height);
    }
    if (stepping)
        e3_lane_step_add(&sums->step, job->linear, point, moved, normal, height, weight);
}

e3_overlap_sums SIMD_NAME(e3_sum_overlap)(const e3_overlap_job *job, e3_pose_step *step) {
    lane_sums sums = {0};
    for (int first = 0; first < job->look.probes; first += BATCH) {
        int count = e3_min_int(job->look.probes - first, BATCH);
        landing found;
        land(job, first, count, &found);
        for (int i = 0; i < count; i += LANES)
            sum_lanes(job, &found, i, job->first + first + i, step, &sums);
    }
    if (step)
        e3_lane_step_merge(step, &sums.step);
    return (e3_overlap_sums){vsum(sums.matched),
                             vsum(sums.weight),
                             vsum(sums.squares),
                             {vsum(sums.exposed[0]), vsum(sums.exposed[1])}};
}

void SIMD_NAME(e3_grid_splat)(const e3_nearest_grid *grid, const float place[3], int32_t sample) {
    e3_splat_rows(grid, place, sample);
}
