/* A scan has no faces, so it is cut into regions of like normals. Those, and the clumps of small
 * ones that a hole or a pin makes, are its features. They are too ragged to be trusted, and only
 * propose: three that are alike and evenly spaced give a step. The middle one is then walked along
 * it by the common ICP for as long as it lands, and must land again on the even ring or row through
 * those places, and not halfway between them. */
#include "detect/repeats.h"

#include "base/radix_sort.h"
#include "base/sets.h"
#include "fit/icp.h"

#include <stdlib.h>
#include <string.h>

enum {
    LINKS = 10,          /* the nearest samples, which touch one */
    FEWEST_SAMPLES = 16, /* of a feature */
    FITTED = 128,        /* of its samples */
    MOST_VISITORS = 768,
    RIVALS = 8,       /* the nearest features like one, among which its neighbours are sought */
    MOST_FITS = 1000, /* for each way of making features */
    FREE = -1,
    SPENT = -2
};

/* The share of a feature that must land on each repeat. Noise costs a true repeat up to a fifth, as
 * it turns the normals at edges, and a wall too thin for its samples up to a third. */
static const double each_share = 0.6;
/* Of what lands on the others. The gaps of a row find half of one more gap past each end. */
static const double end_share = 0.78;

e3_repeat e3_repeat_through(const vec3 *places, int count, bool ring) {
    e3_repeat r = {.kind = ring ? E3SYM_PATTERN_RING : E3SYM_PATTERN_ROW, .count = count};
    for (int i = 0; i < count; i++)
        r.point = vec3_step(r.point, 1.0 / count, places[i]);
    vec3 sum = {0, 0, 0}; /* a ring's area vector, or a row's slope by least squares */
    for (int i = 0; i < count; i++) {
        vec3 out = vec3_sub(places[i], r.point);
        sum = ring ? vec3_add(sum, vec3_cross(out, vec3_sub(places[(i + 1) % count], r.point)))
                   : vec3_step(sum, (12 * i - 6.0 * (count - 1)) / (count * (e3_square(count) - 1)),
                               out);
        r.radius += ring ? vec3_length(out) / count : 0;
    }
    r.direction = vec3_unit(sum);
    r.step = ring ? 2 * E3_PI / count : vec3_length(sum);
    return r;
}

/* The flanks and the tips of teeth are one ring, and the fins and the gaps between them one row. A
 * scan places them several times less surely than a mesh. */
static bool is_same_pattern(const e3_repeat *a, const e3_repeat *b) {
    double slack = a->of_faces ? 0.005 : 0.02;
    if (a->kind != b->kind || fabs(vec3_dot(a->direction, b->direction)) < 1 - 4 * slack * slack)
        return false;
    vec3 apart = vec3_sub(a->point, b->point);
    if (a->kind == E3SYM_PATTERN_RING)
        return a->count == b->count &&
               vec3_length(vec3_across(apart, a->direction)) < 4 * slack * a->radius;
    return abs(a->count - b->count) <= 1 && fabs(a->step / b->step - 1) < slack &&
           fabs(vec3_dot(apart, a->direction)) < 1.5 * fabs(a->step);
}

e3_repeat *e3_merge_repeat(e3_repeats *found, const e3_repeat *next) {
    e3_repeat *into = found->items, *end = into + found->count;
    while (into < end && !is_same_pattern(into, next))
        into++;
    if (into == end && found->count >= E3_MOST_PATTERNS_FOUND)
        return NULL;
    if (into == end) {
        found->items[found->count++] = *next;
        return into;
    }
    double part = next->share / (into->share + next->share);
    into->point = vec3_step(into->point, part, vec3_sub(next->point, into->point));
    into->radius += part * (next->radius - into->radius);
    into->share += next->share;
    into->count = e3_max_int(into->count, next->count);
    return into;
}

typedef struct {
    int count, first; /* its first sample */
    vec3 center;
    double size;
} feature;

typedef struct {
    const e3_surface *scan;
    e3_task *task;
    e3_repeats *found;
    int32_t (*links)[LINKS];
    int32_t *region_of, *feature_of; /* each is named by one of its samples */
    int32_t *sizes, *queue;
    int32_t *row_of; /* the one row among `found` that it is in; else FREE, or SPENT */
    uint8_t *steady; /* its normal is like most of its neighbours', as on no unresolved wall */
    uint8_t *about;  /* it is in or beside the feature that is tried */
    bool plain[MOST_VISITORS]; /* for each visitor: it lands after part of the step that is tried */
    e3_moments *sums;
    feature *features;
    e3_surface_pair pair;
    int feature_count, fits;
} survey;

static bool faces_like(const e3_surface *scan, int sample, vec3 normal, double cosine) {
    return fabs(vec3_dot(normal, vec3_widen(scan->surfels[sample].normal))) > cosine;
}

/* ---- Walking a feature ---- */

static e3_isometry placed(mat3 turn, vec3 from, vec3 to) {
    return (e3_isometry){turn, vec3_sub(to, mat3_apply(turn, from))};
}

/* The share that land on surface that faces as they do, to 45 degrees: of the first visitors; or of
 * all, where it marks them in `landed`. */
static double share_landing(const survey *s, const e3_isometry *move, bool *landed) {
    e3_landing landings[MOST_VISITORS];
    double reach = s->scan->spacing / 4 + s->scan->noise;
    int sum = 0, count = e3_land(&s->pair, move, landed ? MOST_VISITORS : FITTED,
                                 2 * s->scan->spacing + reach, landings);
    for (int i = 0; i < count; i++) {
        vec3 normal = mat3_apply(move->linear, vec3_widen(s->pair.from[i].normal));
        bool lands =
            landings[i].distance < reach && fabs(vec3_dot(normal, landings[i].normal)) > 0.7;
        sum += lands;
        if (landed)
            landed[i] |= lands;
    }
    return (double)sum / count;
}

/* Moves `place` to where the feature, so turned, fits; and says whether it does. */
static bool settle(survey *s, const feature *f, mat3 turn, double chord, vec3 *place) {
    e3_isometry move = placed(turn, f->center, *place);
    s->fits++;
    e3_pair_fit(&s->pair, &move, FITTED, s->scan->spacing, s->scan->spacing / 2);
    vec3 guess = *place;
    *place = e3_move(&move, f->center);
    return vec3_distance(guess, *place) < chord / 4 && share_landing(s, &move, NULL) > each_share;
}

/* The visitors are the feature and what lies beside it, which tells a flank from the one that faces
 * it. */
static int visit(survey *s) {
    s->pair.count = 0;
    for (int i = 0, seen = 0; i < s->scan->count && seen < MOST_VISITORS; i++)
        if (s->about[i] && s->steady[i] && !s->plain[seen++])
            e3_pair_add(&s->pair, s->scan->surfels[i]);
    return s->pair.count;
}

/* A plain wall lands after any step, and a pattern after a multiple of its own. So only what does
 * not land after a half or a third of this one tells of it. */
static bool keep_relief(survey *s, const e3_isometry *step, bool ring) {
    vec3 axis;
    double angle = e3_rotation_angle(step->linear, &axis);
    int all = s->pair.count;
    for (int parts = 2; parts <= 3; parts++) {
        e3_isometry part =
            ring ? e3_screw_motion(axis, e3_screw_point(step, axis, angle), angle / parts, 0)
                 : (e3_isometry){step->linear, vec3_scale(step->shift, 1.0 / parts)};
        share_landing(s, &part, s->plain);
    }
    int kept = visit(s);
    return kept >= FEWEST_SAMPLES && 8 * kept >= all;
}

/* The step from each place to the next, along a line or round the circle through three of them. */
static e3_isometry step_through(const vec3 *places, int count, bool ring) {
    vec3 a = places[0], b = places[count / 2], c = places[count - 1];
    if (!ring)
        return (e3_isometry){mat3_identity(), vec3_scale(vec3_sub(c, a), 1.0 / (count - 1))};
    vec3 in = vec3_sub(b, a), out = vec3_sub(c, b), axis = vec3_cross(in, out);
    double angle = 2 * atan2(vec3_length(axis), vec3_dot(in, out)) / (count - 1);
    return placed(mat3_rotation(vec3_unit(axis), angle), places[count - 2], c);
}

/* From three places, with the feature at the second. Returns how many there are, or 0 for a ring
 * that does not close, and leaves the feature's among them in *own. */
static int walk(survey *s, const feature *f, bool ring, vec3 *places, int *own) {
    double chord = vec3_distance(places[0], places[1]);
    mat3 turn = step_through(places, 3, ring).linear;
    memset(s->plain, 0, sizeof s->plain);
    if (visit(s) < FEWEST_SAMPLES)
        return 0;
    for (int round = 0; round < 2; round++) {
        if (!settle(s, f, turn, chord, &places[2]) ||
            !settle(s, f, mat3_transposed(turn), chord, &places[0]))
            return 0;
        e3_isometry step = step_through(places, 3, ring);
        if (!round && !keep_relief(s, &step, ring))
            return 0;
    }
    int count = 3;
    *own = 1;
    for (int way = 0; way < 2; way++) {
        for (; count < E3_MOST_REPEATS; count++) {
            e3_isometry step = step_through(places, count, ring);
            places[count] = e3_move(&step, places[count - 1]);
            if (ring && vec3_distance(places[count], places[0]) < chord / 4)
                return count;
            turn = mat3_identity();
            for (int k = 1; ring && k < count; k++)
                turn = mat3_multiply(step.linear, turn);
            if (!settle(s, f, turn, chord, &places[count]))
                break;
        }
        if (ring)
            return 0;
        for (int i = 0; i < count / 2; i++) {
            vec3 kept = places[i];
            places[i] = places[count - 1 - i];
            places[count - 1 - i] = kept;
        }
        *own = count - 1 - *own;
    }
    return count;
}

static e3_isometry steps_of(const e3_repeat *r, double steps) {
    bool ring = r->kind == E3SYM_PATTERN_RING;
    return e3_screw_motion(r->direction, r->point, ring ? steps * r->step : 0,
                           ring ? 0 : steps * r->step);
}

static double share_after(const survey *s, const e3_repeat *r, double steps) {
    e3_isometry move = steps_of(r, steps);
    return share_landing(s, &move, NULL);
}

/* How much more lands on the other repeats than half a step to either side: on the mean, and for
 * the first and the last. */
static double contrast_of(const survey *s, const e3_repeat *r, int own, double ends[2]) {
    double sum = 0, before = share_after(s, r, -own - 0.5);
    for (int k = 0; k < r->count; k++) {
        double after = share_after(s, r, k - own + 0.5);
        sum += ends[k > 0] = k == own ? 1 : share_after(s, r, k - own) - (before + after) / 2;
        before = after;
    }
    return (sum - 1) / (r->count - 1);
}

/* The even pattern through the places, with a count of 0 if the feature does not land on that. Few
 * repeats need a closer match than many. */
static e3_repeat make_even(const survey *s, const vec3 *places, int count, bool ring, int *own) {
    e3_repeat r = e3_repeat_through(places, count, ring);
    double ends[2] = {0, 0}, mean = contrast_of(s, &r, *own, ends);
    if (!ring && count > 3 && e3_min(ends[0], ends[1]) < end_share * mean) {
        *own -= ends[0] < ends[1];
        return make_even(s, places + (ends[0] < ends[1]), count - 1, ring, own);
    }
    r.count = mean > 0.5 + 0.8 / count ? count : 0;
    return r;
}

/* The members are the samples about the images of the feature's own. */
static bool add_pattern(survey *s, const feature *f, e3_repeat *r, int own) {
    const e3_surface *scan = s->scan;
    int32_t *inside = memset(s->queue, 0, (size_t)scan->count * sizeof *inside);
    for (int k = 0; k < r->count; k++) {
        e3_isometry move = steps_of(r, k - own);
        for (int i = 0; i < scan->count; i++) {
            if (s->feature_of[i] != f->first)
                continue;
            const e3_surfel *from = &scan->surfels[i];
            e3_neighbour near[LINKS];
            vec3 normal = mat3_apply(move.linear, vec3_widen(from->normal));
            for (int n = e3_kdtree_k_nearest(&scan->tree,
                                             vec3_narrow(e3_move(&move, vec3_widen(from->point))),
                                             LINKS, 1.5F * from->radius, near);
                 n-- > 0;) {
                int index = near[n].index;
                inside[index] |= faces_like(scan, index, normal, 0.8);
            }
        }
    }
    for (int i = 0; i < scan->count; i++) {
        if (inside[i] && !E3_PUSH(&r->members, &s->task->scratch, i))
            return false;
        if (inside[i])
            s->row_of[i] = s->row_of[i] == FREE && r->kind == E3SYM_PATTERN_ROW
                               ? (int32_t)s->found->count
                               : SPENT;
    }
    return E3_PUSH(s->found, &s->task->scratch, *r);
}

/* Marks the feature and two links about it, and returns what most of it has for `row_of`, by Boyer
 * and Moore's vote. */
static int mark_about(survey *s, const feature *f) {
    int row = FREE, lead = 0, count = 0;
    for (int i = 0; i < s->scan->count; i++)
        if ((s->about[i] = s->feature_of[i] == f->first)) {
            s->queue[count++] = i;
            row = lead ? row : s->row_of[i];
            lead += row == s->row_of[i] ? 1 : -1;
        }
    for (int round = 0, at = 0; round < 2; round++)
        for (int end = count; at < end; at++)
            for (const int32_t *next = s->links[s->queue[at]];
                 next < s->links[s->queue[at]] + LINKS; next++)
                if (!s->about[*next])
                    s->about[s->queue[count++] = *next] = 1;
    return row;
}

/* The centres of the nearest features that are like this one, nearest first. */
static int find_rivals(const survey *s, const feature *f, vec3 near[RIVALS + 1]) {
    int count = 0;
    for (const feature *g = s->features; g < s->features + s->feature_count; g++) {
        if (g == f || 2 * g->count < f->count || 2 * f->count < g->count ||
            fabs(g->size - f->size) > 0.2 * e3_max(g->size, f->size))
            continue;
        int at = count;
        for (;
             at > 0 && vec3_distance(near[at - 1], f->center) > vec3_distance(g->center, f->center);
             at--)
            near[at] = near[at - 1];
        near[at] = g->center;
        count += count < RIVALS;
    }
    return count;
}

/* Adds its patterns of the shortest steps: a ring, or a row and the one across that in a grid.
 * False if memory ran out. */
static bool try_feature(survey *s, const feature *f) {
    vec3 near[RIVALS + 1], places[E3_MOST_REPEATS];
    int count = find_rivals(s, f, near), row = count < 2 ? SPENT : mark_about(s, f);
    /* A few teeth of a large ring pass for a row, and four or six of a grid for a ring. So rings
     * that bend gently go first, then rows, and then the other rings. */
    for (int trial = 0; trial < 3 * count * count && row != SPENT; trial++) {
        int before = trial % count, after = trial / count % count, round = trial / (count * count),
            own;
        bool ring = round != 1;
        vec3 in = vec3_sub(f->center, near[before]), out = vec3_sub(near[after], f->center);
        double chord = vec3_length(in), slack = s->scan->spacing + f->size / 2,
               bend = vec3_distance(in, out);
        if (before >= after || chord < 3 * s->scan->spacing ||
            fabs(vec3_length(out) - chord) > e3_min(slack, 0.2 * chord) ||
            (ring ? bend < 0.03 * chord || bend > 1.8 * chord ||
                        (bend < 0.8 * chord ? round : !round || row != FREE)
                  : bend > e3_min(2 * slack, 0.4 * chord)) ||
            (row != FREE && !ring &&
             fabs(vec3_dot(in, s->found->items[row].direction)) > 0.2 * chord))
            continue;
        memcpy(places, (vec3[]){near[before], f->center, near[after]}, 3 * sizeof *places);
        int length = walk(s, f, ring, places, &own);
        e3_repeat r = length ? make_even(s, places, length, ring, &own) : (e3_repeat){0};
        if (!r.count)
            continue;
        row = row == FREE && !ring ? (int)s->found->count : SPENT;
        if (!add_pattern(s, f, &r, own))
            return false;
    }
    return true;
}

/* ---- Features ---- */

/* A region grows from its flattest sample, over those whose normals are near that one's. */
static void grow_regions(survey *s, const e3_keyed *flattest, double cosine) {
    const e3_surfel *surfels = s->scan->surfels;
    memset(s->region_of, -1, (size_t)s->scan->count * sizeof *s->region_of);
    for (int i = 0; i < s->scan->count; i++) {
        int first = flattest[i].index, size = 0;
        if (s->region_of[first] < 0)
            s->region_of[first] = s->queue[size++] = first;
        for (int at = 0; at < size; at++)
            for (int k = 0; k < LINKS; k++) {
                int next = s->links[s->queue[at]][k];
                if (s->region_of[next] < 0 &&
                    faces_like(s->scan, next, vec3_widen(surfels[first].normal), cosine)) {
                    s->region_of[next] = first;
                    s->queue[size++] = next;
                }
            }
        s->sizes[first] = size;
    }
}

/* Regions of fewer samples than `small` clump with those that they touch. Returns how many features
 * there are: the clumps or, where `small` is 0, the regions. */
static int gather_features(survey *s, int small) {
    int all = s->scan->count, count = 0;
    memcpy(s->feature_of, s->region_of, (size_t)all * sizeof *s->feature_of);
    for (int i = 0; i < all; i++)
        for (int k = 0; k < LINKS && s->sizes[s->region_of[i]] < small; k++)
            if (s->sizes[s->region_of[s->links[i][k]]] < small)
                e3_unite(s->feature_of, i, s->links[i][k]);
    memset(s->sums, 0, (size_t)all * sizeof *s->sums);
    for (int i = 0; i < all; i++)
        e3_moments_add(&s->sums[s->feature_of[i] = e3_set_of(s->feature_of, i)],
                       vec3_widen(s->scan->surfels[i].point), 1);
    for (int i = 0; i < all; i++) {
        const e3_moments *sum = &s->sums[i];
        if (sum->weight < FEWEST_SAMPLES || (small && s->sizes[s->region_of[i]] >= small))
            continue;
        mat3 spread = e3_moments_covariance(sum);
        s->features[count++] =
            (feature){(int)sum->weight, i, e3_moments_mean(sum),
                      sqrt(e3_max(spread.row[0].x + spread.row[1].y + spread.row[2].z, 0))};
    }
    return count;
}

e3sym_status e3_find_scanned_repeats(const e3_surface *scan, e3_repeats *found, e3_task *task) {
    e3_arena *arena = &task->scratch;
    int all = scan->count;
    survey s = {.scan = scan,
                .task = task,
                .found = found,
                .links = e3_arena_alloc(arena, (size_t)all, sizeof *s.links),
                .region_of = E3_NEW(arena, int32_t, all),
                .feature_of = E3_NEW(arena, int32_t, all),
                .sizes = E3_NEW(arena, int32_t, all),
                .queue = E3_NEW(arena, int32_t, all),
                .steady = E3_NEW(arena, uint8_t, all),
                .about = E3_NEW(arena, uint8_t, all),
                .row_of = E3_NEW(arena, int32_t, all),
                .sums = E3_NEW(arena, e3_moments, all),
                .features = E3_NEW(arena, feature, all / FEWEST_SAMPLES)};
    e3_keyed *flattest = E3_NEW(arena, e3_keyed, 2 * (size_t)all);
    if (!s.links || !s.region_of || !s.feature_of || !s.sizes || !s.queue || !s.row_of ||
        !s.about || !s.steady || !s.sums || !s.features || !flattest ||
        !e3_pair_new(&s.pair, scan, arena))
        return e3_out_of_memory(task->error);
    for (int i = 0; i < all; i++) {
        e3_neighbour near[LINKS + 1];
        int count = e3_kdtree_k_nearest(&scan->tree, scan->surfels[i].point, LINKS + 1, 1, near);
        int alike = 0;
        for (int k = 0; k < LINKS; k++) {
            s.links[i][k] = k + 1 < count ? near[k + 1].index : i;
            alike += faces_like(scan, s.links[i][k], vec3_widen(scan->surfels[i].normal), 0.7);
        }
        s.row_of[i] = FREE;
        s.steady[i] = alike >= LINKS - 2;
        flattest[i] = (e3_keyed){(uint32_t)(scan->surfels[i].roughness * 1023), i};
    }
    flattest = e3_radix_sort(flattest, flattest + all, all, 11, 1);
    /* At 45 degrees two faces share their edge between them; at 25 a shallow hole shows. */
    for (int pass = 0; pass < 2; pass++) {
        grow_regions(&s, flattest, pass ? 0.9 : 0.7);
        for (int level = 0; level < 3; level++) {
            s.feature_count = gather_features(&s, (int[]){all / 40, all / 300, 0}[level]);
            s.fits = 0;
            for (int i = 0; i < s.feature_count && s.fits < MOST_FITS; i++)
                if (!try_feature(&s, &s.features[i]))
                    return e3_out_of_memory(task->error);
        }
    }
    return E3SYM_OK;
}
