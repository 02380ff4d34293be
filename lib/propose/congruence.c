/* Symmetries of a point set that need not hold for all of it, from a few points that correspond.
 *
 * Two points give the mirror between them. A triangle and a congruent one give two isometries, one
 * of each hand, as in RANSAC (Fischler and Bolles, 1981); in the plane a segment does. Several
 * triangles are tried, so that one of them has three points with partners. Each guess is scored on
 * a few probes, and given up as soon as it falls behind. */
#include "propose/congruence.h"

#include "base/select.h"
#include "propose/point_guesses.h"
#include "shape/marks.h"

#include <string.h>

enum {
    MOST = E3SYM_MAX_DIMENSIONS,
    PAIRED_POINTS = 96,
    TRIED_PAIRS = 160,
    KEPT_MIRRORS = 6,
    MIRROR_PROBES = 64,
    MOST_IMAGES = 256, /* of a corner */
    CORNER_TRIALS = 6,
    TRIED_TRIANGLES = 4096, /* for each base */
    KEPT_MOVES = 16,
    MOVE_PROBES = 32
};

/* ---- Mirrors between two points ---- */

static const double same_cosine = 0.98, origin[MOST] = {0};

typedef struct {
    int a, b;
    double cost;
} pair;

typedef struct {
    double normal[MOST], cost;
} mirror;

/* Far apart, which fixes the normal well, and equally far from the centroid. */
static int likely_pairs(const e3_point_set *set, int most, pair *pairs) {
    int count = 0, points = e3_min_int(set->count, PAIRED_POINTS);
    for (int a = 0; a < points; a++)
        for (int b = 0; b < a; b++) {
            double squared =
                e3_squared_distance(e3_point_at(set, a), e3_point_at(set, b), set->dimensions);
            double cost = (fabs(set->radii[a] - set->radii[b]) + 0.02) / sqrt(squared);
            if (squared > 0 && e3_marks_match(set->marks[a], set->marks[b]))
                E3_INSERT_SORTED(pairs, count, most, ((pair){a, b, cost}), .cost, <);
        }
    return count;
}

/* It stops once past `bound`. */
static double mirror_cost(const e3_point_set *set, const double *normal, double bound) {
    int probes = e3_min_int(set->count, MIRROR_PROBES);
    double sum = 0;
    e3_motion motion;
    e3_motion_mirror(&motion, set->dimensions, normal, origin);
    for (int i = 0; i < probes && sum <= bound; i++)
        sum += e3_points_partner(set, &motion, e3_points_probe(set, i, probes), 1).distance;
    return sum;
}

/* Keeps the cheapest, cheapest first, and of two that are alike only the cheaper. */
static void try_mirror(const e3_point_set *set, mirror *list, int *count, mirror next) {
    int place = *count;
    for (int i = *count - 1; i >= 0; i--)
        if (fabs(e3_dot(list[i].normal, next.normal, set->dimensions)) > same_cosine)
            place = i;
    place = e3_min_int(place, KEPT_MIRRORS - 1);
    double bound = place < *count ? list[place].cost : INFINITY;
    next.cost = mirror_cost(set, next.normal, bound);
    if (next.cost >= bound)
        return;
    *count += place == *count;
    for (; place > 0 && list[place - 1].cost > next.cost; place--)
        list[place] = list[place - 1];
    list[place] = next;
}

e3sym_status e3_guess_mirrors(const e3_search *search, e3_guesses *guesses) {
    const e3_point_set *set = search->cloud->points;
    int n = set->dimensions, count = 0;
    pair pairs[TRIED_PAIRS];
    mirror best[KEPT_MIRRORS], next = {.cost = 0};
    for (int axis = 0; axis < n; axis++) {
        memcpy(next.normal, set->axes[axis], sizeof next.normal);
        try_mirror(set, best, &count, next);
    }
    int pair_count = likely_pairs(set, TRIED_PAIRS, pairs);
    for (int i = 0; i < pair_count; i++) {
        const double *a = e3_point_at(set, pairs[i].a), *b = e3_point_at(set, pairs[i].b);
        for (int axis = 0; axis < n; axis++)
            next.normal[axis] = a[axis] - b[axis];
        e3_orthonormalize(next.normal, n, NULL, 0);
        try_mirror(set, best, &count, next);
    }
    for (int i = 0; i < count; i++) {
        e3_motion motion;
        e3_motion_mirror(&motion, n, best[i].normal, origin);
        E3_TRY(e3_guesses_add(guesses, &motion, search->task));
    }
    return E3SYM_OK;
}

/* ---- Congruent triangles ---- */

typedef struct {
    const e3_congruence *c;
    int corner_count, trials;
    vec3 corners[3], middle;
    mat3 frame;
    int image_counts[3], images[3][MOST_IMAGES], chosen[3];
} placing;

static int corner_count(const e3_point_set *set) {
    return set->dimensions == 2 || set->rank < 2 ? 2 : 3;
}

/* Its y changes the hand, and stays in the plane of a set of two dimensions. */
static mat3 frame_of(const placing *p, const vec3 *corners, vec3 *middle) {
    vec3 a = corners[0], b = corners[1];
    vec3 c = p->corner_count == 2 ? vec3_scale(vec3_add(a, b), 0.5) : corners[2];
    *middle = vec3_scale(vec3_add(vec3_add(a, b), c), 1.0 / 3);
    return mat3_frame(vec3_sub(b, a),
                      p->c->sets.onto->dimensions == 2 ? (vec3){0, 0, 1} : vec3_sub(c, a));
}

/* Of a few points drawn, each corner is the farthest from the span of the earlier ones. */
bool e3_draw_corners(e3_congruence *c, e3_random *random) {
    const e3_point_set *set = c->sets.from;
    for (int k = 0; k < corner_count(set); k++) {
        double best = 0;
        for (int trial = 0; trial < (k ? CORNER_TRIALS : 2) || (best == 0 && trial < 64); trial++) {
            int index = (int)e3_random_below(random, (uint32_t)set->count);
            vec3 first = k ? e3_point_vec3(set, c->corners[0]) : (vec3){0, 0, 0};
            vec3 way = vec3_sub(e3_point_vec3(set, index), first);
            if (k == 2)
                way =
                    vec3_across(way, vec3_unit(vec3_sub(e3_point_vec3(set, c->corners[1]), first)));
            bool can_go =
                c->sets.likes ? c->sets.likes[index] >= 0 : set->peer_ranges[index].count > 1;
            if (can_go && vec3_length(way) > e3_max(best, 1e-6)) {
                best = vec3_length(way);
                c->corners[k] = index;
            }
        }
        if (best == 0)
            return false;
    }
    return true;
}

static void list_near_images(placing *p, int k, int like) {
    const e3_point_set *set = p->c->sets.onto;
    e3_peer_range range = set->peer_ranges[like];
    int *count = &p->image_counts[k];
    double reach = 2;
    do {
        *count = 0;
        for (int i = range.first; i < range.first + range.count && *count < MOST_IMAGES; i++)
            if (vec3_distance(e3_point_vec3(set, set->peers[i]), p->corners[k]) < reach)
                p->images[k][(*count)++] = set->peers[i];
        reach *= 0.7;
    } while (*count == MOST_IMAGES);
}

/* The peers that are nearest in radius come first. */
static void list_images(placing *p, int k, int like) {
    const e3_congruence *c = p->c;
    const e3_point_set *set = c->sets.onto;
    e3_peer_range range = set->peer_ranges[like];
    const int32_t *peers = set->peers + range.first;
    double radius = c->sets.from->radii[c->corners[k]] * c->sets.ratio;
    int inner = e3_peers_within(set, range, radius), outer = inner - 1;
    for (int i = 0; i < MOST_IMAGES; i++) {
        double above = outer >= 0 ? set->radii[peers[outer]] - radius : INFINITY;
        double below = inner < range.count ? radius - set->radii[peers[inner]] : INFINITY;
        if (e3_min(above, below) > c->window)
            return;
        int next = peers[above < below ? outer-- : inner++];
        if (e3_marks_match(set->marks[next], set->marks[like]))
            p->images[k][p->image_counts[k]++] = next;
    }
}

static void try_both_hands(placing *p) {
    vec3 images[3], middle;
    for (int k = 0; k < 3; k++)
        images[k] = e3_point_vec3(p->c->sets.onto, p->chosen[k]);
    mat3 frame = frame_of(p, images, &middle);
    for (int hand = 0; hand < 2; hand++, frame.row[1] = vec3_scale(frame.row[1], -1)) {
        mat3 linear = mat3_multiply(mat3_transposed(frame), p->frame);
        if (!p->c->take(p->c->context,
                        &(e3_isometry){linear, vec3_sub(middle, mat3_apply(linear, p->middle))}))
            p->trials = 0;
    }
    p->trials--;
}

static void place_corner(placing *p, int k) {
    const e3_point_set *set = p->c->sets.onto;
    double sides[3] = {0}, slack = p->c->slack;
    for (int j = 0; j < k; j++)
        sides[j] = vec3_distance(p->corners[j], p->corners[k]);
    for (int i = 0; i < p->image_counts[k] && p->trials > 0; i++) {
        int image = p->chosen[k] = p->images[k][i];
        bool fits = true;
        for (int j = 0; fits && j < k; j++) {
            double squared = e3_squared_distance(e3_point_at(set, p->chosen[j]),
                                                 e3_point_at(set, image), set->dimensions);
            fits = squared < e3_square(sides[j] + slack) &&
                   squared > e3_square(e3_max(sides[j] - slack, 0));
        }
        if (fits && k < 2 && k + 1 < p->corner_count)
            place_corner(p, k + 1);
        else if (fits)
            try_both_hands(p);
    }
}

void e3_place_corners(const e3_congruence *c) {
    placing p = {.c = c, .corner_count = corner_count(c->sets.from), .trials = TRIED_TRIANGLES};
    for (int k = 0; k < p.corner_count; k++) {
        p.corners[k] = e3_set_pair_point(&c->sets, c->corners[k]);
        (c->nearby ? list_near_images : list_images)(&p, k,
                                                     e3_set_pair_like(&c->sets, c->corners[k]));
    }
    p.frame = frame_of(&p, p.corners, &p.middle);
    place_corner(&p, 0);
}

/* ---- Those that are symmetries ---- */

typedef struct {
    e3_isometry move;
    double cost; /* the mean miss, in caps */
} scored_move;

typedef struct {
    const e3_point_set *set;
    const e3_group *known;
    double cap;    /* a point that lands farther has no partner */
    double window; /* by how much a partner's radius may differ, as the centroid is off centre */
    double most_cost;
    int count;
    scored_move best[KEPT_MOVES];
} shortlist;

/* The stride is a prime above the number of probes, so it takes inner and outer ones in turn. */
static double move_cost(const shortlist *c, const e3_isometry *move, double bound) {
    int probes = e3_min_int(c->set->count, MOVE_PROBES);
    double sum = 0;
    for (int i = 0; i < probes; i++) {
        int index = e3_points_probe(c->set, (i * 37 + 5) % probes, probes);
        sum += e3_points_moved_partner(c->set, move, index, c->cap).distance / c->cap;
        if (sum > bound * (i + 1) + 1.5)
            return INFINITY;
    }
    return sum / probes;
}

/* Keeps the cheapest, cheapest first, and of two that are alike only the cheaper. */
static bool try_move(void *context, const e3_isometry *move) {
    shortlist *c = context;
    double slack = 2 * c->cap;
    e3_group group;
    if (vec3_length(move->shift) > c->window)
        return true;
    double bound = c->count == KEPT_MOVES ? c->best[KEPT_MOVES - 1].cost : c->most_cost;
    scored_move next = {*move, move_cost(c, move, bound)};
    if (next.cost >= bound || !e3_group_of_isometry(move, slack, &group) ||
        e3_group_contains(c->known, &group, slack))
        return true;
    int place = e3_min_int(c->count, KEPT_MOVES - 1);
    for (int i = c->count - 1; i >= 0; i--) {
        double apart = 0;
        for (int row = 0; row < 3; row++)
            apart += vec3_distance(c->best[i].move.linear.row[row], move->linear.row[row]);
        place = apart < 3 * slack ? i : place;
    }
    if (place < c->count && c->best[place].cost <= next.cost)
        return true;
    c->count += place == c->count;
    for (; place > 0 && c->best[place - 1].cost > next.cost; place--)
        c->best[place] = c->best[place - 1];
    c->best[place] = next;
    return true;
}

e3sym_status e3_guess_by_congruence(const e3_search *search, const e3_group *known,
                                    double unmatched, e3_guesses *guesses) {
    const e3_point_set *set = search->cloud->points;
    /* Unmatched points lie up to half a diameter out, and a move doubles the centroid's shift. */
    shortlist c = {.set = set,
                   .known = known,
                   .cap = e3_min(0.07, set->peer_spacing / 2),
                   .most_cost = 0.5 + unmatched / 2};
    c.window = unmatched + c.cap / 2;
    /* Enough that all but one time in 200, some base has only matched corners. */
    int bases = (int)ceil(log(0.005) / log(1 - pow(1 - unmatched, set->dimensions)));
    e3_random random = {1};
    e3_congruence triangle = {e3_set_on_itself(set), .slack = c.cap / 2, .window = c.window,
                              .take = try_move, .context = &c};
    for (int base = 0; base < bases; base++)
        if (e3_draw_corners(&triangle, &random))
            e3_place_corners(&triangle);
    for (int i = 0; i < c.count; i++) {
        e3_motion motion;
        e3_points_motion(set, &c.best[i].move, &motion);
        E3_TRY(e3_guesses_add(guesses, &motion, search->task));
    }
    return E3SYM_OK;
}
