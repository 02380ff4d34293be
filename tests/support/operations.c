#include "support/operations.h"

#include "base/matrix.h"
#include "ops/query.h"
#include "support/forms.h"
#include "support/require.h"

e3sym_symmetry symmetry_of(const e3sym_result *result) {
    e3sym_symmetry symmetry;
    e3sym_symmetry_init(&symmetry, sizeof symmetry);
    symmetry.result = result;
    return symmetry;
}

e3sym_symmetry symmetry_of_matrix(const double *matrix) {
    e3sym_symmetry symmetry = symmetry_of(NULL);
    symmetry.choice = E3SYM_CHOOSE_MATRIX;
    symmetry.matrix = matrix;
    return symmetry;
}

e3sym_symmetry true_element(const e3_solid *solid, int index, double matrix[16]) {
    e3_isometry move = e3_group_element(&solid->group, index);
    e3_matrix_store(&move, 3, matrix);
    return symmetry_of_matrix(matrix);
}

e3_solid solid_of(const e3sym_shape *shape) {
    e3sym_shape whole;
    REQUIRE_OK(e3_shape_read(shape, &whole, &error));
    e3_solid solid = {.group = e3_group_trivial()};
    for (size_t i = 0; i < whole.point_count; i++)
        e3_solid_add_point(&solid, e3_shape_point(&whole, i));
    for (size_t i = 0; i < 3 * whole.triangle_count; i += 3)
        e3_solid_add_triangle(&solid, whole.triangles[i], whole.triangles[i + 1],
                              whole.triangles[i + 2]);
    REQUIRE(!solid.failed);
    return solid;
}

double farthest_from(const e3_solid *points, const e3_solid *target) {
    e3_task task;
    e3_body body;
    e3_query surface;
    e3sym_shape shape = e3_solid_shape(target);
    REQUIRE(e3_task_begin(&task, NULL, NULL) == E3SYM_OK);
    task.options.kind = target->triangle_count ? E3SYM_KIND_SURFACE : E3SYM_KIND_DISCRETE;
    REQUIRE(e3_body_create(&body, &shape, NULL, &task) == E3SYM_OK);
    REQUIRE(e3_query_create(&surface, &body, 0, &task) == E3SYM_OK);
    double farthest = 0;
    for (size_t i = 0; i < points->point_count; i++) {
        vec3f query = vec3_narrow(e3_body_inward(&body, points->points[i]));
        e3_foot foot = {0};
        e3_neighbour neighbour = {0};
        if (surface.triangles)
            e3_triangle_tree_nearest(surface.triangles, &query, 1, 10, 0, &foot);
        else
            e3_kdtree_nearest(&surface.points, &query, 1, 10, &neighbour);
        farthest = e3_max(farthest, foot.squared_distance + neighbour.squared_distance);
    }
    e3_task_end(&task, E3SYM_OK);
    return sqrt(farthest) * body.size;
}

double largest_residual(const e3sym_shape *shape, const e3sym_symmetry *symmetry) {
    int64_t *partners = calloc(shape->point_count, sizeof *partners);
    double *distances = calloc(shape->point_count, sizeof *distances), largest = 0;
    REQUIRE(partners && distances);
    REQUIRE_OK(e3sym_pairs(shape, symmetry, NULL, partners, distances, &error));
    for (size_t i = 0; i < shape->point_count; i++)
        largest = e3_max(largest, partners[i] < 0 ? INFINITY : distances[i]);
    free(partners);
    free(distances);
    return largest;
}

static vec3 corner_of(const e3sym_shape *mesh, size_t triangle, size_t corner) {
    return ((const vec3 *)mesh->points)[mesh->triangles[3 * triangle + corner]];
}

static vec3 area_vector(const e3sym_shape *mesh, size_t triangle) {
    vec3 first = corner_of(mesh, triangle, 0);
    return vec3_cross(vec3_sub(corner_of(mesh, triangle, 1), first),
                      vec3_sub(corner_of(mesh, triangle, 2), first));
}

double area_of(const e3sym_shape *mesh) {
    double area = 0;
    for (size_t i = 0; i < mesh->triangle_count; i++)
        area += vec3_length(area_vector(mesh, i)) / 2;
    return area;
}

double volume_of(const e3sym_shape *mesh) {
    double volume = 0;
    for (size_t i = 0; i < mesh->triangle_count; i++)
        volume += vec3_dot(area_vector(mesh, i), corner_of(mesh, i, 0)) / 6;
    return volume;
}

/* By place, since a generated shape may repeat its vertices. */
bool is_closed(const e3sym_shape *mesh) {
    uint64_t sum = 0;
    for (size_t i = 0; i < 3 * mesh->triangle_count; i++) {
        uint64_t from = e3_hash_point(vec3_narrow(corner_of(mesh, i / 3, i % 3)));
        uint64_t to = e3_hash_point(vec3_narrow(corner_of(mesh, i / 3, (i + 1) % 3)));
        sum += e3_hash(3 * from + to) - e3_hash(3 * to + from);
    }
    return sum == 0;
}

void retessellate(e3_solid *mesh, e3_random *random) {
    for (size_t i = 0, count = mesh->triangle_count; i < count; i++) {
        if (e3_random_below(random, 3))
            continue;
        uint32_t a = mesh->triangles[i][0], b = mesh->triangles[i][1], c = mesh->triangles[i][2];
        vec3 inner = vec3_step(vec3_step(vec3_scale(mesh->points[a], 0.25), 0.35, mesh->points[b]),
                               0.4, mesh->points[c]);
        uint32_t middle = mesh->triangles[i][2] = e3_solid_add_point(mesh, inner);
        e3_solid_add_triangle(mesh, b, c, middle);
        e3_solid_add_triangle(mesh, c, a, middle);
    }
}

e3_solid ball_like(const e3_solid *solid) {
    e3_solid ball = make_shape("sphere", 1);
    retessellate(&ball, &(e3_random){6});
    e3_solid_place(&ball, e3_random_rotation(&(e3_random){5}), 1, (vec3){0, 0, 0});
    int size = e3_group_size(&solid->group);
    for (size_t i = 0; i < ball.point_count; i++) {
        double lump = 0;
        for (int g = 0; g < size; g++)
            lump +=
                sin(vec3_dot(mat3_apply(e3_group_element(&solid->group, g).linear, ball.points[i]),
                             (vec3){3, 5, 7}) +
                    1) /
                size;
        ball.points[i] = vec3_step(solid->group.center, 1 + 0.2 * lump, ball.points[i]);
    }
    return ball;
}
