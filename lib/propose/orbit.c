/* A symmetry about an axis takes a point to a place on its own circle, or on the circle opposite,
 * where the surface faces the same way. The circle crosses the mesh in few such places, and each
 * gives one candidate, as exact as the wall that it crosses. */
#include "propose/orbit.h"

#include <stdlib.h>

/* The cosine of 25 degrees: two facets of a round wall differ by up to 15, and may meet the circle
 * at different places. */
static const double alike_cosine = 0.9;

/* Two triangles that share an edge both report a crossing there. */
static const double same_azimuth = 1e-4;

static vec3 to_own(const e3_group *round, vec3 point) {
    return mat3_apply(round->frame, vec3_sub(point, round->center));
}

/* Outward, round and along the axis. */
static vec3 cylindrical(vec3 normal, vec3 at) {
    double radius = hypot(at.x, at.y), c = at.x / radius, s = at.y / radius;
    return (vec3){c * normal.x + s * normal.y, c * normal.y - s * normal.x, normal.z};
}

/* The ends of the segment in which a triangle meets the plane z = height. */
static bool slice(const vec3 corners[3], double height, vec3 ends[2]) {
    int count = 0;
    for (int k = 0; k < 3; k++) {
        vec3 a = corners[k], b = corners[(k + 1) % 3];
        if ((a.z < height) != (b.z < height))
            ends[count++ % 2] = vec3_step(a, (height - a.z) / (b.z - a.z), vec3_sub(b, a));
    }
    return count == 2;
}

static int by_azimuth(const void *a, const void *b) {
    const e3_crossing *first = a, *second = b;
    return (first->azimuth > second->azimuth) - (first->azimuth < second->azimuth);
}

static void merge_repeats(e3_crossings *crossings) {
    if (!crossings->count)
        return;
    e3_crossing *items = crossings->items, *last = items;
    qsort(items, crossings->count, sizeof *items, by_azimuth);
    for (size_t i = 1; i < crossings->count; i++) {
        if (items[i].azimuth - last->azimuth > same_azimuth)
            *++last = items[i];
        last->alike |= items[i].alike;
        last->mirrored |= items[i].mirrored;
    }
    crossings->count = (size_t)(last - items) + 1;
}

e3sym_status e3_find_crossings(const e3_mesh *mesh, const e3_group *round, vec3 point, vec3 normal,
                               e3_crossings *crossings, e3_task *task) {
    vec3 facing = cylindrical(normal, point), backward = {facing.x, -facing.y, facing.z};
    double squared = point.x * point.x + point.y * point.y, start = atan2(point.y, point.x);
    vec3f axis = vec3_narrow(round->frame.row[2]);
    crossings->count = 0;
    float level = (float)(point.z + vec3_dot(round->frame.row[2], round->center));
    uint8_t *sides = E3_NEW(&task->scratch, uint8_t, mesh->vertex_count);
    if (!sides)
        return e3_out_of_memory(task->error);
    const vec3f *vertices = mesh->vertices;
    for (int v = 0, count = mesh->vertex_count; v < count; v++) {
        float height = vertices[v].x * axis.x + vertices[v].y * axis.y + vertices[v].z * axis.z;
        sides[v] = (uint8_t)((height - level > 1e-5F) | (height - level < -1e-5F) << 1);
    }
    for (int t = 0; t < mesh->count; t++) {
        /* Few triangles lean as they must and reach the circle's height, which is quick to tell. */
        vec3f n = mesh->normals[t];
        const uint32_t *c = e3_mesh_corners(mesh, t);
        if (sides[c[0]] & sides[c[1]] & sides[c[2]] ||
            fabs(fabsf(n.x * axis.x + n.y * axis.y + n.z * axis.z) - fabs(facing.z)) > 0.32)
            continue;
        vec3 corners[3], ends[2];
        for (int k = 0; k < 3; k++)
            corners[k] = to_own(round, e3_mesh_corner(mesh, t, k));
        if (!slice(corners, point.z, ends))
            continue;
        vec3 way = vec3_sub(ends[1], ends[0]);
        double a = vec3_dot(way, way), b = ends[0].x * way.x + ends[0].y * way.y;
        double root = b * b - a * (ends[0].x * ends[0].x + ends[0].y * ends[0].y - squared);
        for (int sign = -1; sign <= 1 && root > 0; sign += 2) {
            double along = (sign * sqrt(root) - b) / a;
            if (!(along >= -1e-4 && along <= 1 + 1e-4))
                continue;
            vec3 at = vec3_step(ends[0], along, way),
                 there = cylindrical(mat3_apply(round->frame, vec3_widen(n)), at);
            e3_crossing crossing = {
                fmod(atan2(at.y, at.x) - start + 4 * E3_PI + same_azimuth, 2 * E3_PI) -
                    same_azimuth,
                fabs(vec3_dot(there, facing)) > alike_cosine,
                fabs(vec3_dot(there, backward)) > alike_cosine};
            if ((crossing.alike || crossing.mirrored) &&
                !E3_PUSH(crossings, &task->scratch, crossing))
                return e3_out_of_memory(task->error);
        }
    }
    e3_arena_release(&task->scratch, sides);
    merge_repeats(crossings);
    return E3SYM_OK;
}

static bool has_alike(const e3_crossings *crossings, double azimuth, double slack) {
    for (size_t i = 0; i < crossings->count; i++)
        if (crossings->items[i].alike && fabs(crossings->items[i].azimuth - azimuth) < slack)
            return true;
    return false;
}

/* `swapped` crossings are on the opposite circle, so a turn is a rotoreflection, and a mirror is a
 * half turn. */
static bool add_candidates(const e3_crossings *crossings, const e3_group *round, double start,
                           bool swapped, e3_groups *found, e3_arena *arena) {
    bool added = true;
    for (int order = e3_min_int((int)crossings->count, E3SYM_MAX_ORDER); order >= 2 - swapped;
         order--) {
        double step = 2 * E3_PI / order, slack = e3_min(0.02, step / 8),
               first = swapped ? step / 2 : 0;
        if (has_alike(crossings, first + (order > 1) * step, slack) &&
            has_alike(crossings, first + step * (int)(order / 2), slack))
            added &=
                E3_PUSH(found, arena,
                        (e3_group){swapped ? E3_S2N : E3_CN, order, round->frame, round->center});
    }
    for (size_t i = 0; i < crossings->count; i++) {
        double angle = start + crossings->items[i].azimuth / 2 + (swapped ? 0 : E3_PI / 2);
        vec3 way = mat3_apply_transposed(round->frame, (vec3){cos(angle), sin(angle), 0});
        if (crossings->items[i].mirrored)
            added &= E3_PUSH(found, arena,
                             swapped ? e3_group_of_rotation(way, round->center, 2)
                                     : e3_group_of_mirror(way, round->center));
    }
    return added;
}

e3sym_status e3_propose_by_orbit(const e3_mesh *mesh, const e3_group *round, vec3 point,
                                 int triangle, bool flips, e3_groups *found, e3_task *task) {
    vec3 own = to_own(round, point),
         normal = mat3_apply(round->frame, vec3_widen(mesh->normals[triangle]));
    e3_crossings crossings = {0};
    for (int swapped = 0; swapped <= flips && hypot(own.x, own.y) > 1e-9; swapped++) {
        E3_TRY(e3_find_crossings(mesh, round, own, normal, &crossings, task));
        if (!add_candidates(&crossings, round, atan2(own.y, own.x), swapped, found, &task->scratch))
            return e3_out_of_memory(task->error);
        own.z = -own.z;
        normal.z = -normal.z;
    }
    return E3SYM_OK;
}
