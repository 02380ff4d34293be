/* From the places that a designed mesh's overall group takes off the surface, to its features.
 *
 * A hole misses twice: its wall lands in a plain face, and that face lands in the hole. The wall
 * misses under nearly every element, and the face under one alone, which tells them apart. Where
 * there is only one such element, the feature is the side with more triangles. A hole that is
 * absent from a pattern has no triangles, and lies where its fellows land. */
#include "base/sets.h"
#include "detect/designed.h"

#include <stdlib.h>

enum {
    VOTERS = 5,
    HIGHEST_GRID_ORDER = 6,
    MOST_CLUSTERS = 256
};

/* Where more of the surface than this misses, the whole is uneven, and only what stands out from
 * that is a feature. */
static const double uneven_share = 0.05;

typedef struct {
    vec3 low, high;
    double share, depth;
    int count, past_rim;
    double spacing; /* between its misses, where they are only a sample */
    double reach;   /* its radius, by its misses alone */
} cluster;

static vec3 center_of(const cluster *c) {
    return vec3_scale(vec3_add(c->low, c->high), 0.5);
}

static double radius_of(const cluster *c) {
    return e3_max(vec3_distance(c->low, c->high) / 2, c->depth / 2);
}

static void merge(cluster *c, const cluster *other) {
    if (!c->count) {
        *c = *other;
        return;
    }
    c->low = vec3_least(c->low, other->low);
    c->high = vec3_greatest(c->high, other->high);
    c->share += other->share;
    c->depth = e3_max(c->depth, other->depth);
    c->spacing = e3_max(c->spacing, other->spacing);
    c->count += other->count;
    c->past_rim += other->past_rim;
}

static bool has_one_coset(const e3_findings *findings) {
    int size = e3_group_size(&findings->overall);
    if (!size)
        return findings->overall.family == E3_DINFH && findings->group.family == E3_CINFV;
    return size <= 2 * e3_group_size(&findings->group);
}

static bool is_element(const e3_group *group, const e3_isometry *move) {
    e3_group cyclic;
    if (e3_group_of_isometry(move, 1e-6, &cyclic))
        return e3_group_contains(group, &cyclic, 0.01);
    /* A turn by any angle is in a round group, if it keeps the axis. */
    vec3 axis = group->frame.row[2];
    return !e3_group_size(group) && vec3_dot(axis, mat3_apply(move->linear, axis)) > 1 - 1e-6;
}

/* Elements of the overall group, each from another coset of the exact one. Returns how many. */
static int choose_voters(const e3_findings *findings, e3_isometry voters[VOTERS]) {
    e3_isometry moves[4 * VOTERS];
    int total = e3_group_witnesses(&findings->overall, 4 * VOTERS, moves), count = 0;
    for (int i = 0; i < total && count < VOTERS; i++) {
        bool known = is_element(&findings->group, &moves[i]);
        for (int k = 0; k < count && !known; k++) {
            e3_isometry between = e3_isometry_after(moves[i], e3_isometry_inverse(&voters[k]));
            known = is_element(&findings->group, &between);
        }
        if (!known)
            voters[count++] = moves[i];
    }
    return count;
}

/* Keeps the misses that `needed` of the voters bear out. If there are none, it changes nothing and
 * says so. Each generator has listed a feature's places anew, and a triangle is kept once. */
static bool keep_misses(e3_exact *exact, const e3_isometry *voters, int voter_count, int needed,
                        double least_depth, bool *seen) {
    e3_misses *misses = &exact->misses;
    size_t kept = 0;
    for (size_t i = 0; i < misses->count; i++) {
        e3_miss miss = misses->items[i];
        if (miss.excess < least_depth || (miss.share > 0 && seen[miss.triangle]))
            continue;
        int missed = 0;
        for (int k = 0; missed < needed && missed + voter_count - k >= needed; k++) {
            e3_miss again = miss;
            e3_exact_land(exact, &voters[k], &again, 1);
            missed += e3_is_miss(exact, &again);
        }
        if (missed < needed)
            continue;
        seen[miss.triangle] |= miss.share > 0;
        misses->items[kept++] = miss;
    }
    misses->count = kept ? kept : misses->count;
    return kept > 0;
}

/* Triangles whose middles miss are joined at their vertices. */
static e3sym_status gather(e3_exact *exact, cluster **clusters) {
    const e3_misses *misses = &exact->misses;
    const e3_adjacency *adjacency = e3_faceting_adjacency(&exact->faceting);
    e3_arena *arena = &exact->task->scratch;
    int32_t *parents = E3_NEW(arena, int32_t, misses->count);
    int32_t *at_vertex = E3_ZEROED(arena, int32_t, exact->surface->mesh->vertex_count);
    *clusters = E3_ZEROED(arena, cluster, misses->count);
    if (!adjacency || !parents || !at_vertex || !*clusters)
        return e3_out_of_memory(exact->task->error);
    const e3_mesh *mesh = exact->surface->mesh;
    for (int32_t i = 0; i < (int32_t)misses->count; i++) {
        const e3_miss *miss = &misses->items[i];
        parents[i] = i;
        for (int corner = 0; corner < 3; corner++) {
            uint32_t vertex = e3_vertex_at(adjacency, miss->triangle, corner);
            double distance =
                vec3_distance(vec3_widen(mesh->vertices[vertex]), vec3_widen(miss->point));
            if (miss->share == 0 && distance > (miss->outside ? 2 * miss->depth : 0))
                continue;
            if (at_vertex[vertex])
                e3_unite(parents, i, at_vertex[vertex] - 1);
            at_vertex[vertex] = i + 1;
        }
    }
    for (int32_t i = 0; i < (int32_t)misses->count; i++) {
        const e3_miss *miss = &misses->items[i];
        vec3 point = vec3_widen(miss->point);
        double area = exact->surface->count * e3_square(exact->surface->spacing);
        double spacing = e3_max(sqrt(area * e3_max(miss->share - mesh->shares[miss->triangle], 0)),
                                exact->tile_shares ? E3_TILE / 2 : 0);
        merge(&(*clusters)[e3_set_of(parents, i)],
              &(cluster){point, point, miss->share, miss->depth, 1,
                         miss->past_rim && !miss->outside, spacing, 0});
    }
    for (cluster *c = *clusters; c < *clusters + misses->count; c++)
        c->reach = radius_of(c);
    /* A feature reaches to the corners of its own triangles, but not of a long one beside it. */
    for (int32_t i = 0; i < (int32_t)misses->count; i++) {
        cluster *c = &(*clusters)[e3_set_of(parents, i)];
        const e3_miss *miss = &misses->items[i];
        for (int corner = 0; corner < 3 && miss->share > 0; corner++) {
            vec3 vertex = e3_mesh_corner(mesh, miss->triangle, corner);
            if (c->count > 3 &&
                vec3_distance(vertex, vec3_widen(miss->point)) < 4 * (c->reach + c->depth)) {
                c->low = vec3_least(c->low, vertex);
                c->high = vec3_greatest(c->high, vertex);
            }
        }
    }
    return E3SYM_OK;
}

static int by_count(const void *a, const void *b) {
    const cluster *first = a, *second = b;
    if (first->count != second->count)
        return second->count - first->count;
    double lean = vec3_dot(vec3_sub(first->low, second->low), (vec3){1, 1e-3, 1e-6});
    return (lean > 0) - (lean < 0);
}

/* Whether the group takes the middle of one cluster into another. */
static bool is_image(const e3_group *group, const cluster *c, const cluster *of) {
    return e3_group_orbit_distance(group, center_of(c), center_of(of)) <
           radius_of(of) + of->depth + radius_of(c);
}

/* Joins those that touch, and leaves out images. Returns how many are left. */
static int thin_out(cluster *clusters, int count, const e3_findings *findings) {
    int kept = 0;
    for (int i = 0; i < count; i++) {
        const cluster *next = &clusters[i];
        int k = 0;
        for (; k < kept; k++) {
            vec3 gap = vec3_greatest(vec3_sub(next->low, clusters[k].high),
                                     vec3_sub(clusters[k].low, next->high));
            if (vec3_length(vec3_greatest(gap, (vec3){0, 0, 0})) <
                e3_max(next->depth, clusters[k].depth) +
                    2 * e3_max(next->spacing, clusters[k].spacing)) {
                merge(&clusters[k], next);
                break;
            }
            bool lesser = (next->count <= 2 && clusters[k].count > 4) || has_one_coset(findings);
            if (lesser && k < E3_MAX_EXCEPTIONS &&
                is_image(&findings->overall, next, &clusters[k]) &&
                !is_image(&findings->group, next, &clusters[k]))
                break;
        }
        if (k == kept)
            clusters[kept++] = *next;
    }
    return kept;
}

e3sym_status e3_list_features(e3_exact *exact, e3_findings *findings) {
    findings->exception_count = 0;
    findings->asymmetry = 0;
    exact->absent = false;
    e3_isometry voters[VOTERS];
    int voter_count = exact->misses.count ? choose_voters(findings, voters) : 0;
    if (!voter_count) {
        exact->misses.count = 0;
        return E3SYM_OK;
    }
    e3_miss samples[E3_LANDING_BATCH];
    double usual = exact->cloud->tolerance, squares = 0;
    int missed = 0;
    for (int i = 0; i < E3_LANDING_BATCH; i++)
        samples[i] = e3_sample_place(exact, i);
    e3_exact_land(exact, &voters[0], samples, E3_LANDING_BATCH);
    for (int i = 0; i < E3_LANDING_BATCH; i++) {
        missed += e3_is_miss(exact, &samples[i]);
        squares +=
            samples[i].excess > exact->tolerance ? e3_square(e3_min(samples[i].excess, usual)) : 0;
    }
    bool uneven = missed > 2 * uneven_share * E3_LANDING_BATCH;
    findings->asymmetry = uneven ? sqrt(squares / E3_LANDING_BATCH) : 0;

    cluster *clusters;
    bool *seen = E3_ZEROED(&exact->task->scratch, bool, exact->surface->mesh->count);
    if (!seen)
        return e3_out_of_memory(exact->task->error);
    double least_depth = uneven ? usual : 0;
    /* One of a grid lands on its fellows under half of the elements. But a keyway is wider than a
     * tooth, so under a high order the face may land in it more than once. */
    bool low = e3_group_size(&findings->overall) && findings->overall.order <= HIGHEST_GRID_ORDER;
    int needed = has_one_coset(findings) ? 0 : e3_min_int(low ? 2 : VOTERS - 1, voter_count);
    bool kept = keep_misses(exact, voters, voter_count, needed, least_depth, seen);
    e3_isometry generators[3];
    for (int i = e3_group_generating_moves(&findings->overall, generators); !kept && i-- > 0;) {
        exact->to_absent = generators[i];
        kept = exact->absent = keep_misses(exact, &generators[i], 1, 1, least_depth, seen);
    }
    exact->misses.count *= kept;
    E3_TRY(gather(exact, &clusters));
    int count = 0;
    for (size_t i = 0; i < exact->misses.count; i++)
        if (clusters[i].count)
            clusters[count++] = clusters[i];
    qsort(clusters, (size_t)count, sizeof *clusters, by_count);
    count = e3_min_int(count, MOST_CLUSTERS);
    for (int before = count + 1; count < before; count = thin_out(clusters, count, findings))
        before = count;
    for (const cluster *c = clusters; c < clusters + count; c++) {
        /* A few corners just beyond the floor are the error of the pose, beside a real feature. */
        if (c->share == 0 && c->count <= 4 && c->depth < 0.5 * clusters[0].depth &&
            c->depth < 8 * exact->floor)
            continue;
        /* What lands past a rim is whole itself. The part that it should have met is gone. */
        bool missing = 2 * c->past_rim > c->count;
        const e3_isometry *to_place = exact->absent ? &exact->to_absent : missing ? voters : NULL;
        e3_findings_add_exception(
            findings, (e3_exception){missing ? E3SYM_EXCEPTION_MISSING : E3SYM_EXCEPTION_FEATURE,
                                     to_place ? e3_move(to_place, center_of(c)) : center_of(c),
                                     radius_of(c), c->share, c->depth});
    }
    return E3SYM_OK;
}
