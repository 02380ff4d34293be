/* A mesh becomes an exact index of its triangles, and samples spread by area. */
#include "shape/mesh.h"

#include "base/parallel.h"
#include "base/random.h"
#include "base/table.h"
#include "shape/marks.h"
#include "shape/prepare.h"
#include "shape/shape.h"

#include <float.h>

enum {
    SAMPLE_BITS = 13,
    SAMPLES = 1 << SAMPLE_BITS,
    BLOCK = 2048,
    SHELLS = 64,
    NEAREST_SPECK = 2, /* it lies beyond this shell */
    MOST_RANGE_BITS = 2,
    RUN = 64 /* looks in a table that are started before any is waited for */
};

static const double mesh_tolerance = 0.0075;

/* What lies beyond an empty shell about the rest is a speck, if it has no more than this share. */
static const double speck_share = 1e-3;

typedef struct {
    e3_moments moments;
    vec3 facing; /* the sum of the faces' area vectors */
    double area;
    uint64_t reached;     /* a bit for each shell that a triangle may pass through */
    float masses[SHELLS]; /* by the shell of their nearest corner */
} totals;

typedef struct {
    e3sym_cloud *cloud;
    const e3sym_shape *shape;
    e3_mesh *mesh; /* until the end, its shares are masses: area times weight */
    e3_task *task;
    e3_colors colors;
    double heaviest;
    int shells; /* a triangle that lies wholly beyond so many is a speck */
    totals *parts, sum;
    int32_t *triangles; /* of the samples, along the mesh */
} preparation;

/* x is NaN for a vertex that cannot be used. */
static void read_vertices(const void *context, int first, int count) {
    const preparation *p = context;
    const e3sym_shape shape = *p->shape;
    const vec3 center = e3_frame_outward(&p->cloud->frame, (vec3){0, 0, 0});
    const double scale = 1 / p->cloud->frame.diameter;
    size_t packed = p->mesh->given.point_stride,
           run = shape.point_stride == packed ? (size_t)count : 1;
    for (size_t i = (size_t)first; i < (size_t)first + (size_t)count; i += run)
        memcpy((char *)p->mesh->given.points + i * packed,
               (const char *)shape.points + i * shape.point_stride, run * packed);
    for (size_t i = (size_t)first; count--; i++) {
        vec3 own = vec3_scale(vec3_sub(e3_shape_point(&shape, i), center), scale);
        bool usable = e3_frame_reaches(own) && (!shape.weights || shape.weights[i] > 0);
        p->mesh->vertices[i] = usable ? vec3_narrow(own) : (vec3f){NAN, 0, 0};
    }
}

static void read_triangles(const void *context, int first, int count) {
    const preparation *p = context;
    const e3_mesh mesh = *p->mesh;
    memcpy(mesh.corners + 3 * (size_t)first, p->shape->triangles + 3 * (size_t)first,
           3 * sizeof *mesh.corners * (size_t)count);
    for (int t = first; t < first + count; t++)
        mesh.shares[t] = 1;
}

/* ---- Which triangles count ---- */

/* Models often list a face once for each side, but not every face. Counting those twice would drag
 * the centroid off the symmetry. A triangle is named by its corners' places, in any order, and each
 * thread looks for the repeats within one range of names. */
typedef struct {
    const e3_mesh *mesh;
    uint64_t *places, *names;
    int range_bits;
    uint32_t room; /* of each table */
    e3_table tables[1 << MOST_RANGE_BITS];
    int *repeats;
} naming;

static void name_places(const void *context, int first, int count) {
    const naming *job = context;
    for (int i = first; i < first + count; i++)
        job->places[i] = e3_hash_point(job->mesh->vertices[i]);
}

static void name_triangles(const void *context, int first, int count) {
    const naming *job = context;
    for (int t = first; t < first + count; t++) {
        const uint32_t *corner = e3_mesh_corners(job->mesh, t);
        job->names[t] = job->places[corner[0]] + job->places[corner[1]] + job->places[corner[2]];
    }
}

static void unmark_range(const void *context, int range, int ranges) {
    const naming job = *(const naming *)context;
    (void)ranges;
    for (uint32_t next = 0, count = (uint32_t)job.mesh->count, held = 0; next < count;) {
        uint32_t listed[RUN], length = 0;
        for (; length < RUN && next < count; next++) {
            listed[length] = next;
            length += job.names[next] >> 1 >> (63 - job.range_bits) == (uint64_t)range;
        }
        for (uint32_t i = 0; i < length; i++)
            __builtin_prefetch(
                &job.tables[range].slots[job.names[listed[i]] & job.tables[range].mask]);
        for (uint32_t i = 0; i < length && held < job.room; i++)
            if (e3_table_intern_name(&job.tables[range], job.names, listed[i]) == listed[i]) {
                held++;
            } else {
                job.mesh->shares[listed[i]] = 0;
                job.repeats[range]++;
            }
    }
}

static e3sym_status unmark_ranges(naming *job, int range_bits, int ranges, e3_task *task) {
    job->range_bits = range_bits;
    job->room =
        (uint32_t)e3_min_int(job->mesh->count, (job->mesh->count >> range_bits) / 8 * 9 + 1024);
    for (int range = 0; range < ranges; range++)
        if (!e3_table_new(&job->tables[range], job->room, &task->scratch))
            return e3_out_of_memory(task->error);
    e3_parallel(unmark_range, job, ranges, 1, task->threads);
    return E3SYM_OK;
}

static e3sym_status unmark_repeats(const e3_mesh *mesh, e3_task *task) {
    e3_arena mark = task->scratch;
    int repeats[1 << MOST_RANGE_BITS] = {0};
    bool large = mesh->count > E3_MOST_MODELLED_TRIANGLES;
    naming job = {mesh, E3_NEW(&task->scratch, uint64_t, mesh->vertex_count),
                  E3_NEW(&task->scratch, uint64_t, mesh->count), .repeats = repeats};
    if (!job.places || !job.names)
        return e3_out_of_memory(task->error);
    int threads = e3_threads_for(task, (size_t)mesh->count, 8 * (size_t)BLOCK);
    e3_parallel(name_places, &job, mesh->vertex_count, 4 * BLOCK, threads);
    e3_parallel(name_triangles, &job, mesh->count, 4 * BLOCK, threads);
    /* A large mesh is a scan as a rule, and has too few to matter: under one in a thousand. So one
     * narrow range is tried first. */
    if (large)
        E3_TRY(unmark_ranges(&job, 8, 1, task));
    int bits = threads < 2 ? 0 : threads < 4 ? 1 : MOST_RANGE_BITS;
    if (!large || repeats[0] > (mesh->count >> 8) / 1000)
        E3_TRY(unmark_ranges(&job, bits, 1 << bits, task));
    e3_arena_rewind(&task->scratch, mark);
    return E3SYM_OK;
}

/* Two shells double the distance. In the first frame, the usual corner is 1 from the origin. */
static inline int shell_of(float squared_distance) {
    uint32_t bits;
    memcpy(&bits, &squared_distance, sizeof bits);
    return e3_min_int(e3_max_int((int)(bits >> 23) - (FLT_MAX_EXP - 1), 0), SHELLS - 1);
}

/* Some triangles in columns, so that each loop over them runs a vector at a time. */
typedef struct {
    float x[3][RUN], y[3][RUN], z[3][RUN];
    float normal[3][RUN], area[RUN], weight[RUN];
    int nearest[RUN], farthest[RUN]; /* the shells of the corners */
} triangle_run;

static inline vec3 corner_of(const triangle_run *r, int k, int i) {
    return (vec3){r->x[k][i], r->y[k][i], r->z[k][i]};
}

static void read_run(const preparation *p, int first, int count, triangle_run *r) {
    const float *w = p->shape->weights;
    for (int i = 0; i < count; i++) {
        const uint32_t *corner = e3_mesh_corners(p->mesh, first + i);
        for (int k = 0; k < 3; k++) {
            vec3f at = p->mesh->vertices[corner[k]];
            r->x[k][i] = at.x, r->y[k][i] = at.y, r->z[k][i] = at.z;
        }
        r->weight[i] =
            w ? (float)(((double)w[corner[0]] + w[corner[1]] + w[corner[2]]) / (3 * p->heaviest))
              : 1;
    }
    for (int i = 0; i < count; i++) {
        vec3 a = corner_of(r, 0, i);
        vec3 n = vec3_cross(vec3_sub(corner_of(r, 1, i), a), vec3_sub(corner_of(r, 2, i), a));
        double length = vec3_length(n);
        vec3f normal = vec3_narrow(vec3_scale(n, 1 / (length + DBL_MIN)));
        r->normal[0][i] = normal.x, r->normal[1][i] = normal.y, r->normal[2][i] = normal.z;
        r->area[i] = (float)(length / 2);
        int shells[3];
        for (int k = 0; k < 3; k++)
            shells[k] = shell_of(r->x[k][i] * r->x[k][i] + r->y[k][i] * r->y[k][i] +
                                 r->z[k][i] * r->z[k][i]);
        r->nearest[i] = e3_min_int(shells[0], e3_min_int(shells[1], shells[2]));
        r->farthest[i] = e3_max_int(shells[0], e3_max_int(shells[1], shells[2]));
    }
}

/* Only the triangles that still have a mass are weighed. A triangle has the moments of the middles
 * of its edges, with a third of the mass at each. */
static void weigh_run(const preparation *p, int first, int count, totals *sum) {
    const e3_mesh mesh = *p->mesh;
    triangle_run r;
    read_run(p, first, count, &r);
    vec3 facing = {0, 0, 0};
    double area = 0;
    uint64_t reached = 0;
    for (int i = 0, t = first; i < count; i++, t++) {
        float mass = r.area[i] * r.weight[i];
        bool counts = (mesh.shares[t] != 0) & (mass > 0) & (r.nearest[i] < p->shells);
        if (!counts) {
            mesh.shares[t] = r.x[0][i] = r.x[1][i] = r.x[2][i] = 0; /* which may be NaN */
            continue;
        }
        mesh.shares[t] = mass;
        mesh.normals[t] = (vec3f){r.normal[0][i], r.normal[1][i], r.normal[2][i]};
        area += r.area[i];
        facing = vec3_step(facing, r.area[i], vec3_widen(mesh.normals[t]));
        if (r.nearest[i] > NEAREST_SPECK)
            sum->masses[r.nearest[i]] += mass;
        reached |= (UINT64_C(2) << r.farthest[i]) - (UINT64_C(1) << r.nearest[i]);
    }
    e3_point_run middles;
    for (int k = 0; k < 3; k++)
        for (int i = 0, at = k * count; i < count; i++, at++) {
            vec3 middle =
                vec3_scale(vec3_add(corner_of(&r, k, i), corner_of(&r, (k + 1) % 3, i)), 0.5);
            middles.x[at] = middle.x, middles.y[at] = middle.y, middles.z[at] = middle.z;
            middles.weight[at] = mesh.shares[first + i] * (1.0 / 3);
        }
    e3_moments_add_run(&sum->moments, &middles, 3 * count);
    sum->area += area;
    sum->reached |= reached;
    sum->facing = vec3_add(sum->facing, facing);
}

static void weigh_block(const void *context, int first, int count) {
    const preparation *p = context;
    if (p->shells < SHELLS && !(p->parts[first / BLOCK].reached >> p->shells))
        return; /* it has no speck, and was weighed before */
    totals sum = {0};
    for (int done = 0; done < count; done += RUN)
        weigh_run(p, first + done, e3_min_int(RUN, count - done), &sum);
    p->parts[first / BLOCK] = sum;
}
E3_WIDEN(weigh_block)

static void weigh(preparation *p) {
    e3_parallel(E3_WIDEST(p->task->simd, weigh_block), p, p->mesh->count, BLOCK, p->task->threads);
    p->sum = (totals){0};
    for (int block = 0; block < e3_block_count(p->mesh->count, BLOCK); block++) {
        p->sum.facing = vec3_add(p->sum.facing, p->parts[block].facing);
        p->sum.area += p->parts[block].area;
        p->sum.reached |= p->parts[block].reached;
        for (int shell = 0; shell < SHELLS; shell++)
            p->sum.masses[shell] += p->parts[block].masses[shell];
        e3_moments_merge(&p->sum.moments, &p->parts[block].moments);
    }
}

static e3sym_status drop_massless(preparation *p) {
    e3_mesh *mesh = p->mesh;
    int kept = 0;
    while (kept < mesh->count && mesh->shares[kept] > 0)
        kept++;
    if (kept == mesh->count)
        return E3SYM_OK;
    mesh->sources = E3_NEW(&p->cloud->arena, uint32_t, mesh->count);
    if (!mesh->sources)
        return e3_out_of_memory(p->task->error);
    const e3_mesh all = *mesh;
    for (int t = 0; t < kept; t++)
        all.sources[t] = (uint32_t)t;
    for (int t = kept; t < all.count; t++)
        if (all.shares[t] > 0) {
            memcpy(all.corners + 3 * (size_t)kept, e3_mesh_corners(&all, t),
                   3 * sizeof *all.corners);
            all.shares[kept] = all.shares[t];
            all.normals[kept] = all.normals[t];
            all.sources[kept++] = (uint32_t)t;
        }
    mesh->count = kept;
    return E3SYM_OK;
}

static e3sym_status select_triangles(preparation *p) {
    e3_mesh *mesh = p->mesh;
    p->parts = E3_NEW(&p->task->scratch, totals, e3_block_count(mesh->count, BLOCK));
    if (!p->parts)
        return e3_out_of_memory(p->task->error);
    E3_TRY(unmark_repeats(mesh, p->task));
    p->heaviest = e3_shape_heaviest(p->shape);
    p->shells = SHELLS;
    weigh(p);
    /* The far end of a long bar is no speck: its sides reach it. */
    double beyond = 0;
    for (int shell = SHELLS - 1; shell > NEAREST_SPECK; shell--) {
        beyond += p->sum.masses[shell];
        if (beyond > 0 && beyond < speck_share * p->sum.moments.weight &&
            !(p->sum.reached >> (shell - 2) & 3))
            p->shells = shell;
    }
    if (p->shells < SHELLS)
        weigh(p);
    if (!(p->sum.moments.weight > 0))
        return e3_fail(p->task->error, E3SYM_ERROR_SHAPE, "no triangle of the mesh has any area");
    return drop_massless(p);
}

/* ---- The frame ---- */

/* Moves each vertex that no triangle uses onto one that is used, out of the diameter's way. */
static e3sym_status hide_unused_vertices(const preparation *p) {
    const e3_mesh *mesh = p->mesh;
    e3sym_cloud_info *info = &p->cloud->info;
    bool *used = E3_ZEROED(&p->task->scratch, bool, mesh->vertex_count);
    if (!used)
        return e3_out_of_memory(p->task->error);
    for (size_t corner = 0; corner < 3 * (size_t)mesh->count; corner++)
        used[mesh->corners[corner]] = true;
    info->points = (size_t)mesh->vertex_count;
    for (int i = 0; i < mesh->vertex_count; i++)
        if (!used[i]) {
            info->points--;
            info->skipped += !e3_shape_is_finite(p->shape, (size_t)i);
            mesh->vertices[i] = mesh->vertices[mesh->corners[0]];
        }
    return E3SYM_OK;
}

static e3sym_status move_to_own_frame(const preparation *p) {
    e3_mesh *mesh = p->mesh;
    e3_frame change, *frame = &p->cloud->frame;
    E3_TRY(hide_unused_vertices(p));
    E3_TRY(e3_frame_settle(frame, mesh->vertices, mesh->vertex_count, &p->sum.moments,
                           p->shape->dimensions, &change, p->task));
    e3_frame_apply(&change, mesh->vertices, mesh->vertex_count, p->task);
    e3_frame_apply(&(e3_frame){.diameter = 1, .turn = change.turn}, mesh->normals, mesh->count,
                   p->task);
    mat3 scaled = mat3_scale(change.turn, 1 / change.diameter);
    mat3 covariance = mat3_multiply(scaled, e3_moments_covariance(&p->sum.moments));
    e3_surface_set_moments(
        p->cloud->surface,
        &(e3_moments){.weight = 1, .second = mat3_multiply(covariance, mat3_transposed(scaled))});
    p->cloud->surface->spacing = sqrt(p->sum.area / SAMPLES) / change.diameter;

    mesh->openness = vec3_length(p->sum.facing) / p->sum.area;
    float scale = (float)(1 / p->sum.moments.weight);
    for (int t = 0; t < mesh->count; t++)
        mesh->shares[t] *= scale;
    vec3 place = vec3_scale(e3_frame_outward(frame, (vec3){0, 0, 0}), 1 / frame->diameter);
    mesh->rounding =
        (p->shape->scalar == E3SYM_FLOAT32 ? FLT_EPSILON : DBL_EPSILON) * (1 + vec3_length(place));
    return E3SYM_OK;
}

/* ---- Samples ---- */

static int reverse_bits(int index) {
    unsigned x = (unsigned)index;
    x = (x & 0x5555) << 1 | (x >> 1 & 0x5555);
    x = (x & 0x3333) << 2 | (x >> 2 & 0x3333);
    x = (x & 0x0f0f) << 4 | (x >> 4 & 0x0f0f);
    return (int)(((x & 0xff) << 8 | x >> 8) >> (16 - SAMPLE_BITS));
}

static void place_samples(const void *context, int first, int count) {
    const preparation *p = context;
    const e3_mesh *mesh = p->mesh;
    e3_surface *surface = p->cloud->surface;
    for (int slot = first; slot < first + count; slot++) {
        int part = reverse_bits(slot), triangle = p->triangles[part];
        uint64_t bits = e3_hash((uint64_t)part + 1);
        double u = (double)(bits & 0xfffff) * 0x1p-20, v = (double)(bits >> 20 & 0xfffff) * 0x1p-20;
        double low = e3_min(u, v), high = e3_max(u, v), weights[3] = {low, high - low, 1 - high};
        vec3 point = {0, 0, 0};
        for (int k = 0; k < 3; k++)
            point = vec3_step(point, weights[k], e3_mesh_corner(mesh, triangle, k));
        mesh->sample_triangles[slot] = triangle;
        surface->points[slot] = vec3_narrow(point);
        surface->surfels[slot] =
            (e3_surfel){vec3_narrow(point), mesh->normals[triangle], (float)surface->spacing, 0, 0};
        surface->shares[slot] = 1;
        if (surface->marks)
            surface->marks[slot] =
                e3_mark_at(&p->colors, e3_mesh_source(mesh, triangle), weights, &p->task->options);
    }
}

/* One sample at a random place in each of SAMPLES equal parts of the mass. Reversing the bits of
 * the part's number spreads every prefix evenly too. */
static e3sym_status sample_by_area(preparation *p) {
    e3_mesh *mesh = p->mesh;
    e3_surface *surface = p->cloud->surface;
    E3_TRY(e3_surface_reserve(p->cloud, p->shape, SAMPLES, p->task));
    p->triangles = E3_NEW(&p->task->scratch, int32_t, SAMPLES);
    mesh->sample_triangles = E3_NEW(&p->cloud->arena, int32_t, SAMPLES);
    if (!p->triangles || !mesh->sample_triangles)
        return e3_out_of_memory(p->task->error);
    E3_TRY(e3_colors_read(&p->colors, p->shape, p->task));
    double passed = mesh->shares[0];
    for (int i = 0, triangle = 0; i < SAMPLES; i++) {
        double place = (i + (double)(e3_hash((uint64_t)i + 1) >> 40) * 0x1p-24) / SAMPLES;
        while (passed <= place && triangle + 1 < mesh->count)
            passed += mesh->shares[++triangle];
        p->triangles[i] = triangle;
    }
    e3_parallel(place_samples, p, SAMPLES, BLOCK, p->task->threads);
    surface->probe_count = E3_MAX_PROBES;
    for (int i = 0; i < E3_MAX_PROBES; i++)
        surface->probes[i] = i;
    return E3SYM_OK;
}

/* The share of the surface whose normal another triangle has too, to 0.02 degrees. Scans have under
 * 0.05, and parts mostly over 0.6. */
static double flat_share(const e3_surface *surface) {
    enum {
        LOOKED = 512
    };
    uint64_t names[LOOKED];
    uint32_t slots[2 * LOOKED] = {0}, firsts[LOOKED];
    bool shared[LOOKED] = {false};
    e3_table table = {slots, 2 * LOOKED - 1};
    const int32_t *triangles = surface->mesh->sample_triangles;
    for (uint32_t i = 0; i < LOOKED; i++) {
        vec3 normal = vec3_widen(surface->surfels[i].normal);
        names[i] = e3_cell_name(
            vec3_scale(normal, copysign(1, vec3_dot(normal, (vec3){1, 0.71, 0.43}))), 3000);
        firsts[i] = e3_table_intern_name(&table, names, i);
        shared[firsts[i]] |= triangles[firsts[i]] != triangles[i];
    }
    int count = 0;
    for (int i = 0; i < LOOKED; i++)
        count += shared[firsts[i]];
    return (double)count / LOOKED;
}

static e3sym_status reserve_mesh(const e3sym_shape *shape, e3_mesh *mesh, e3_arena *arena,
                                 e3sym_error *error) {
    size_t packed = (size_t)shape->dimensions *
                    (shape->scalar == E3SYM_FLOAT32 ? sizeof(float) : sizeof(double));
    void *points = e3_arena_alloc(arena, shape->point_count, packed);
    *mesh = (e3_mesh){
        .vertex_count = (int)shape->point_count,
        .count = (int)shape->triangle_count,
        .vertices = E3_NEW(arena, vec3f, shape->point_count),
        .given = {.points = points,
                  .point_stride = packed,
                  .scalar = shape->scalar,
                  .dimensions = shape->dimensions},
        .corners = E3_NEW(arena, uint32_t, 3 * shape->triangle_count),
        .shares = E3_NEW(arena, float, shape->triangle_count),
        .normals = E3_NEW(arena, vec3f, shape->triangle_count),
    };
    if (!points || !mesh->vertices || !mesh->corners || !mesh->shares || !mesh->normals)
        return e3_out_of_memory(error);
    return E3SYM_OK;
}

e3sym_status e3_mesh_prepare(e3sym_cloud *cloud, const e3sym_shape *shape, e3_task *task) {
    e3_surface *surface = cloud->surface;
    e3_mesh *mesh = surface->mesh = E3_NEW(&cloud->arena, e3_mesh, 1);
    if (!mesh)
        return e3_out_of_memory(task->error);
    E3_TRY(reserve_mesh(shape, mesh, &cloud->arena, task->error));
    preparation p = {.cloud = cloud, .shape = shape, .mesh = mesh, .task = task};
    e3_parallel(read_vertices, &p, mesh->vertex_count, BLOCK, task->threads);
    e3_parallel(read_triangles, &p, mesh->count, BLOCK, task->threads);
    E3_TRY(select_triangles(&p));
    E3_TRY(move_to_own_frame(&p));
    E3_TRY(e3_task_progress(task, "prepare", 0.4));
    E3_TRY(sample_by_area(&p));
    mesh->flat_faced = flat_share(surface) > 0.25;
    if (surface->marks) {
        e3_moments tinted = e3_surface_moments(surface, task);
        e3_surface_set_moments(surface, &tinted);
        E3_TRY(e3_kdtree_build(&surface->tree, surface->points, SAMPLES, &cloud->arena, task));
    }
    cloud->info.triangles = (size_t)mesh->count;
    cloud->tolerance = mesh_tolerance;
    return e3_triangle_tree_build(&mesh->tree, mesh->vertices, mesh->corners, mesh->count,
                                  &cloud->arena, task);
}
