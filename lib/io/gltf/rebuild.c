/* A primitive whose triangles were cut or copied gets new vertices, with every attribute and morph
 * target that it had. A vertex takes them from where it lay in its source triangle. Directions turn
 * with the copy, and a skinned copy is bound to the joints that lie at the images of its own. */
#include "io/gltf/edit.h"
#include "shape/shape.h"

typedef struct {
    uint32_t point;
    uint32_t triangle;   /* of the shape, or E3_NO_INDEX */
    uint32_t earlier;    /* another vertex at the same point, or E3_NO_INDEX */
    uint32_t sources[3]; /* in the accessors; the first has the most weight */
    float weights[3];
    uint16_t copy;
} vertex;

typedef struct {
    e3_gltf_editor *edit;
    const e3_output *output;
    const e3_gltf_piece *piece;
    e3_gltf_pose pose;
    e3_accessor normals, looks[2]; /* the latter are the texture coordinates and the colours */
    bool has_tangents;
    uint32_t *joint_images; /* for each copy, a joint for each */
    vertex *vertices;
    size_t count;
} rebuilder;

typedef enum {
    PLAIN,
    POSITION,
    NORMAL,
    TANGENT,
    JOINTS,
    WEIGHTS
} semantic;

static bool find_joint_images(rebuilder *work) {
    size_t copies = work->output->repair->copies ? work->output->repair->matrix_count : 1,
           joints = work->pose.joint_count;
    const vec3 *origins = work->pose.joint_origins;
    work->joint_images = E3_NEW(&work->edit->original.scratch, uint32_t, copies * joints);
    for (size_t i = 0; work->joint_images && i < copies * joints; i++) {
        e3_isometry move = e3_output_copy(work->output, i / joints);
        size_t best = i % joints;
        vec3 image = e3_move(&move, origins[best]);
        for (size_t joint = 0; i >= joints && joint < joints; joint++)
            if (vec3_distance(origins[joint], image) < vec3_distance(origins[best], image))
                best = joint;
        work->joint_images[i] = (uint32_t)best;
    }
    return work->joint_images != NULL;
}

static e3_isometry placement_of(const rebuilder *work, const vertex *at) {
    return e3_gltf_placement(&work->pose, at->sources[0],
                             work->joint_images + at->copy * work->pose.joint_count);
}

/* How the copy turns directions in the mesh's own space. */
static mat3 turn_of(const rebuilder *work, const vertex *at) {
    if (!at->copy)
        return mat3_identity();
    mat3 turn =
        mat3_multiply(e3_inverse(placement_of(work, at).linear),
                      mat3_multiply(e3_output_copy(work->output, at->copy).linear,
                                    e3_gltf_placement(&work->pose, at->sources[0], NULL).linear));
    return isfinite(mat3_determinant(turn)) ? turn : mat3_identity();
}

static double blended(const e3_accessor *values, const vertex *at, int component) {
    double sum = 0;
    for (int i = 0; i < 3; i++)
        if (at->weights[i] != 0)
            sum += at->weights[i] * e3_accessor_value(values, at->sources[i], component);
    return sum;
}

static vec3 blended_vector(const e3_accessor *values, const vertex *at) {
    return (vec3){blended(values, at, 0), blended(values, at, 1), blended(values, at, 2)};
}

static vec3 normal_of(const rebuilder *work, const vertex *at) {
    vec3 normal = e3_moved_normal(turn_of(work, at), blended_vector(&work->normals, at));
    if (at->triangle == E3_NO_INDEX)
        return normal;
    mat3 place = placement_of(work, at).linear;
    vec3 carried = e3_moved_normal(place, normal),
         wanted = e3_output_corner_normal(work->output, at->triangle, carried);
    return vec3_distance(wanted, carried) > 0 ? vec3_unit(mat3_apply_transposed(place, wanted))
                                              : normal;
}

/* Across a seam, normals within 25 degrees are those of one smooth surface. Tangents change hand
 * there. */
static bool can_share(const rebuilder *work, const vertex *a, const vertex *b) {
    bool is_seam = a->copy != b->copy;
    if (is_seam && work->has_tangents)
        return false;
    for (int i = 0; i < 2; i++)
        for (int component = 0; component < work->looks[i].width; component++)
            if (fabs(blended(&work->looks[i], a, component) -
                     blended(&work->looks[i], b, component)) > 1e-5)
                return false;
    return !work->normals.data ||
           vec3_dot(normal_of(work, a), normal_of(work, b)) > (is_seam ? 0.9 : 0.9999);
}

static uint32_t add_corner(rebuilder *work, size_t corner, uint16_t copy, bool is_whole) {
    const e3_output *output = work->output;
    e3_corner_origin origin = e3_output_corner_origin(output, corner);
    uint32_t point = output->shape.triangles[corner], *latest = &work->edit->latest_vertex[point];
    vertex made = {point, is_whole ? E3_NO_INDEX : (uint32_t)(corner / 3), *latest, .copy = copy};
    for (int i = 0; i < 3; i++) {
        size_t from = (size_t)(origin.nearest + i) % 3;
        made.sources[i] =
            (uint32_t)(output->source->shape.triangles[3 * (size_t)origin.triangle + from] -
                       work->piece->first_point + work->piece->first_vertex);
        made.weights[i] = origin.weights[from];
    }
    for (uint32_t known = *latest; known != E3_NO_INDEX; known = work->vertices[known].earlier) {
        const vertex *other = &work->vertices[known];
        if ((is_whole && other->triangle == E3_NO_INDEX && other->copy == copy &&
             other->sources[0] == made.sources[0]) ||
            can_share(work, other, &made))
            return known;
    }
    work->vertices[work->count] = made;
    return *latest = (uint32_t)work->count++;
}

static e3sym_status add_triangles(rebuilder *work, json_t *primitive, const uint32_t *triangles,
                                  size_t count) {
    e3_gltf_editor *edit = work->edit;
    e3_accessor indices = {.count = 3 * count, .width = 1, .type = E3_UINT32};
    uint32_t *to = (uint32_t *)(void *)e3_gltf_allocate(edit->gltf, &indices, false);
    if (!to)
        return edit->gltf->source->status;
    bool is_mirrored =
        mat3_determinant(e3_gltf_placement(&work->pose, work->piece->first_vertex, NULL).linear) <
        0;
    for (size_t i = 0; i < count; i++) {
        size_t first = 3 * (size_t)triangles[i];
        uint16_t copy = e3_output_triangle_copy(work->output, triangles[i]);
        bool is_whole = fabs(e3_output_covered_share(work->output, triangles[i])) == 1;
        for (size_t place = 0; place < 3; place++)
            *to++ = add_corner(work, first + (is_mirrored && place ? 3 - place : place), copy,
                               is_whole);
    }
    for (size_t i = 0; i < work->count; i++)
        edit->latest_vertex[work->vertices[i].point] = E3_NO_INDEX;
    e3_gltf_replace(edit, primitive, "indices", &indices, false);
    e3_gltf_set_integer(edit->gltf, primitive, "mode", E3_GL_TRIANGLES);
    return E3SYM_OK;
}

static void add_points(rebuilder *work, json_t *primitive, const uint32_t *points, size_t count) {
    const uint16_t *copies = work->output->repair->copies;
    for (; work->count < count; work->count++) {
        uint32_t point = points[work->count];
        size_t source = e3_output_origin(work->output, point) - work->piece->first_point +
                        work->piece->first_vertex;
        work->vertices[work->count] = (vertex){
            point, E3_NO_INDEX, E3_NO_INDEX, {(uint32_t)source}, {1}, copies ? copies[point] : 0};
    }
    json_object_del(primitive, "indices");
}

/* A position or a direction, or in a morph target its change. */
static void put_geometry(const rebuilder *work, const e3_accessor *old, semantic kind,
                         bool is_target, const vertex *at, float *to) {
    mat3 turn = turn_of(work, at);
    vec3 value = blended_vector(old, at);
    if (kind == POSITION && !is_target) {
        vec3 morphing = {0};
        for (int i = 0; i < 3; i++)
            morphing = vec3_step(morphing, at->weights[i],
                                 e3_gltf_morphing(&work->pose, at->sources[i], false));
        e3_isometry placement = placement_of(work, at);
        value = vec3_widen(
            e3_gltf_unplace(work->edit, at->point, &placement, mat3_apply(turn, morphing), value));
    } else if (kind == NORMAL) {
        value = is_target ? mat3_apply_transposed(e3_inverse(turn), value) : normal_of(work, at);
    } else {
        value = mat3_apply(turn, value);
        value = is_target ? value : vec3_unit(value);
    }
    memcpy(to, (const float[]){(float)value.x, (float)value.y, (float)value.z}, 3 * sizeof *to);
    if (old->width > 3)
        to[3] = (float)(e3_accessor_value(old, at->sources[0], 3) *
                        (mat3_determinant(turn) < 0 ? -1 : 1));
}

/* Numbers that name something, and the weights that go with joints, cannot be blended. */
static void put_other(const rebuilder *work, const e3_accessor *old, semantic kind, bool blends,
                      const vertex *at, char *to) {
    size_t size = e3_type_size(old->type);
    memcpy(to, old->data + at->sources[0] * old->stride, (size_t)old->width * size);
    if (kind != JOINTS && (!blends || at->weights[0] == 1))
        return;
    for (int component = 0; component < old->width; component++, to += size) {
        double value = blends ? blended(old, at, component)
                              : e3_accessor_value(old, at->sources[0], component);
        if (kind == JOINTS && value >= 0 && value < (double)work->pose.joint_count)
            value = work->joint_images[at->copy * work->pose.joint_count + (size_t)value];
        if (old->type == E3_FLOAT32)
            memcpy(to, &(float){(float)value}, size);
        else
            memcpy(to, &(int64_t){llround(value * e3_accessor_unit(old))}, size);
    }
}

static semantic semantic_of(const char *name) {
    return !strcmp(name, "POSITION")                      ? POSITION
           : !strcmp(name, "NORMAL")                      ? NORMAL
           : !strcmp(name, "TANGENT")                     ? TANGENT
           : e3_starts_with(e3_text_of(name), "JOINTS_")  ? JOINTS
           : e3_starts_with(e3_text_of(name), "WEIGHTS_") ? WEIGHTS
                                                          : PLAIN;
}

static e3sym_status put_attributes(rebuilder *work, json_t *attributes, bool is_target) {
    e3_gltf_editor *edit = work->edit;
    const char *name;
    json_t *index;
    json_object_foreach(attributes, name, index) {
        semantic kind = semantic_of(name);
        bool is_geometry = kind == POSITION || kind == NORMAL || kind == TANGENT;
        e3_accessor old;
        E3_TRY(e3_gltf_accessor(&edit->original, index, work->pose.positions.count,
                                is_geometry ? 3 : 1, &old));
        bool blends = kind == PLAIN &&
                      (*name != '_' || old.is_normalized || old.type == E3_FLOAT32) &&
                      !strstr(name, "_ID") && !strstr(name, "BATCHID");
        e3_accessor made = {.count = work->count,
                            .width = old.width,
                            .type = is_geometry ? E3_FLOAT32 : old.type,
                            .is_normalized = old.is_normalized && !is_geometry};
        char *to = e3_gltf_allocate(edit->gltf, &made, true);
        for (const vertex *at = work->vertices; to && at < work->vertices + work->count;
             at++, to += made.stride)
            if (is_geometry)
                put_geometry(work, &old, kind, is_target, at, (float *)(void *)to);
            else
                put_other(work, &old, kind, blends, at, to);
        E3_TRY(edit->gltf->source->status);
        e3_gltf_replace(edit, attributes, name, &made, true);
    }
    return edit->gltf->source->status;
}

e3sym_status e3_gltf_rebuild(e3_gltf_editor *edit, const e3_gltf_piece *piece, json_t *primitive,
                             const uint32_t *items, size_t count) {
    e3_gltf *original = &edit->original;
    bool is_mesh = edit->output->shape.triangle_count;
    rebuilder work = {.edit = edit,
                      .output = edit->output,
                      .piece = piece,
                      .has_tangents = e3_gltf_attribute(primitive, "TANGENT")};
    E3_TRY(e3_gltf_find_pose(original, edit->scene, piece, &work.pose));
    size_t held = work.pose.positions.count;
    E3_TRY(
        e3_gltf_accessor(original, e3_gltf_attribute(primitive, "NORMAL"), held, 3, &work.normals));
    E3_TRY(e3_gltf_accessor(original, e3_gltf_attribute(primitive, "TEXCOORD_0"), held, 1,
                            &work.looks[0]));
    E3_TRY(e3_gltf_accessor(original, e3_gltf_attribute(primitive, "COLOR_0"), held, 1,
                            &work.looks[1]));
    work.vertices = E3_NEW(&original->scratch, vertex, is_mesh ? 3 * count : count);
    if (!work.vertices || !find_joint_images(&work))
        return e3_no_memory(original->source);
    if (is_mesh)
        E3_TRY(add_triangles(&work, primitive, items, count));
    else
        add_points(&work, primitive, items, count);
    E3_TRY(put_attributes(&work, json_object_get(primitive, "attributes"), false));
    const json_t *targets = json_object_get(primitive, "targets");
    for (size_t i = 0; i < json_array_size(targets); i++)
        E3_TRY(put_attributes(&work, json_array_get(targets, i), true));
    return E3SYM_OK;
}
