/* A mesh is searched through a tree of its triangles, and its rim through one of its open edges. A
 * scan is a disc about each point, in the plane of its neighbours.
 *
 * On a whole surface the way to the nearest point is along the normal. Where it is along the
 * surface instead, the surface has ended, and nothing is known beyond. */
#include "ops/query.h"

#include "base/eigen3.h"
#include "base/moments.h"
#include "base/radix_sort.h"
#include "index/adjacency.h"
#include "shape/patches.h"

enum {
    FEWEST_FOR_THREADS = 1 << 13,
    NEARBY_SITES = 64,
    MOST_OWN_NORMALS = 1 << 20, /* in a denser scan, the points of a leaf share one plane */
    MOST_INTERIORS = 2000000
};

/* A mesh has an inside if its area vectors cancel to within this share. */
static const double OPEN_SHARE = 0.01;
/* An offset within 8 degrees of a triangle's normal is from its inside, and not from an edge. */
static const double INSIDE_COSINE = 0.99;
/* The way to a point past a rim leans from the normal by at least 17 degrees. */
static const double PAST_RIM_SINE = 0.3;
/* Deep in a hole another sheet may be nearer than the rim, by up to this factor. */
static const double RIM_PREFERENCE = 3;
static const double INTERIOR_SPACING = 0.01;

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

typedef struct {
    e3_query *query;
    e3_one_ring *rings;
} survey;

/* Each of the two writes all over its own array, so they go side by side. */
static void sum_normals_or_rings(const void *context, int which, int count) {
    const survey *job = context;
    const e3_body *body = job->query->body;
    (void)count;
    if (which == 0)
        sum_normals(job->query);
    else
        e3_sum_rings(job->rings, body->count, body->triangles[0], body->triangle_count);
}

static void sum_triangles(e3_query *query, e3_one_ring *rings, const e3_task *task) {
    e3_parallel(sum_normals_or_rings, &(survey){query, rings}, 2, 1,
                e3_threads_for(task, (size_t)query->body->count, FEWEST_FOR_THREADS));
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

static int count_rim_sites(const e3_one_ring *rings, int count) {
    int on_rim = 0;
    for (int i = 0; i < count; i++)
        on_rim += rings[i].parity != 0;
    return on_rim;
}

/* Welds the body if two sites on its rim coincide, as along a texture's seam. */
static e3sym_status weld_seams(e3_body *body, const e3_one_ring *rings, e3_task *task) {
    e3_table table;
    if (!e3_table_new(&table, (size_t)count_rim_sites(rings, body->count), &task->scratch))
        return e3_out_of_memory(task->error);
    for (uint32_t i = 0; i < (uint32_t)body->count; i++)
        if (rings[i].parity && e3_first_at_place(&table, body->points, i) != i)
            return e3_body_weld(body, task);
    return E3SYM_OK;
}

e3sym_status e3_query_survey(e3_query *query, e3_body *body, double tolerance, e3_task *task) {
    *query = (e3_query){.body = body, .tolerance = tolerance};
    e3_one_ring *rings = E3_NEW(&task->scratch, e3_one_ring, body->count);
    query->edge_bounds =
        E3_NEW(&task->scratch, float, e3_block_count(body->triangle_count, E3_BLOCK_SIZE));
    if (!rings || !query->edge_bounds ||
        !(query->normals = E3_NEW(&task->scratch, vec3f, body->count)))
        return e3_out_of_memory(task->error);
    sum_triangles(query, rings, task);
    int count = body->count, confused = 0;
    E3_TRY(weld_seams(body, rings, task));
    if (body->count < count)
        sum_triangles(query, rings, task);
    if (count_rim_sites(rings, body->count))
        E3_TRY(find_rim(query, rings, task));
    for (int i = 0; i < body->count; i++) {
        vec3 sum = vec3_widen(query->normals[i]);
        bool two_sided = vec3_dot(sum, sum) < 1e-4;
        confused += two_sided || (!rings[i].parity && rings[i].balance);
        query->normals[i] = two_sided ? (vec3f){0, 0, 0} : vec3_narrow(vec3_unit(sum));
    }
    query->sided = confused <= body->count / 100;
    return E3SYM_OK;
}

/* As the tree's triangles come to them. */
static e3sym_status order_sites(e3_query *query, e3_task *task) {
    enum {
        FEWEST = 1 << 16, /* the tree of a smaller mesh stays in the cache */
        AHEAD = 32
    };
    const e3_body body = *query->body;
    if (body.count < FEWEST)
        return E3SYM_OK;
    int32_t *order = query->order = E3_NEW(&task->scratch, int32_t, body.count + 1);
    uint8_t *seen = E3_ZEROED(&task->scratch, uint8_t, body.count);
    if (!order || !seen)
        return e3_out_of_memory(task->error);
    int count, listed = 0;
    const int32_t *triangles = e3_triangle_tree_order(query->triangles, &count);
    for (int i = 0; i < count; i++) {
        __builtin_prefetch(body.triangles[triangles[e3_min_int(i + AHEAD, count - 1)]]);
        for (int k = 0; k < 3; k++) {
            uint32_t site = body.triangles[triangles[i]][k];
            order[listed] = (int32_t)site;
            listed += !seen[site];
            seen[site] = 1;
        }
    }
    for (int site = 0; listed < body.count; site++) /* a builder's may have no triangle */
        if (!seen[site])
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

/* The last eigenvector of a covariance is the first of its adjugate, which a few squarings bring
 * out at a tenth of the cost of all three. */
static vec3 thinnest_direction(mat3 c) {
    mat3 m = {{vec3_cross(c.row[1], c.row[2]), vec3_cross(c.row[2], c.row[0]),
               vec3_cross(c.row[0], c.row[1])}};
    double trace = m.row[0].x + m.row[1].y + m.row[2].z;
    if (!(trace > 1e-9 * e3_square(c.row[0].x + c.row[1].y + c.row[2].z)))
        return e3_eigen3_of(c).vectors.row[2];
    m = mat3_scale(m, 1 / trace);
    for (int squaring = 0; squaring < 4; squaring++)
        m = mat3_multiply(m, m);
    return vec3_unit(m.row[m.row[0].x > e3_max(m.row[1].y, m.row[2].z) ? 0
                           : m.row[1].y > m.row[2].z                   ? 1
                                                                       : 2]);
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
        query->normals[leaf] = vec3_narrow(thinnest_direction(covariance));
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

/* ---- Which side of a scan is out ----
 *
 * Signs spread over a sample of the points, along the most certain links first (Hoppe et al.,
 * 1992). Two normals agree if one is the other's mirror image in the plane between their points
 * (Xie et al., 2003), which also holds round a sharp edge and across a thin wall. The outside of an
 * open sheet is its convex side. */

enum {
    MOST_SAMPLES = 40000,
    LINKS = 8,
    DOUBT_BITS = 10
};

typedef struct {
    const e3_query *query;
    int count;
    vec3f *points, *normals;
    e3_kdtree tree;
    int32_t *ends; /* LINKS for each sample */
    e3_keyed *links;
    int32_t *parents; /* a forest of the samples whose signs are tied together */
    bool *opposed;    /* to the parent */
} sampling;

/* From -1 to 1, and near 0 where the link tells little. */
static double agreement(const sampling *s, int a, int b) {
    vec3 way = vec3_unit(vec3_sub(vec3_widen(s->points[b]), vec3_widen(s->points[a])));
    vec3 from = vec3_widen(s->normals[a]), to = vec3_widen(s->normals[b]);
    double steepness = vec3_dot(from, way) * vec3_dot(to, way);
    return (vec3_dot(from, to) - 2 * steepness) * (1 - 0.5 * fabs(steepness));
}

static void link_block(const void *context, int first, int count) {
    const sampling *s = context;
    for (int i = first; i < first + count; i++) {
        e3_neighbour found[LINKS + 1];
        int near = e3_kdtree_k_nearest(&s->tree, s->points[i], LINKS + 1, 2, found);
        for (int k = 0, link = i * LINKS; k < LINKS; k++, link++) {
            s->ends[link] = k + 1 < near ? found[k + 1].index : i;
            double doubt = e3_clamp(1 - fabs(agreement(s, i, s->ends[link])), 0, 1);
            s->links[link] = (e3_keyed){(uint32_t)(doubt * ((1 << DOUBT_BITS) - 1)), link};
        }
    }
}

static int root_of(const sampling *s, int sample, bool *opposed) {
    for (; s->parents[sample] != sample; sample = s->parents[sample]) {
        int parent = s->parents[sample];
        s->opposed[sample] ^= s->opposed[parent];
        s->parents[sample] = s->parents[parent];
        *opposed ^= s->opposed[sample];
    }
    return sample;
}

static void flip(vec3f *normal) {
    *normal = (vec3f){-normal->x, -normal->y, -normal->z};
}

/* `outwardness` is zeroed, with a number for each sample. */
static void spread_signs(const sampling *s, const e3_keyed *links, double *outwardness) {
    for (int i = 0; i < s->count * LINKS; i++) {
        int a = links[i].index / LINKS, b = s->ends[links[i].index];
        bool opposed = agreement(s, a, b) < 0;
        int root = root_of(s, a, &opposed), other = root_of(s, b, &opposed);
        if (root != other) {
            s->parents[root] = other;
            s->opposed[root] = opposed;
        }
    }
    vec3 middle = {0, 0, 0};
    for (int i = 0; i < s->count; i++)
        middle = vec3_step(middle, 1.0 / s->count, vec3_widen(s->points[i]));
    for (int i = 0; i < s->count; i++) {
        bool opposed = false;
        int root = root_of(s, i, &opposed);
        if (opposed)
            flip(&s->normals[i]);
        outwardness[root] +=
            vec3_dot(vec3_widen(s->normals[i]), vec3_sub(vec3_widen(s->points[i]), middle));
    }
    for (int i = 0; i < s->count; i++)
        if (outwardness[root_of(s, i, &(bool){false})] < 0)
            flip(&s->normals[i]);
}

static void follow_block(const void *context, int first, int count) {
    const sampling *s = context;
    vec3f queries[E3_BLOCK_SIZE] = {0};
    e3_neighbour found[E3_BLOCK_SIZE];
    for (int i = 0; i < count; i++)
        queries[i] = s->query->body->points[(first + i) << s->query->shift];
    e3_kdtree_nearest(&s->tree, queries, count, 2, found);
    for (int i = 0; i < count; i++) {
        vec3f *normal = &s->query->normals[first + i];
        if (vec3_dot(vec3_widen(*normal), vec3_widen(s->normals[found[i].index])) < 0)
            flip(normal);
    }
}

e3sym_status e3_query_orient(e3_query *query, e3_task *task) {
    const e3_body *body = query->body;
    if (body->kind != E3_BODY_SCAN)
        return E3SYM_OK;
    e3_arena mark = task->scratch, *scratch = &task->scratch;
    int count = e3_min_int(body->count, MOST_SAMPLES), link_count = count * LINKS;
    sampling s = {.query = query,
                  .count = count,
                  .points = E3_NEW(scratch, vec3f, count),
                  .normals = E3_NEW(scratch, vec3f, count),
                  .ends = E3_NEW(scratch, int32_t, link_count),
                  .links = E3_NEW(scratch, e3_keyed, 2 * link_count),
                  .parents = E3_NEW(scratch, int32_t, count),
                  .opposed = E3_ZEROED(scratch, bool, count)};
    double *outwardness = E3_ZEROED(scratch, double, count);
    if (!s.points || !s.normals || !s.ends || !s.links || !s.parents || !s.opposed || !outwardness)
        return e3_out_of_memory(task->error);
    for (int i = 0; i < count; i++) {
        int place = (int)((int64_t)i * body->count / count);
        s.points[i] = body->points[place];
        s.normals[i] = query->normals[place >> query->shift];
        s.parents[i] = i;
    }
    E3_TRY(e3_kdtree_build(&s.tree, s.points, count, scratch, task));
    E3_TRY(e3_for_blocks(link_block, &s, count, (e3_stage){"orient", 0.3, 0.35}, task));
    spread_signs(
        &s, e3_radix_sort(s.links, s.links + link_count, link_count, DOUBT_BITS, task->threads),
        outwardness);
    E3_TRY(e3_for_blocks(follow_block, &s, e3_block_count(body->count, 1 << query->shift),
                         (e3_stage){"orient", 0.35, 0.5}, task));
    e3_arena_rewind(scratch, mark);
    return E3SYM_OK;
}

/* ---- Batches ---- */

void e3_batch_of_sites(e3_batch *batch, const e3_query *query, int first, int count) {
    batch->count = e3_max_int(count, 0);
    for (int i = 0; i < count; i++) {
        int site = batch->owners[i] = e3_query_site(query, first + i);
        batch->points[i] = query->body->points[site];
        batch->normals[i] = query->normals ? query->normals[site >> query->shift] : (vec3f){0};
    }
}

void e3_batch_move(const e3_batch *batch, const e3_isometry *move, e3_batch *moved) {
    const e3_isometry own = *move;
    int count = moved->count = batch->count;
    for (int i = 0; i < count; i++) {
        moved->points[i] = vec3_narrow(e3_move(&own, vec3_widen(batch->points[i])));
        moved->normals[i] = vec3_narrow(mat3_apply(own.linear, vec3_widen(batch->normals[i])));
        moved->owners[i] = batch->owners[i];
    }
}

/* Rows run parallel to the shortest edge. Their number is odd, so that one crosses the middle of a
 * hole's wall. False if the batch fills up first. */
static bool add_interior(e3_interiors *walk, double spacing, e3_batch *batch) {
    const e3_body *body = walk->query->body;
    vec3 c[3];
    double squares[3];
    for (int k = 0; k < 3; k++)
        c[k] = e3_body_corner(body, walk->triangle, k);
    for (int k = 0; k < 3; k++) {
        vec3 edge = vec3_sub(c[(k + 1) % 3], c[(k + 2) % 3]);
        squares[k] = vec3_dot(edge, edge);
    }
    double longest = e3_max(squares[0], e3_max(squares[1], squares[2]));
    if (longest < e3_square(walk->least_edge))
        return true;
    int apex = squares[0] <= e3_min(squares[1], squares[2]) ? 0 : squares[1] <= squares[2] ? 1 : 2;
    vec3 side = vec3_sub(c[(apex + 1) % 3], c[apex]);
    vec3 base = vec3_sub(c[(apex + 2) % 3], c[(apex + 1) % 3]);
    vec3 normal = vec3_unit(vec3_cross(side, base));
    for (int rows = (int)(sqrt(longest) / spacing) | 1; walk->row < rows; walk->row++) {
        double down = (walk->row + 0.5) / rows;
        int columns = (int)(down * sqrt(squares[apex]) / spacing) + 1;
        for (; walk->column < columns; walk->column++) {
            if (batch->count == E3_BLOCK_SIZE)
                return false;
            vec3 way = vec3_step(side, (walk->column + 0.5) / columns, base);
            e3_batch_add(batch, vec3_step(c[apex], down, way), normal, walk->triangle);
        }
        walk->column = 0;
    }
    return true;
}

double e3_interior_spacing(const e3_query *query) {
    return e3_max(
        e3_max(INTERIOR_SPACING, sqrt(query->area / MOST_INTERIORS)),
        e3_min(4 * INTERIOR_SPACING, (double)query->body->triangle_count / MOST_INTERIORS));
}

bool e3_next_interiors(e3_interiors *walk, e3_batch *batch) {
    double spacing = e3_interior_spacing(walk->query);
    batch->count = 0;
    for (; walk->triangle < walk->end && add_interior(walk, spacing, batch);
         walk->triangle += 1 + walk->skip)
        walk->row = 0;
    return batch->count > 0;
}

/* ---- Landing ---- */

static e3_contact mesh_contact(const e3_query *query, vec3f point, e3_foot foot) {
    if (foot.triangle < 0)
        return (e3_contact){.index = -1};
    vec3 offset = vec3_sub(vec3_widen(point), vec3_widen(foot.point));
    return (e3_contact){.offset = offset,
                        .normal = vec3_unit(e3_body_area_vector(query->body, foot.triangle)),
                        .distance = vec3_length(offset),
                        .index = foot.triangle,
                        .facing = true};
}

static bool is_from_edge(const e3_contact *contact) {
    return contact->distance > E3_ROUNDING &&
           fabs(vec3_dot(contact->offset, contact->normal)) < INSIDE_COSINE * contact->distance;
}

/* At an edge or a corner, only the normal of the surface round it tells inside from outside. */
static vec3 smooth_normal(const e3_query *query, vec3f point, const e3_contact *contact) {
    vec3 foot = vec3_sub(vec3_widen(point), contact->offset), normal = {0, 0, 0};
    for (int k = 0; k < 3; k++) {
        uint32_t site = query->body->triangles[contact->index][k];
        vec3 way = vec3_sub(vec3_widen(query->body->points[site]), foot);
        normal =
            vec3_step(normal, 1 / (vec3_dot(way, way) + 1e-20), vec3_widen(query->normals[site]));
    }
    return vec3_unit(normal);
}

static void keep_to_side(const e3_query *query, const e3_batch *batch, e3_sidedness side, float cap,
                         e3_contact *contacts) {
    e3_batch again;
    again.count = 0;
    for (int i = 0; i < batch->count; i++) {
        vec3 wanted = vec3_widen(batch->normals[i]);
        double cosine = vec3_dot(contacts[i].normal, wanted);
        contacts[i].facing = side == E3_SAME_SIDE
                                 ? cosine >= 0.5 * vec3_dot(wanted, wanted)
                                 : cosine > -0.5 || contacts[i].distance <= E3_ROUNDING;
        if (!contacts[i].facing && contacts[i].index >= 0 && contacts[i].distance < E3_UNEVENNESS)
            e3_batch_add(&again, vec3_widen(batch->points[i]), wanted, i);
    }
    if (!again.count)
        return;
    e3_foot feet[E3_BLOCK_SIZE];
    e3_triangle_tree_facing(query->triangles, again.points, again.normals, again.count,
                            (float)e3_min(cap, E3_UNEVENNESS), feet);
    for (int k = 0; k < again.count; k++)
        if (feet[k].triangle >= 0)
            contacts[again.owners[k]] = mesh_contact(query, again.points[k], feet[k]);
}

/* Whether the way from an open edge to a point leads out of its triangle, by at least this sine. */
static bool leads_out(const e3_query *query, vec3f point, e3_foot foot, double sine) {
    if (foot.triangle < 0)
        return false;
    const e3_body *body = query->body;
    int edge = query->rim_edges[foot.triangle], triangle = edge / 3;
    vec3 offset = vec3_sub(vec3_widen(point), vec3_widen(foot.point));
    vec3 along = e3_body_edge(body, edge);
    return vec3_dot(offset, vec3_unit(vec3_cross(along, e3_body_area_vector(body, triangle)))) >
           sine * vec3_length(offset);
}

/* Those whose contact is on the rim, and to the side of it. */
static void mark_beside_rim(const e3_query *query, const e3_batch *batch, e3_contact *contacts) {
    e3_batch asked;
    asked.count = 0;
    for (int i = 0; i < batch->count; i++) {
        const e3_contact *at = &contacts[i];
        if (at->distance > E3_ROUNDING &&
            e3_square(vec3_dot(at->offset, at->normal)) <
                (1 - e3_square(PAST_RIM_SINE)) * e3_square(at->distance))
            e3_batch_add(&asked, vec3_sub(vec3_widen(batch->points[i]), at->offset), at->normal, i);
    }
    if (!asked.count)
        return;
    e3_foot feet[E3_BLOCK_SIZE];
    e3_triangle_tree_nearest(query->rim, asked.points, asked.count, (float)E3_ROUNDING,
                             (float)E3_ROUNDING, feet);
    for (int k = 0; k < asked.count; k++)
        contacts[asked.owners[k]].unknown = feet[k].triangle >= 0;
}

/* Those that are off the surface, or over the far side of a wall that has lost its near one, while
 * a rim leads out to them. */
static void mark_deep_in_holes(const e3_query *query, const e3_batch *batch, bool facing,
                               e3_contact *contacts) {
    e3_batch asked;
    asked.count = 0;
    double cap = 0;
    for (int i = 0; i < batch->count; i++) {
        const e3_contact *at = &contacts[i];
        if (at->index >= 0 && !at->unknown &&
            (facing ? at->distance > query->tolerance : !at->facing)) {
            e3_batch_add(&asked, vec3_widen(batch->points[i]), vec3_widen(batch->normals[i]), i);
            cap = e3_max(cap, RIM_PREFERENCE * at->distance);
        }
    }
    if (!asked.count)
        return;
    e3_foot feet[E3_BLOCK_SIZE];
    if (facing)
        e3_triangle_tree_nearest(query->rim, asked.points, asked.count, (float)cap, 0, feet);
    else
        e3_triangle_tree_facing(query->rim, asked.points, asked.normals, asked.count, 1, feet);
    for (int k = 0; k < asked.count; k++) {
        e3_contact *at = &contacts[asked.owners[k]];
        at->unknown =
            leads_out(query, asked.points[k], feet[k], (facing ? 1 : 2) * PAST_RIM_SINE) &&
            (!facing || feet[k].squared_distance < e3_square(RIM_PREFERENCE * at->distance));
    }
}

/* A scan's come from the tree, which a search has just brought into the cache. */
static vec3 site_point(const e3_query *query, int site) {
    const e3_kdtree *tree = &query->points;
    return query->reaches ? (vec3){tree->x[site], tree->y[site], tree->z[site]}
                          : vec3_widen(query->body->points[site]);
}

static void touch_site(const e3_query *query, vec3f point, int site, e3_contact *contact) {
    contact->index = site;
    contact->facing = site >= 0;
    contact->unknown = false;
    if (site < 0) {
        contact->distance = 0;
        contact->offset = contact->normal = (vec3){0, 0, 0};
        return;
    }
    vec3 offset = vec3_sub(vec3_widen(point), site_point(query, site));
    vec3 normal = contact->normal = e3_query_normal(query, site);
    double height = vec3_dot(offset, normal);
    double reach = query->reaches ? query->reaches[site >> query->shift] : 0;
    vec3 along = vec3_step(offset, -height, normal);
    contact->offset = vec3_scale(normal, height);
    contact->distance = fabs(height);
    if (vec3_dot(along, along) <= reach * reach)
        return;
    double aside = vec3_length(along), beyond = aside - reach;
    contact->offset = vec3_step(contact->offset, beyond / aside, along);
    contact->distance = sqrt(height * height + beyond * beyond);
    contact->unknown = query->reaches && aside > e3_max(E3_WIDEST_CHANCE_GAP * reach, fabs(height));
}

void e3_query_land(const e3_query *query, const e3_batch *batch, e3_sidedness side, float cap,
                   e3_contact *contacts) {
    if (!query->triangles) {
        e3_neighbour found[E3_BLOCK_SIZE];
        e3_query_nearest_sites(query, batch->points, batch->count, cap, found);
        for (int i = 0; i < batch->count; i++)
            touch_site(query, batch->points[i], found[i].index, &contacts[i]);
        return;
    }
    e3_foot feet[E3_BLOCK_SIZE];
    e3_triangle_tree_nearest(query->triangles, batch->points, batch->count, cap, 0, feet);
    for (int i = 0; i < batch->count; i++)
        contacts[i] = mesh_contact(query, batch->points[i], feet[i]);
    if (side != E3_ANY_SIDE && query->sided)
        keep_to_side(query, batch, side, cap, contacts);
    if (query->rim) {
        mark_beside_rim(query, batch, contacts);
        mark_deep_in_holes(query, batch, true, contacts);
        mark_deep_in_holes(query, batch, false, contacts);
    }
    for (int i = 0; i < batch->count; i++)
        if (is_from_edge(&contacts[i]))
            contacts[i].normal = smooth_normal(query, batch->points[i], &contacts[i]);
}

e3_contact e3_query_land_one(const e3_query *query, vec3 point, vec3 normal, e3_sidedness side,
                             float cap) {
    e3_batch batch;
    batch.count = 0;
    e3_batch_add(&batch, point, normal, 0);
    e3_contact contact;
    e3_query_land(query, &batch, side, cap, &contact);
    return contact;
}

void e3_query_land_sample(const e3_query *query, const e3_isometry *move, float cap,
                          e3_contact *contacts) {
    e3_batch batch = {0};
    for (int64_t i = 0; i < E3_BLOCK_SIZE; i++) {
        int triangle = (int)(i * query->body->triangle_count / E3_BLOCK_SIZE);
        e3_batch_add(&batch, e3_move(move, e3_body_middle(query->body, triangle)), (vec3){0, 0, 0},
                     triangle);
    }
    e3_query_land(query, &batch, E3_ANY_SIDE, cap, contacts);
}

/* ---- The largest distance between two surfaces ---- */

typedef struct {
    const e3_query *from, *to;
    const e3_isometry *move;
    double least;
    float *largest; /* of each block */
} comparison;

/* A search may stop at any point that is nearer than the largest distance so far. */
static void raise_largest(const comparison *job, e3_batch *batch, float *largest) {
    const e3_query *to = job->to;
    if (job->move)
        e3_batch_move(batch, job->move, batch);
    if (to->triangles) {
        e3_foot feet[E3_BLOCK_SIZE];
        e3_triangle_tree_nearest(to->triangles, batch->points, batch->count, INFINITY, *largest,
                                 feet);
        for (int i = 0; i < batch->count; i++)
            *largest = (float)e3_max(*largest, sqrtf(feet[i].squared_distance));
        return;
    }
    /* The site that is nearest the first point is near enough to most of the others. */
    e3_neighbour first;
    e3_kdtree_nearest(&to->points, batch->points, 1, 1e7F, &first);
    int count = batch->count;
    batch->count = 0;
    for (int i = 0; i < count; i++)
        if (vec3_distance(vec3_widen(batch->points[i]), site_point(to, first.index)) > *largest)
            batch->points[batch->count++] = batch->points[i];
    e3_contact contacts[E3_BLOCK_SIZE];
    e3_query_land(to, batch, E3_ANY_SIDE, 1e7F, contacts);
    for (int i = 0; i < batch->count; i++)
        *largest = (float)e3_max(*largest, contacts[i].distance);
}

static void compare_block(const void *context, int first, int count) {
    const comparison *job = context;
    const e3_body *body = job->from->body;
    float largest = (float)job->least;
    e3_batch batch;
    e3_batch_of_sites(&batch, job->from, first, e3_min_int(count, body->count - first));
    raise_largest(job, &batch, &largest);
    e3_interiors walk = {job->from, job->least, .triangle = first,
                         .end = e3_min_int(first + count, body->triangle_count)};
    while (e3_next_interiors(&walk, &batch))
        raise_largest(job, &batch, &largest);
    job->largest[first / E3_BLOCK_SIZE] = largest;
}

e3sym_status e3_query_farthest(const e3_query *from, const e3_isometry *move, const e3_query *to,
                               double *farthest, e3_task *task) {
    int count = e3_max_int(from->body->count, from->body->triangle_count);
    int blocks = e3_block_count(count, E3_BLOCK_SIZE);
    comparison job = {from, to, move, *farthest, E3_NEW(&task->scratch, float, blocks)};
    if (!job.largest)
        return e3_out_of_memory(task->error);
    E3_TRY(e3_for_blocks(compare_block, &job, count, (e3_stage){"measure", 0.9, 0.9}, task));
    for (int i = 0; i < blocks; i++)
        *farthest = e3_max(*farthest, job.largest[i]);
    return E3SYM_OK;
}
