/* An element takes the rim on one wall, the near rim, up to the rim on another, the far rim. Each
 * vertex of the far rim is tied to one of the near rim's copy, and each of its edges is joined to
 * the run of edges between the vertices that its ends are tied to. */
#include "ops/stitch.h"

#include "base/motion.h"
#include "index/triangle_tree.h"
#include "ops/chosen.h"

enum {
    NONE = -1,
    STEPS_TO_AN_END = 8,
    LONGEST_RUN = 256
};

static const float WIDEST_SEAM = 0.03F;

/* The edges on one wall, or on one half of a wall that its element maps onto itself. */
typedef struct {
    int count;
    uint32_t (*edges)[3]; /* from, to, and `to` again, as triangles without area */
    uint32_t *sources;
    int32_t *next, *previous; /* for each of the piece's points */
} rim;

typedef struct {
    e3_draft *piece;
    int point_count, triangle_count; /* before any stitch */
    const e3_sector *sector;
    const e3_isometry *move;
    rim near, far;
    e3_triangle_tree *near_edges;
    int32_t *ties;
} seam;

static vec3 point_of(const seam *s, uint32_t index) {
    return s->piece->points[index].point;
}

/* Lists the edges, once `edges` is set. A zero `half` takes the whole wall. */
static int trace_rim(const seam *s, int wall, vec3 half, rim *found) {
    int count = 0;
    for (int i = 0; i < s->triangle_count; i++) {
        const e3_draft_triangle *triangle = &s->piece->triangles[i];
        bool on[3];
        for (int k = 0; k < 3; k++)
            on[k] = fabs(e3_wall_height(s->sector, wall, point_of(s, triangle->corners[k]))) <=
                    E3_ON_WALL;
        for (int k = 0; k < 3; k++) {
            if (!on[k] || !on[(k + 1) % 3] || on[(k + 2) % 3])
                continue;
            uint32_t from = triangle->corners[k], to = triangle->corners[(k + 1) % 3];
            vec3 middle = vec3_scale(vec3_add(point_of(s, from), point_of(s, to)), 0.5);
            if (vec3_dot(half, vec3_sub(middle, s->sector->center)) < 0)
                continue;
            if (found->edges) {
                memcpy(found->edges[count], (uint32_t[]){from, to, to}, sizeof *found->edges);
                found->sources[count] = triangle->source;
                found->next[from] = (int32_t)to;
                found->previous[to] = (int32_t)from;
            }
            count++;
        }
    }
    return count;
}

static e3sym_status find_rim(const seam *s, int wall, vec3 half, rim *found, e3_task *task) {
    int count = trace_rim(s, wall, half, &(rim){0});
    *found = (rim){count, e3_arena_alloc(&task->scratch, (size_t)count, sizeof *found->edges),
                   E3_NEW(&task->scratch, uint32_t, count),
                   E3_NEW(&task->scratch, int32_t, s->point_count),
                   E3_NEW(&task->scratch, int32_t, s->point_count)};
    if (!found->edges || !found->sources || !found->next || !found->previous)
        return e3_out_of_memory(task->error);
    memset(found->next, NONE, (size_t)s->point_count * sizeof *found->next);
    memset(found->previous, NONE, (size_t)s->point_count * sizeof *found->previous);
    trace_rim(s, wall, half, found);
    return E3SYM_OK;
}

static bool is_end(const rim *of, uint32_t point) {
    return of->next[point] == NONE || of->previous[point] == NONE;
}

/* NONE if it is more than a few steps away. */
static int32_t end_of_run(const int32_t *links, int32_t point) {
    for (int step = 0; step < STEPS_TO_AN_END; step++, point = links[point])
        if (links[point] == NONE)
            return point;
    return NONE;
}

/* The nearer end of the nearest edge, so that a tie never crosses a thin wall. The end of a run is
 * tied to the end of a run, if there is one nearby. */
static int32_t tie_of(const seam *s, uint32_t point) {
    vec3 back =
        mat3_apply_transposed(s->move->linear, vec3_sub(point_of(s, point), s->move->shift));
    vec3f query = vec3_narrow(back);
    e3_foot foot;
    e3_triangle_tree_nearest(s->near_edges, &query, 1, is_end(&s->far, point) ? 1 : WIDEST_SEAM, 0,
                             &foot);
    if (foot.triangle < 0)
        return NONE;
    const uint32_t *edge = s->near.edges[foot.triangle];
    int32_t ends[2] = {(int32_t)edge[0], (int32_t)edge[1]};
    if (is_end(&s->far, point)) {
        int32_t first = end_of_run(s->near.previous, ends[0]),
                last = end_of_run(s->near.next, ends[1]);
        if (first != NONE || last != NONE) {
            ends[0] = first != NONE ? first : last;
            ends[1] = last != NONE ? last : first;
        }
    }
    return ends[vec3_distance(point_of(s, (uint32_t)ends[1]), back) <
                vec3_distance(point_of(s, (uint32_t)ends[0]), back)];
}

static int steps_between(const int32_t *links, int32_t from, int32_t to) {
    int steps = 0;
    for (; from != to && from != NONE && steps < LONGEST_RUN; steps++)
        from = links[from];
    return from == to ? steps : LONGEST_RUN;
}

static uint32_t add_copy(const seam *s, int32_t point) {
    e3_draft_point original = s->piece->points[point];
    return e3_draft_add_point(s->piece, e3_move(s->move, original.point), original.source);
}

static void join_edge(const seam *s, int edge) {
    uint32_t from = s->far.edges[edge][0], to = s->far.edges[edge][1],
             source = s->far.sources[edge];
    int32_t at = s->ties[from], last = s->ties[to];
    if (at == NONE || last == NONE)
        return;
    int forward = steps_between(s->near.next, at, last);
    int backward = steps_between(s->near.previous, at, last);
    if (e3_min_int(forward, backward) == LONGEST_RUN)
        return;
    const int32_t *links = forward < backward ? s->near.next : s->near.previous;
    uint32_t copy = add_copy(s, at);
    e3_draft_add_triangle(s->piece, to, from, copy, source);
    for (; at != last; at = links[at]) {
        uint32_t next_copy = add_copy(s, links[at]);
        e3_draft_add_triangle(s->piece, to, copy, next_copy, source);
        copy = next_copy;
    }
}

/* A direction within the wall that its element reverses. */
static vec3 half_of(const e3_isometry *involution, vec3 normal) {
    vec3 axis;
    e3_rotation_angle(involution->linear, &axis);
    return e3_is_improper(involution) ? vec3_any_across(normal) : vec3_cross(normal, axis);
}

static e3sym_status stitch_walls(seam *s, int far, int near, const vec3f *points, e3_task *task) {
    s->move = &s->sector->elements[s->sector->walls[far].element];
    vec3 half = far == near ? half_of(s->move, s->sector->walls[far].normal) : (vec3){0, 0, 0};
    E3_TRY(find_rim(s, far, half, &s->far, task));
    E3_TRY(find_rim(s, near, vec3_scale(half, -1), &s->near, task));
    if (!s->near.count)
        return E3SYM_OK;
    E3_TRY(e3_triangle_tree_build(&s->near_edges, points, s->near.edges[0], s->near.count,
                                  &task->scratch, task));
    for (int i = 0; i < s->far.count; i++)
        for (int end = 0; end < 2; end++)
            s->ties[s->far.edges[i][end]] = tie_of(s, s->far.edges[i][end]);
    for (int i = 0; i < s->far.count; i++)
        join_edge(s, i);
    return e3_draft_check(s->piece, task->error);
}

static bool needs_stitch(const e3_sector *sector, int far, int near) {
    const e3_wall *walls = sector->walls;
    mat3 turn = sector->elements[walls[far].element].linear;
    return e3_same_turn(turn, mat3_transposed(sector->elements[walls[near].element].linear)) &&
           !e3_same_turn(turn, mat3_mirror(walls[far].normal));
}

e3sym_status e3_stitch_sector(e3_draft *piece, const e3_sector *sector, e3_task *task) {
    e3_arena mark = task->scratch;
    seam s = {.piece = piece,
              .point_count = (int)piece->point_count,
              .triangle_count = (int)piece->triangle_count,
              .sector = sector,
              .ties = E3_NEW(&task->scratch, int32_t, piece->point_count)};
    vec3f *points = E3_NEW(&task->scratch, vec3f, piece->point_count);
    if (!s.ties || !points)
        return e3_out_of_memory(task->error);
    for (int i = 0; i < s.point_count; i++)
        points[i] = vec3_narrow(piece->points[i].point);
    for (int far = 0; far < sector->wall_count; far++)
        for (int near = far; near < sector->wall_count; near++)
            if (needs_stitch(sector, far, near))
                E3_TRY(stitch_walls(&s, far, near, points, task));
    e3_arena_rewind(&task->scratch, mark);
    return E3SYM_OK;
}
