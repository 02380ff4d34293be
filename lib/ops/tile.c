#include "ops/tile.h"

#include "index/kdtree.h"
#include "ops/chosen.h"
#include "ops/stitch.h"

enum {
    NONE = -1
};

/* Points on walls that are this close are one. It is past the rounding of floats. */
static const float WELD_RADIUS = 3e-7F;

static void cut_triangle(const e3_body *body, const vec3 *places, const e3_sector *sector,
                         int triangle, int32_t *numbers, e3_draft *piece) {
    e3_polygon polygon;
    polygon.count = 3;
    double least_depth = INFINITY;
    for (int k = 0; k < 3; k++) {
        uint32_t site = polygon.corners[k].tag = body->triangles[triangle][k];
        polygon.corners[k].point = places[site];
        polygon.corners[k].is_new = false;
        least_depth = e3_min(least_depth, e3_sector_depth(sector, places[site]));
    }
    for (int wall = 0; wall < sector->wall_count && least_depth < 0 && polygon.count > 2; wall++)
        e3_polygon_clip(&polygon, sector->walls[wall].normal, sector->center);
    uint32_t corners[E3_MAX_POLYGON];
    for (int k = 0; k < polygon.count && polygon.count > 2; k++) {
        uint32_t site = polygon.corners[k].tag;
        if (polygon.corners[k].is_new || numbers[site] == NONE)
            corners[k] = e3_draft_add_point(piece, e3_sector_snap(sector, polygon.corners[k].point),
                                            body->sources[site]);
        else
            corners[k] = (uint32_t)numbers[site];
        if (!polygon.corners[k].is_new)
            numbers[site] = (int32_t)corners[k];
        if (k >= 2)
            e3_draft_add_triangle(piece, corners[0], corners[k - 1], corners[k],
                                  body->triangle_sources[triangle]);
    }
}

static bool is_beyond_a_wall(const e3_sector *sector, const vec3 *places, const uint32_t *corners) {
    for (int wall = 0; wall < sector->wall_count; wall++) {
        int beyond = 0;
        for (int k = 0; k < 3; k++)
            beyond += e3_wall_height(sector, wall, places[corners[k]]) < -E3_ON_WALL;
        if (beyond == 3)
            return true;
    }
    return false;
}

static e3sym_status cut(const e3_body *body, const vec3 *places, const e3_sector *sector,
                        e3_draft *piece, e3_task *task) {
    int32_t *numbers = E3_NEW(&task->scratch, int32_t, body->count);
    if (!numbers)
        return e3_out_of_memory(task->error);
    memset(numbers, NONE, (size_t)body->count * sizeof *numbers);
    for (int i = 0; i < body->triangle_count; i++)
        if (!is_beyond_a_wall(sector, places, body->triangles[i]))
            cut_triangle(body, places, sector, i, numbers, piece);
    for (int i = 0; body->kind != E3_BODY_MESH && i < body->count; i++)
        if (e3_sector_depth(sector, places[i]) >= -E3_ON_WALL)
            e3_draft_add_point(piece, e3_sector_snap(sector, places[i]), body->sources[i]);
    E3_TRY(e3_draft_check(piece, task->error));
    if (!piece->point_count)
        return e3_fail(task->error, E3SYM_ERROR_SHAPE, "the shape has nothing on the side to keep");
    return E3SYM_OK;
}

/* The first `copies` copies of the piece's points, numbered point by point. Each copy of a point
 * on a wall has the first that it coincides with as its leader; any other leads itself. */
typedef struct {
    int copies;
    int32_t *rim_number; /* for each point of the piece, or NONE */
    uint32_t *rim_points;
    int32_t *leaders; /* for each copy of a rim point */
} welding;

static e3sym_status find_leaders(const vec3f *images, int count, int32_t *leaders, e3_task *task) {
    e3_neighbour *found = E3_NEW(&task->scratch, e3_neighbour, count + E3_LEAF_SIZE);
    if (!found)
        return e3_out_of_memory(task->error);
    e3_kdtree tree;
    E3_TRY(e3_kdtree_build(&tree, images, count, &task->scratch, task));
    memset(leaders, NONE, (size_t)count * sizeof *leaders);
    for (int i = 0; i < count; i++)
        for (int k = leaders[i] == NONE ? e3_kdtree_within(&tree, images[i], WELD_RADIUS, found)
                                        : 0;
             k-- > 0;)
            if (leaders[found[k].index] == NONE)
                leaders[found[k].index] = i;
    return E3SYM_OK;
}

static e3sym_status plan_welds(welding *plan, const e3_draft *piece, const e3_sector *sector,
                               e3_task *task) {
    plan->rim_number = E3_NEW(&task->scratch, int32_t, piece->point_count);
    plan->rim_points = E3_NEW(&task->scratch, uint32_t, piece->point_count);
    if (!plan->rim_number || !plan->rim_points)
        return e3_out_of_memory(task->error);
    if (piece->point_count > (size_t)(E3SYM_MAX_POINTS / plan->copies))
        return e3_fail(task->error, E3SYM_ERROR_LIMIT,
                       "the copies would be past the limit of %d points", E3SYM_MAX_POINTS);
    int rim_count = 0;
    for (uint32_t i = 0; i < piece->point_count; i++) {
        bool on_rim = e3_sector_depth(sector, piece->points[i].point) <= E3_ON_WALL;
        plan->rim_points[rim_count] = i;
        plan->rim_number[i] = on_rim ? rim_count++ : NONE;
    }
    int count = rim_count * plan->copies;
    vec3f *images = E3_NEW(&task->scratch, vec3f, count);
    if (!images || !(plan->leaders = E3_NEW(&task->scratch, int32_t, count)))
        return e3_out_of_memory(task->error);
    for (int i = 0; i < count; i++)
        images[i] = vec3_narrow(e3_move(&sector->elements[i % plan->copies],
                                        piece->points[plan->rim_points[i / plan->copies]].point));
    return count ? find_leaders(images, count, plan->leaders, task) : E3SYM_OK;
}

/* Where a copy of a point keeps its number in the whole, which is at its leader's place. */
static size_t slot_of(const welding *plan, size_t point_count, uint32_t point, int copy) {
    if (plan->rim_number[point] != NONE) {
        int leader = plan->leaders[plan->rim_number[point] * plan->copies + copy];
        point = plan->rim_points[leader / plan->copies];
        copy = leader % plan->copies;
    }
    return (size_t)copy * point_count + point;
}

/* A triangle that lies in a mirror is its own image. */
static bool lies_in_a_mirror(const e3_sector *sector, const e3_draft *piece,
                             const uint32_t *corners) {
    for (int wall = 0; wall < sector->wall_count; wall++) {
        int on = 0;
        for (int k = 0; k < 3; k++)
            on += e3_wall_height(sector, wall, piece->points[corners[k]].point) <= E3_ON_WALL;
        if (on == 3 && e3_same_turn(sector->elements[sector->walls[wall].element].linear,
                                    mat3_mirror(sector->walls[wall].normal)))
            return true;
    }
    return false;
}

static e3sym_status copy_and_weld(const e3_draft *piece, const e3_sector *sector, int copies,
                                  e3_draft *whole, e3_task *task) {
    welding plan = {.copies = copies};
    E3_TRY(plan_welds(&plan, piece, sector, task));
    size_t count = piece->point_count;
    uint32_t *numbers = E3_NEW(&task->scratch, uint32_t, count * (size_t)copies);
    if (!numbers)
        return e3_out_of_memory(task->error);
    for (int copy = 0; copy < copies; copy++)
        for (uint32_t i = 0; i < count; i++)
            if (slot_of(&plan, count, i, copy) == (size_t)copy * count + i)
                numbers[(size_t)copy * count + i] = e3_draft_add_point(
                    whole, e3_move(&sector->elements[copy], piece->points[i].point),
                    piece->points[i].source);
    for (int copy = 0; copy < copies; copy++) {
        bool improper = e3_is_improper(&sector->elements[copy]);
        for (size_t i = 0; i < piece->triangle_count; i++) {
            const e3_draft_triangle *triangle = &piece->triangles[i];
            uint32_t c[3];
            for (int k = 0; k < 3; k++)
                c[k] = numbers[slot_of(&plan, count, triangle->corners[k], copy)];
            if (!improper || !lies_in_a_mirror(sector, piece, triangle->corners))
                e3_draft_add_triangle(whole, c[0], c[1 + improper], c[2 - improper],
                                      triangle->source);
        }
    }
    return e3_draft_check(whole, task->error);
}

static e3sym_status tile(const e3_body *body, const vec3 *places, const e3_sector *sector,
                         e3_draft pieces[2], e3_draft *whole, e3_task *task) {
    E3_TRY(e3_task_progress(task, "cut", 0.8));
    E3_TRY(cut(body, places, sector, &pieces[0], task));
    const e3_draft *piece = &pieces[0];
    if (piece->triangle_count) {
        /* Two triangles each cut the edge that they share. */
        E3_TRY(copy_and_weld(piece, sector, 1, &pieces[1], task));
        e3_draft_free(&pieces[0]);
        E3_TRY(e3_stitch_sector(&pieces[1], sector, task));
        piece = &pieces[1];
    }
    E3_TRY(e3_task_progress(task, "copy", 0.9));
    return copy_and_weld(piece, sector, sector->size, whole, task);
}

e3sym_status e3_tile(const e3_body *body, const vec3 *places, const e3_sector *sector,
                     e3_draft *whole, e3_task *task) {
    e3_arena mark = task->scratch;
    e3_draft pieces[2] = {0};
    e3sym_status status = tile(body, places, sector, pieces, whole, task);
    e3_draft_free(&pieces[0]);
    e3_draft_free(&pieces[1]);
    e3_arena_rewind(&task->scratch, mark);
    return status;
}
