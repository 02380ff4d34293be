/* The subunits of a helix, a ring or a row follow each other by one motion. Congruent triangles
 * give the motions that take the points about a seed to others, and the common ICP fits them. The
 * one that can be repeated most often is the pattern's: in a helix it leads through every subunit.
 */
#include "detect/repeats.h"
#include "propose/congruence.h"

#include <stdlib.h>

enum {
    SEEDS = 12,
    MOST_NEAR = 128, /* the points about a seed */
    TRACED = 9,      /* of which so many are followed */
    MOST_FITS = 1024
};

typedef struct {
    e3_isometry move;
    int count;
    double angle;
} chain;

typedef struct {
    e3_set_pair sets;
    double reach;
    int count, fits;
    int32_t near[MOST_NEAR];
    chain best[2]; /* open, and closed */
} seed;

/* How many points the motion links this one with, itself included; negative if they close. */
static int chain_length(const seed *s, const e3_isometry *move, int start) {
    e3_isometry ways[2] = {*move, e3_isometry_inverse(move)};
    int length = 1, most = s->sets.from->peer_ranges[start].count;
    for (int way = 0; way < 2; way++)
        for (int at = start, next;
             (next = e3_set_pair_land(&s->sets, &ways[way], at, s->reach).index) >= 0; at = next) {
            if (next == start)
                return -length;
            if (next == at || ++length > most)
                return 1;
        }
    return length;
}

static bool lands_half(const seed *s, const e3_isometry *move) {
    int lead = 0;
    for (int i = 0; i < e3_min_int(s->count, 16) && lead > -4; i++)
        lead += e3_set_pair_land(&s->sets, move, s->near[i], s->reach).index >= 0 ? 1 : -1;
    return lead >= 0;
}

/* Between the starts of a helix that has several, the least turn wins. */
static bool try_step(void *context, const e3_isometry *move) {
    seed *s = context;
    if (mat3_determinant(move->linear) < 0 || !lands_half(s, move))
        return true;
    chain next = {.move = *move};
    e3_set_pair_fit(&s->sets, s->near, s->count, &next.move, s->reach, s->reach / 2);
    e3_set_pair_fit(&s->sets, NULL, MOST_NEAR, &next.move, s->reach, s->reach);
    int lengths[TRACED], traced = e3_min_int(TRACED, s->count), length = 0;
    for (int i = 0; i < traced; i++)
        lengths[i] = chain_length(s, &next.move, s->near[i * s->count / traced]);
    for (int i = 0; i < traced; i++) {
        int reaching = 0;
        for (int k = 0; k < traced; k++)
            reaching += lengths[i] < 0 ? lengths[k] == lengths[i] : lengths[k] >= lengths[i];
        length = 2 * reaching > traced && abs(lengths[i]) > abs(length) ? lengths[i] : length;
    }
    next.count = abs(length);
    next.angle = e3_rotation_angle(next.move.linear, &(vec3){0, 0, 0});
    chain *best = &s->best[length < 0];
    if (next.count > best->count || (next.count == best->count && next.angle < best->angle))
        *best = next;
    return ++s->fits < MOST_FITS;
}

/* The corners are the seed and two points near it, which have peers and span a wide triangle. */
static void search_about(seed *s, int point) {
    const e3_point_set *set = s->sets.from;
    e3_neighbour near[MOST_NEAR];
    s->count = e3_kdtree_k_nearest(&set->tree, e3_point_shadow(set, e3_point_at(set, point)),
                                   (int)e3_clamp(set->count / 8.0, 4, MOST_NEAR), 2, near);
    e3_congruence triangle = {s->sets,        {point, point, point}, s->reach,
                              .nearby = true, .take = try_step,      .context = s};
    vec3 first = e3_point_vec3(set, point), side = {0, 0, 0};
    for (int k = 1; k < 3; k++) {
        double most = 0;
        for (int i = 0; i < s->count; i++) {
            int index = s->near[i] = near[i].index;
            double out = vec3_length(vec3_across(vec3_sub(e3_point_vec3(set, index), first), side));
            if (i < 16 && out > most && set->peer_ranges[index].count >= 3) {
                most = out;
                triangle.corners[k] = index;
            }
        }
        side = vec3_unit(vec3_sub(e3_point_vec3(set, triangle.corners[1]), first));
    }
    if (triangle.corners[1] != point)
        e3_place_corners(&triangle);
}

/* The members are the points of chains of three or more. */
static bool list_members(const seed *s, const e3_isometry *move, int32_t *next, uint8_t *inside,
                         e3_repeat *r, e3_arena *arena) {
    int count = s->sets.from->count;
    for (int i = 0; i < count; i++) {
        next[i] = e3_set_pair_land(&s->sets, move, i, s->reach).index;
        inside[i] = 0;
    }
    for (int i = 0; i < count; i++)
        if (next[i] >= 0 && next[next[i]] >= 0 && next[next[i]] != i)
            inside[i] = inside[next[i]] = inside[next[next[i]]] = 1;
    r->members.count = 0;
    for (int i = 0; i < count; i++)
        if (inside[i] && !E3_PUSH(&r->members, arena, i))
            return false;
    return true;
}

/* Reads the pattern from its motion. False for an arc that does not close. */
static bool describe(const seed *s, e3_isometry move, bool closed, e3_repeat *r) {
    const e3_point_set *set = s->sets.from;
    int32_t probes[E3_MAX_PROBES];
    int count = e3_min_int((int)r->members.count, E3_MAX_PROBES);
    vec3 middle = {0, 0, 0};
    for (int i = 0; i < count; i++)
        probes[i] = r->members.items[(size_t)i * r->members.count / (size_t)count];
    e3_set_pair_fit(&s->sets, probes, count, &move, s->reach, s->reach / 2);
    for (size_t i = 0; i < r->members.count; i++)
        middle = vec3_step(middle, 1.0 / (double)r->members.count,
                           e3_point_vec3(set, r->members.items[i]));
    double angle = e3_rotation_angle(move.linear, &r->direction);
    /* An amyloid of a few layers turns by a few degrees in all. */
    if (angle * (r->count - 1) < 0.02) {
        vec3 step = vec3_sub(e3_move(&move, middle), middle);
        r->kind = E3SYM_PATTERN_ROW;
        r->direction = vec3_unit(step);
        r->point = middle;
        r->step = vec3_length(step);
        return true;
    }
    double rise = vec3_dot(move.shift, r->direction);
    r->kind = closed ? E3SYM_PATTERN_RING : E3SYM_PATTERN_SCREW;
    r->point = vec3_step(e3_screw_point(&move, r->direction, angle), vec3_dot(middle, r->direction),
                         r->direction);
    r->step = 2 * E3_PI * (closed ? 1.0 / r->count : rise / angle);
    r->twist = closed ? 0 : angle;
    for (int i = 0; i < count; i++)
        r->radius += vec3_length(vec3_across(vec3_sub(e3_point_vec3(set, probes[i]), r->point),
                                             r->direction)) /
                     count;
    return closed || fabs(rise) * (r->count - 1) > 2 * s->reach;
}

/* A methyl group is no pattern of its molecule, and some few of any atoms lie on a helix. So one of
 * few points must be most of the set, and an open one nearly all of it, and long or broad. */
static bool is_telling(const e3_point_set *set, const e3_repeat *r, bool closed) {
    double size = (double)r->members.count;
    return size >= 200 || (closed ? size >= 0.5 * set->count
                                  : size >= 0.9 * set->count && (r->count >= 5 || size >= 30));
}

e3sym_status e3_find_subunits(const e3_point_set *set, e3_repeats *found, e3_task *task) {
    e3_arena *arena = &task->scratch;
    int32_t *next = E3_NEW(arena, int32_t, set->count);
    uint8_t *inside = E3_NEW(arena, uint8_t, set->count),
            *taken = E3_ZEROED(arena, uint8_t, set->count);
    if (!next || !inside || !taken)
        return e3_out_of_memory(task->error);
    /* Chains of one protein differ by an atom's width or two; bonded atoms may not trade places. */
    double reach = e3_min(e3_min(set->peer_spacing / 3, 2.5 * set->spacing), 0.035);
    e3_random random = {1};
    for (int trial = 0; trial < SEEDS; trial++) {
        int point = (int)e3_random_below(&random, (uint32_t)set->count);
        seed s = {.sets = e3_set_on_itself(set), .reach = reach};
        if (!taken[point] && set->peer_ranges[point].count >= 3)
            search_about(&s, point);
        for (int closed = 0; closed < 2; closed++) {
            e3_repeat r = {.count = s.best[closed].count};
            if (r.count < 3)
                continue;
            if (!list_members(&s, &s.best[closed].move, next, inside, &r, arena))
                return e3_out_of_memory(task->error);
            if (!is_telling(set, &r, closed) || !describe(&s, s.best[closed].move, closed, &r))
                continue;
            for (int i = 0; i < set->count; i++)
                taken[i] |= inside[i];
            if (!E3_PUSH(found, arena, r))
                return e3_out_of_memory(task->error);
        }
    }
    return E3SYM_OK;
}
