/* What a query knows of a body before anything lands: its normals, its rim and its trees. */
#include "base/eigen3.h"
#include "base/moments.h"
#include "index/adjacency.h"
#include "ops/query.h"
#include "shape/patches.h"

enum {
    FEWEST_FOR_THREADS = 1 << 13,
    FEWEST_TO_ORDER = 1 << 16, /* the tree of a smaller mesh stays in the cache */
    NEARBY_SITES = 64,
    MOST_OWN_NORMALS = 1 << 20 /* in a denser scan, the points of a leaf share one plane */
};

/* A mesh has an inside if its area vectors cancel to within this share. */
static const double OPEN_SHARE = 0.01;

/* ---- Meshes ---- */

/* Adds up the normals round each site, and measures the mesh. */
static void sum_normals(e3_query *query) {
    const e3_body body = *query->body;
    vec3f *normals = memset(query->normals, 0, (size_t)body.count * sizeof *normals);
    vec3 sum = {0, 0, 0};
    double area = 0, volume = 0;
    for (int first = 0; first < body.triangle_count; first += E3_BLOCK_SIZE) {
        int count = e3_min_int(E3_BLOCK_SIZE, body.triangle_count - first);
        /* Loads, arithmetic and sums are kept apart, so that none waits for another. */
        float x[3][E3_BLOCK_SIZE], y[3][E3_BLOCK_SIZE], z[3][E3_BLOCK_SIZE];
        float twice[E3_BLOCK_SIZE], volumes[E3_BLOCK_SIZE], squares[E3_BLOCK_SIZE], longest = 0;
        for (int i = 0; i < count; i++)
            for (int k = 0; k < 3; k++) {
                vec3f p = body.points[body.triangles[first + i][k]];
                __builtin_prefetch(&normals[body.triangles[first + i][k]], 1);
                x[k][i] = p.x, y[k][i] = p.y, z[k][i] = p.z;
            }
        for (int i = 0; i < count; i++) {
            vec3f u = {x[1][i] - x[0][i], y[1][i] - y[0][i], z[1][i] - z[0][i]};
            vec3f v = {x[2][i] - x[0][i], y[2][i] - y[0][i], z[2][i] - z[0][i]};
            vec3f n = {u.y * v.z - u.z * v.y, u.z * v.x - u.x * v.z, u.x * v.y - u.y * v.x};
            volumes[i] = n.x * x[0][i] + n.y * y[0][i] + n.z * z[0][i];
            squares[i] = u.x * u.x + u.y * u.y + u.z * u.z + v.x * v.x + v.y * v.y + v.z * v.z;
            twice[i] = sqrtf(n.x * n.x + n.y * n.y + n.z * n.z);
            float scale = 1 / (twice[i] + 1e-21F);
            x[0][i] = n.x * scale, y[0][i] = n.y * scale, z[0][i] = n.z * scale;
        }
        for (int i = 0; i < count; i++) {
            vec3f n = {x[0][i], y[0][i], z[0][i]};
            area += twice[i];
            volume += volumes[i];
            sum = vec3_step(sum, twice[i], vec3_widen(n));
            longest = squares[i] > longest ? squares[i] : longest;
            for (int k = 0; k < 3; k++) {
                vec3f *total = &normals[body.triangles[first + i][k]];
                *total = (vec3f){total->x + n.x, total->y + n.y, total->z + n.z};
            }
        }
        query->edge_bounds[first / E3_BLOCK_SIZE] = sqrtf(2 * longest);
    }
    query->area = area / 2;
    query->winding = volume < 0 && vec3_length(sum) < OPEN_SHARE * area ? -1 : 1;
}

/* Each open edge is a sliver of its triangle, so that it faces the same way. */
static e3sym_status index_rim(e3_query *query, e3_task *task) {
    vec3f *points = E3_NEW(&task->scratch, vec3f, 3 * query->rim_count);
    uint32_t *corners = E3_NEW(&task->scratch, uint32_t, 3 * query->rim_count);
    if (!points || !corners)
        return e3_out_of_memory(task->error);
    for (int i = 0; i < query->rim_count; i++) {
        vec3 c[3];
        for (int k = 0; k < 3; k++)
            c[k] =
                e3_body_corner(query->body, query->rim_edges[i] / 3, (query->rim_edges[i] + k) % 3);
        vec3 along = vec3_sub(c[1], c[0]),
             inward = vec3_across(vec3_sub(c[2], c[0]), vec3_unit(along));
        c[2] = vec3_step(vec3_step(c[0], 0.5, along), E3_ROUNDING, vec3_unit(inward));
        for (int k = 0; k < 3; k++) {
            points[3 * i + k] = vec3_narrow(c[k]);
            corners[3 * i + k] = (uint32_t)(3 * i + k);
        }
        query->rim_length += vec3_length(along);
    }
    return e3_triangle_tree_build(&query->rim, points, corners, query->rim_count, &task->scratch,
                                  task);
}

static e3sym_status find_rim(e3_query *query, const e3_one_ring *rings, e3_task *task) {
    const e3_body *body = query->body;
    e3_edges edges;
    int32_t *owners;
    E3_TRY(e3_edges_at_flaws(&edges, body->triangles[0], body->triangle_count, rings, body->count,
                             &owners, task));
    if (!(query->rim_edges = E3_NEW(&task->scratch, int32_t, edges.count)))
        return e3_out_of_memory(task->error);
    for (int edge = 0; edge < edges.count; edge++)
        if (edges.twins[edge] == E3_OPEN && rings[e3_edge_from(&edges, edge)].parity &&
            rings[e3_edge_to(&edges, edge)].parity)
            query->rim_edges[query->rim_count++] = 3 * owners[edge / 3] + edge % 3;
    return query->rim_count ? index_rim(query, task) : E3SYM_OK;
}

typedef struct {
    e3_query *query;
    e3_one_ring *rings;
    e3_task *task;
    e3sym_status status;
    bool has_seam; /* two sites on its rim coincide, as along a texture's seam */
    int *confused; /* in each block, the sites whose triangles disagree on which side is out */
} survey;

static e3sym_status survey_rims(survey *job) {
    const e3_body *body = job->query->body;
    const e3_one_ring *rings = job->rings;
    e3_sum_rings(job->rings, body->count, body->triangles[0], body->triangle_count);
    size_t on_rim = 0;
    for (int i = 0; i < body->count; i++)
        on_rim += rings[i].parity != 0;
    e3_table table;
    if (!e3_table_new(&table, on_rim, &job->task->scratch))
        return e3_out_of_memory(job->task->error);
    job->has_seam = false;
    for (uint32_t i = 0; !body->welded && !job->has_seam && i < (uint32_t)body->count; i++)
        job->has_seam = rings[i].parity && e3_first_at_place(&table, body->points, i) != i;
    return on_rim && !job->has_seam ? find_rim(job->query, rings, job->task) : E3SYM_OK;
}

/* Each of the two writes all over its own array, so they go side by side. */
static void survey_normals_or_rims(const void *context, int which, int count) {
    survey *job = *(survey *const *)context;
    (void)count;
    if (which == 0)
        sum_normals(job->query);
    else
        job->status = survey_rims(job);
}

static void finish_normals(const void *context, int first, int count) {
    const survey *job = context;
    vec3f *normals = job->query->normals;
    int confused = 0;
    for (int i = first; i < first + count; i++) {
        vec3 sum = vec3_widen(normals[i]);
        bool two_sided = vec3_dot(sum, sum) < 1e-4;
        confused += two_sided || (!job->rings[i].parity && job->rings[i].balance);
        normals[i] = two_sided ? (vec3f){0, 0, 0} : vec3_narrow(vec3_unit(sum));
    }
    job->confused[first / E3_LONG_BLOCK] = confused;
}

e3sym_status e3_query_survey(e3_query *query, e3_body *body, double tolerance, e3_task *task) {
    e3_arena *scratch = &task->scratch;
    int blocks = e3_block_count(body->count, E3_LONG_BLOCK), confused = 0;
    *query = (e3_query){
        .body = body,
        .tolerance = tolerance,
        .edge_bounds = E3_NEW(scratch, float, e3_block_count(body->triangle_count, E3_BLOCK_SIZE)),
        .normals = E3_NEW(scratch, vec3f, body->count)};
    survey job = {query, E3_NEW(scratch, e3_one_ring, body->count), task,
                  .confused = E3_ZEROED(scratch, int, blocks)};
    if (!job.rings || !job.confused || !query->edge_bounds || !query->normals)
        return e3_out_of_memory(task->error);
    do {
        if (job.has_seam)
            E3_TRY(e3_body_weld(body, task));
        e3_parallel(survey_normals_or_rims, &(survey *){&job}, 2, 1,
                    e3_threads_for(task, (size_t)body->count, FEWEST_FOR_THREADS));
        E3_TRY(job.status);
    } while (job.has_seam);
    e3_parallel(finish_normals, &job, body->count, E3_LONG_BLOCK, task->threads);
    for (int block = 0; block < blocks; block++)
        confused += job.confused[block];
    query->sided = confused <= body->count / 100;
    e3_arena_release(scratch, job.rings);
    return E3SYM_OK;
}

/* Each half of the tree's triangles lists the sites in the order in which it comes to them. */
typedef struct {
    const e3_query *query;
    int32_t *lists[2];
    uint8_t *seen[2];
    int *counts;
} ordering;

static void list_half(const void *context, int half, int halves) {
    enum {
        AHEAD = 32
    };
    const ordering *job = context;
    const e3_body body = *job->query->body;
    int32_t *list = job->lists[half];
    uint8_t *seen = memset(job->seen[half], 0, (size_t)body.count);
    int count, listed = 0;
    (void)halves;
    const int32_t *triangles = e3_triangle_tree_order(job->query->triangles, &count);
    for (int i = half * (count / 2), end = half ? count : count / 2; i < end; i++) {
        __builtin_prefetch(body.triangles[triangles[e3_min_int(i + AHEAD, count - 1)]]);
        for (int k = 0; k < 3; k++) {
            uint32_t site = body.triangles[triangles[i]][k];
            list[listed] = (int32_t)site;
            listed += !seen[site];
            seen[site] = 1;
        }
    }
    job->counts[half] = listed;
}

static e3sym_status order_sites(e3_query *query, e3_task *task) {
    int count = query->body->count, counts[2];
    if (count < FEWEST_TO_ORDER)
        return E3SYM_OK;
    ordering job = {query, .counts = counts};
    for (int half = 0; half < 2; half++)
        if (!(job.lists[half] = E3_NEW(&task->scratch, int32_t, count + 1)) ||
            !(job.seen[half] = E3_NEW(&task->scratch, uint8_t, count)))
            return e3_out_of_memory(task->error);
    e3_parallel(list_half, &job, 2, 1, task->threads);
    int32_t *order = query->order = job.lists[0], listed = counts[0];
    for (int i = 0; i < counts[1]; i++) {
        order[listed] = job.lists[1][i];
        listed += !job.seen[0][job.lists[1][i]];
    }
    for (int site = 0; listed < count; site++) /* a builder's may have no triangle */
        if (!job.seen[0][site] && !job.seen[1][site])
            order[listed++] = site;
    return E3SYM_OK;
}

/* ---- Scans ---- */

/* The tree is left with each site's source, until those have all been read. */
static void take_tree_order(const void *context, int first, int count) {
    const e3_query *query = context;
    const e3_kdtree *tree = &query->points;
    const e3_body *body = query->body;
    for (int i = first; i < first + count; i++)
        body->points[i] = (vec3f){tree->x[i], tree->y[i], tree->z[i]};
    for (int i = first; (size_t)body->count < body->shape.point_count && i < first + count; i++)
        tree->source[i] = (int32_t)body->sources[tree->source[i]];
}

static void renumber_sites(const void *context, int first, int count) {
    const e3_query *query = context;
    const e3_body *body = query->body;
    for (int i = first; i < first + count; i++) {
        __builtin_prefetch(
            body->site_of + query->points.source[e3_min_int(i + 32, first + count - 1)], 1);
        body->sources[i] = (uint32_t)query->points.source[i];
        body->site_of[body->sources[i]] = query->points.source[i] = i;
    }
}

e3sym_status e3_query_index_points(e3_query *query, e3_task *task) {
    const e3_body *body = query->body;
    E3_TRY(e3_kdtree_build(&query->points, body->points, body->count, &task->scratch, task));
    query->leaf_width = e3_kdtree_leaf_width(&query->points);
    if (body->kind != E3_BODY_SCAN)
        return E3SYM_OK;
    e3_parallel(take_tree_order, query, body->count, E3_LONG_BLOCK, task->threads);
    e3_parallel(renumber_sites, query, body->count, E3_LONG_BLOCK, task->threads);
    for (int i = 0; i < E3_LEAF_SIZE; i++)
        query->points.source[body->count + i] = body->count - 1;
    return E3SYM_OK;
}

void e3_query_release_points(const e3_query *query, e3_task *task) {
    const e3_kdtree *tree = &query->points;
    const void *arrays[] = {tree->x, tree->y, tree->z, tree->source, tree->levels[0]};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++)
        e3_arena_release(&task->scratch, arrays[i]);
}

static void fit_leaves(const void *context, int first, int count) {
    const e3_query *query = context;
    const e3_body *body = query->body;
    for (int leaf = first; leaf < first + count; leaf++) {
        int start = e3_min_int(leaf * E3_LEAF_SIZE, body->count - E3_LEAF_SIZE);
        vec3 origin = vec3_widen(body->points[start]);
        e3_moments moments = {0};
        for (int i = start; i < start + E3_LEAF_SIZE; i++)
            e3_moments_add(&moments, vec3_sub(vec3_widen(body->points[i]), origin), 1);
        mat3 covariance = e3_moments_covariance(&moments);
        /* In a square of 16 points, a disc that holds 8 is as wide as the root of this sum. */
        double spread = covariance.row[0].x + covariance.row[1].y + covariance.row[2].z;
        if (body->shape.dimensions == 2) /* an outline is a wall seen from above */
            covariance.row[2].z = 2 * spread;
        query->normals[leaf] = vec3_narrow(e3_thinnest_direction(covariance));
        query->reaches[leaf] = (float)sqrt(e3_max(spread, 0));
    }
}

/* Random samples bunch by chance, so no reach may be below the usual one nearby. That is a harmonic
 * mean, which strays do not sway. */
static void even_out_reaches(float *reaches, int count) {
    for (int first = 0; first < count; first += NEARBY_SITES) {
        int end = e3_min_int(first + NEARBY_SITES, count);
        double sum = 0;
        for (int i = first; i < end; i++)
            sum += 1 / e3_max(reaches[i], 1e-9);
        for (int i = first; i < end; i++)
            reaches[i] = (float)e3_max(reaches[i], (end - first) / sum);
    }
}

static e3sym_status fit_planes(e3_query *query, e3_task *task) {
    bool dense = query->body->count > MOST_OWN_NORMALS;
    int count = dense ? query->points.leaf_count : query->body->count;
    query->shift = dense ? __builtin_ctz(E3_LEAF_SIZE) : 0;
    query->normals = E3_NEW(&task->scratch, vec3f, count);
    query->reaches = E3_NEW(&task->scratch, float, count);
    e3_arena mark = task->scratch;
    e3_patch *patches = E3_NEW(&task->scratch, e3_patch, dense ? 0 : count);
    if (!query->normals || !query->reaches || !patches)
        return e3_out_of_memory(task->error);
    if (dense)
        e3_parallel(fit_leaves, query, count, E3_BLOCK_SIZE, task->threads);
    else
        E3_TRY(e3_fit_patches(&query->points, query->body->shape.dimensions, 0, patches, task));
    for (int i = 0; !dense && i < count; i++) {
        query->normals[i] = patches[i].normal;
        query->reaches[i] = patches[i].reach;
    }
    even_out_reaches(query->reaches, count);
    e3_arena_rewind(&task->scratch, mark);
    return E3SYM_OK;
}

e3sym_status e3_query_create(e3_query *query, e3_body *body, double tolerance, e3_task *task) {
    if (body->kind == E3_BODY_MESH) {
        E3_TRY(e3_query_survey(query, body, tolerance, task));
        E3_TRY(e3_triangle_tree_build(&query->triangles, body->points, body->triangles[0],
                                      body->triangle_count, &task->scratch, task));
        return order_sites(query, task);
    }
    *query = (e3_query){.body = body, .tolerance = tolerance, .winding = 1};
    E3_TRY(e3_query_index_points(query, task));
    return body->kind == E3_BODY_DISCRETE ? E3SYM_OK : fit_planes(query, task);
}
