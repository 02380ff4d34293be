/* Each lane holds one point of the leaf, and the neighbours pass by one at a time. */
#include "base/eigen3_lanes.h"
#include "shape/patches.h"

typedef struct {
    vfloat x, y, z;
} lane_points;

/* Lanes past the end repeat the first point. */
static inline lane_points load_points(const e3_kdtree *tree, int first, int end) {
    vint live = vlanes() < end - first;
    return (lane_points){vselect(live, vload(tree->x + first), vsplat(tree->x[first])),
                         vselect(live, vload(tree->y + first), vsplat(tree->y[first])),
                         vselect(live, vload(tree->z + first), vsplat(tree->z[first]))};
}

/* Lowers the squared distances to the nearest points, up to number `rank`, counting from 0. */
static inline void rank_distances(lane_points p, const float *x, const float *y, const float *z,
                                  int count, int rank, vfloat *least) {
    for (int j = 0; j < count; j++) {
        vfloat dx = x[j] - p.x, dy = y[j] - p.y, dz = z[j] - p.z;
        vfloat value = dx * dx + dy * dy + dz * dz;
        for (int k = rank; k > 0; k--)
            least[k] = vmin(least[k], vmax(least[k - 1], value));
        least[0] = vmin(least[0], value);
    }
}

float SIMD_NAME(e3_leaf_spacing)(const e3_kdtree *tree, int leaf) {
    int first = tree->leaf_start[leaf], end = tree->leaf_start[leaf + 1];
    float sum = 0;
    for (int i = first; i < end && end - first >= 4; i += LANES) {
        vfloat least[4] = {vsplat(INFINITY), vsplat(INFINITY), vsplat(INFINITY), vsplat(INFINITY)};
        rank_distances(load_points(tree, i, end), tree->x + first, tree->y + first, tree->z + first,
                       end - first, 3, least);
        sum += vsum(vselect(vlanes() < end - i, vsqrt(least[3]), vsplat(0)));
    }
    return sum / (float)(end - first);
}

/* Appends the points that lie from `inner` up to `range` from the leaf's box. */
static int gather_nearby(const e3_patch_job *job, int leaf, float inner, float range, int count) {
    const e3_kdtree *tree = job->tree;
    vec3f low, high;
    e3_leaf_box(tree, leaf, &low, &high);
    int leaf_count = e3_leaves_around(job, low, high, range);
    for (int k = 0; k < leaf_count; k++) {
        int end = tree->leaf_start[job->leaves[k] + 1];
        for (int i = tree->leaf_start[job->leaves[k]]; i < end; i += LANES) {
            vfloat x = vload(tree->x + i), y = vload(tree->y + i), z = vload(tree->z + i);
            vfloat dx = vmax(vmax(low.x - x, x - high.x), vsplat(0));
            vfloat dy = vmax(vmax(low.y - y, y - high.y), vsplat(0));
            vfloat dz = vmax(vmax(low.z - z, z - high.z), vsplat(0));
            vfloat squared = dx * dx + dy * dy + dz * dz;
            unsigned near = vless_bits(squared, vsplat(range * range)) &
                            ~vless_bits(squared, vsplat(inner * inner)) & ((1U << (end - i)) - 1);
            vcompress(job->nearby.x + count, x, near);
            vcompress(job->nearby.y + count, y, near);
            count += vcompress(job->nearby.z + count, z, near);
        }
    }
    return count;
}

/* The first `close` of the nearby points lie within `range`. As a rule they hold the nearest. */
static void fit_lanes(const e3_patch_job *job, int count, int close, float range, int first,
                      int end) {
    const e3_columns near = job->nearby;
    lane_points p = load_points(job->tree, first, end);
    vfloat least[E3_PATCH_NEIGHBOURS + 1];
    for (int k = 0; k <= E3_PATCH_NEIGHBOURS; k++)
        least[k] = vsplat(E3_LONGEST_REACH * E3_LONGEST_REACH);
    rank_distances(p, near.x, near.y, near.z, close, E3_PATCH_NEIGHBOURS, least);
    if (vgreatest(least[E3_PATCH_NEIGHBOURS]) > range * range)
        rank_distances(p, near.x + close, near.y + close, near.z + close, count - close,
                       E3_PATCH_NEIGHBOURS, least);
    vfloat gap = vsqrt(least[1]), reach = vmax(vsqrt(least[E3_PATCH_NEIGHBOURS]), vsplat(1e-9F));
    vfloat radius = vmax(E3_RADIUS_PER_REACH * reach, vsplat(job->least_radius));
    vfloat inverse = 1 / radius, falloff = inverse * inverse;

    vfloat w = {0}, x = {0}, y = {0}, z = {0}, xx = {0}, yy = {0}, zz = {0}, yz = {0}, xz = {0},
           xy = {0};
    for (int j = 0; j < count; j++) {
        vfloat dx = near.x[j] - p.x, dy = near.y[j] - p.y, dz = near.z[j] - p.z;
        vfloat root = vmax(1 - (dx * dx + dy * dy + dz * dz) * falloff, vsplat(0));
        vfloat weight = root * root, wx = weight * dx, wy = weight * dy, wz = weight * dz;
        w += weight;
        x += wx, y += wy, z += wz;
        xx += wx * dx, yy += wy * dy, zz += wz * dz;
        yz += wy * dz, xz += wx * dz, xy += wx * dy;
    }
    vfloat share = 1 / w, unit = share * falloff;
    vfloat mx = x * share, my = y * share, mz = z * share;
    vfloat diagonal[3] = {(xx - x * mx) * unit, (yy - y * my) * unit,
                          job->dimensions == 2 ? vsplat(1) : (zz - z * mz) * unit};
    vfloat off_diagonal[3] = {(yz - y * mz) * unit, (xz - x * mz) * unit, (xy - x * my) * unit};
    e3_eigen3_lanes eigen = e3_eigen3_of_lanes(diagonal, off_diagonal);
    vfloat spread[3];
    for (int k = 0; k < 3; k++)
        spread[k] = radius * vsqrt(vmax(eigen.values[k], vsplat(0)));
    const vfloat *normal = eigen.vectors[2];
    for (int i = 0; i < LANES && first + i < end; i++)
        job->patches[job->tree->source[first + i]] =
            (e3_patch){{mx[i], my[i], mz[i]},
                       {normal[0][i], normal[1][i], normal[2][i]},
                       spread[0][i],
                       spread[1][i],
                       spread[2][i],
                       gap[i],
                       reach[i],
                       w[i]};
}

void SIMD_NAME(e3_leaf_patches)(const e3_patch_job *job, int leaf, float range) {
    int close = gather_nearby(job, leaf, 0, range, 0), end = job->tree->leaf_start[leaf + 1];
    int count = job->least_radius > range
                    ? gather_nearby(job, leaf, range, job->least_radius, close)
                    : close;
    for (int first = job->tree->leaf_start[leaf]; first < end; first += LANES)
        fit_lanes(job, count, close, range, first, end);
}
