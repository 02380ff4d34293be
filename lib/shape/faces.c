#include "shape/faces.h"

#include "base/array.h"
#include "base/sets.h"
#include "index/adjacency.h"

/* A face goes on across a bend of up to 32 degrees, so that a hole of 12 facets is one. */
static const double smooth_cosine = 0.848;

/* A face is corrugated if it turns this far each way, in radians, about parallel edges. */
static const double three_waves = 3 * E3_PI / 2, ruled_share = 0.98;

/* An edge within a face. Its angle is positive where it is concave. */
typedef struct {
    int32_t triangle, other;
    float angle;
    vec3f along;
} bend;

typedef struct {
    float turns[2], parallel; /* convex, concave, and those about the first edge's direction */
    vec3f ruling;
} waviness;

/* The rounded teeth of a rack are one smooth run, and each is to be a face. So a corrugated run is
 * cut where it is concave. `face_of` comes with the runs. */
static bool cut_corrugations(const bend *bends, size_t count, int triangles, int32_t *face_of,
                             e3_arena *arena) {
    waviness *runs = E3_ZEROED(arena, waviness, triangles);
    int32_t *run_of = E3_NEW(arena, int32_t, triangles);
    if (!runs || !run_of)
        return false;
    for (int t = 0; t < triangles; t++)
        run_of[t] = e3_set_of(face_of, t);
    for (const bend *b = bends; b < bends + count; b++) {
        waviness *run = &runs[run_of[b->triangle]];
        run->ruling = run->parallel > 0 ? run->ruling : b->along;
        run->turns[b->angle > 0] += fabsf(b->angle);
        run->parallel += fabs(vec3_dot(vec3_widen(run->ruling), vec3_widen(b->along))) > 0.99
                             ? fabsf(b->angle)
                             : 0;
    }
    for (int t = 0; t < triangles; t++)
        face_of[t] = t;
    for (const bend *b = bends; b < bends + count; b++) {
        const waviness *run = &runs[run_of[b->triangle]];
        if (b->angle <= 0 || e3_min(run->turns[0], run->turns[1]) < three_waves ||
            run->parallel < ruled_share * (run->turns[0] + run->turns[1]))
            e3_unite(face_of, b->triangle, b->other);
    }
    return true;
}

static bool join_triangles(const e3_mesh *mesh, e3_faces *faces, e3_arena *arena) {
    e3_adjacency adjacency;
    E3_ARRAY(bend) smooth = {0};
    if (!E3_RESERVE(&smooth, 2 * (size_t)mesh->count, arena) ||
        !e3_adjacency_build(&adjacency, mesh->vertices, mesh->vertex_count, mesh->corners,
                            mesh->count, arena))
        return false;
    for (int t = 0; t < mesh->count; t++)
        faces->face_of[t] = t;
    int flat_edges = 0, bends[2] = {0, 0};
    for (int t = 0; t < mesh->count; t++)
        for (int k = 0; k < 3; k++) {
            /* An edge is met from both sides, unless one of them is inside out. */
            if (e3_vertex_at(&adjacency, t, k) > e3_vertex_at(&adjacency, t, k + 1))
                continue;
            e3_across next = e3_across_edge(&adjacency, t, k);
            if (next.triangle < 0)
                continue;
            vec3 start = e3_mesh_corner(mesh, t, k);
            bool flat = next.cosine > 1 - 1e-6;
            bool concave = vec3_dot(vec3_sub(vec3_widen(mesh->vertices[next.apex]), start),
                                    vec3_widen(mesh->normals[t])) > 0;
            flat_edges += flat;
            bends[concave] += !flat;
            if (next.cosine <= smooth_cosine)
                continue;
            e3_unite(faces->face_of, t, next.triangle);
            float angle = flat ? 0 : sqrtf((float)(2 - 2 * next.cosine)) * (concave ? 1.0F : -1.0F);
            vec3 along = vec3_unit(vec3_sub(e3_mesh_corner(mesh, t, (k + 1) % 3), start));
            if (!E3_PUSH(&smooth, arena, (bend){t, next.triangle, angle, vec3_narrow(along)}))
                return false;
        }
    faces->is_convex =
        mesh->openness < 1e-3 && bends[0] + bends[1] > 0 && e3_min_int(bends[0], bends[1]) < 3;
    faces->has_flats = flat_edges > 0.15 * mesh->count;
    return !faces->has_flats ||
           cut_corrugations(smooth.items, smooth.count, mesh->count, faces->face_of, arena);
}

e3sym_status e3_find_faces(const e3_mesh *mesh, e3_faces *faces, e3_task *task) {
    e3_arena *arena = &task->scratch;
    *faces = (e3_faces){.face_of = E3_NEW(arena, int32_t, mesh->count)};
    int32_t *face_of = faces->face_of;
    e3_arena mark = *arena;
    if (!face_of || !join_triangles(mesh, faces, arena))
        return e3_out_of_memory(task->error);
    e3_arena_rewind(arena, mark);
    /* A triangle's parent comes before it, and has its number by then. */
    for (int t = 0; t < mesh->count; t++)
        face_of[t] = face_of[t] == t ? faces->count++ : face_of[face_of[t]];
    faces->items = E3_ZEROED(arena, e3_smooth_face, faces->count);
    e3_moments *sums = E3_ZEROED(arena, e3_moments, faces->count);
    if (!faces->items || !sums)
        return e3_out_of_memory(task->error);
    for (int t = 0; t < mesh->count; t++) {
        e3_smooth_face *f = &faces->items[face_of[t]];
        e3_moments_add_triangle(&sums[face_of[t]], e3_mesh_corner(mesh, t, 0),
                                e3_mesh_corner(mesh, t, 1), e3_mesh_corner(mesh, t, 2),
                                mesh->shares[t] + 1e-30);
        f->normal = vec3_step(f->normal, mesh->shares[t], vec3_widen(mesh->normals[t]));
    }
    for (int i = 0; i < faces->count; i++) {
        mat3 spread = e3_moments_covariance(&sums[i]);
        faces->items[i] =
            (e3_smooth_face){sums[i].weight, e3_moments_mean(&sums[i]),
                             vec3_scale(faces->items[i].normal, 1 / sums[i].weight), spread,
                             sqrt(e3_max(spread.row[0].x + spread.row[1].y + spread.row[2].z, 0))};
    }
    return E3SYM_OK;
}
