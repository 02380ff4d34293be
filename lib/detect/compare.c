/* Congruent shapes have the same centroid and principal axes, so the poses to try are the flips of
 * those axes; and where two moments are equal, the turns about the third. ICP fits the best. Where
 * none fits, one shape may lack a part, and pairs of its points give poses that need no moments.
 *
 * Two designed meshes then get the exact pass, both ways, as a symmetry does. A pose that fails it
 * leaves counterexamples, and the circle that one of those sweeps gives the next poses to try: so a
 * gear finds the one tooth at which its keyway fits too.
 *
 * Point sets take their poses from congruent triangles, and every point of each must land. */
#include "detect/compare.h"

#include "base/matrix.h"
#include "base/select.h"
#include "fit/exact.h"
#include "fit/icp.h"
#include "propose/congruence.h"
#include "propose/orbit.h"
#include "propose/oriented_pairs.h"

#include <stdlib.h>
#include <string.h>

enum {
    AZIMUTHS = 24,
    FINE_AZIMUTHS = 360,
    DIRECTIONS = 32, /* tried where all three moments are equal */
    ROUGH_PROBES = 64,
    FITTED = 6, /* of each hand */
    MOST_AXES = 48,
    MOST_REFUTATIONS = 4,
    EXACT_TRIANGLES = 2,
    LOOSE_TRIANGLES = 12, /* if half the points differ, one has only matched corners 4 times in 5 */
    MOST_TRIALS = 256,    /* an icosahedron has 120 poses for each exact triangle */
    MOST_MISSES = 8192
};

/* Moments this close do not fix their axes: those of a mesh, and those of a scan or a sculpt. */
static const double exact_gap = 0.04, measured_gap = 0.2;
static const double farthest = 0.25;
/* Of the tolerance: by this much the mean misses of two equally good poses of a scan may differ. */
static const double negligible_share = 0.02;

typedef struct {
    e3_isometry move; /* from the first cloud's frame, at the second's scale, to the second's */
    double cost;
} pose;

typedef struct {
    const e3sym_cloud *clouds[2];
    e3_task *task;
    double ratio;             /* of the first's diameter to the second's */
    double tolerance;         /* for measured shapes */
    e3_surface_pair pairs[2]; /* the first on the second, and back; each in its host's units */
    int smaller;              /* the side with less area, which may be a part of the other */
    e3_exact *exact[2];
    pose fitted[2][FITTED]; /* proper, then mirrored; best first */

    e3_set_pair sets[2]; /* as `pairs`, of point sets */
    int refuters[2];     /* the point of each that last failed to land */
    int trials;          /* how many more poses may be fitted in the hope that they hold */
    bool holds[2];       /* for each hand, whether its first pose does */
} matching;

static e3_isometry scaled(e3_isometry move, double ratio) {
    move.linear = mat3_scale(move.linear, ratio);
    return move;
}

/* The way back, from the second's frame at the first's scale. */
static e3_isometry reversed(const matching *m, const e3_isometry *move) {
    e3_isometry back = e3_isometry_inverse(move);
    back.shift = vec3_scale(back.shift, 1 / m->ratio);
    return back;
}

static e3sym_status visit(matching *m, int side) {
    const e3_surface *from = m->clouds[side]->surface;
    double ratio = side ? 1 / m->ratio : m->ratio;
    if (!e3_pair_new(&m->pairs[side], m->clouds[!side]->surface, &m->task->scratch))
        return e3_out_of_memory(m->task->error);
    for (int i = 0; i < from->probe_count; i++) {
        e3_surfel visitor = from->surfels[from->probes[i]];
        visitor.point = vec3_narrow(vec3_scale(vec3_widen(visitor.point), ratio));
        e3_pair_add(&m->pairs[side], visitor);
    }
    return E3SYM_OK;
}

/* ---- The best fit ---- */

/* The mean miss of the smaller shape. */
static double cost_of(const matching *m, const e3_isometry *move, int probes) {
    float distances[E3_MAX_PROBES];
    e3_isometry there = m->smaller ? reversed(m, move) : *move;
    int count = e3_land_distances(&m->pairs[m->smaller], &there, probes, 0.1, distances, m->task);
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += distances[i];
    return sum / count;
}

static e3_isometry to_first(const matching *m, e3_isometry there) {
    there.shift = vec3_scale(there.shift, m->smaller ? m->ratio : 1);
    return m->smaller ? e3_isometry_inverse(&there) : there;
}

static pose fitted(const matching *m, const e3_isometry *move, int probes, double from, double to) {
    e3_isometry there = m->smaller ? reversed(m, move) : *move;
    e3_pair_fit(&m->pairs[m->smaller], &there, probes, from, to);
    there = to_first(m, there);
    return (pose){there, cost_of(m, &there, 2 * probes)};
}

/* Takes the first shape's frame `from` to the second's frame `to`, and centroid to centroid. */
static e3_isometry between_frames(const matching *m, mat3 from, mat3 to) {
    mat3 linear = mat3_multiply(mat3_transposed(to), from);
    vec3 start = vec3_scale(m->clouds[0]->surface->centroid, m->ratio);
    return (e3_isometry){linear,
                         vec3_sub(m->clouds[1]->surface->centroid, mat3_apply(linear, start))};
}

static mat3 with_hand(mat3 frame, int mirrored) {
    frame.row[1] = vec3_scale(frame.row[1], mirrored ? -1 : 1);
    return frame;
}

static mat3 spun(mat3 frame, double angle) {
    return mat3_multiply(mat3_rotation((vec3){0, 0, 1}, -angle), frame);
}

/* Which principal axis stands apart from the others, and how many pairs of moments are equal. */
static int lone_axis(const e3_surface *surface, double gap, int *equal) {
    const double *v = surface->moments.values;
    double upper = (v[0] - v[1]) / (v[0] + v[1]), lower = (v[1] - v[2]) / (v[1] + v[2] + 1e-12);
    *equal = (upper < gap) + (lower < gap);
    return upper > lower ? 0 : 2;
}

static mat3 frame_about(const e3_surface *surface, int axis, int sign) {
    const vec3 *axes = surface->moments.vectors.row;
    return mat3_frame(vec3_scale(axes[axis], sign), axes[1]);
}

static void keep_pose(pose *best, pose next) {
    int count = FITTED;
    E3_INSERT_SORTED(best, count, FITTED, next, .cost, <);
}

static pose polished(const matching *m, const pose *p) {
    return fitted(m, &p->move, E3_MAX_PROBES, 0.02, 0.005);
}

static void fit_and_keep(const matching *m, const pose *rough, pose *best) {
    for (int i = 0; i < FITTED && isfinite(rough[i].cost); i++)
        keep_pose(best, fitted(m, &rough[i].move, 256, 0.05, 0.002));
}

static void clear_poses(pose *poses) {
    for (int i = 0; i < FITTED; i++)
        poses[i] = (pose){{mat3_identity(), {0, 0, 0}}, INFINITY};
}

/* A gear has a good fit at every tooth, and its holes agree at one. */
static void sweep_finely(const matching *m, vec3 axis, pose *best) {
    pose rough[FITTED];
    clear_poses(rough);
    for (int i = 1; i < FINE_AZIMUTHS; i++) {
        e3_isometry move =
            e3_isometry_after(e3_isometry_about(mat3_rotation(axis, 2 * E3_PI * i / FINE_AZIMUTHS),
                                                m->clouds[1]->surface->centroid),
                              best->move);
        if (cost_of(m, &move, ROUGH_PROBES) < 1.5 * rough[FITTED - 1].cost)
            keep_pose(rough, (pose){move, cost_of(m, &move, 256)});
    }
    fit_and_keep(m, rough, best);
}

static void fit_hand(matching *m, int mirrored) {
    const e3_surface *first = m->clouds[0]->surface, *second = m->clouds[1]->surface;
    int equal, axis = lone_axis(first, measured_gap, &equal), azimuths = equal ? AZIMUTHS : 2;
    mat3 from = with_hand(frame_about(first, axis, 1), mirrored);
    pose rough[FITTED], *best = m->fitted[mirrored];
    clear_poses(rough);
    clear_poses(best);
    for (int way = 0; way < (equal == 2 ? 6 + DIRECTIONS : 2); way++) {
        mat3 to = way < 6
                      ? frame_about(second, (axis + way / 2) % 3, way % 2 ? -1 : 1)
                      : mat3_frame(e3_spiral_direction(way - 6 - DIRECTIONS / 2, DIRECTIONS / 2),
                                   (vec3){1, 0, 0});
        for (int i = 0; i < azimuths; i++) {
            e3_isometry move = between_frames(m, from, spun(to, 2 * E3_PI * i / azimuths));
            keep_pose(rough, (pose){move, cost_of(m, &move, ROUGH_PROBES)});
        }
    }
    fit_and_keep(m, rough, best);
    if (equal == 1 && best->cost > negligible_share * m->tolerance && best->cost < m->tolerance)
        sweep_finely(m, second->moments.vectors.row[axis], best);
    *best = polished(m, best);
}

typedef struct {
    const matching *m;
    pose rough[2][FITTED];
} shortlist;

/* Many pairs give much the same pose, of which the best stays. */
static void consider(void *context, const e3_isometry *there) {
    shortlist *list = context;
    pose next = {to_first(list->m, *there), 0},
         *rough = list->rough[mat3_determinant(there->linear) < 0];
    if (cost_of(list->m, &next.move, 16) > 1.5 * rough[FITTED - 1].cost)
        return;
    next.cost = cost_of(list->m, &next.move, 128);
    for (pose *p = rough; p < rough + FITTED && isfinite(p->cost); p++) {
        if (e3_isometry_distance(&p->move, &next.move) > 0.1)
            continue;
        if (p->cost <= next.cost)
            return;
        memmove(p, p + 1, sizeof *p * (size_t)(rough + FITTED - 1 - p));
        rough[FITTED - 1].cost = INFINITY;
        break;
    }
    keep_pose(rough, next);
}

/* Where neither is a part of the other, the fit that keeps their centroids together says more. */
static void fit_as_part(matching *m) {
    shortlist list = {.m = m};
    clear_poses(list.rough[0]);
    clear_poses(list.rough[1]);
    const e3_surface_pair *pair = &m->pairs[m->smaller];
    e3_match_oriented_pairs(pair->from, pair->count, m->clouds[!m->smaller]->surface, consider,
                            &list);
    for (int hand = 0; hand < 2; hand++) {
        pose best[FITTED];
        clear_poses(best);
        fit_and_keep(m, list.rough[hand], best);
        if (best->cost < m->tolerance / 2)
            keep_pose(m->fitted[hand], polished(m, best));
    }
}

/* ---- The exact verdict ---- */

static bool holds_exactly(const matching *m, const e3_isometry *move) {
    e3_isometry there = scaled(*move, m->ratio), back = scaled(reversed(m, move), 1 / m->ratio);
    return e3_exact_glance(m->exact[0], &there, 0, 0) &&
           e3_exact_glance(m->exact[1], &back, 0, 0) &&
           e3_exact_pass(m->exact[0], &there, NULL, 16) &&
           e3_exact_pass(m->exact[1], &back, NULL, 16);
}

/* A pose from the moments is exact already, unless the two differ in their facets. */
static bool fits_exactly(const matching *m, e3_isometry *move) {
    e3_isometry there = scaled(*move, m->ratio);
    if (!e3_exact_glance(m->exact[0], &there, E3_POSE_REACH, 0.5))
        return false;
    if (holds_exactly(m, move))
        return true;
    e3_pair_fit(&m->pairs[0], move, 256, E3_POSE_REACH / 2, m->exact[0]->floor / 4);
    return holds_exactly(m, move);
}

/* Tries the turns about the z of `to` at which the anchor lands on a wall like its own. */
static e3sym_status try_about(const matching *m, mat3 from, mat3 to, e3_isometry *move,
                              bool *found) {
    const e3_surface *first = m->clouds[0]->surface, *second = m->clouds[1]->surface;
    e3_group round = {E3_CINFV, 0, to, second->centroid};
    *move = between_frames(m, from, to);
    *found = fits_exactly(m, move);
    e3_crossings crossings = {0};
    for (int trial = 0, known = -1;
         !*found && trial < MOST_REFUTATIONS && known < m->exact[0]->counterexample_count;
         trial++) {
        known = m->exact[0]->counterexample_count;
        e3_miss anchor = e3_exact_anchor(
            m->exact[0], &(e3_group){E3_CINFV, 0, from, first->centroid},
            m->exact[0]->counterexamples, (size_t)e3_counterexample_count(m->exact[0]), NULL);
        vec3 point = vec3_scale(
            mat3_apply(from, vec3_sub(vec3_widen(anchor.point), first->centroid)), m->ratio);
        if (hypot(point.x, point.y) < 1e-9)
            break;
        E3_TRY(
            e3_find_crossings(second->mesh, &round, point,
                              mat3_apply(from, vec3_widen(first->mesh->normals[anchor.triangle])),
                              &crossings, m->task));
        for (size_t i = 0; i < crossings.count && !*found; i++) {
            *move = between_frames(m, from, spun(to, crossings.items[i].azimuth));
            *found = crossings.items[i].alike && fits_exactly(m, move);
        }
    }
    return E3SYM_OK;
}

/* The directions of the vertices that lie farthest from the centroid. */
static int farthest_directions(const e3_surface *surface, int most, vec3 *directions) {
    const e3_mesh *mesh = surface->mesh;
    double largest = 0;
    int count = 0;
    for (int pass = 0; pass < 2; pass++)
        for (int v = 0; v < mesh->vertex_count && count < most; v++) {
            vec3 out = vec3_sub(vec3_widen(mesh->vertices[v]), surface->centroid);
            largest = e3_max(largest, vec3_length(out));
            bool is_new = pass && vec3_length(out) > largest * (most > 1 ? 0.999 : 1 - 1e-9);
            for (int i = 0; is_new && i < count; i++)
                is_new = vec3_dot(vec3_unit(out), directions[i]) < 1 - 1e-6;
            if (is_new)
                directions[count++] = vec3_unit(out);
        }
    return count;
}

static e3sym_status search_exactly(const matching *m, int mirrored, e3_isometry *move,
                                   bool *found) {
    const e3_surface *first = m->clouds[0]->surface, *second = m->clouds[1]->surface;
    int equal, axis = lone_axis(first, exact_gap, &equal);
    mat3 from = with_hand(frame_about(first, axis, 1), mirrored);
    *found = false;
    for (int i = 0; i < 4 && !*found; i++) {
        *move = between_frames(m, from,
                               spun(frame_about(second, axis, i % 2 ? -1 : 1), i < 2 ? 0 : E3_PI));
        *found = fits_exactly(m, move);
    }
    for (int sign = 1; sign >= -1 && equal && !*found; sign -= 2)
        E3_TRY(try_about(m, from, frame_about(second, axis, sign), move, found));
    if (equal < 2 || *found)
        return E3SYM_OK;
    vec3 corner = {0, 0, 1}, theirs[MOST_AXES];
    farthest_directions(first, 1, &corner);
    from = with_hand(mat3_frame(corner, (vec3){1, 0, 0}), mirrored);
    for (int i = farthest_directions(second, MOST_AXES, theirs); i-- > 0 && !*found;)
        E3_TRY(try_about(m, from, mat3_frame(theirs[i], (vec3){1, 0, 0}), move, found));
    return E3SYM_OK;
}

static e3sym_status begin_exact(matching *m) {
    for (int side = 0; side < 2; side++) {
        e3_search search = {.cloud = m->clouds[side], .task = m->task, .tolerance = m->tolerance};
        E3_TRY(e3_exact_new(&search, &m->exact[side]));
        m->exact[side]->rims_unknown = false;
    }
    m->exact[0]->onto = m->exact[1];
    m->exact[1]->onto = m->exact[0];
    return E3SYM_OK;
}

/* ---- Where they differ ---- */

/* Adds the places of one side that miss, in the second's frame. Of a designed mesh they are its
 * triangles, and otherwise the probes. */
static e3sym_status list_misses(const matching *m, const e3_isometry *move, int side, bool exact,
                                e3_misses *misses) {
    e3_isometry there = side ? reversed(m, move) : *move, whole = scaled(*move, m->ratio);
    size_t start = misses->count;
    if (exact) {
        there = scaled(there, side ? 1 / m->ratio : m->ratio);
        e3_exact_pass(m->exact[side], &there, misses, MOST_MISSES);
    } else {
        const e3_surface *own = m->clouds[side]->surface;
        float distances[E3_MAX_PROBES];
        e3_land_distances(&m->pairs[side], &there, own->probe_count, farthest, distances, m->task);
        for (int i = 0; i < own->probe_count; i++)
            if (distances[i] > 2 * m->tolerance &&
                !E3_PUSH(misses, &m->task->scratch,
                         (e3_miss){.point = own->points[own->probes[i]],
                                   .depth = distances[i],
                                   .share = 1.0F / (float)own->probe_count}))
                return e3_out_of_memory(m->task->error);
    }
    for (size_t i = start; i < misses->count; i++) {
        e3_miss *miss = &misses->items[i];
        miss->point = side ? miss->point : vec3_narrow(e3_move(&whole, vec3_widen(miss->point)));
        miss->depth *= (float)(side ? m->ratio : 1);
        miss->triangle = side;
    }
    return E3SYM_OK;
}

/* Takes the deepest miss that is left, with those that a chain of short gaps leads to. */
static e3sym_exception take_difference(e3_misses *misses, const e3_frame *frame) {
    static const double gap = 0.04;
    e3_miss *items = misses->items, seed = items[0];
    for (size_t i = 1; i < misses->count; i++)
        seed = items[i].depth > seed.depth ? items[i] : seed;
    vec3 low = vec3_widen(seed.point), high = low;
    double shares[2] = {0};
    for (size_t before = SIZE_MAX, round = 0; misses->count < before && round < 32; round++) {
        before = misses->count;
        for (size_t i = before; i-- > 0;) {
            vec3 p = vec3_widen(items[i].point);
            vec3 least = {e3_min(low.x, p.x), e3_min(low.y, p.y), e3_min(low.z, p.z)};
            vec3 most = {e3_max(high.x, p.x), e3_max(high.y, p.y), e3_max(high.z, p.z)};
            if (vec3_distance(least, low) + vec3_distance(most, high) > gap)
                continue;
            low = least;
            high = most;
            shares[items[i].triangle] += items[i].share;
            items[i] = items[--misses->count];
        }
    }
    e3sym_exception found = {.kind = shares[1] >= shares[0] ? E3SYM_EXCEPTION_EXTRA
                                                            : E3SYM_EXCEPTION_MISSING,
                             .radius = vec3_distance(low, high) / 2 * frame->diameter,
                             .share = e3_max(shares[0], shares[1]),
                             .depth = seed.depth * frame->diameter};
    vec3_store(e3_frame_outward(frame, vec3_scale(vec3_add(low, high), 0.5)), 3, found.center);
    return found;
}

/* Sets the RMS and the largest distance, and says whether they are those of one object. */
static bool measure(const matching *m, const e3_isometry *move, e3sym_comparison *comparison) {
    double squares = 0, largest = 0, count = 0, missed = 0, unit = m->clouds[1]->frame.diameter;
    for (int side = 0; side < 2; side++) {
        float distances[E3_MAX_PROBES];
        e3_isometry there = side ? reversed(m, move) : *move;
        int probes =
            e3_land_distances(&m->pairs[side], &there, E3_MAX_PROBES, 1, distances, m->task);
        for (int i = 0; i < probes; i++) {
            double distance = distances[i] * (side ? m->ratio : 1);
            squares += distance * distance;
            largest = e3_max(largest, distance);
            missed += distance > 2 * m->tolerance;
        }
        count += probes;
    }
    comparison->rms = sqrt(squares / count) * unit;
    comparison->largest = largest * unit;
    return missed <= 0.02 * count;
}

/* Of the poses that fit about as well, the one with the least that misses. One that mirrors must be
 * plainly better. */
static e3sym_status choose_pose(matching *m, bool exact, e3_isometry *move) {
    double lowest = e3_min(m->fitted[0][0].cost, m->fitted[1][0].cost), least = INFINITY;
    double margin = negligible_share * m->tolerance;
    *move = m->fitted[1.25 * m->fitted[1][0].cost + margin < m->fitted[0][0].cost][0].move;
    e3_misses misses = {0};
    for (int i = 0; exact && i < 2 * FITTED; i++) {
        pose *p = &m->fitted[i / FITTED][i % FITTED];
        if (p->cost > 1.25 * lowest + 2e-4)
            continue;
        e3_pair_fit(&m->pairs[0], &p->move, 512, 0.002, m->exact[0]->floor / 4);
        misses.count = 0;
        for (int side = 0; side < 2; side++)
            E3_TRY(list_misses(m, &p->move, side, true, &misses));
        double share = 0;
        for (size_t k = 0; k < misses.count; k++)
            share += misses.items[k].share;
        *move = share < 0.9 * least ? p->move : *move;
        least = e3_min(least, share);
    }
    return E3SYM_OK;
}

static void store_transform(const matching *m, const e3_isometry *move,
                            e3sym_comparison *comparison) {
    const e3_frame *from = &m->clouds[0]->frame, *to = &m->clouds[1]->frame;
    mat3 linear = mat3_multiply(mat3_transposed(to->turn), mat3_multiply(move->linear, from->turn));
    vec3 origin = mat3_apply(linear, e3_frame_outward(from, (vec3){0, 0, 0}));
    e3_matrix_store(&(e3_isometry){linear, vec3_sub(e3_frame_outward(to, move->shift), origin)}, 3,
                    comparison->transform);
}

static void conclude(const matching *m, const e3_isometry *move, bool found, e3_misses *misses,
                     e3sym_comparison *comparison) {
    comparison->likeness = !found                               ? E3SYM_DIFFERENT
                           : mat3_determinant(move->linear) < 0 ? E3SYM_MIRRORED
                                                                : E3SYM_SAME;
    store_transform(m, move, comparison);
    while (misses->count && comparison->difference_count < E3SYM_MAX_DIFFERENCES) {
        e3sym_exception next = take_difference(misses, &m->clouds[1]->frame);
        comparison->differences[comparison->difference_count++] = next;
        comparison->largest = e3_max(comparison->largest, next.depth);
    }
}

static e3sym_status match_surfaces(matching *m, bool explain, e3sym_comparison *comparison) {
    e3_isometry move = {mat3_identity(), {0, 0, 0}};
    bool meshes = m->clouds[0]->surface->mesh && m->clouds[1]->surface->mesh, found = false;
    E3_TRY(visit(m, 0));
    E3_TRY(visit(m, 1));
    const e3_surface *first = m->clouds[0]->surface, *second = m->clouds[1]->surface;
    m->smaller = second->count * e3_square(second->spacing) <
                 0.9 * first->count * e3_square(first->spacing * m->ratio);
    if (meshes)
        E3_TRY(begin_exact(m));
    for (int hand = 0; meshes && hand < 2 && !found && fabs(m->ratio - 1) < 0.05; hand++)
        E3_TRY(search_exactly(m, hand, &move, &found));
    bool exact =
        found || (meshes && e3_is_designed(m->exact[0], NULL) && e3_is_designed(m->exact[1], NULL));
    if (!found && (explain || !exact)) {
        fit_hand(m, 0);
        fit_hand(m, 1);
        if (explain && !measure(m, &m->fitted[0]->move, comparison) &&
            !measure(m, &m->fitted[1]->move, comparison))
            fit_as_part(m);
        E3_TRY(choose_pose(m, false, &move));
        e3_isometry there = scaled(move, m->ratio);
        exact |= meshes && e3_is_designed(m->exact[0], &there) && e3_is_designed(m->exact[1], NULL);
        E3_TRY(choose_pose(m, exact, &move));
        found = exact && holds_exactly(m, &move);
    }
    if (explain || !exact)
        found |= measure(m, &move, comparison) && !exact;
    comparison->exact = exact;
    e3_misses misses = {0};
    for (int side = 0; side < 2 && explain && !found; side++)
        E3_TRY(list_misses(m, &move, side, exact, &misses));
    conclude(m, &move, found, &misses, comparison);
    return meshes ? e3_exact_status(m->exact[0]) : E3SYM_OK;
}

/* ---- Point sets ---- */

/* The peers of each set are in the order of their labels. */
static e3sym_status pair_sets(matching *m, int side) {
    const e3_point_set *from = m->clouds[side]->points, *onto = m->clouds[!side]->points;
    int32_t *likes = E3_NEW(&m->task->scratch, int32_t, from->count);
    if (!likes)
        return e3_out_of_memory(m->task->error);
    for (int i = 0, k = 0; i < from->count; i++) {
        int32_t label = from->marks[from->peers[i]].label;
        while (k + 1 < onto->count && (uint32_t)onto->marks[onto->peers[k]].label < (uint32_t)label)
            k++;
        likes[from->peers[i]] = onto->marks[onto->peers[k]].label == label ? onto->peers[k] : -1;
    }
    m->sets[side] = (e3_set_pair){from, onto, side ? 1 / m->ratio : m->ratio, likes};
    return E3SYM_OK;
}

/* A point that misses by a good part of the way to the next like one has no partner. */
static double pairing_reach(const matching *m) {
    return e3_max(4 * m->tolerance, e3_min(0.07, m->clouds[1]->points->peer_spacing / 2));
}

/* Steps of a prime visit every number below `count`, and the first few are a fair sample. */
static int scattered(int i, int count) {
    return (int)((i * (int64_t)2654435761 + 5) % count);
}

/* The mean miss, or infinity once it is plainly past `bound`. */
static double cost_of_points(const matching *m, const e3_isometry *move, int probes, double bound) {
    int all = m->sets[0].from->count, count = e3_min_int(probes, all);
    double sum = 0, cap = pairing_reach(m);
    for (int i = 0; i < count; i++) {
        sum += e3_set_pair_land(&m->sets[0], move, scattered(i, all), cap).distance;
        if (sum > bound * (i + 1) + 1.5 * cap)
            return INFINITY;
    }
    return sum / count;
}

static bool every_point_lands(matching *m, const e3_isometry *move) {
    for (int side = 0; side < 2; side++) {
        e3_isometry there = side ? reversed(m, move) : *move;
        double cap = m->tolerance / (side ? m->ratio : 1);
        for (int i = 0, count = m->sets[side].from->count, *at = &m->refuters[side]; i < count;
             i++, *at = (*at + 1) % count)
            if (e3_set_pair_land(&m->sets[side], &there, *at, cap).index < 0)
                return false;
    }
    return m->sets[0].from->count == m->sets[1].from->count;
}

static void fit_points(matching *m, int hand, pose *p) {
    e3_set_pair_fit(&m->sets[0], NULL, 256, &p->move, pairing_reach(m), m->tolerance);
    m->holds[hand] = every_point_lands(m, &p->move);
    p->cost = m->holds[hand] ? -1 : cost_of_points(m, &p->move, E3_MAX_PROBES, INFINITY);
}

/* A few probes cannot rank the poses of a set that is nearly symmetric, so each close one is
 * fitted at once. The others wait among the best. */
static bool try_pose(void *context, const e3_isometry *move) {
    matching *m = context;
    int hand = mat3_determinant(move->linear) < 0;
    pose *best = m->fitted[hand];
    double close = m->trials > 0 ? 1.5 * m->tolerance : 0;
    double bound = e3_max(close, e3_min(best[FITTED - 1].cost, 0.7 * pairing_reach(m)));
    pose next = {*move, m->holds[hand] ? INFINITY : cost_of_points(m, move, ROUGH_PROBES, bound)};
    if (next.cost < close) {
        m->trials--;
        fit_points(m, hand, &next);
    }
    keep_pose(best, next);
    return !m->holds[0];
}

/* A point whose label the other set lacks is measured to the nearest of any. Once the list is
 * full, those so far stand for the rest. */
static e3sym_status measure_points(const matching *m, const e3_isometry *move, e3_misses *misses,
                                   e3sym_comparison *comparison) {
    double squares = 0, total = 0, unit = m->clouds[1]->frame.diameter;
    for (int side = 0; side < 2; side++) {
        const e3_set_pair *sets = &m->sets[side];
        e3_isometry there = side ? reversed(m, move) : *move;
        size_t full = misses->count + MOST_MISSES;
        for (int k = 0; k < sets->from->count && misses->count < full; k++, total++) {
            int i = scattered(k, sets->from->count);
            vec3 at = e3_move(&there, e3_set_pair_point(sets, i));
            double miss =
                (side ? m->ratio : 1) * e3_points_nearest(sets->onto, (double[]){at.x, at.y, at.z},
                                                          sets->likes[i], 1 + sets->ratio)
                                            .distance;
            squares += miss * miss;
            comparison->largest = e3_max(comparison->largest, miss * unit);
            if ((miss > m->tolerance || sets->likes[i] < 0) &&
                !E3_PUSH(misses, &m->task->scratch,
                         (e3_miss){.point = vec3_narrow(side ? e3_point_vec3(sets->from, i) : at),
                                   .triangle = side,
                                   .depth = (float)miss,
                                   .share = 1.0F / (float)sets->from->count}))
                return e3_out_of_memory(m->task->error);
        }
    }
    comparison->rms = sqrt(squares / total) * unit;
    return E3SYM_OK;
}

static e3sym_status match_points(matching *m, bool explain, e3sym_comparison *comparison) {
    E3_TRY(pair_sets(m, 0));
    E3_TRY(pair_sets(m, 1));
    const e3_isometry still = {mat3_identity(), {0, 0, 0}};
    clear_poses(m->fitted[0]);
    clear_poses(m->fitted[1]);
    m->trials = MOST_TRIALS;
    try_pose(m, &still);
    /* Congruent sets have one centroid, so the images of the first corners lie in thin shells. */
    e3_congruence triangle = {m->sets[0], .slack = 2 * m->tolerance, .window = 2 * m->tolerance,
                              .take = try_pose, .context = m};
    e3_random random = {1};
    for (int i = 0; i < EXACT_TRIANGLES + (explain ? LOOSE_TRIANGLES : 0) && !m->holds[0]; i++) {
        if (i == EXACT_TRIANGLES) {
            triangle.slack = pairing_reach(m) / 2;
            triangle.window = 1 + m->ratio;
        }
        if (e3_draw_corners(&triangle, &random))
            e3_place_corners(&triangle);
    }
    /* Where no triangles agree, the principal axes give a fit. */
    for (int signs = 0, n = m->sets[0].from->dimensions; signs < 1 << n; signs++) {
        e3_isometry move = {.linear.row[2].z = n == 2};
        for (int k = 0; k < n; k++)
            move.linear = mat3_add_outer(
                move.linear,
                vec3_scale(vec3_load(m->sets[0].onto->axes[k], n), signs >> k & 1 ? -1 : 1),
                vec3_load(m->sets[0].from->axes[k], n));
        keep_pose(m->fitted[mat3_determinant(move.linear) < 0],
                  (pose){move, cost_of_points(m, &move, ROUGH_PROBES, INFINITY)});
    }
    for (int i = 0; i < 2 * FITTED && !m->holds[0]; i++) {
        pose *best = m->fitted[i / FITTED], *p = &best[i % FITTED];
        if (m->holds[i / FITTED] || !(p->cost < (explain ? INFINITY : 4 * m->tolerance)))
            continue;
        fit_points(m, i / FITTED, p);
        *best = p->cost < best->cost ? *p : *best;
    }
    int hand = !m->holds[0] && (m->holds[1] || 1.25 * m->fitted[1][0].cost + m->tolerance / 16 <
                                                   m->fitted[0][0].cost);
    e3_misses misses = {0};
    if (explain)
        E3_TRY(measure_points(m, &m->fitted[hand][0].move, &misses, comparison));
    comparison->exact = true;
    conclude(m, &m->fitted[hand][0].move, m->holds[hand], &misses, comparison);
    return E3SYM_OK;
}

e3sym_status e3_compare(const e3sym_cloud *first, const e3sym_cloud *second, bool explain,
                        e3sym_comparison *comparison, e3_task *task) {
    e3_arena mark = task->scratch;
    matching *m = E3_ZEROED(&task->scratch, matching, 1);
    if (!m)
        return e3_out_of_memory(task->error);
    *comparison = (e3sym_comparison){0};
    m->clouds[0] = first;
    m->clouds[1] = second;
    m->task = task;
    m->ratio = first->frame.diameter / second->frame.diameter;
    double given = e3_max(task->options.tolerance, task->options.within / second->frame.diameter);
    m->tolerance = given > 0 ? given : e3_max(first->tolerance, second->tolerance);
    if (!(m->ratio > 1e-6 && m->ratio < 1e6))
        return e3_fail(task->error, E3SYM_ERROR_LIMIT,
                       "one shape is over a million times the size of the other");
    E3_TRY((first->points ? match_points : match_surfaces)(m, explain, comparison));
    e3_arena_rewind(&task->scratch, mark);
    return E3SYM_OK;
}

static e3sym_status compare_shapes(const e3sym_shape *first, const e3sym_shape *second,
                                   e3sym_cloud *clouds[2], e3sym_comparison **comparison,
                                   e3_task *task) {
    E3_REQUIRE(task, comparison, "the place for the comparison");
    e3sym_options options = task->options;
    options.progress = NULL;
    options.use_colors = 0;
    for (int side = 0; side < 2; side++) {
        E3_TRY(e3_task_progress(task, "prepare", 0.2 * side));
        E3_TRY(e3sym_cloud_create(side ? second : first, &options, &clouds[side], task->error));
        if (clouds[side]->info.dimensions != 3 &&
            (clouds[side]->surface || clouds[side]->info.dimensions != 2))
            return e3_fail(
                task->error, E3SYM_ERROR_SHAPE,
                "only 3D shapes and 2D point sets can be compared, and the %s shape is neither",
                side ? "second" : "first");
    }
    if (clouds[0]->info.dimensions != clouds[1]->info.dimensions)
        return e3_fail(task->error, E3SYM_ERROR_SHAPE, "one shape is 2D and the other 3D");
    if (clouds[0]->info.kind != clouds[1]->info.kind)
        return e3_fail(task->error, E3SYM_ERROR_SHAPE,
                       "the %s shape is a discrete point set and the other a surface: "
                       "set the kind to compare them as one",
                       clouds[0]->points ? "first" : "second");
    e3sym_comparison found;
    E3_TRY(e3_compare(clouds[0], clouds[1], true, &found, task));
    if (!(*comparison = malloc(sizeof found)))
        return e3_out_of_memory(task->error);
    **comparison = found;
    return E3SYM_OK;
}

static e3sym_status compare(const e3sym_shape *first, const e3sym_shape *second,
                            e3sym_comparison **comparison, e3_task *task) {
    e3sym_cloud *clouds[2] = {NULL, NULL};
    e3sym_status status = compare_shapes(first, second, clouds, comparison, task);
    e3sym_cloud_free(clouds[0]);
    e3sym_cloud_free(clouds[1]);
    return status;
}

e3sym_status e3sym_compare(const e3sym_shape *first, const e3sym_shape *second,
                           const e3sym_options *options, e3sym_comparison **comparison,
                           e3sym_error *error) {
    if (comparison)
        *comparison = NULL;
    E3_RUN_TASK(options, error, compare(first, second, comparison, &task));
}

void e3sym_comparison_free(e3sym_comparison *comparison) {
    free(comparison);
}
