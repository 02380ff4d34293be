#include "support/operations.h"

#include "base/matrix.h"
#include "ops/query.h"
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
