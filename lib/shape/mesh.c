/* A mesh becomes an exact index of its triangles, and samples spread by area. */
#include "base/random.h"
#include "shape/facets.h"
#include "shape/marks.h"
#include "shape/prepare.h"
#include "shape/shape.h"

enum {
    SAMPLE_BITS = 13,
    SAMPLES = 1 << SAMPLE_BITS
};

static const double mesh_tolerance = 0.0075;

static void read_vertices(e3_facets *m, e3sym_cloud *cloud, const e3_task *task) {
    const e3sym_shape shape = *m->shape;
    const vec3 center = e3_frame_outward(&cloud->frame, (vec3){0, 0, 0});
    const double scale = 1 / cloud->frame.diameter;
    size_t skipped = 0;
#pragma omp parallel for num_threads(task->threads) if (shape.point_count > E3_PARALLEL_SAMPLES) reduction(+ : skipped)
    for (size_t i = 0; i < shape.point_count; i++) {
        vec3 own = vec3_scale(vec3_sub(e3_shape_point(&shape, i), center), scale);
        if (e3_frame_reaches(own) && (!shape.weights || shape.weights[i] > 0)) {
            m->vertices[i] = vec3_narrow(own);
        } else {
            m->vertices[i] = (vec3f){NAN, 0, 0};
            skipped += !e3_shape_is_finite(&shape, i);
        }
    }
    cloud->info.skipped = skipped;
}

/* Moves each vertex that no triangle uses onto one that is used, out of the diameter's way. */
static e3sym_status hide_unused_vertices(const e3_facets *m, e3sym_cloud *cloud, e3_task *task) {
    bool *used = E3_ZEROED(&task->scratch, bool, m->shape->point_count);
    if (!used)
        return e3_out_of_memory(task->error);
    for (size_t corner = 0; corner < 3 * (size_t)m->count; corner++)
        used[m->corners[corner]] = true;
    size_t used_count = 0;
#pragma omp parallel for num_threads(task->threads) if (m->shape->point_count > E3_PARALLEL_SAMPLES) reduction(+ : used_count)
    for (size_t i = 0; i < m->shape->point_count; i++) {
        used_count += used[i];
        if (!used[i])
            m->vertices[i] = m->vertices[m->corners[0]];
    }
    cloud->info.points = used_count;
    return E3SYM_OK;
}

static e3sym_status move_to_own_frame(e3_facets *m, e3sym_cloud *cloud, e3_task *task) {
    e3_surface *surface = cloud->surface;
    int vertex_count = (int)m->shape->point_count;
    e3_frame change;
    E3_TRY(hide_unused_vertices(m, cloud, task));
    E3_TRY(e3_frame_settle(&cloud->frame, m->vertices, vertex_count, &m->moments,
                           m->shape->dimensions, &change, task));
    e3_frame_apply(&change, m->vertices, vertex_count, task);
    e3_frame_apply(&(e3_frame){.diameter = 1, .turn = change.turn}, m->normals, m->count, task);

    mat3 scaled = mat3_scale(change.turn, 1 / change.diameter);
    mat3 covariance = mat3_multiply(scaled, e3_moments_covariance(&m->moments));
    e3_surface_set_moments(
        surface,
        &(e3_moments){.weight = 1, .second = mat3_multiply(covariance, mat3_transposed(scaled))});
    return E3SYM_OK;
}

static int reverse_bits(int index) {
    unsigned x = (unsigned)index;
    x = (x & 0x5555) << 1 | (x >> 1 & 0x5555);
    x = (x & 0x3333) << 2 | (x >> 2 & 0x3333);
    x = (x & 0x0f0f) << 4 | (x >> 4 & 0x0f0f);
    return (int)(((x & 0xff) << 8 | x >> 8) >> (16 - SAMPLE_BITS));
}

static void place_sample(const e3_facets *m, int triangle, uint64_t bits, int slot,
                         e3_surface *surface, const e3sym_options *options) {
    double u = (double)(bits & 0xfffff) * 0x1p-20, v = (double)(bits >> 20 & 0xfffff) * 0x1p-20;
    double low = e3_min(u, v), high = e3_max(u, v), weights[3] = {low, high - low, 1 - high};
    const uint32_t *corner = m->corners + 3 * (size_t)triangle;
    vec3 point = {0, 0, 0};
    for (int k = 0; k < 3; k++)
        point = vec3_step(point, weights[k], vec3_widen(m->vertices[corner[k]]));
    surface->points[slot] = vec3_narrow(point);
    surface->surfels[slot] =
        (e3_surfel){vec3_narrow(point), m->normals[triangle], (float)surface->spacing, 0, 0};
    surface->shares[slot] = 1;
    if (surface->marks) {
        e3_mark marks[3];
        for (int k = 0; k < 3; k++)
            marks[k] = e3_mark_of(m->shape, corner[k], options);
        surface->marks[slot] = e3_mark_between(marks, weights);
    }
}

/* One sample at a random place in each of SAMPLES equal parts of the mass. Reversing the bits of
 * the part's number spreads every prefix evenly too. */
static e3sym_status sample_by_area(const e3_facets *m, e3_surface *surface, e3_task *task) {
    int32_t *triangles = E3_NEW(&task->scratch, int32_t, SAMPLES);
    if (!triangles)
        return e3_out_of_memory(task->error);
    double part = m->moments.weight / SAMPLES, passed = m->masses[0];
    for (int i = 0, triangle = 0; i < SAMPLES; i++) {
        double place = (i + (double)(e3_hash((uint64_t)i + 1) >> 40) * 0x1p-24) * part;
        while (passed <= place && triangle + 1 < m->count)
            passed += m->masses[++triangle];
        triangles[i] = triangle;
    }
#pragma omp parallel for num_threads(task->threads)
    for (int slot = 0; slot < SAMPLES; slot++) {
        int i = reverse_bits(slot);
        place_sample(m, triangles[i], e3_hash((uint64_t)i + 1), slot, surface, &task->options);
    }
    surface->probe_count = E3_MAX_PROBES;
    for (int i = 0; i < E3_MAX_PROBES; i++)
        surface->probes[i] = i;
    return E3SYM_OK;
}

e3sym_status e3_mesh_prepare(e3sym_cloud *cloud, const e3sym_shape *shape, e3_task *task) {
    e3_surface *surface = cloud->surface;
    e3_facets m = {.shape = shape, .vertices = E3_NEW(&task->scratch, vec3f, shape->point_count)};
    m.normals = surface->facet_normals = E3_NEW(&cloud->arena, vec3f, shape->triangle_count);
    if (!m.vertices || !m.normals)
        return e3_out_of_memory(task->error);
    read_vertices(&m, cloud, task);
    E3_TRY(e3_select_facets(&m, task));
    double first_unit = cloud->frame.diameter;
    E3_TRY(move_to_own_frame(&m, cloud, task));
    E3_TRY(e3_task_progress(task, "prepare", 0.4));

    surface->spacing = sqrt(m.area / SAMPLES) * first_unit / cloud->frame.diameter;
    E3_TRY(e3_surface_reserve(cloud, shape, SAMPLES, task));
    E3_TRY(sample_by_area(&m, surface, task));
    if (surface->marks) {
        e3_moments tinted = e3_surface_moments(surface, task);
        e3_surface_set_moments(surface, &tinted);
        E3_TRY(e3_kdtree_build(&surface->tree, surface->points, SAMPLES, &cloud->arena, task));
    }
    cloud->info.triangles = (size_t)m.count;
    cloud->tolerance = mesh_tolerance;
    return e3_triangle_tree_build(&surface->mesh, m.vertices, m.corners, m.count, &cloud->arena,
                                  task);
}
