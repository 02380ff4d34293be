/* Each lane holds one point of the leaf, and the neighbours pass by one at a time. */
#include "base/eigen3_lanes.h"
#include "shape/patches.h"

enum {
    RANKS = E3_PATCH_NEIGHBOURS,
    CHUNK = 256 /* neighbours whose distances are kept between the two passes */
};
_Static_assert(RANKS == 8, "the sorting network has eight inputs");

/* Lanes past the end repeat the first point. */
static inline vpoint load_points(const e3_kdtree *tree, int first, int end) {
    return vselect_point(
        vlanes() < end - first,
        (vpoint){vload(tree->x + first), vload(tree->y + first), vload(tree->z + first)},
        (vpoint){vsplat(tree->x[first]), vsplat(tree->y[first]), vsplat(tree->z[first])});
}

static inline vpoint offset_to(const e3_columns *near, int j, vpoint p) {
    return (vpoint){near->x[j] - p.x, near->y[j] - p.y, near->z[j] - p.z};
}

static inline void order(vfloat *values, int low, int high) {
    vfloat least = vmin_positive(values[low], values[high]);
    values[high] = vmax_positive(values[low], values[high]);
    values[low] = least;
}

/* Merges eight more into the eight least, with half the comparisons that inserting each would take:
 * Batcher's network sorts them, the lesser of each opposite pair make a bitonic run, and that is
 * sorted. */
static inline void merge_least(vfloat least[RANKS], vfloat more[RANKS]) {
    static const int sort[][2] = {{0, 2}, {1, 3}, {4, 6}, {5, 7}, {0, 4}, {1, 5}, {2, 6},
                                  {3, 7}, {0, 1}, {2, 3}, {4, 5}, {6, 7}, {2, 4}, {3, 5},
                                  {1, 4}, {3, 6}, {1, 2}, {3, 4}, {5, 6}};
#pragma GCC unroll 19
    for (int i = 0; i < 19; i++)
        order(more, sort[i][0], sort[i][1]);
#pragma GCC unroll 8
    for (int k = 0; k < RANKS; k++)
        least[k] = vmin_positive(least[k], more[RANKS - 1 - k]);
#pragma GCC unroll 12
    for (int i = 0; i < 12; i++)
        order(least,
              sort[i < 4   ? i + 4
                   : i < 8 ? i - 4
                           : i][0],
              sort[i < 4   ? i + 4
                   : i < 8 ? i - 4
                           : i][1]);
}

/* Lowers the least squared distances to other points. It reads whole groups of eight. */
static inline void rank_distances(vpoint p, const e3_columns *near, int first, int end,
                                  vfloat least[RANKS], vfloat *kept) {
    for (int j = first; j < end; j += RANKS) {
        vfloat more[RANKS], *group = kept + (unsigned)j % CHUNK;
#pragma GCC unroll 8
        for (int k = 0; k < RANKS; k++) {
            vpoint offset = offset_to(near, j + k, p);
            vfloat squared = group[k] = vdot(offset, offset);
            /* The point's own 0 wraps round to the largest number. */
            more[k] = (vfloat)(((vint)squared - 1) & INT32_MAX);
        }
        merge_least(least, more);
    }
}

float SIMD_NAME(e3_leaf_spacing)(const e3_kdtree *tree, int leaf) {
    int first = tree->leaf_start[leaf], end = tree->leaf_start[leaf + 1];
    const e3_columns points = {0, tree->x, tree->y, tree->z};
    float sum = 0;
    for (int i = first; i < end && end - first >= 4; i += LANES) {
        vfloat least[4] = {vsplat(INFINITY), vsplat(INFINITY), vsplat(INFINITY), vsplat(INFINITY)};
        vpoint p = load_points(tree, i, end);
        for (int j = first; j < end; j++) {
            vpoint offset = offset_to(&points, j, p);
            vfloat squared = vdot(offset, offset);
            for (int k = 3; k > 0; k--)
                least[k] = vmin_positive(least[k], vmax_positive(least[k - 1], squared));
            least[0] = vmin_positive(least[0], squared);
        }
        sum += vsum(vselect(vlanes() < end - i, vsqrt(least[3]), vsplat(0)));
    }
    return sum / (float)(end - first);
}

/* Appends the points that lie from `inner` up to `range` from the leaf's box, and far ones to make
 * whole groups of eight. */
static int gather_nearby(const e3_patch_job *job, int leaf, float inner, float range, int count) {
    const e3_kdtree *tree = job->tree;
    vec3f low, high;
    e3_leaf_box(job->centers, leaf, &low, &high);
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
    for (int k = 0; k < RANKS; k++)
        e3_columns_set(&job->nearby, count + k, (vec3f){1e9F, 0, 0});
    return (count + RANKS - 1) / RANKS * RANKS;
}

/* A bit for each of up to 64 neighbours that counts for any lane. They come in groups of eight. */
static inline uint64_t any_within(const vfloat *squares, int count, vfloat limit) {
    uint64_t bits = 0;
    for (int j = count - RANKS; j >= 0; j -= RANKS)
#pragma GCC unroll 8
        for (int k = RANKS - 1; k >= 0; k--)
            bits += bits + (vless_bits(squares[j + k], limit) != 0);
    return bits;
}

/* The first `close` of the nearby points lie within `range`. As a rule they hold the nearest. */
static void fit_lanes(const e3_patch_job *job, int count, int close, float range, int first,
                      int end) {
    const e3_columns near = job->nearby;
    vpoint p = load_points(job->centers, first, end);
    vfloat least[RANKS], squares[CHUNK];
    for (int k = 0; k < RANKS; k++)
        least[k] = vsplat(E3_LONGEST_REACH * E3_LONGEST_REACH);
    rank_distances(p, &near, 0, close, least, squares);
    if (count > close && vgreatest(least[RANKS - 1]) > range * range)
        rank_distances(p, &near, close, count, least, squares);
    vfloat gap = vsqrt(least[0]), reach = vmax(vsqrt(least[RANKS - 1]), vsplat(1e-9F));
    vfloat radius = vmax(E3_RADIUS_PER_REACH * reach, vsplat(job->least_radius));
    vfloat inverse = 1 / radius, falloff = inverse * inverse;

    vfloat w = {0}, x = {0}, y = {0}, z = {0}, xx = {0}, yy = {0}, zz = {0}, yz = {0}, xz = {0},
           xy = {0};
    for (int start = 0; start < count; start += CHUNK) {
        int size = e3_min_int(count - start, CHUNK);
        for (int j = count > CHUNK ? 0 : close; j < size; j++) {
            vpoint d = offset_to(&near, start + j, p);
            squares[j] = vdot(d, d);
        }
        for (int word = 0; word < size; word += 64)
            for (uint64_t bits =
                     any_within(squares + word, e3_min_int(size - word, 64), radius * radius);
                 bits; bits &= bits - 1) {
                int j = word + __builtin_ctzll(bits);
                vfloat root = vmax(1 - squares[j] * falloff, vsplat(0));
                vpoint d = vscaled(offset_to(&near, start + j, p), root);
                w += root * root;
                x += root * d.x, y += root * d.y, z += root * d.z;
                xx += d.x * d.x, yy += d.y * d.y, zz += d.z * d.z;
                yz += d.y * d.z, xz += d.x * d.z, xy += d.x * d.y;
            }
    }
    vfloat share = 1 / w, unit = share * falloff;
    vfloat mx = x * share, my = y * share, mz = z * share;
    e3_eigen3_lanes eigen = e3_eigen3_of_lanes(
        &(e3_symmetric_lanes){(xx - x * mx) * unit, (yy - y * my) * unit,
                              job->dimensions == 2 ? vsplat(1) : (zz - z * mz) * unit,
                              (yz - y * mz) * unit, (xz - x * mz) * unit, (xy - x * my) * unit});
    vfloat spread[3];
    for (int k = 0; k < 3; k++)
        spread[k] = radius * vsqrt(vmax(eigen.values[k], vsplat(0)));
    const vpoint normal = eigen.vectors[2];
    for (int i = 0; i < LANES && first + i < end; i++)
        job->patches[job->centers->source[first + i]] =
            (e3_patch){{mx[i], my[i], mz[i]},
                       {normal.x[i], normal.y[i], normal.z[i]},
                       spread[0][i],
                       spread[1][i],
                       spread[2][i],
                       gap[i],
                       reach[i],
                       w[i]};
}

void SIMD_NAME(e3_leaf_patches)(const e3_patch_job *job, int leaf, float range) {
    int close = gather_nearby(job, leaf, 0, range, 0), end = job->centers->leaf_start[leaf + 1];
    int count = job->least_radius > range
                    ? gather_nearby(job, leaf, range, job->least_radius, close)
                    : close;
    for (int first = job->centers->leaf_start[leaf]; first < end; first += LANES)
        fit_lanes(job, count, close, range, first, end);
}
