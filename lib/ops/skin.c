#include "ops/skin.h"

#include "ops/orient.h"

enum {
    NEARBY_SITES = 64
};

/* A mesh counts as closed if its area vectors cancel to within this share. */
static const double OPEN_SHARE = 0.01;
/* An offset this near a triangle's normal is from its inside, and not from an edge. */
static const double SQUARED_COSINE_OF_INSIDE = 0.98;

static void find_mesh_normals(e3_skin *skin) {
    const e3_body *body = skin->body;
    vec3 sum = {0, 0, 0};
    double area = 0, volume = 0;
    for (int i = 0; i < body->triangle_count; i++) {
        vec3 vector = e3_body_area_vector(body, i), normal = vec3_unit(vector);
        sum = vec3_add(sum, vector);
        area += vec3_dot(vector, normal);
        volume += vec3_dot(vector, e3_body_corner(body, i, 0));
        for (int corner = 0; corner < 3; corner++) {
            vec3f *total = &skin->normals[body->triangles[i][corner]];
            *total = vec3_narrow(vec3_add(vec3_widen(*total), normal));
        }
    }
    if (volume < 0 && vec3_length(sum) < OPEN_SHARE * area)
        skin->winding = -1;
}

/* Random samples bunch by chance, so no reach may be below the usual one nearby. That is a harmonic
 * mean, which strays do not sway. */
static void even_out_reaches(e3_skin *skin) {
    const int32_t *sites = skin->tree.source;
    for (int first = 0; first < skin->tree.count; first += NEARBY_SITES) {
        int end = e3_min_int(first + NEARBY_SITES, skin->tree.count);
        double sum = 0;
        for (int i = first; i < end; i++)
            sum += 1 / e3_max(skin->reaches[sites[i]], 1e-9);
        for (int i = first; i < end; i++)
            skin->reaches[sites[i]] = (float)e3_max(skin->reaches[sites[i]], (end - first) / sum);
    }
}

static e3sym_status find_scan_normals(e3_skin *skin, e3_task *task) {
    int count = skin->body->count;
    skin->reaches = E3_NEW(&task->scratch, float, count);
    e3_arena mark = task->scratch;
    e3_patch *patches = E3_NEW(&task->scratch, e3_patch, count);
    if (!skin->reaches || !patches)
        return e3_out_of_memory(task->error);
    E3_TRY(e3_fit_patches(&skin->tree, skin->body->shape.dimensions, 0, patches, task));
    for (int i = 0; i < count; i++) {
        skin->normals[i] = patches[i].normal;
        skin->reaches[i] = patches[i].reach;
    }
    even_out_reaches(skin);
    e3_arena_rewind(&task->scratch, mark);
    return E3SYM_OK;
}

e3sym_status e3_skin_create(e3_skin *skin, const e3_body *body, e3_task *task) {
    *skin = (e3_skin){.body = body, .winding = 1};
    if (!(skin->normals = E3_ZEROED(&task->scratch, vec3f, body->count)))
        return e3_out_of_memory(task->error);
    if (body->kind == E3_BODY_MESH) {
        find_mesh_normals(skin);
        return e3_triangle_tree_build(&skin->mesh, body->points, body->triangles[0],
                                      body->triangle_count, &task->scratch, task);
    }
    E3_TRY(e3_kdtree_build(&skin->tree, body->points, body->count, &task->scratch, task));
    return body->kind == E3_BODY_SCAN ? find_scan_normals(skin, task) : E3SYM_OK;
}

e3sym_status e3_skin_orient(e3_skin *skin, e3_task *task) {
    if (skin->body->kind != E3_BODY_SCAN)
        return E3SYM_OK;
    return e3_orient_normals(&skin->tree, skin->normals, task);
}

static e3_contact mesh_contact(const e3_skin *skin, vec3f query, e3_foot foot) {
    const uint32_t *corners = skin->body->triangles[foot.triangle];
    vec3 point = vec3_widen(foot.point), offset = vec3_sub(vec3_widen(query), point);
    vec3 normal = e3_body_area_vector(skin->body, foot.triangle);
    if (e3_square(vec3_dot(offset, normal)) <=
        SQUARED_COSINE_OF_INSIDE * vec3_dot(offset, offset) * vec3_dot(normal, normal)) {
        normal = (vec3){0, 0, 0};
        for (int i = 0; i < 3; i++) {
            vec3 way = vec3_sub(vec3_widen(skin->body->points[corners[i]]), point);
            normal = vec3_step(normal, 1 / (vec3_dot(way, way) + 1e-20),
                               vec3_widen(skin->normals[corners[i]]));
        }
    }
    return (e3_contact){true, offset, vec3_scale(normal, skin->winding), (int)corners[0]};
}

static e3_contact point_contact(const e3_skin *skin, vec3f query, int site) {
    vec3 offset = vec3_sub(vec3_widen(query), vec3_widen(skin->body->points[site]));
    vec3 normal = vec3_widen(skin->normals[site]);
    if (skin->reaches) {
        vec3 along = vec3_across(offset, normal);
        double length = vec3_length(along), reach = skin->reaches[site];
        offset = vec3_step(offset, length > reach ? -reach / length : -1, along);
    }
    return (e3_contact){true, offset, normal, site};
}

void e3_skin_contacts(const e3_skin *skin, const e3_isometry *move, int first, int count, float cap,
                      e3_contact *contacts) {
    vec3f queries[E3_BLOCK_SIZE] = {0};
    for (int i = 0; i < count; i++) {
        vec3 point = vec3_widen(skin->body->points[e3_skin_site(skin, first + i)]);
        queries[i] = vec3_narrow(e3_move(move, point));
    }
    if (skin->mesh) {
        e3_foot feet[E3_BLOCK_SIZE];
        e3_triangle_tree_nearest(skin->mesh, queries, count, cap, 0, feet);
        for (int i = 0; i < count; i++)
            contacts[i] =
                feet[i].triangle < 0 ? (e3_contact){0} : mesh_contact(skin, queries[i], feet[i]);
        return;
    }
    e3_neighbour found[E3_BLOCK_SIZE];
    e3_kdtree_nearest(&skin->tree, queries, count, cap, found);
    for (int i = 0; i < count; i++)
        contacts[i] =
            found[i].index < 0 ? (e3_contact){0} : point_contact(skin, queries[i], found[i].index);
}
