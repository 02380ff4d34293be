/* The triangle tree on one thread, on a chair that is split ever finer. */
#include "index/triangle_tree.h"
#include "support/forms.h"
#include "support/require.h"
#include "support/timing.h"

#include <stdio.h>

enum {
    QUERIES = 5000,
    MOST_TRIANGLES = 1000000
};

typedef struct {
    e3_task task;
    e3_arena arena;
    const e3_solid *mesh;
    vec3f *vertices, queries[QUERIES];
    e3_triangle_tree *tree;
    e3_foot found[QUERIES];
} race;

static void build(void *context) {
    race *r = context;
    e3_arena_free(&r->arena);
    REQUIRE(e3_triangle_tree_build(&r->tree, r->vertices, r->mesh->triangles[0],
                                   (int)r->mesh->triangle_count, &r->arena, &r->task) == E3SYM_OK);
}

static void search(void *context) {
    race *r = context;
    e3_triangle_tree_nearest(r->tree, r->queries, QUERIES, 0.05F, 0, r->found);
}

static void time_mesh(race *r) {
    r->vertices = E3_NEW(&r->task.scratch, vec3f, r->mesh->point_count);
    REQUIRE(r->vertices);
    for (size_t i = 0; i < r->mesh->point_count; i++)
        r->vertices[i] = vec3_narrow(r->mesh->points[i]);
    char title[80];
    snprintf(title, sizeof title, "Tree of %zu triangles, %d queries", r->mesh->triangle_count,
             QUERIES);
    print_heading(title);
    r->task.simd = E3_SIMD_REFERENCE;
    double building = seconds_for(build, r), plain = seconds_for(search, r);
    print_timing("search, reference", plain, plain);
    r->task.simd = e3_simd_best();
    build(r);
    print_timing("search, tuned", seconds_for(search, r), plain);
    print_timing("build", building, plain);
    e3_arena_free(&r->arena);
    e3_arena_free(&r->task.scratch);
}

int main(void) {
    e3_random random = {1};
    e3_solid mesh = make_shape("chair", 1), scan = copy_of(&mesh);
    sample_surface(&scan, QUERIES, &random);
    add_noise(&scan, 0.001, &random);
    static race r = {.task.threads = 1};
    r.mesh = &mesh;
    for (int i = 0; i < QUERIES; i++)
        r.queries[i] = vec3_narrow(scan.points[i]);
    for (; mesh.triangle_count <= MOST_TRIANGLES; subdivide(&mesh), subdivide(&mesh))
        time_mesh(&r);
    e3_solid_free(&scan);
    e3_solid_free(&mesh);
    return 0;
}
