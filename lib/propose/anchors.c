/* Finding symmetries by where they send a few anchor points.
 *
 * An isometry about the centroid is fixed by the images of points that span the set. An image has
 * its anchor's mark and radius, and its distances to the other images, so anchors that few points
 * resemble leave few choices to try. */
#include "base/select.h"
#include "propose/point_guesses.h"
#include "shape/marks.h"

#include <string.h>

enum {
    MOST = E3SYM_MAX_DIMENSIONS,
    ANCHOR_TRIALS = 512,
    MOST_IMAGES = 2048, /* of one anchor; the largest finite group has half as many elements */
    MOST_LOOSE_IMAGES = 128,
    MOST_STEPS = 1 << 23, /* each is one distance or, at QUERY_STEPS, one search for a partner */
    QUERY_STEPS = 32,
    SCREEN_PROBES = 48,
    FINGERPRINT = 8
};

typedef struct {
    const e3_search *search;
    const e3_point_set *set;
    e3_guesses *guesses;
    double reach;
    int depth, anchors[MOST], image_counts[MOST], chosen[MOST];
    e3_ranked *images[MOST];  /* by unlikeness */
    double basis[MOST][MOST]; /* orthonormal, from the anchors in turn */
    double leverage;          /* by how much an anchor's error may grow at the farthest point */
    int steps_left;
} backtracking;

/* The peers of a point whose radii are within reach of its own. */
static e3_peer_range shell_of(const backtracking *h, int index) {
    e3_peer_range all = h->set->peer_ranges[index];
    double radius = h->set->radii[index], reach = h->reach + 1e-6;
    int first = e3_peers_within(h->set, all, radius + reach);
    return (e3_peer_range){all.first + first, e3_peers_within(h->set, all, radius - reach) - first};
}

static double height_of(backtracking *h, int index, int level, double *direction) {
    memcpy(direction, e3_point_at(h->set, index), (size_t)h->set->dimensions * sizeof *direction);
    return e3_orthonormalize(direction, h->set->dimensions, h->basis, level);
}

/* Prefers a point far from the span of the earlier anchors, in a thinly peopled shell. */
static void choose_anchor(backtracking *h, int level) {
    const e3_point_set *set = h->set;
    double best = -1, best_height = 0, direction[MOST];
    for (int i = 0, step = 1 + set->count / ANCHOR_TRIALS; i < set->count; i++) {
        /* Off the stride, a point is looked at only while the set seems flat. */
        if (i % step && best_height > set->radii[0] / 8)
            continue;
        double height = height_of(h, i, level, direction), merit = height * height * height;
        if (merit <= best || (i % step && merit < 8 * best))
            continue;
        merit /= 1 + shell_of(h, i).count;
        if (merit > best) {
            best = merit;
            best_height = height;
            h->anchors[level] = i;
        }
    }
    double height = height_of(h, h->anchors[level], level, h->basis[level]);
    h->leverage += set->radii[0] / e3_max(height, 1e-9) / h->depth;
}

/* The mean distance to the nearest points. Above three dimensions shadows do not give it. */
static double fingerprint(const e3_point_set *set, int index) {
    e3_neighbour found[FINGERPRINT];
    vec3f shadow = e3_point_shadow(set, e3_point_at(set, index));
    int count =
        set->dimensions > 3 ? 0 : e3_kdtree_k_nearest(&set->tree, shadow, FINGERPRINT, 2, found);
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += sqrt((double)found[i].squared_distance) / count;
    return sum;
}

/* The anchor itself comes first. Where a shell holds too many, its neighbourhood picks among them.
 */
static e3sym_status list_images(backtracking *h, int level, int most) {
    const e3_point_set *set = h->set;
    int anchor = h->anchors[level], count = 0;
    double radius = set->radii[anchor];
    e3_peer_range shell = shell_of(h, anchor);
    e3_ranked *images = h->images[level] =
        E3_NEW(&h->search->task->scratch, e3_ranked, shell.count + 1);
    if (!images)
        return e3_out_of_memory(h->search->task->error);
    bool crowded = shell.count > most;
    double own = crowded ? fingerprint(set, anchor) : 0;
    images[count++] = (e3_ranked){-1, anchor};
    for (int k = shell.first; k < shell.first + shell.count; k++) {
        int i = set->peers[k];
        if (i != anchor && e3_marks_match(set->marks[i], set->marks[anchor]))
            images[count++] = (e3_ranked){
                fabs(set->radii[i] - radius) + (crowded ? fabs(fingerprint(set, i) - own) : 0), i};
    }
    e3_sort_ranked(images, count);
    h->image_counts[level] = e3_min_int(count, most);
    return E3SYM_OK;
}

static bool keeps_distances(backtracking *h, int level, int index) {
    const e3_point_set *set = h->set;
    int n = set->dimensions;
    for (int k = 0; k < level; k++, h->steps_left--) {
        double before = e3_squared_distance(e3_point_at(set, h->anchors[k]),
                                            e3_point_at(set, h->anchors[level]), n);
        double after =
            e3_squared_distance(e3_point_at(set, h->chosen[k]), e3_point_at(set, index), n);
        if (index == h->chosen[k] || fabs(sqrt(before) - sqrt(after)) > 1.5 * h->reach)
            return false;
    }
    return true;
}

/* Completes an orthonormal basis from the principal axes, shortest first. */
static void complete_basis(const e3_point_set *set, double (*basis)[MOST], int count) {
    for (int axis = set->dimensions - 1; axis >= 0 && count < set->dimensions; axis--) {
        memcpy(basis[count], set->axes[axis], sizeof *basis);
        count += e3_orthonormalize(basis[count], set->dimensions, basis, count) > 0.2;
    }
}

/* With one direction left over, both of its signs are tried. */
static e3sym_status try_images(backtracking *h, bool *found) {
    const e3_point_set *set = h->set;
    int n = set->dimensions;
    double target[MOST][MOST];
    for (int k = 0; k < h->depth; k++) {
        memcpy(target[k], e3_point_at(set, h->chosen[k]), (size_t)n * sizeof **target);
        if (e3_orthonormalize(target[k], n, target, k) < 1e-9)
            return E3SYM_OK;
    }
    complete_basis(set, target, h->depth);
    for (int side = 0; side < (h->depth == n - 1 ? 2 : 1); side++) {
        e3_motion motion;
        e3_motion_identity(&motion, n);
        for (int i = 0; i < n; i++)
            for (int j = 0; j < n; j++) {
                motion.linear[i][j] = side ? -2 * target[n - 1][i] * h->basis[n - 1][j] : 0;
                for (int k = 0; k < n; k++)
                    motion.linear[i][j] += target[k][i] * h->basis[k][j];
            }
        double cap = h->reach * (1 + e3_min(h->leverage, 4) / 2);
        int landed = e3_points_land_within(
            set, &motion, e3_min(cap, e3_max(h->reach, set->peer_spacing / 3)), SCREEN_PROBES);
        h->steps_left -= QUERY_STEPS * (1 + landed);
        if (landed == SCREEN_PROBES) {
            E3_TRY(e3_guesses_add(h->guesses, &motion, h->search->task));
            *found = true;
        }
    }
    return E3SYM_OK;
}

/* Above three dimensions a group can be vast. There, once an anchor has moved, one way of placing
 * the later ones is enough: these are the coset representatives of a chain of stabilisers. */
static e3sym_status place(backtracking *h, int level, bool moved, bool *found) {
    if (level == h->depth)
        return try_images(h, found);
    for (int i = 0; i < h->image_counts[level] && h->steps_left > 0; i++) {
        int index = h->images[level][i].index;
        bool below = false;
        h->steps_left--;
        if (!keeps_distances(h, level, index))
            continue;
        h->chosen[level] = index;
        E3_TRY(place(h, level + 1, moved || i > 0, &below));
        *found |= below;
        if (below && moved && h->set->dimensions > 3)
            break;
    }
    return E3SYM_OK;
}

e3sym_status e3_guess_by_anchors(const e3_search *search, double reach, e3_guesses *guesses) {
    const e3_point_set *set = search->cloud->points;
    bool loose = reach > 2 * search->cloud->tolerance, found = false;
    backtracking h = {.search = search,
                      .set = set,
                      .guesses = guesses,
                      .reach = reach,
                      .depth = e3_min_int(set->rank, set->dimensions - 1),
                      .steps_left = loose ? MOST_STEPS / 16 : MOST_STEPS};
    for (int level = 0; level < h.depth; level++) {
        choose_anchor(&h, level);
        E3_TRY(list_images(&h, level, loose ? MOST_LOOSE_IMAGES : MOST_IMAGES));
    }
    complete_basis(set, h.basis, h.depth);
    return place(&h, 0, false, &found);
}
