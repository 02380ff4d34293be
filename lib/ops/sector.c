#include "ops/sector.h"

#include "ops/orbits.h"

enum {
    SIDE_SAMPLES = 512
};

/* Takes a direction off every mirror and axis, in the group's own frame. */
static const vec3 NUDGE = {0.0013, 0.0029, 0.0047};

void e3_polygon_clip(e3_polygon *polygon, vec3 normal, vec3 point) {
    e3_polygon whole = *polygon;
    polygon->count = 0;
    for (int i = 0; i < whole.count && polygon->count < E3_MAX_POLYGON - 1; i++) {
        int next = (i + 1) % whole.count;
        vec3 a = whole.corners[i].point, b = whole.corners[next].point;
        double from = vec3_dot(normal, vec3_sub(a, point)),
               to = vec3_dot(normal, vec3_sub(b, point));
        if (from >= -E3_ON_WALL)
            polygon->corners[polygon->count++] = whole.corners[i];
        if (e3_min(from, to) < -E3_ON_WALL && e3_max(from, to) > E3_ON_WALL) {
            double share = from / (from - to);
            polygon->corners[polygon->count] = whole.corners[share < 0.5 ? i : next];
            polygon->corners[polygon->count].point = vec3_step(a, share, vec3_sub(b, a));
            polygon->corners[polygon->count++].is_new = true;
        }
    }
}

double e3_sector_depth(const e3_sector *sector, vec3 point) {
    double depth = INFINITY;
    for (int wall = 0; wall < sector->wall_count; wall++)
        depth = e3_min(depth, e3_wall_height(sector, wall, point));
    return depth;
}

vec3 e3_sector_snap(const e3_sector *sector, vec3 point) {
    mat3 pinned = {0};
    bool on_any = false;
    for (int wall = 0; wall < sector->wall_count; wall++)
        if (fabs(e3_wall_height(sector, wall, point)) <= E3_ON_WALL) {
            pinned = mat3_add_outer(pinned, sector->walls[wall].normal, sector->walls[wall].normal);
            on_any = true;
        }
    return on_any ? vec3_add(sector->center, e3_across_all(pinned, vec3_sub(point, sector->center)))
                  : point;
}

static vec3 fullest_side(const e3_sector *sector, const e3_body *body, vec3 seed) {
    int votes[E3_MAX_ELEMENTS] = {0}, winner = 0, samples = e3_min_int(body->count, SIDE_SAMPLES);
    for (int i = 0; i < samples; i++) {
        vec3 point = vec3_widen(body->points[(int64_t)i * body->count / samples]);
        double best = -INFINITY;
        int nearest = 0;
        for (int g = 0; g < sector->size; g++) {
            double along = vec3_dot(mat3_apply(sector->elements[g].linear, seed),
                                    vec3_sub(point, sector->center));
            nearest = along > best ? g : nearest;
            best = e3_max(along, best);
        }
        winner = ++votes[nearest] > votes[winner] ? nearest : winner;
    }
    return mat3_apply(sector->elements[winner].linear, seed);
}

static vec3 bisector(const e3_sector *sector, int element) {
    return vec3_unit(
        vec3_sub(sector->side, mat3_apply(sector->elements[element].linear, sector->side)));
}

/* Whether some area of an element's bisector is left when all the others have cut it. */
static bool is_wall(const e3_sector *sector, int element) {
    static const double LARGE = 1e3, LEAST_AREA = 1;
    vec3 normal = bisector(sector, element), origin = {0, 0, 0}, area = origin;
    mat3 frame = mat3_scale(mat3_frame(normal, sector->side), LARGE);
    e3_polygon face = {.count = 4};
    for (int i = 0; i < 4; i++)
        face.corners[i].point = vec3_scale(frame.row[i % 2], i < 2 ? 1 : -1);
    for (int other = 1; other < sector->size && face.count > 2; other++)
        if (other != element)
            e3_polygon_clip(&face, bisector(sector, other), origin);
    for (int i = 0; i < face.count; i++)
        area = vec3_add(
            area, vec3_cross(face.corners[i].point, face.corners[(i + 1) % face.count].point));
    return vec3_length(area) > LEAST_AREA;
}

e3sym_status e3_sector_create(e3_sector *sector, const e3_body *body, const e3_group *group,
                              const vec3 *side, e3_task *task) {
    *sector = (e3_sector){.center = e3_group_nearest_center(group), .size = e3_group_size(group)};
    if (!(sector->elements = E3_NEW(&task->scratch, e3_isometry, sector->size)))
        return e3_out_of_memory(task->error);
    for (int g = 0; g < sector->size; g++)
        sector->elements[g] = e3_group_element(group, g);
    vec3 nudge = mat3_apply_transposed(group->frame, NUDGE);
    vec3 seed = vec3_add(side ? vec3_unit(*side) : group->frame.row[0], nudge);
    if (body->shape.dimensions == 2)
        seed.z = 0;
    sector->side = side ? seed : fullest_side(sector, body, seed);
    for (int g = 1; g < sector->size && sector->wall_count < E3_MAX_WALLS; g++)
        if (is_wall(sector, g))
            sector->walls[sector->wall_count++] = (e3_wall){bisector(sector, g), g};
    return E3SYM_OK;
}
