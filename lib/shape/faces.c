#include "shape/faces.h"

#include "base/sets.h"
#include "index/adjacency.h"

/* A face goes on across a bend of up to 32 degrees, so that a hole of 12 facets is one. */
static const double smooth_cosine = 0.848;

e3sym_status e3_find_faces(const e3_mesh *mesh, e3_faces *faces, e3_task *task) {
    *faces = (e3_faces){0};
    e3_arena *arena = &task->scratch;
    int32_t *face_of = faces->face_of = E3_NEW(arena, int32_t, mesh->count);
    e3_adjacency adjacency;
    if (!face_of || !e3_adjacency_build(&adjacency, mesh->vertices, mesh->vertex_count,
                                        mesh->corners, mesh->count, arena))
        return e3_out_of_memory(task->error);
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
    faces->is_convex =
        mesh->openness < 1e-3 && bends[0] + bends[1] > 0 && e3_min_int(bends[0], bends[1]) < 3;
    faces->has_flats = flat_edges > 0.15 * mesh->count;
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
