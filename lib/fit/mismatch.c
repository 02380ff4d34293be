/* The samples that a symmetry takes off the surface are joined into connected regions, and each is
 * read by its border:
 *
 *   its image starts where the surface ends, or is hidden from the camera    its partner is missing
 *   it hardly touches the rest                                               it is extra
 *   its image covers a smaller region that strays too                        one feature, or a
 * break anything else                                                            a feature
 */
#include "fit/mismatch.h"

#include "base/moments.h"
#include "base/parallel.h"
#include "base/select.h"
#include "base/sets.h"

enum {
    LEAST_MEMBERS = 3,
    MOST_REGIONS = 96
};

/* A symmetry holds when this share of what can be checked lands within the tolerance. */
static const double landing_share = 0.96;
/* A move that leaves less of a fragment than this to check refutes nothing: what is left is mostly
 * the fringe of the break. A long turn of half a gear leaves 1% to 8%. */
static const double least_checked = 0.15;
/* A sample strays from this gap on, or from this many times the unevenness. */
static const float least_gap = 0.008F, gap_per_unevenness = 4;
/* Random samples of a sheet percolate from 1.2 spacings; at this, few are left out. */
static const float link_spacings = 2;
/* Shares of a region. The first is of the images that land near the surface. */
static const double least_seam = 0.35, most_contact = 0.2, loose_contact = 0.04;
/* Shares of the surface. A swelling and a break face differ only in size. */
static const double least_listed = 0.004, largest_feature = 0.05, largest_extra = 0.45;

/* A face is flat whose depth is under a quarter of its width. */
static const double flat_moments = 0.06;

typedef struct {
    e3_moments places, images;
    double seam, near, contact, conflict, exposed, hidden; /* counts of its members */
    double radius, depth;
    e3sym_exception_kind kind;
    bool unknown, shown; /* it says nothing of the symmetry; a rim or the camera shows why */
    bool covered;        /* by the image of a larger region, which is listed for both */
} region;

typedef struct {
    const e3_partial *partial;
    int count, region_count;
    float link; /* samples this near are neighbours */
    e3_image images[E3_WEIGHED_SAMPLES];
    int32_t parents[E3_WEIGHED_SAMPLES];
    int16_t numbers[E3_WEIGHED_SAMPLES]; /* of their regions, or -1 */
    bool strays[E3_WEIGHED_SAMPLES], touches[E3_WEIGHED_SAMPLES];
    region regions[MOST_REGIONS];
} reading;

static double unevenness_of(const reading *r) {
    float gaps[E3_WEIGHED_SAMPLES];
    int count = 0;
    for (int i = 0; i < r->count; i++)
        if (r->images[i].loose > 0.5F && r->images[i].seam < 0.5F)
            gaps[count++] = r->images[i].gap;
    return count ? e3_quantile(gaps, count, 0.75) : 0;
}

static void link_strays(const void *context, int first, int count) {
    reading *r = *(reading *const *)context;
    (void)first, (void)count;
    const e3_partial *partial = r->partial;
    float x[E3_WEIGHED_SAMPLES], y[E3_WEIGHED_SAMPLES], z[E3_WEIGHED_SAMPLES],
        squares[E3_WEIGHED_SAMPLES];
    float ratio = (float)partial->surface->count / (float)r->count;
    float link = link_spacings * (float)partial->surface->spacing *
                 (partial->dimensions == 2 ? ratio : sqrtf(ratio));
    r->link = link;
    int32_t order[E3_WEIGHED_SAMPLES];
    int strays = 0;
    for (int i = 0, last = r->count; i < r->count; i++) {
        int at = r->strays[i] ? strays++ : --last;
        order[at] = r->parents[i] = i;
        x[at] = partial->surface->points[i].x;
        y[at] = partial->surface->points[i].y;
        z[at] = partial->surface->points[i].z;
    }
    for (int i = 0; i < strays; i++) {
#pragma omp simd
        for (int k = i; k < r->count; k++)
            squares[k] = (x[k] - x[i]) * (x[k] - x[i]) + (y[k] - y[i]) * (y[k] - y[i]) +
                         (z[k] - z[i]) * (z[k] - z[i]);
        bool hidden = r->images[order[i]].sight == E3_SIGHT_HIDDEN;
        for (int start = i + 1; start < strays; start += 32) {
            uint32_t near = 0;
            for (int k = 0, size = e3_min_int(32, strays - start); k < size; k++)
                near |= (uint32_t)(squares[start + k] < link * link) << k;
            for (; near; near &= near - 1) {
                int other = order[start + __builtin_ctz(near)];
                if (hidden == (r->images[other].sight == E3_SIGHT_HIDDEN))
                    e3_unite(r->parents, order[i], other);
            }
        }
        int touching = 0;
#pragma omp simd reduction(+ : touching)
        for (int k = strays; k < r->count; k++)
            touching += 4 * squares[k] < link * link;
        r->touches[order[i]] = touching > 0;
    }
}
E3_WIDEN(link_strays)

static void gather_regions(reading *r) {
    r->region_count = 0;
    for (int i = 0; i < r->count; i++) {
        int root = e3_set_of(r->parents, i);
        if (root == i && r->strays[i] && r->region_count < MOST_REGIONS) {
            r->regions[r->region_count] = (region){0};
            r->numbers[i] = (int16_t)r->region_count++;
        } else {
            r->numbers[i] = (int16_t)(root == i ? -1 : r->numbers[root]);
        }
        if (r->numbers[i] < 0)
            continue;
        const e3_image *image = &r->images[i];
        region *g = &r->regions[r->numbers[i]];
        e3_moments_add(&g->places, vec3_widen(r->partial->surface->points[i]), 1);
        e3_moments_add(&g->images, vec3_widen(image->at), 1);
        g->seam += image->seam;
        g->near += image->nearest < E3_FARTHEST_IMAGE;
        g->contact += r->touches[i];
        g->conflict += image->conflict;
        g->exposed += image->sight == E3_SIGHT_EXPOSED;
        g->hidden += image->sight == E3_SIGHT_HIDDEN;
        g->depth = e3_max(g->depth, image->gap);
    }
    for (int i = 0; i < r->count; i++)
        if (r->numbers[i] >= 0) {
            region *g = &r->regions[r->numbers[i]];
            double distance = vec3_distance(vec3_widen(r->partial->surface->points[i]),
                                            e3_moments_mean(&g->places));
            g->radius = e3_max(g->radius, distance + r->link / 2);
        }
}

static void classify(const reading *r, bool fragment, region *g) {
    double size = g->places.weight;
    bool may_be_missing = 2 * g->exposed < size, alone = 2 * g->conflict < size;
    g->shown = g->hidden > 0 || (may_be_missing && (g->seam > least_seam * (g->near + 1) ||
                                                    (alone && size > largest_extra * r->count)));
    if (g->shown || (may_be_missing && alone && fragment))
        g->kind = E3SYM_EXCEPTION_MISSING;
    else if (g->contact < most_contact * size || (alone && size > largest_feature * r->count))
        g->kind = E3SYM_EXCEPTION_EXTRA;
    else
        g->kind = E3SYM_EXCEPTION_FEATURE;
    g->unknown = g->kind == E3SYM_EXCEPTION_MISSING ||
                 (g->contact < loose_contact * size && size >= LEAST_MEMBERS);
}

/* A bulge and the place that lacks it are two regions, and so are a break face and the part that is
 * still there on the other side. */
static void pair_up(reading *r, region *larger) {
    for (region *g = r->regions; g < r->regions + r->region_count; g++) {
        if (g == larger || g->places.weight > larger->places.weight || g->hidden > 0 ||
            4 * g->conflict < g->places.weight ||
            vec3_distance(e3_moments_mean(&g->places), e3_moments_mean(&larger->images)) >
                larger->radius)
            continue;
        g->covered = true;
        e3_eigen3 shape = e3_eigen3_of(e3_moments_covariance(&g->places));
        bool flat = shape.values[2] < flat_moments * shape.values[1];
        if (flat && larger->places.weight > largest_feature * r->count &&
            3 * g->places.weight > larger->contact && !larger->unknown) {
            larger->kind = E3SYM_EXCEPTION_MISSING;
            larger->unknown = larger->shown = true;
        }
        g->unknown |= larger->kind == E3SYM_EXCEPTION_MISSING;
    }
}

static void list_regions(const reading *r, e3_mismatch *mismatch) {
    mismatch->broken = 0;
    mismatch->exception_count = 0;
    for (const region *g = r->regions; g < r->regions + r->region_count; g++) {
        double share = g->places.weight / r->count;
        mismatch->broken += g->shown ? share : 0;
        if (g->covered || g->places.weight < LEAST_MEMBERS || share < least_listed ||
            mismatch->exception_count == E3_MAX_EXCEPTIONS)
            continue;
        vec3 center = e3_moments_mean(g->kind == E3SYM_EXCEPTION_MISSING ? &g->images : &g->places);
        mismatch->exceptions[mismatch->exception_count++] =
            (e3_exception){g->kind, center, g->radius, share, g->depth};
    }
}

static void measure_gaps(const reading *r, double tolerance, bool fragment, e3_mismatch *mismatch) {
    float gaps[E3_WEIGHED_SAMPLES];
    int known = 0, matched = 0;
    double squares = 0;
    mismatch->largest = 0;
    for (int i = 0; i < r->count; i++) {
        float gap = r->images[i].gap;
        matched += gap <= tolerance;
        if (r->numbers[i] >= 0 ? r->regions[r->numbers[i]].unknown
                               : r->strays[i] && r->images[i].sight == E3_SIGHT_HIDDEN)
            continue;
        gaps[known++] = gap;
        squares += gap * gap;
        mismatch->largest = e3_max(mismatch->largest, gap);
    }
    mismatch->matched = (double)matched / r->count;
    mismatch->rms = sqrt(squares / e3_max_int(known, 1));
    bool tells = known > (fragment && !r->partial->camera ? least_checked * r->count : 0);
    mismatch->need = tells ? e3_quantile(gaps, known, landing_share) : 0;
}

double e3_differing_share(const e3_partial *partial, const e3_isometry *move,
                          const e3_isometry *known) {
    e3_image images[E3_WEIGHED_SAMPLES];
    float conflicts[E3_WEIGHED_SAMPLES]; /* negative for a sample that has found its partner */
    int count = e3_land_images(partial, move, E3_WEIGHED_SAMPLES, images), differing = 0;
    for (int i = 0; i < count; i++)
        conflicts[i] = images[i].gap > least_gap ? images[i].conflict : -1;
    e3_isometry product = e3_isometry_after(*known, *move);
    e3_land_images(partial, &product, E3_WEIGHED_SAMPLES, images);
    for (int i = 0; i < count; i++)
        differing += conflicts[i] >= 0 && images[i].gap > least_gap &&
                     e3_maxf(conflicts[i], images[i].conflict) > 0.5F;
    return (double)differing / count;
}

void e3_find_mismatch(const e3_partial *partial, const e3_isometry *move, double tolerance,
                      int samples, bool fragment, e3_mismatch *mismatch) {
    reading r;
    r.partial = partial;
    r.count = e3_land_images(partial, move, samples, r.images);
    mismatch->unevenness = unevenness_of(&r);
    float limit = e3_maxf(least_gap, gap_per_unevenness * (float)mismatch->unevenness);
    for (int i = 0; i < r.count; i++)
        r.strays[i] = r.images[i].gap > e3_minf(limit, E3_FARTHEST_IMAGE / 2);
    E3_WIDEST(partial->simd, link_strays)(&(reading *){&r}, 0, 1);
    gather_regions(&r);
    for (region *g = r.regions; g < r.regions + r.region_count; g++)
        classify(&r, fragment, g);
    for (region *g = r.regions; g < r.regions + r.region_count; g++)
        if (!g->covered && g->hidden == 0 && g->places.weight >= LEAST_MEMBERS)
            pair_up(&r, g);
    list_regions(&r, mismatch);
    measure_gaps(&r, tolerance, fragment, mismatch);
}
