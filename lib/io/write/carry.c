/* The faces of an edited shape, with what they bring from its source file.
 *
 * A repair says of each triangle which of the source's it comes from, and of each corner where in
 * that triangle it lay. So a corner's texture coordinates are interpolated there, and its normal is
 * also turned by the isometry that copied it. A polygon whose triangles all came through whole is a
 * polygon again. */
#include "base/random.h"
#include "base/table.h"
#include "io/write/output.h"
#include "shape/shape.h"

#include <float.h>

/* Values that differ by less came from one, by rounding in interpolation. */
static const float same_value = 1e-5F;

typedef struct {
    e3_output *output;
    e3_arena *arena;
    const e3_triangle_origin *origins; /* of the source's triangles */
    uint32_t *sizes, *corners, *faces;
    size_t corner_count;
    uint32_t *corner_origins; /* for each corner of a face, a corner of the shape's triangles */
} face_builder;

/* ---- Where triangles come from ---- */

e3_corner_origin e3_output_corner_origin(const e3_output *output, size_t corner) {
    const e3sym_repair *repair = output->repair;
    size_t triangle = corner / 3;
    e3_corner_origin origin = {E3_NO_INDEX, {0}, (int)(corner % 3)};
    if (repair && repair->corner_weights) {
        triangle = repair->triangle_sources[triangle];
        memcpy(origin.weights, repair->corner_weights + 3 * corner, sizeof origin.weights);
        for (int i = 0; i < 3; i++)
            origin.nearest =
                origin.weights[i] > origin.weights[origin.nearest] ? i : origin.nearest;
    } else {
        origin.weights[origin.nearest] = 1;
    }
    if (triangle < output->source->shape.triangle_count)
        origin.triangle = (uint32_t)triangle;
    return origin;
}

/* How far a copy leaves the triangle's corners from where they are, squared. */
static double misfit(const e3_output *output, size_t triangle, size_t copy) {
    const e3sym_shape *theirs = &output->source->shape;
    e3_isometry move = e3_output_copy(output, copy);
    double sum = 0;
    for (size_t corner = 3 * triangle; corner < 3 * triangle + 3; corner++) {
        e3_corner_origin origin = e3_output_corner_origin(output, corner);
        vec3 from = {0}, to = e3_shape_point(&output->shape, output->shape.triangles[corner]);
        for (size_t i = 0; origin.triangle != E3_NO_INDEX && i < 3; i++)
            from = vec3_step(
                from, origin.weights[i],
                e3_shape_point(theirs, theirs->triangles[3 * (size_t)origin.triangle + i]));
        sum += e3_square(vec3_distance(e3_move(&move, from), to));
    }
    return sum;
}

double e3_output_covered_share(const e3_output *output, size_t triangle) {
    mat3 weights;
    for (size_t i = 0; i < 3; i++) {
        const e3_corner_origin origin = e3_output_corner_origin(output, 3 * triangle + i);
        weights.row[i] = (vec3){origin.weights[0], origin.weights[1], origin.weights[2]};
    }
    return mat3_determinant(weights);
}

/* A point on a seam belongs to several copies and names only one, so there each is tried. */
uint16_t e3_output_triangle_copy(const e3_output *output, size_t triangle) {
    const e3sym_repair *repair = output->repair;
    if (!repair || !repair->copies)
        return 0;
    const uint32_t *points = output->shape.triangles + 3 * triangle;
    uint16_t best = repair->copies[points[0]];
    if (best == repair->copies[points[1]] && best == repair->copies[points[2]] &&
        e3_output_covered_share(output, triangle) *
                mat3_determinant(e3_output_copy(output, best).linear) >
            0 &&
        misfit(output, triangle, best) <=
            e3_square(vec3_distance(e3_shape_point(&output->shape, points[0]),
                                    e3_shape_point(&output->shape, points[1]))))
        return best;
    double least = misfit(output, triangle, best);
    for (size_t copy = 0; copy < repair->matrix_count; copy++) {
        double found = misfit(output, triangle, copy);
        best = found < least ? (uint16_t)copy : best;
        least = e3_min(least, found);
    }
    return best;
}

/* A cap or a stitch covers none of its source. Where it leaves that surface at more than 45
 * degrees, the edge between them is a crease. */
vec3 e3_output_corner_normal(const e3_output *output, size_t triangle, vec3 carried) {
    if (!output->repair || fabs(e3_output_covered_share(output, triangle)) > 1e-9)
        return carried;
    const uint32_t *points = output->shape.triangles + 3 * triangle;
    vec3 first = e3_shape_point(&output->shape, points[0]),
         own = vec3_unit(vec3_cross(vec3_sub(e3_shape_point(&output->shape, points[1]), first),
                                    vec3_sub(e3_shape_point(&output->shape, points[2]), first)));
    return vec3_length(own) > 0 && vec3_dot(own, vec3_unit(carried)) < M_SQRT1_2 ? own : carried;
}

/* ---- Faces ---- */

/* Adds the polygon that this triangle starts, if it is whole, and gives its count of triangles. */
static size_t add_polygon(face_builder *build, size_t triangle) {
    const e3_output *output = build->output;
    const e3sym_file *source = output->source;
    uint32_t start = e3_output_corner_origin(output, 3 * triangle).triangle;
    if (start == E3_NO_INDEX)
        return 0;
    size_t face = build->origins[start].face, size = e3_face_size(source, face);
    if (size == 3 || (start && build->origins[start - 1].face == face) ||
        triangle + size - 2 > output->shape.triangle_count)
        return 0;
    size_t first = start + 2 * face; /* each earlier face has two more corners than triangles */
    uint32_t *slots = build->corner_origins + build->corner_count;
    const uint32_t *points = output->shape.triangles;
    double winding = e3_output_covered_share(output, triangle);
    memset(slots, UINT8_MAX, size * sizeof *slots);
    for (size_t corner = 3 * triangle; corner < 3 * (triangle + size - 2); corner++) {
        e3_corner_origin origin = e3_output_corner_origin(output, corner);
        if (origin.triangle != start + corner / 3 - triangle ||
            origin.weights[origin.nearest] != 1 || fabs(winding) != 1 ||
            e3_output_covered_share(output, corner / 3) != winding)
            return 0;
        size_t place = build->origins[origin.triangle].corners[origin.nearest] - first;
        uint32_t *slot = &slots[winding < 0 && place ? size - place : place];
        if (*slot != E3_NO_INDEX && points[*slot] != points[corner])
            return 0;
        *slot = (uint32_t)corner;
    }
    for (size_t i = 0; i < size; i++) /* a polygon that touches itself leaves some empty */
        if (slots[i] == E3_NO_INDEX)
            return 0;
    return size - 2;
}

static bool build_faces(face_builder *build) {
    e3_output *output = build->output;
    size_t count = output->shape.triangle_count;
    build->origins = e3_triangle_origins(output->source, build->arena);
    build->sizes = E3_NEW(build->arena, uint32_t, count);
    build->faces = E3_NEW(build->arena, uint32_t, count);
    build->corners = E3_NEW(build->arena, uint32_t, 3 * count);
    build->corner_origins = E3_NEW(build->arena, uint32_t, 3 * count);
    if (!build->origins || !build->sizes || !build->faces || !build->corners ||
        !build->corner_origins)
        return false;
    output->face_count = 0;
    for (size_t triangle = 0; triangle < count; output->face_count++) {
        size_t taken = add_polygon(build, triangle);
        for (size_t i = 0; !taken && i < 3; i++)
            build->corner_origins[build->corner_count + i] = (uint32_t)(3 * triangle + i);
        taken = taken ? taken : 1;
        uint32_t origin = e3_output_corner_origin(output, 3 * triangle).triangle;
        build->faces[output->face_count] =
            origin == E3_NO_INDEX ? origin : build->origins[origin].face;
        build->sizes[output->face_count] = (uint32_t)taken + 2;
        for (size_t end = build->corner_count + taken + 2; build->corner_count < end;
             build->corner_count++)
            build->corners[build->corner_count] =
                output->shape.triangles[build->corner_origins[build->corner_count]];
        triangle += taken;
    }
    output->face_sizes = build->sizes;
    output->face_corners = build->corners;
    output->face_origins = build->faces;
    return true;
}

/* ---- Normals and texture coordinates ---- */

/* The source's values keep their numbers, and new ones follow them. */
typedef struct {
    size_t width; /* 3 for normals, which turn */
    e3sym_attribute held;
    float *values;
    size_t count;
    e3_table added;
} value_pool;

static bool open_pool(value_pool *pool, size_t most, e3_arena *arena) {
    pool->count = pool->held.count;
    pool->values = E3_NEW(arena, float, (pool->count + most + 1) * pool->width);
    if (pool->values)
        memcpy(pool->values, pool->held.values, pool->count * pool->width * sizeof(float));
    return pool->values != NULL;
}

static bool is_the_latest(const void *wanted, uint32_t number) {
    const value_pool *pool = wanted;
    return !memcmp(pool->values + number * pool->width, pool->values + pool->count * pool->width,
                   pool->width * sizeof(float));
}

static uint32_t add_value(value_pool *pool, vec3 value) {
    const float narrow[3] = {(float)value.x, (float)value.y, (float)value.z};
    memcpy(pool->values + pool->count * pool->width, narrow, pool->width * sizeof(float));
    uint32_t number = (uint32_t)pool->count;
    if (pool->added.slots) {
        uint64_t hash = e3_hash(e3_hash(e3_uint64_at((const char *)narrow)) +
                                e3_uint32_at((const char *)&narrow[2]));
        number = e3_table_intern(&pool->added, hash, is_the_latest, pool, number);
    }
    pool->count += number == pool->count;
    return number;
}

static vec3 value_at(const value_pool *pool, size_t index) {
    const float *value = pool->held.values + index * pool->width;
    return (vec3){value[0], value[1], pool->width == 3 ? value[2] : 0};
}

static uint32_t carry_corner(const face_builder *build, value_pool *pool, size_t corner,
                             size_t copy) {
    const e3_output *output = build->output;
    e3_corner_origin origin = e3_output_corner_origin(output, corner);
    if (origin.triangle == E3_NO_INDEX)
        return E3_NO_INDEX;
    const uint32_t *indices =
                       pool->held.indices ? pool->held.indices : output->source->info.face_corners,
                   *corners = build->origins[origin.triangle].corners;
    uint32_t nearest = indices[corners[origin.nearest]];
    if (nearest == E3_NO_INDEX)
        return nearest;
    vec3 value = {0};
    for (int i = 0; i < 3; i++)
        if (origin.weights[i] != 0)
            value = vec3_step(
                value, origin.weights[i],
                value_at(pool, indices[corners[i]] == E3_NO_INDEX ? nearest : indices[corners[i]]));
    if (pool->width == 3) {
        value = origin.weights[origin.nearest] == 1 ? value : vec3_unit(value);
        value = copy ? mat3_apply(e3_output_copy(output, copy).linear, value) : value;
        value = e3_output_corner_normal(output, corner / 3, value);
    }
    return vec3_distance(value, value_at(pool, nearest)) < FLT_EPSILON ? nearest
                                                                       : add_value(pool, value);
}

static bool carry_by_corner(const face_builder *build, value_pool *pool) {
    uint32_t *indices = E3_NEW(build->arena, uint32_t, build->corner_count);
    if (!indices || !open_pool(pool, build->corner_count, build->arena) ||
        !e3_table_new(&pool->added, build->corner_count, build->arena))
        return false;
    for (size_t face = 0, corner = 0; face < build->output->face_count; face++) {
        size_t copy = pool->width == 3 ? e3_output_triangle_copy(build->output,
                                                                 build->corner_origins[corner] / 3)
                                       : 0;
        for (size_t end = corner + build->sizes[face]; corner < end; corner++)
            indices[corner] = carry_corner(build, pool, build->corner_origins[corner], copy);
    }
    pool->held = (e3sym_attribute){pool->count, pool->values, indices};
    return true;
}

/* Gives each point the value of its corners. False if two of them disagree. */
static bool gather_by_point(const e3sym_attribute *held, size_t width, const uint32_t *corners,
                            size_t corner_count, uint32_t *by_point) {
    for (size_t corner = 0; corner < corner_count; corner++) {
        uint32_t *known = &by_point[corners[corner]], index = held->indices[corner];
        for (size_t i = 0; *known != E3_NO_INDEX && index != E3_NO_INDEX && i < width; i++)
            if (fabsf(held->values[width * *known + i] - held->values[width * index + i]) >
                same_value)
                return false;
        *known = *known == E3_NO_INDEX ? index : *known;
    }
    return true;
}

/* Each point takes the value of its origin, if the source has one value for each of its points. */
static bool carry_by_point(const face_builder *build, value_pool *pool,
                           e3_output_attribute *attribute) {
    const e3_output *output = build->output;
    const e3sym_file *source = output->source;
    size_t count = source->shape.point_count;
    const uint16_t *copies = pool->width == 3 && output->repair ? output->repair->copies : NULL;
    uint32_t *theirs = E3_NEW(build->arena, uint32_t, pool->held.indices ? count : 0),
             *ours = E3_NEW(build->arena, uint32_t, output->shape.point_count);
    if (!theirs || !ours || (copies && !open_pool(pool, output->shape.point_count, build->arena)))
        return false;
    if (pool->held.indices) {
        memset(theirs, UINT8_MAX, count * sizeof *theirs);
        if (!gather_by_point(&pool->held, pool->width, source->info.face_corners,
                             source->corners.count, theirs))
            return true;
    }
    for (size_t point = 0; point < output->shape.point_count; point++) {
        size_t origin = e3_output_origin(output, point);
        ours[point] =
            origin != E3_NO_INDEX && pool->held.indices ? theirs[origin] : (uint32_t)origin;
        if (copies && copies[point] && ours[point] != E3_NO_INDEX)
            ours[point] = add_value(pool, mat3_apply(e3_output_copy(output, copies[point]).linear,
                                                     value_at(pool, ours[point])));
    }
    attribute->by_point = ours;
    attribute->held = copies ? (e3sym_attribute){pool->count, pool->values, NULL}
                             : (e3sym_attribute){pool->held.count, pool->held.values, NULL};
    return true;
}

static bool carry_attribute(const face_builder *build, e3sym_attribute held, size_t width,
                            e3_output_attribute *attribute) {
    const e3_output *output = build->output;
    value_pool pool = {.width = width, .held = held};
    /* Normals by point stay so, though a seam's would differ a little between its sides. */
    bool is_repaired = build->corners && output->repair && (held.indices || width == 2);
    if (!is_repaired && !carry_by_point(build, &pool, attribute))
        return false;
    if (output->has_sources_faces && held.indices)
        attribute->held = held;
    /* Faces that a caller added have no corners in the source, and do better with their points'. */
    if (!build->corners || attribute->by_point)
        return true;
    uint32_t *by_point = E3_NEW(build->arena, uint32_t, output->shape.point_count);
    if (!by_point || !carry_by_corner(build, &pool))
        return false;
    memset(by_point, UINT8_MAX, output->shape.point_count * sizeof *by_point);
    attribute->held = pool.held;
    if (gather_by_point(&pool.held, width, build->corners, build->corner_count, by_point))
        attribute->by_point = by_point;
    for (size_t point = 0; !held.indices && point < output->shape.point_count; point++)
        if (by_point[point] == E3_NO_INDEX) /* it is in no face */
            by_point[point] = (uint32_t)e3_output_origin(output, point);
    return true;
}

bool e3_output_carry(e3_output *output, e3_arena *arena) {
    const e3sym_shape *ours = &output->shape, *theirs = &output->source->shape;
    const e3sym_file_info *info = &output->source->info;
    bool in_order = ours->point_count >= theirs->point_count;
    for (size_t point = 0; in_order && output->origins && point < theirs->point_count; point++)
        in_order = output->origins[point] == point;
    bool starts_alike =
        in_order && info->face_count && ours->triangle_count >= theirs->triangle_count &&
        !memcmp(ours->triangles, theirs->triangles, 3 * theirs->triangle_count * sizeof(uint32_t));
    bool has_same_points = in_order && ours->point_count == theirs->point_count;
    output->has_sources_points = in_order;
    output->has_sources_faces = starts_alike && ours->triangle_count == theirs->triangle_count;
    output->knows_faces =
        starts_alike || (info->face_count && output->repair && output->repair->corner_weights);
    face_builder build = {.output = output, .arena = arena};
    if (output->has_sources_faces) {
        output->face_count = info->face_count;
        output->face_sizes = info->face_sizes;
        output->face_corners = info->face_corners;
    } else if (output->knows_faces && !build_faces(&build)) {
        return false;
    }
    /* Only a repair says how a copy's normal has turned. */
    return (!info->normals.values || !(has_same_points || output->repair) ||
            carry_attribute(&build, info->normals, 3, &output->normals)) &&
           (!info->texture_coordinates.values ||
            carry_attribute(&build, info->texture_coordinates, 2, &output->texture_coordinates));
}
