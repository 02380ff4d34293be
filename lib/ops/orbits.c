/* Each generator permutes the sites. A walk over an orbit notes the element that leads to each
 * member; two ways to one member give an element that must leave the first in place, and these
 * generate all that do (Schreier's lemma). */
#include "ops/orbits.h"

#include "base/eigen3.h"
#include "group/structure.h"
#include "ops/partners.h"

enum {
    UNSEEN = -1
};

static const double ZERO_EIGENVALUE = 1e-9;
/* A site of a surface that would move farther than this was paired by chance. */
static const double LARGEST_SURFACE_MOVE = 0.03;

typedef struct {
    const e3_body *body;
    vec3 center;
    int generator_count, most_members;
    e3_isometry generators[E3_MAX_GENERATORS];
    int32_t *partners[E3_MAX_GENERATORS];
    int32_t *member_of; /* each site's number within its orbit */
    int32_t *sites;     /* of the current orbit */
    mat3 *turns;        /* from its first site to each */
} walk;

vec3 e3_across_all(mat3 outer_products, vec3 vector) {
    e3_eigen3 eigen = e3_eigen3_of(outer_products);
    for (int i = 0; i < 3; i++)
        if (eigen.values[i] > ZERO_EIGENVALUE)
            vector = vec3_across(vector, eigen.vectors.row[i]);
    return vector;
}

/* Returns the orbit's size, or 0 if the pairing is not that of a group. `pinned` sums the
 * directions in which the first site is not free. */
static int walk_orbit(const walk *w, int first, mat3 *pinned) {
    int count = 1;
    w->sites[0] = first;
    w->turns[0] = mat3_identity();
    w->member_of[first] = 0;
    for (int i = 0; i < count; i++)
        for (int g = 0; g < w->generator_count; g++) {
            int next = w->partners[g][w->sites[i]];
            if (next < 0)
                return 0;
            mat3 turn = mat3_multiply(w->generators[g].linear, w->turns[i]);
            int member = w->member_of[next];
            if (member == UNSEEN && count < w->most_members) {
                w->member_of[next] = count;
                w->sites[count] = next;
                w->turns[count++] = turn;
            } else if (member == UNSEEN || member >= count || w->sites[member] != next) {
                return 0;
            } else {
                for (int row = 0; row < 3; row++) {
                    vec3 gap = vec3_sub(turn.row[row], w->turns[member].row[row]);
                    *pinned = mat3_add_outer(*pinned, gap, gap);
                }
            }
        }
    return count;
}

static bool settle_orbit(const walk *w, int first, const vec3 *side, vec3 *places) {
    mat3 pinned = {0};
    int count = walk_orbit(w, first, &pinned);
    vec3 place = {0, 0, 0};
    double farthest = -INFINITY;
    for (int i = 0; i < count; i++) {
        vec3 own = vec3_sub(places[w->sites[i]], w->center);
        vec3 back = mat3_apply_transposed(w->turns[i], own);
        if (!side) {
            place = vec3_step(place, 1.0 / count, back);
        } else if (vec3_dot(own, *side) > farthest) {
            farthest = vec3_dot(own, *side);
            place = back;
        }
    }
    if (count < w->most_members)
        place = e3_across_all(pinned, place);
    else if (pinned.row[0].x + pinned.row[1].y + pinned.row[2].z > ZERO_EIGENVALUE)
        return false;
    double limit = w->body->kind == E3_BODY_DISCRETE ? E3_PARTNER_REACH : LARGEST_SURFACE_MOVE;
    for (int i = 0; i < count; i++) {
        vec3 settled = vec3_add(w->center, mat3_apply(w->turns[i], place));
        if (vec3_distance(settled, places[w->sites[i]]) > limit)
            return false;
        places[w->sites[i]] = settled;
    }
    return count > 0;
}

e3sym_status e3_settle_orbits(const e3_body *body, const e3_group *group, const vec3 *side,
                              vec3 *places, bool *paired, e3_task *task) {
    e3_arena mark = task->scratch;
    int size = e3_group_size(group);
    walk w = {.body = body,
              .center = e3_group_nearest_center(group),
              .most_members = size,
              .member_of = E3_NEW(&task->scratch, int32_t, body->count),
              .sites = E3_NEW(&task->scratch, int32_t, size),
              .turns = E3_NEW(&task->scratch, mat3, size)};
    if (!w.member_of || !w.sites || !w.turns)
        return e3_out_of_memory(task->error);
    w.generator_count = e3_group_witnesses(group, E3_MAX_GENERATORS, w.generators);
    e3_kdtree tree;
    E3_TRY(e3_kdtree_build(&tree, body->points, body->count, &task->scratch, task));
    for (int g = 0; g < w.generator_count; g++)
        E3_TRY(e3_find_partners(body, &tree, &w.generators[g], &w.partners[g],
                                (e3_stage){"pair", 0.1 + 0.05 * g, 0.15 + 0.05 * g}, task));
    for (int i = 0; i < body->count; i++) {
        w.member_of[i] = UNSEEN;
        places[i] = e3_body_exact(body, (size_t)i);
    }
    *paired = true;
    for (int i = 0; i < body->count && *paired; i++)
        *paired = w.member_of[i] != UNSEEN || settle_orbit(&w, i, side, places);
    e3_arena_rewind(&task->scratch, mark);
    return E3SYM_OK;
}
