/* A mesh becomes an exact index of its triangles, and samples spread by area. */
#include "base/random.h"
#include "cloud/marks.h"
#include "cloud/prepare.h"
#include "cloud/shape.h"

enum {
    SAMPLE_BITS = 13,
    SAMPLES = 1 << SAMPLE_BITS,
    BLOCK = 2048 /* triangles a partial sum; fixed, so that threads do not change the rounding */
};

static const double mesh_tolerance = 0.0075;

typedef struct {
    const e3sym_shape *shape;
    vec3f *vertices; /* x is NaN for one that cannot be used */
    int count;       /* of triangles */
    const uint32_t *corners;
    float *masses; /* area times weight, or 0 */
    vec3f *normals;
    e3_moments moments;
} mesh;

static void read_vertices(mesh *m, e3sym_cloud *cloud, const e3_task *task) {
    const e3sym_shape shape = *m->shape;
    const vec3 center = e3_frame_outward(&cloud->frame, (vec3){0, 0, 0});
    const double scale = 1 / cloud->frame.diameter;
    size_t skipped = 0;
#pragma omp parallel for num_threads(task->threads) if (shape.point_count > BLOCK) reduction(+ : skipped)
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

static double mean_weight(const e3sym_shape *shape, const uint32_t *corner) {
    const float *w = shape->weights;
    return w ? ((double)w[corner[0]] + w[corner[1]] + w[corner[2]]) / 3 : 1;
}

/* A triangle's second moment is area/12 (a a^T + b b^T + c c^T + 9 m m^T), with m its middle. */
static e3_moments weigh_block(const mesh *m, int first, int end) {
    double weight = 0, xx = 0, yy = 0, zz = 0, xy = 0, xz = 0, yz = 0;
    vec3 sum = {0, 0, 0};
    for (int t = first; t < end; t++) {
        const uint32_t *corner = m->corners + 3 * (size_t)t;
        vec3 a = vec3_widen(m->vertices[corner[0]]), b = vec3_widen(m->vertices[corner[1]]);
        vec3 c = vec3_widen(m->vertices[corner[2]]), s = vec3_add(vec3_add(a, b), c);
        vec3 normal = vec3_cross(vec3_sub(b, a), vec3_sub(c, a));
        double length = vec3_length(normal);
        float mass = (float)e3_min(1e37, length / 2 * mean_weight(m->shape, corner));
        m->masses[t] = mass > 0 ? mass : 0;
        if (!(mass > 0))
            continue;
        m->normals[t] = vec3_narrow(vec3_scale(normal, 1 / length));
        weight += mass;
        sum = vec3_step(sum, mass, s);
        xx += mass * (a.x * a.x + b.x * b.x + c.x * c.x + s.x * s.x);
        yy += mass * (a.y * a.y + b.y * b.y + c.y * c.y + s.y * s.y);
        zz += mass * (a.z * a.z + b.z * b.z + c.z * c.z + s.z * s.z);
        xy += mass * (a.x * a.y + b.x * b.y + c.x * c.y + s.x * s.y);
        xz += mass * (a.x * a.z + b.x * b.z + c.x * c.z + s.x * s.z);
        yz += mass * (a.y * a.z + b.y * b.z + c.y * c.z + s.y * s.z);
    }
    mat3 second = {{{xx, xy, xz}, {xy, yy, yz}, {xz, yz, zz}}};
    return (e3_moments){weight, vec3_scale(sum, 1.0 / 3), mat3_scale(second, 1.0 / 12)};
}

static e3sym_status weigh_triangles(mesh *m, e3_task *task) {
    int blocks = (m->count + BLOCK - 1) / BLOCK;
    e3_moments *parts = E3_NEW(&task->scratch, e3_moments, blocks);
    if (!parts)
        return e3_out_of_memory(task->error);
#pragma omp parallel for num_threads(task->threads) if (blocks > 1)
    for (int block = 0; block < blocks; block++)
        parts[block] = weigh_block(m, block * BLOCK, e3_min_int(m->count, (block + 1) * BLOCK));
    for (int block = 0; block < blocks; block++) {
        m->moments.weight += parts[block].weight;
        m->moments.first = vec3_add(m->moments.first, parts[block].first);
        for (int row = 0; row < 3; row++)
            m->moments.second.row[row] =
                vec3_add(m->moments.second.row[row], parts[block].second.row[row]);
    }
    if (!(m->moments.weight > 0))
        return e3_fail(task->error, E3SYM_ERROR_SHAPE, "no triangle of the mesh has any area");
    return E3SYM_OK;
}

static e3sym_status drop_empty_triangles(mesh *m, e3_task *task) {
    int kept = 0;
    while (kept < m->count && m->masses[kept] > 0)
        kept++;
    if (kept == m->count)
        return E3SYM_OK;
    uint32_t *corners = E3_NEW(&task->scratch, uint32_t, 3 * (size_t)m->count);
    if (!corners)
        return e3_out_of_memory(task->error);
    memcpy(corners, m->corners, 3 * sizeof *corners * (size_t)kept);
    for (int t = kept; t < m->count; t++)
        if (m->masses[t] > 0) {
            memcpy(corners + 3 * (size_t)kept, m->corners + 3 * (size_t)t, 3 * sizeof *corners);
            m->masses[kept] = m->masses[t];
            m->normals[kept++] = m->normals[t];
        }
    m->corners = corners;
    m->count = kept;
    return E3SYM_OK;
}

/* Moves each vertex that no triangle uses onto one that is used, out of the diameter's way. */
static e3sym_status hide_unused_vertices(const mesh *m, e3sym_cloud *cloud, e3_task *task) {
    bool *used = E3_ZEROED(&task->scratch, bool, m->shape->point_count);
    if (!used)
        return e3_out_of_memory(task->error);
    for (size_t corner = 0; corner < 3 * (size_t)m->count; corner++)
        used[m->corners[corner]] = true;
    size_t used_count = 0;
    for (size_t i = 0; i < m->shape->point_count; i++) {
        used_count += used[i];
        if (!used[i])
            m->vertices[i] = m->vertices[m->corners[0]];
    }
    cloud->info.points = used_count;
    return E3SYM_OK;
}

static e3sym_status move_to_own_frame(mesh *m, e3sym_cloud *cloud, e3_task *task) {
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

static void place_sample(const mesh *m, int triangle, uint64_t bits, int slot, e3_surface *surface,
                         const e3sym_options *options) {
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
static void sample_by_area(const mesh *m, e3_surface *surface, const e3sym_options *options) {
    double part = m->moments.weight / SAMPLES, passed = m->masses[0];
    for (int i = 0, triangle = 0; i < SAMPLES; i++) {
        uint64_t bits = e3_hash((uint64_t)i + 1);
        double place = (i + (double)(bits >> 40) * 0x1p-24) * part;
        while (passed <= place && triangle + 1 < m->count)
            passed += m->masses[++triangle];
        place_sample(m, triangle, bits, reverse_bits(i), surface, options);
    }
    surface->probe_count = E3_MAX_PROBES;
    for (int i = 0; i < E3_MAX_PROBES; i++)
        surface->probes[i] = i;
}

static double area_of(const mesh *m) {
    if (!m->shape->weights)
        return m->moments.weight;
    double area = 0;
    for (int t = 0; t < m->count; t++)
        area += m->masses[t] / mean_weight(m->shape, m->corners + 3 * (size_t)t);
    return area;
}

e3sym_status e3_mesh_prepare(e3sym_cloud *cloud, const e3sym_shape *shape, e3_task *task) {
    e3_surface *surface = cloud->surface;
    mesh m = {.shape = shape, .count = (int)shape->triangle_count, .corners = shape->triangles};
    m.vertices = E3_NEW(&task->scratch, vec3f, shape->point_count);
    m.masses = E3_NEW(&task->scratch, float, m.count);
    m.normals = surface->facet_normals = E3_NEW(&cloud->arena, vec3f, m.count);
    if (!m.vertices || !m.masses || !m.normals)
        return e3_out_of_memory(task->error);
    read_vertices(&m, cloud, task);
    E3_TRY(weigh_triangles(&m, task));
    E3_TRY(drop_empty_triangles(&m, task));
    double first_unit = cloud->frame.diameter;
    E3_TRY(move_to_own_frame(&m, cloud, task));
    E3_TRY(e3_task_progress(task, "prepare", 0.4));

    surface->spacing = sqrt(area_of(&m) / SAMPLES) * first_unit / cloud->frame.diameter;
    E3_TRY(e3_surface_reserve(cloud, shape, SAMPLES, task));
    sample_by_area(&m, surface, &task->options);
    if (surface->marks) {
        e3_moments tinted = e3_surface_moments(surface);
        e3_surface_set_moments(surface, &tinted);
        E3_TRY(e3_kdtree_build(&surface->tree, surface->points, SAMPLES, &cloud->arena, task));
    }
    cloud->info.triangles = (size_t)m.count;
    cloud->tolerance = mesh_tolerance;
    return e3_triangle_tree_build(&surface->mesh, m.vertices, m.corners, m.count, &cloud->arena,
                                  task);
}
