/* Rings and rows are repeats. A designed mesh falls into faces, which are smooth runs of triangles.
 * Faces with equal area and moments are alike, and three of them that are evenly spaced give a
 * step, which is followed for as long as it finds another (Pauly et al., "Discovering structural
 * regularity in 3D geometry", 2008). Scans and point sets have no faces, and go to
 * detect/repeats.h. A ring of teeth too fine for that comes from the body's own axis.
 *
 * The normals of a screw lie in a linear complex, which gives its axis (Pottmann and Randrup,
 * "Rotational and helical surface approximation for reverse engineering", 1998). The strongest wave
 * along and round that axis gives its advance, ICP fits the motion, and landings verify it. */
#include "detect/patterns.h"

#include "base/array.h"
#include "base/motion.h"
#include "base/select.h"
#include "base/sets.h"
#include "base/solve.h"
#include "detect/repeats.h"
#include "detect/result.h"
#include "detect/whole.h"
#include "fit/pair.h"
#include "index/adjacency.h"
#include "propose/survey.h"
#include "shape/shape.h"

#include <complex.h>
#include <stdlib.h>

enum {
    NEIGHBOURS = 12,
    MOST_FINDINGS = 256,
    SCREW_FACES = 4,       /* the largest curved faces are tried, after the whole body */
    FEWEST_SAMPLES = 64,   /* on a screw */
    FEWEST_SCANNED = 4096, /* even triangles; fewer resolve no feature */
    MOST_STARTS = 4,
    BINS = 1024
};

/* A face goes on across a bend of up to 32 degrees, so that a hole of 12 facets is one. */
static const double smooth_cosine = 0.848;
/* Holes of one size but of 24 and 40 facets differ by this much in their second moments. */
static const double alike = 0.02;
/* Of a step: how near a repeat must be to where the one before it points. */
static const double step_slack = 0.02;
/* A pattern with this much of its area in larger ones is part of those. */
static const double covered_share = 0.8;
static const double least_share = 5e-4;

typedef struct {
    double area;
    vec3 center, normal; /* the mean of the normals, which is shorter where it is curved */
    mat3 spread;
    double size; /* the root of the trace of that */
} face;

typedef struct {
    const e3sym_cloud *cloud;
    const e3sym_shape *shape;
    const e3_mesh *mesh; /* NULL for a scan or a point set */
    e3_task *task;
    int item_count; /* triangles, or the shape's points */
    int face_count;
    bool has_flats; /* a tenth of its edges lie within flat faces, so it was drawn and not measured
                     */
    bool is_convex; /* it is closed and its edges bend one way, so it has no thread and no teeth */
    face *faces;
    int32_t *face_of;
    uint8_t *taken; /* for each item: 1 once a pattern has it */
    e3_repeats found;
    e3_surface_pair pair;
    bool failed; /* memory ran out */
} hunt;

/* ---- Faces ---- */

static e3sym_status find_faces(hunt *h) {
    const e3_mesh *mesh = h->mesh;
    e3_arena *arena = &h->task->scratch;
    int32_t *face_of = h->face_of = E3_NEW(arena, int32_t, mesh->count);
    e3_adjacency adjacency;
    if (!face_of || !e3_adjacency_build(&adjacency, mesh->vertices, mesh->vertex_count,
                                        mesh->corners, mesh->count, arena))
        return e3_out_of_memory(h->task->error);
    for (int t = 0; t < mesh->count; t++)
        face_of[t] = t;
    int flat_edges = 0, bends[2] = {0, 0};
    for (int t = 0; t < mesh->count; t++)
        for (int k = 0; k < 3; k++) {
            /* An edge is met from both sides, unless one of them is inside out. */
            if (e3_vertex_at(&adjacency, t, k) > e3_vertex_at(&adjacency, t, k + 1))
                continue;
            e3_across next = e3_across_edge(&adjacency, t, k);
            if (next.triangle < 0)
                continue;
            if (next.cosine > smooth_cosine)
                e3_unite(face_of, t, next.triangle);
            if (next.cosine > 1 - 1e-6)
                flat_edges++;
            else
                bends[vec3_dot(
                          vec3_sub(e3_mesh_middle(mesh, next.triangle), e3_mesh_middle(mesh, t)),
                          vec3_widen(mesh->normals[t])) > 0]++;
        }
    h->is_convex =
        mesh->openness < 1e-3 && bends[0] + bends[1] > 0 && e3_min_int(bends[0], bends[1]) < 3;
    h->has_flats = flat_edges > 0.15 * mesh->count;
    /* A triangle's parent comes before it, and has its number by then. */
    for (int t = 0; t < mesh->count; t++)
        face_of[t] = face_of[t] == t ? h->face_count++ : face_of[face_of[t]];
    h->faces = E3_ZEROED(arena, face, h->face_count);
    e3_moments *sums = E3_ZEROED(arena, e3_moments, h->face_count);
    if (!h->faces || !sums)
        return e3_out_of_memory(h->task->error);
    for (int t = 0; t < mesh->count; t++) {
        face *f = &h->faces[face_of[t]];
        e3_moments_add_triangle(&sums[face_of[t]], e3_mesh_corner(mesh, t, 0),
                                e3_mesh_corner(mesh, t, 1), e3_mesh_corner(mesh, t, 2),
                                mesh->shares[t] + 1e-30);
        f->normal = vec3_step(f->normal, mesh->shares[t], vec3_widen(mesh->normals[t]));
    }
    for (int i = 0; i < h->face_count; i++) {
        mat3 spread = e3_moments_covariance(&sums[i]);
        h->faces[i] = (face){sums[i].weight, e3_moments_mean(&sums[i]),
                             vec3_scale(h->faces[i].normal, 1 / sums[i].weight), spread,
                             sqrt(e3_max(spread.row[0].x + spread.row[1].y + spread.row[2].z, 0))};
    }
    return E3SYM_OK;
}

static bool is_flat(const face *f) {
    return vec3_length(f->normal) > 0.995;
}

/* Whether a turn takes one face's normal and moments to another's. */
static bool turns_into(const face *a, const face *b, mat3 turn) {
    mat3 spread = mat3_multiply(turn, mat3_multiply(a->spread, mat3_transposed(turn)));
    double off = 0;
    for (int row = 0; row < 3; row++)
        off += vec3_distance(spread.row[row], b->spread.row[row]);
    return off <= 3 * alike * a->size * a->size + 1e-9 &&
           vec3_distance(mat3_apply(turn, a->normal), b->normal) < 0.05;
}

/* ---- Repeats ---- */

/* Faces that are alike. */
typedef struct {
    hunt *h;
    int count;
    const int32_t *faces;
    e3_kdtree tree;
    uint8_t *in_ring; /* for each, whether a ring has it */
} family;

static const face *member(const family *f, int index) {
    return &f->h->faces[f->faces[index]];
}

/* The member that a move takes this one to, or -1. */
static int follower(const family *f, int index, const e3_isometry *move, double chord) {
    e3_neighbour near[4];
    vec3f there = vec3_narrow(e3_move(move, member(f, index)->center));
    int count = e3_kdtree_k_nearest(&f->tree, there, 4, (float)(step_slack * chord), near);
    for (int i = 0; i < count; i++)
        if (turns_into(member(f, index), member(f, near[i].index), move->linear))
            return near[i].index;
    return -1;
}

static bool is_along(vec3 a, vec3 b) {
    return fabs(vec3_dot(a, b)) > 0.9999;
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

/* The pattern that this one is now part of, to which the caller adds its members; or NULL. */
static e3_repeat *merge(hunt *h, const e3_repeat *next) {
    e3_repeat *into = h->found.items, *end = into + h->found.count;
    while (into < end && !is_same_pattern(into, next))
        into++;
    if (into == end && h->found.count >= MOST_FINDINGS)
        return NULL;
    if (into == end) {
        h->found.items[h->found.count++] = *next;
        return into;
    }
    double part = next->share / (into->share + next->share);
    into->point = vec3_step(into->point, part, vec3_sub(next->point, into->point));
    into->radius += part * (next->radius - into->radius);
    into->share += next->share;
    into->count = e3_max_int(into->count, next->count);
    return into;
}

static void add_repeats(const family *f, const int *chain, int count, bool ring) {
    vec3 places[E3_MOST_REPEATS];
    for (int i = 0; i < count; i++)
        places[i] = member(f, chain[i])->center;
    e3_repeat next = e3_repeat_through(places, count, ring);
    next.of_faces = true;
    next.share = count * member(f, chain[0])->area;
    e3_repeat *into = merge(f->h, &next);
    for (int i = 0; into && i < count; i++)
        f->h->failed |= !E3_PUSH(&into->members, &f->h->task->scratch, f->faces[chain[i]]);
}

/* Only the first of a row starts it, and with its least step. */
static void try_row(const family *f, int first, int second) {
    vec3 start = member(f, first)->center, step = vec3_sub(member(f, second)->center, start);
    double chord = vec3_length(step);
    e3_isometry forth = {mat3_identity(), step}, back = {mat3_identity(), vec3_scale(step, -1)};
    if (vec3_dot(step, (vec3){1, 0.013, 0.00017}) <= 0 || follower(f, first, &back, chord) >= 0)
        return;
    for (int parts = 2; parts <= NEIGHBOURS; parts++)
        if (follower(f, first, &(e3_isometry){mat3_identity(), vec3_scale(step, 1.0 / parts)},
                     chord / parts) >= 0)
            return;
    int chain[E3_MOST_REPEATS] = {first}, count = 1;
    while (count < E3_MOST_REPEATS &&
           (chain[count] = follower(f, chain[count - 1], &forth, chord)) >= 0)
        count++;
    if (count >= 3)
        add_repeats(f, chain, count, false);
}

static void try_ring(const family *f, int before, int here, int after) {
    vec3 at = member(f, here)->center;
    vec3 in = vec3_sub(at, member(f, before)->center), out = vec3_sub(member(f, after)->center, at);
    double chord = vec3_length(out),
           angle = atan2(vec3_length(vec3_cross(in, out)), vec3_dot(in, out));
    if (fabs(vec3_length(in) - chord) > step_slack * chord || angle < 2 * E3_PI / E3_MOST_REPEATS ||
        angle > 2.2)
        return;
    mat3 turn = mat3_rotation(vec3_unit(vec3_cross(in, out)), angle);
    int chain[E3_MOST_REPEATS + 1] = {here}, count = 0;
    do {
        vec3 from = member(f, chain[count])->center;
        e3_isometry move = {turn, vec3_sub(vec3_add(from, out), mat3_apply(turn, from))};
        if ((chain[count + 1] = follower(f, chain[count], &move, chord)) < 0)
            return;
        out = mat3_apply(turn, out);
    } while (chain[++count] != here && count < E3_MOST_REPEATS);
    if (chain[count] != here || count < 3 || fabs(count * angle / (2 * E3_PI) - 1) > 0.1)
        return;
    for (int i = 0; i < count; i++)
        f->in_ring[chain[i]] = 1;
    add_repeats(f, chain, count, true);
}

/* A member's rows lead to its two nearest like neighbours, which leaves out a grid's diagonals.
 * `ways` holds the directions so far, and starts as zero. */
static bool is_main_way(const family *f, int from, int to, vec3 ways[2]) {
    vec3 way = vec3_unit(vec3_sub(member(f, to)->center, member(f, from)->center));
    if (!turns_into(member(f, from), member(f, to), mat3_identity()))
        return false;
    for (int k = 0; k < 2; k++) {
        ways[k] = vec3_length(ways[k]) > 0 ? ways[k] : way;
        if (is_along(ways[k], way))
            return true;
    }
    return false;
}

static e3sym_status search_family(hunt *h, const int32_t *faces, int count) {
    e3_arena *arena = &h->task->scratch;
    family f = {
        .h = h, .count = count, .faces = faces, .in_ring = E3_ZEROED(arena, uint8_t, count)};
    vec3f *centers = E3_NEW(arena, vec3f, count);
    if (!f.in_ring || !centers)
        return e3_out_of_memory(h->task->error);
    for (int i = 0; i < count; i++)
        centers[i] = vec3_narrow(member(&f, i)->center);
    E3_TRY(e3_kdtree_build(&f.tree, centers, count, arena, h->task));
    for (int i = 0; i < count && h->found.count < MOST_FINDINGS; i++) {
        e3_neighbour near[NEIGHBOURS + 1];
        int found = e3_kdtree_k_nearest(&f.tree, centers[i], NEIGHBOURS + 1, 2, near);
        vec3 ways[2] = {{0, 0, 0}, {0, 0, 0}};
        for (int j = 1; j < found; j++) {
            if (near[j].squared_distance < 1e-10F)
                continue;
            if (is_main_way(&f, i, near[j].index, ways))
                try_row(&f, i, near[j].index);
            for (int k = j + 1; k < found && !f.in_ring[i] &&
                                near[k].squared_distance < 1.05F * near[j].squared_distance;
                 k++)
                try_ring(&f, near[j].index, i, near[k].index);
        }
    }
    return E3SYM_OK;
}

typedef struct {
    double key;
    int32_t index;
} ranked;

static int largest_first(const void *a, const void *b) {
    const ranked *first = a, *second = b;
    return first->key != second->key ? (first->key < second->key ? 1 : -1)
                                     : first->index - second->index;
}

/* The end of the run, from `first` on, in which each key is like the one before. */
static int end_of_run(const ranked *order, int first, int end) {
    int i = first + 1;
    while (i < end && order[i].key >= order[i - 1].key * (1 - alike / 2))
        i++;
    return i;
}

static e3sym_status find_repeats(hunt *h) {
    ranked *order = E3_NEW(&h->task->scratch, ranked, h->face_count);
    int32_t *faces = E3_NEW(&h->task->scratch, int32_t, h->face_count);
    if (!order || !faces)
        return e3_out_of_memory(h->task->error);
    int count = 0;
    for (int t = 0, next = 0; t < h->mesh->count; t++)
        if (h->face_of[t] == next && (next++, !h->taken[t]) &&
            h->faces[next - 1].area > least_share / E3_MOST_REPEATS * 32)
            order[count++] = (ranked){h->faces[next - 1].area, next - 1};
    qsort(order, (size_t)count, sizeof *order, largest_first);
    for (int first = 0, end; first < count; first = end) {
        end = end_of_run(order, first, count);
        for (int i = first; i < end; i++)
            order[i].key = h->faces[order[i].index].size;
        qsort(order + first, (size_t)(end - first), sizeof *order, largest_first);
        for (int from = first, to; from < end; from = to) {
            to = end_of_run(order, from, end);
            for (int i = from; i < to; i++)
                faces[i] = order[i].index;
            if (to - from >= 3)
                E3_TRY(search_family(h, faces + from, to - from));
        }
    }
    return E3SYM_OK;
}

/* ---- Patterns that are verified by landings ---- */

static double share_of(const hunt *h, int item) {
    return h->mesh ? h->mesh->shares[item] : 1.0 / h->item_count;
}

/* Whether it lies on a large flat face. */
static bool is_plain(const hunt *h, int item) {
    return h->mesh && h->faces[h->face_of[item]].area > 0.01 &&
           is_flat(&h->faces[h->face_of[item]]);
}

static e3_surfel item_as_visitor(const hunt *h, int item) {
    if (h->mesh)
        return (e3_surfel){.point = vec3_narrow(e3_mesh_middle(h->mesh, item)),
                           .normal = h->mesh->normals[item]};
    vec3 point = e3_frame_inward(&h->cloud->frame, e3_shape_point(h->shape, (size_t)item));
    return (e3_surfel){.point = vec3_narrow(vec3_length(point) < 2 ? point : (vec3){2, 2, 2})};
}

/* A place repeats if a step either way lands it within `reach`, and part of a step does not. */
typedef struct {
    e3_isometry steps[2], parts[2];
    double reach;
} repeat_test;

static int test_visitors(const hunt *h, const repeat_test *test, bool *repeats) {
    float landed[4][E3_MAX_PROBES];
    int count = h->pair.surface.probe_count, passed = 0;
    for (int k = 0; k < 4; k++)
        e3_pair_land(&h->pair, k < 2 ? &test->steps[k] : &test->parts[k - 2], count,
                     1.01 * test->reach, landed[k]);
    for (int i = 0; i < count; i++)
        passed += repeats[i] = e3_min(landed[0][i], landed[1][i]) <= test->reach &&
                               e3_max(landed[2][i], landed[3][i]) > test->reach;
    return passed;
}

/* Lists the items that repeat, and centres the pattern on them. */
static void add_by_landing(hunt *h, e3_repeat next, const repeat_test *test) {
    double low = INFINITY, high = -INFINITY;
    next.radius = 0;
    for (int first = 0; first < h->item_count; first += E3_MAX_PROBES) {
        bool repeats[E3_MAX_PROBES] = {false};
        h->pair.surface.probe_count = 0;
        int count = e3_min_int(E3_MAX_PROBES, h->item_count - first);
        for (int i = 0; i < count; i++)
            e3_pair_add(&h->pair, item_as_visitor(h, first + i));
        test_visitors(h, test, repeats);
        for (int i = 0; i < count; i++) {
            if (!repeats[i] || h->taken[first + i] ||
                (next.kind == E3SYM_PATTERN_SCREW && is_plain(h, first + i)))
                continue;
            vec3 out = vec3_sub(vec3_widen(e3_pair_visitors(&h->pair)[i].point), next.point);
            low = e3_min(low, vec3_dot(out, next.direction));
            high = e3_max(high, vec3_dot(out, next.direction));
            next.share += share_of(h, first + i);
            next.radius += share_of(h, first + i) * vec3_length(vec3_across(out, next.direction));
            h->failed |= !E3_PUSH(&next.members, &h->task->scratch, first + i);
        }
    }
    if (next.kind == E3SYM_PATTERN_SCREW)
        next.count = next.share > 0 ? (int)((high - low) / fabs(next.step) + 0.25) : 0;
    if (next.share < 10 * least_share || next.count < 2 || h->found.count >= MOST_FINDINGS)
        return;
    next.radius /= next.share;
    next.point = vec3_step(next.point, (low + high) / 2, next.direction);
    for (size_t i = 0; i < next.members.count && next.kind == E3SYM_PATTERN_SCREW; i++)
        h->taken[next.members.items[i]] = 1;
    h->found.items[h->found.count++] = next;
}

/* Makes the surface's samples the visitors: those on one face or, if that is -1, all but those on
 * large flat faces. */
static int visit_samples(hunt *h, int only) {
    const e3_surface *surface = h->cloud->surface;
    h->pair.surface.probe_count = 0;
    for (int i = 0; i < surface->count; i++) {
        int item = h->mesh ? h->mesh->sample_triangles[i] : (int)surface->sources[i];
        if (!h->taken[item] && (only < 0 ? !is_plain(h, item) : h->face_of[item] == only))
            e3_pair_add(&h->pair, surface->surfels[i]);
    }
    return h->pair.surface.probe_count;
}

/* A third of the depth of the relief that a move takes off the surface, or 0 if it has none. */
static double reach_for(const hunt *h, const e3_isometry *move, double quantile) {
    float landed[E3_MAX_PROBES];
    int count = e3_min_int(h->pair.surface.probe_count, 512);
    e3_pair_land(&h->pair, move, count, 0.1, landed);
    double reach = e3_quantile(landed, count, quantile) / 3;
    return reach > 1e-4 ? reach : 0;
}

/* ---- Screws ---- */

/* The motion with velocity w cross p + v that slides the visitors along the surface best, for a
 * unit w. Eliminating v leaves a 3 x 3 eigenproblem. False if under a third of them slide. */
static bool fit_complex(const hunt *h, vec3 *direction, vec3 *point) {
    const e3_surfel *visitors = e3_pair_visitors(&h->pair);
    int count = 0;
    vec3 w = {0, 0, 0}, v = {0, 0, 0};
    double sliding = 0;
    for (int round = 0; round < 8; round++) {
        count = e3_min_int(h->pair.surface.probe_count, round < 7 ? 192 : 1024);
        mat3 turns = {0}, both = {0}, shifts = mat3_scale(mat3_identity(), 1e-4 * count), solved;
        sliding = 0;
        for (int i = 0; i < count; i++) {
            vec3 p = vec3_widen(visitors[i].point), n = vec3_widen(visitors[i].normal),
                 m = vec3_cross(p, n);
            double sine = vec3_dot(n, vec3_unit(vec3_add(vec3_cross(w, p), v)));
            double weight = e3_square(1 / (1 + e3_square(sine / 0.25)));
            turns = mat3_add_outer(turns, vec3_scale(m, weight), m);
            both = mat3_add_outer(both, vec3_scale(m, weight), n);
            shifts = mat3_add_outer(shifts, vec3_scale(n, weight), n);
            sliding += weight;
        }
        for (int row = 0; row < 3; row++) {
            double lhs[9], rhs[3];
            for (size_t k = 0; k < 3; k++)
                vec3_store(shifts.row[k], 3, lhs + 3 * k);
            vec3_store(both.row[row], 3, rhs);
            e3_solve_definite(3, lhs, rhs);
            solved.row[row] = vec3_load(rhs, 3);
            turns.row[row] = vec3_sub(turns.row[row], mat3_apply(both, solved.row[row]));
        }
        w = e3_eigen3_of(turns).vectors.row[2];
        v = vec3_scale(mat3_apply_transposed(solved, w), -1);
    }
    *direction = w;
    *point = vec3_cross(w, v);
    /* A hole or a shaft slides as well, but has no flanks, and so no wave to look for. */
    int flanks = 0;
    for (int i = 0; i < count; i++)
        flanks += fabs(vec3_dot(vec3_widen(visitors[i].normal), w)) > 0.1;
    return flanks > count / 10 && sliding > count / 3.0 && vec3_length(*point) < 1;
}

/* Cooley and Tukey's, in Stockham's order. The result is in the array that it returns. */
static double complex *fourier(double complex *from, double complex *to, size_t count) {
    for (size_t half = count / 2, stride = 1; half; half /= 2, stride *= 2) {
        double angle = -E3_PI / (double)half;
        double complex unit = cos(angle) + I * sin(angle), twist = 1, *spent = from;
        for (size_t p = 0; p < half; p++, twist *= unit)
            for (size_t q = 0; q < stride; q++) {
                double complex a = from[q + stride * p], b = from[q + stride * (p + half)];
                to[q + stride * 2 * p] = a + b;
                to[q + stride * (2 * p + 1)] = (a - b) * twist;
            }
        from = to;
        to = spent;
    }
    return from;
}

/* The advance in one turn of the strongest wave e^(i (starts angle - k z)), in the radius as on a
 * bolt, in the density as on a spring, or in the slope as in a nut, whose radii are mostly those of
 * its outside. Of two as strong, the shorter is the facets'. It is 0 where none stands out from
 * chance. */
static double strongest_advance(hunt *h, vec3 direction, vec3 point, int *starts, double *length) {
    enum {
        PADDED = 4 * BINS
    };
    const e3_surfel *visitors = e3_pair_visitors(&h->pair);
    int count = h->pair.surface.probe_count;
    mat3 frame = mat3_frame(direction, (vec3){1, 0, 0});
    e3_arena mark = h->task->scratch;
    double complex *waves = E3_NEW(&h->task->scratch, double complex, 2 * PADDED);
    vec3 *polar = E3_NEW(&h->task->scratch, vec3, count);
    h->failed |= !waves || !polar;
    double low = INFINITY, high = -INFINITY, most = 25, advance = 0; /* chance reaches about 11 */
    float radii[E3_MAX_PROBES] = {0}, slopes[E3_MAX_PROBES];
    for (int i = 0; i < count && !h->failed; i++) {
        vec3 p = mat3_apply(frame, vec3_sub(vec3_widen(visitors[i].point), point));
        polar[i] = (vec3){radii[i] = (float)hypot(p.x, p.y), atan2(p.y, p.x), p.z};
        vec3 n = mat3_apply(frame, vec3_widen(visitors[i].normal));
        slopes[i] = (float)(n.z * vec3_dot(n, vec3_unit((vec3){p.x, p.y, 0})));
        low = e3_min(low, p.z);
        high = e3_max(high, p.z);
    }
    double usual = e3_quantile(radii, count, 0.5);
    double span = *length = high - low;
    for (int trial = 0; span > 1e-3 && trial < 3 * MOST_STARTS; trial++) {
        double chance = 1e-30;
        int turns = trial / 3 + 1;
        memset(waves, 0, PADDED * sizeof *waves);
        for (int i = 0; i < count; i++) {
            double signals[] = {e3_clamp(polar[i].x / usual - 1, -0.15, 0.15), 1, slopes[i]};
            double signal = signals[trial % 3], angle = turns * polar[i].y;
            waves[(int)((polar[i].z - low) / *length * (BINS - 1) + 0.5)] +=
                signal * (cos(angle) + I * sin(angle));
            chance += signal * signal;
        }
        const double complex *spectrum = fourier(waves, waves + PADDED, PADDED);
        for (int k = -PADDED / 3; k <= PADDED / 3; k++) {
            double complex wave = spectrum[(k + PADDED) % PADDED];
            double power = (e3_square(creal(wave)) + e3_square(cimag(wave))) / chance *
                           (1 - 2.0 * abs(k) / PADDED);
            if (power > most && abs(k) >= 1.5 * PADDED / BINS) {
                most = power;
                *starts = turns;
                advance = turns * *length * PADDED / (k * (BINS - 1.0));
            }
        }
    }
    e3_arena_rewind(&h->task->scratch, mark);
    return advance;
}

/* Fits the motion of so many turns, and reads the screw back from it. */
static void fit_screw(const hunt *h, e3_repeat *screw, int starts, double turns) {
    double angle = 2 * E3_PI * turns, pitch = fabs(screw->step) / starts;
    e3_isometry move = e3_screw_motion(screw->direction, screw->point, angle, screw->step * turns);
    e3_pair_fit(&h->pair, &move, 1024, pitch / 8, pitch / 100);
    vec3 axis;
    double own = e3_rotation_angle(move.linear, &axis);
    if (fabs(vec3_dot(axis, screw->direction)) < 0.95 || own < 0.3)
        return;
    if (vec3_dot(axis, screw->direction) < 0) {
        axis = vec3_scale(axis, -1);
        own = -own;
    }
    double step =
        2 * E3_PI * vec3_dot(move.shift, axis) / (angle + remainder(own - angle, 2 * E3_PI));
    if (!(fabs(step / screw->step - 1) < 0.3))
        return;
    screw->direction = axis;
    screw->point = e3_screw_point(&move, axis, own);
    screw->step = step;
}

/* About an axis, for the visitors, of which a share of `fewest` must repeat. */
static void try_axis(hunt *h, e3_repeat screw, double fewest) {
    int count = h->pair.surface.probe_count, starts = 1;
    double length;
    screw.step = strongest_advance(h, screw.direction, screw.point, &starts, &length);
    if (screw.step == 0)
        return;
    fit_screw(h, &screw, starts, 0.3);
    for (int turns = 1; turns < length / fabs(screw.step) / 3; turns *= 3)
        fit_screw(h, &screw, starts, turns + 0.3);
    double pitch = screw.step / starts;
    /* An odd share of a turn, by which no ring of teeth or holes repeats. */
    repeat_test test = {.steps = {e3_screw_motion(screw.direction, screw.point, 1.93,
                                                  1.93 / (2 * E3_PI) * screw.step)},
                        .parts = {e3_screw_motion(screw.direction, screw.point, 0, pitch / 2),
                                  e3_screw_motion(screw.direction, screw.point, 0, -pitch / 4)}};
    test.steps[1] = e3_isometry_inverse(&test.steps[0]);
    test.reach = reach_for(h, &test.parts[0], 0.75);
    e3_isometry spin = e3_screw_motion(screw.direction, screw.point, E3_PI / starts, 0);
    if (test.reach == 0 || reach_for(h, &spin, 0.75) <= test.reach / 3)
        return;
    /* A lump may slide a little along some helix. A screw does for over a turn, and closely. */
    repeat_test far = test;
    far.steps[0] = e3_screw_motion(screw.direction, screw.point, 2.4 * E3_PI, 1.2 * screw.step);
    far.steps[1] = e3_isometry_inverse(&far.steps[0]);
    far.reach /= 2;
    bool repeats[E3_MAX_PROBES];
    if (test_visitors(h, &far, repeats) <= fewest * count)
        return;
    /* The holes of a thin strip land near its faces under any motion, but do not slide under it. */
    const e3_surfel *visitors = e3_pair_visitors(&h->pair);
    int passed = test_visitors(h, &test, repeats), sliding = 0;
    for (int i = 0; i < count; i++) {
        vec3 round =
            vec3_cross(screw.direction, vec3_sub(vec3_widen(visitors[i].point), screw.point));
        vec3 way = vec3_unit(vec3_step(round, screw.step / (2 * E3_PI), screw.direction));
        sliding += repeats[i] && fabs(vec3_dot(way, vec3_widen(visitors[i].normal))) < 0.4;
    }
    if (passed > fewest * count && sliding > 0.6 * passed)
        add_by_landing(h, screw, &test);
}

/* Leaves the third of the visitors that are nearest the axis. */
static void keep_bore(hunt *h, const e3_repeat *screw) {
    float radii[2][E3_MAX_PROBES];
    const e3_surfel *visitors = e3_pair_visitors(&h->pair);
    int count = h->pair.surface.probe_count;
    for (int i = 0; i < count; i++)
        radii[0][i] = radii[1][i] = (float)vec3_length(
            vec3_across(vec3_sub(vec3_widen(visitors[i].point), screw->point), screw->direction));
    float widest = e3_quantile(radii[1], count, 1.0 / 3);
    h->pair.surface.probe_count = 0;
    for (int i = 0; i < count; i++)
        if (radii[0][i] <= widest)
            e3_pair_add(&h->pair, visitors[i]);
}

/* Where no face sets the thread apart, that of a nut is lost among its outside. */
static void try_screw(hunt *h, int only) {
    e3_repeat screw = {.kind = E3SYM_PATTERN_SCREW};
    if (visit_samples(h, only) < FEWEST_SAMPLES || !fit_complex(h, &screw.direction, &screw.point))
        return;
    try_axis(h, screw, only < 0 ? 0.3 : 0.6);
    if (only < 0 && !h->found.count && !h->has_flats) {
        keep_bore(h, &screw);
        try_axis(h, screw, 0.5);
    }
}

static void find_screws(hunt *h) {
    double above = INFINITY;
    for (int trial = 0; h->mesh && trial < SCREW_FACES; trial++) {
        int next = -1;
        for (int i = 0; i < h->face_count; i++)
            if (h->faces[i].area < above && !is_flat(&h->faces[i]) &&
                (next < 0 || h->faces[i].area > h->faces[next].area))
                next = i;
        if (next < 0 || h->faces[next].area * h->cloud->surface->count < FEWEST_SAMPLES)
            break;
        above = h->faces[next].area;
        try_screw(h, next);
    }
    if (!h->found.count)
        try_screw(h, -1);
}

/* ---- Rings without faces ---- */

static void try_whole_ring(hunt *h, vec3 direction, vec3 point, int count) {
    for (size_t i = 0; i < h->found.count; i++) {
        const e3_repeat *known = &h->found.items[i];
        if (fabs(vec3_dot(known->direction, direction)) > 0.999 &&
            (known->kind == E3SYM_PATTERN_SCREW ||
             (known->kind == E3SYM_PATTERN_RING && known->count % count == 0)))
            return;
    }
    double step = 2 * E3_PI / count;
    repeat_test test = {.steps = {e3_screw_motion(direction, point, step, 0),
                                  e3_screw_motion(direction, point, -step, 0)},
                        .parts = {e3_screw_motion(direction, point, step / 2, 0),
                                  e3_screw_motion(direction, point, step / 4, 0)}};
    if (visit_samples(h, -1) < FEWEST_SAMPLES)
        return;
    test.reach = reach_for(h, &test.parts[0], 0.97);
    /* Noise passes the test as often with the steps and their parts exchanged. */
    repeat_test control = {{test.parts[0], e3_isometry_inverse(&test.parts[0])},
                           {test.steps[0], test.steps[1]},
                           test.reach};
    bool repeats[E3_MAX_PROBES];
    if (test.reach > 0 &&
        test_visitors(h, &test, repeats) > 3 * test_visitors(h, &control, repeats))
        add_by_landing(h,
                       (e3_repeat){.kind = E3SYM_PATTERN_RING,
                                   .direction = direction,
                                   .point = point,
                                   .count = count,
                                   .step = step},
                       &test);
}

static e3sym_status find_whole_rings(hunt *h, const e3sym_result *result) {
    const e3_frame *frame = &h->cloud->frame;
    const double *moments = h->cloud->surface->moments.values;
    e3_group group = e3_result_group(result, true);
    if (group.order >= 3)
        try_whole_ring(h, mat3_apply(frame->turn, group.frame.row[2]),
                       e3_frame_inward(frame, group.center), group.order);
    /* Teeth that make no faces are smooth, and so take dozens of triangles each. */
    bool is_toothless =
        h->has_flats && (h->item_count < 256 || e3_result_group(result, false).order == 0);
    if (h->is_convex || is_toothless ||
        (moments[1] < 0.8 * moments[0] && moments[2] < 0.8 * moments[1]))
        return E3SYM_OK;
    e3_search search;
    E3_TRY(e3_search_begin(&search, h->cloud, h->task));
    E3_TRY(e3_whole_metric(&search));
    const e3_survey *survey = search.metric_data;
    if (survey->teeth && e3_teeth_count(survey->teeth) >= 3)
        try_whole_ring(h, survey->round.frame.row[2], survey->round.center,
                       e3_teeth_count(survey->teeth));
    return E3SYM_OK;
}

/* ---- Scans and point sets ---- */

/* Takes patterns whose members are the samples of a cloud, and whose places are in its `frame`.
 * `sample_of` has one for each item, or -1. */
static e3sym_status adopt(hunt *h, const e3_repeats *found, const e3_frame *frame,
                          const int32_t *sample_of, int samples) {
    uint8_t *inside = E3_NEW(&h->task->scratch, uint8_t, samples + 1);
    if (!inside)
        return e3_out_of_memory(h->task->error);
    for (size_t k = 0; k < found->count; k++) {
        e3_repeat next = found->items[k];
        memset(inside, 0, (size_t)samples + 1);
        while (next.members.count)
            inside[next.members.items[--next.members.count] + 1] = 1;
        next.direction = mat3_apply_transposed(frame->turn, next.direction);
        next.point = e3_frame_outward(frame, next.point);
        next.radius *= frame->diameter;
        next.step *= next.kind == E3SYM_PATTERN_RING ? 1 : frame->diameter;
        for (int i = 0; i < h->item_count; i++)
            next.share += inside[sample_of[i] + 1] * share_of(h, i);
        e3_repeat *into = next.share > 0 ? merge(h, &next) : NULL;
        for (int i = 0; into && i < h->item_count; i++)
            h->failed |= inside[sample_of[i] + 1] && !E3_PUSH(&into->members, &h->task->scratch, i);
    }
    return E3SYM_OK;
}

/* `frame` leads from that of `cloud` to the hunt's. */
static e3sym_status search_points(hunt *h, const e3sym_cloud *cloud, const e3_frame *frame) {
    const e3_surface *scan = cloud->surface;
    int samples = scan ? scan->count : cloud->points->count;
    e3_repeats found = {0};
    E3_TRY(scan ? e3_find_scanned_repeats(scan, &found, h->task)
                : e3_find_subunits(cloud->points, &found, h->task));
    if (!found.count)
        return E3SYM_OK;
    int32_t *sample_of = E3_NEW(&h->task->scratch, int32_t, h->item_count);
    if (!sample_of)
        return e3_out_of_memory(h->task->error);
    for (int i = 0; i < h->item_count; i++) {
        e3_neighbour near = {-1, 0};
        vec3f at = vec3_narrow(e3_frame_inward(frame, vec3_widen(item_as_visitor(h, i).point)));
        if (scan)
            e3_kdtree_nearest(&scan->tree, &at, 1, 3 * (float)scan->spacing, &near);
        sample_of[i] = near.index;
    }
    for (int i = 0; !scan && i < samples; i++)
        sample_of[cloud->points->sources[i]] = i;
    return adopt(h, &found, frame, sample_of, samples);
}

/* A mesh of many even triangles may be a scan, whose noise and rounded edges hide its faces. The
 * middles of its triangles are then searched as one. */
static e3sym_status search_as_scan(hunt *h) {
    double squares = 0;
    for (int t = 0; t < h->item_count; t++)
        squares += e3_square(h->mesh->shares[t]);
    if (squares * FEWEST_SCANNED > 1)
        return E3SYM_OK;
    vec3f *middles = E3_NEW(&h->task->scratch, vec3f, h->item_count);
    if (!middles)
        return e3_out_of_memory(h->task->error);
    for (int t = 0; t < h->item_count; t++)
        middles[t] = item_as_visitor(h, t).point;
    e3sym_shape shape = {.size = sizeof shape,
                         .points = middles,
                         .point_count = (size_t)h->item_count,
                         .scalar = E3SYM_FLOAT32,
                         .dimensions = 3};
    e3sym_options options;
    e3sym_options_init(&options, sizeof options);
    options.kind = E3SYM_KIND_SURFACE;
    options.threads = h->task->threads;
    e3sym_cloud *scan;
    E3_TRY(e3sym_cloud_create(&shape, &options, &scan, h->task->error));
    e3sym_status status = search_points(h, scan, &scan->frame);
    e3sym_cloud_free(scan);
    return status;
}

/* ---- The few that matter ---- */

/* Marks a pattern's items in `inside`, and returns the share of them that is taken. */
static double mark_items(const hunt *h, const e3_repeat *f, uint8_t *faces, uint8_t *inside) {
    memset(f->of_faces ? faces : inside, 0, (size_t)(f->of_faces ? h->face_count : h->item_count));
    for (size_t i = 0; i < f->members.count; i++)
        (f->of_faces ? faces : inside)[f->members.items[i]] = 1;
    double all = 0, taken = 0;
    for (int i = 0; i < h->item_count; i++) {
        inside[i] = f->of_faces ? faces[h->face_of[i]] : inside[i];
        all += inside[i] * share_of(h, i);
        taken += (inside[i] & h->taken[i]) * share_of(h, i);
    }
    return taken / all;
}

/* A grid is two rows across each other, of the same faces. */
static bool completes_a_grid(const e3_repeat *f, const e3_repeat *const *listed, int count) {
    bool crossed = false;
    for (int i = 0; i < count; i++)
        if (f->kind == E3SYM_PATTERN_ROW && listed[i]->kind == E3SYM_PATTERN_ROW &&
            fabs(listed[i]->share / f->share - 1) < (f->of_faces ? 0.2 : 0.7)) {
            if (crossed || fabs(vec3_dot(f->direction, listed[i]->direction)) > 0.02)
                return false;
            crossed = true;
        }
    return crossed;
}

/* A helix of subunits with several starts is a screw and a ring about one axis. */
static bool shares_an_axis(const e3_repeat *f, const e3_repeat *const *listed, int count) {
    int rings = f->kind == E3SYM_PATTERN_RING, others = !rings;
    for (int i = 0; i < count; i++)
        if (fabs(vec3_dot(f->direction, listed[i]->direction)) > 0.99)
            ++*(listed[i]->kind == E3SYM_PATTERN_RING ? &rings : &others);
    return rings == 1 && others == 1;
}

/* The facets of a coarse thread, and the crests of one that is cut away, repeat along its axis; and
 * in a scan, scraps of a row's repeats make short rows beside it. */
static bool is_echo(const hunt *h, const e3_repeat *f) {
    bool echo = false;
    for (const e3_repeat *g = h->found.items; g < h->found.items + h->found.count; g++) {
        double ratio = e3_max(f->step / fabs(g->step), fabs(g->step) / f->step);
        bool in_step = g->kind != E3SYM_PATTERN_RING && fabs(remainder(ratio, 1)) < 0.05 &&
                       fabs(vec3_dot(f->direction, g->direction)) > 0.99;
        vec3 apart = vec3_across(vec3_sub(f->point, g->point), g->direction);
        echo |= in_step && g->kind == E3SYM_PATTERN_SCREW && vec3_length(apart) < 1.5 * g->radius;
        echo |= !f->of_faces && (in_step ? 4 : 20) * f->share < g->share;
    }
    return echo && f->kind == E3SYM_PATTERN_ROW;
}

static bool publish(const hunt *h, const e3_repeat *f, const uint8_t *inside,
                    e3sym_pattern *pattern, e3_arena *arena) {
    const e3_frame *frame = &h->cloud->frame;
    bool ring = f->kind == E3SYM_PATTERN_RING;
    *pattern = (e3sym_pattern){.kind = f->kind,
                               .count = f->count,
                               .step = fabs(f->step) * (ring ? 1 : frame->diameter),
                               .hand = f->kind == E3SYM_PATTERN_SCREW ? (f->step > 0 ? 1 : -1) : 0,
                               .radius = f->radius * frame->diameter,
                               .twist = f->twist};
    vec3 way = mat3_apply_transposed(frame->turn, f->direction);
    vec3_store(vec3_scale(way, vec3_dot(way, (vec3){0.01, 0.1, 1}) < 0 ? -1 : 1), 3,
               pattern->direction);
    vec3_store(e3_frame_outward(frame, f->point), 3, pattern->point);
    size_t count = 0;
    for (int i = 0; i < h->item_count; i++)
        count += inside[i];
    uint32_t *members = E3_NEW(arena, uint32_t, count);
    for (int i = 0; members && i < h->item_count; i++)
        if (inside[i]) {
            members[pattern->member_count++] =
                (uint32_t)(h->mesh ? e3_mesh_source(h->mesh, i) : (size_t)i);
            pattern->share += share_of(h, i);
            h->taken[i] = 1;
        }
    pattern->members = members;
    return members != NULL;
}

static e3sym_status choose(hunt *h, e3_patterns *patterns, e3_arena *arena) {
    ranked order[MOST_FINDINGS];
    const e3_repeat *listed[E3_MAX_PATTERNS];
    uint8_t *faces = E3_NEW(&h->task->scratch, uint8_t, h->face_count),
            *inside = E3_NEW(&h->task->scratch, uint8_t, h->item_count);
    if (h->failed || !faces || !inside)
        return e3_out_of_memory(h->task->error);
    /* Of two that cover the same faces, the one with more repeats is the whole. */
    for (size_t i = 0; i < h->found.count; i++)
        order[i] =
            (ranked){h->found.items[i].share * (1 + 1e-4 * h->found.items[i].count), (int32_t)i};
    qsort(order, h->found.count, sizeof *order, largest_first);
    memset(h->taken, 0, (size_t)h->item_count);
    for (size_t i = 0;
         i < h->found.count && i < 8 * (size_t)E3_MAX_PATTERNS && patterns->count < E3_MAX_PATTERNS;
         i++) {
        const e3_repeat *f = &h->found.items[order[i].index];
        if (f->share < least_share || is_echo(h, f) ||
            (mark_items(h, f, faces, inside) > covered_share &&
             !(h->cloud->points ? shares_an_axis : completes_a_grid)(f, listed, patterns->count)))
            continue;
        listed[patterns->count] = f;
        if (!publish(h, f, inside, &patterns->items[patterns->count++], arena))
            return e3_out_of_memory(h->task->error);
    }
    return E3SYM_OK;
}

e3sym_status e3_find_patterns(const e3sym_cloud *cloud, const e3sym_shape *shape,
                              const e3sym_result *result, e3_patterns *patterns, e3_arena *arena,
                              e3_task *task) {
    const e3_frame same = {.diameter = 1, .turn = mat3_identity()};
    const e3_mesh *mesh = cloud->surface ? cloud->surface->mesh : NULL;
    hunt h = {.cloud = cloud,
              .shape = shape,
              .mesh = mesh,
              .task = task,
              .item_count = mesh ? mesh->count : (int)shape->point_count};
    patterns->count = 0;
    h.taken = E3_ZEROED(&task->scratch, uint8_t, h.item_count);
    if (!h.taken || !E3_RESERVE(&h.found, MOST_FINDINGS, &task->scratch) ||
        (cloud->surface && !e3_pair_new(&h.pair, cloud->surface, &task->scratch)))
        return e3_out_of_memory(task->error);
    if (mesh)
        E3_TRY(find_faces(&h));
    if (cloud->surface && !h.is_convex)
        find_screws(&h);
    /* Of the two ways to search a mesh, the less likely one is tried if the other finds nothing. */
    for (size_t way = 0, screws = h.found.count; mesh && way < 2 && h.found.count == screws; way++)
        E3_TRY(h.has_flats == way ? search_as_scan(&h) : find_repeats(&h));
    if (!mesh)
        E3_TRY(search_points(&h, cloud, &same));
    if (cloud->surface)
        E3_TRY(find_whole_rings(&h, result));
    return choose(&h, patterns, arena);
}
