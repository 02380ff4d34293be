/* Binary little-endian PLY, with the property names that MeshLab and Blender read. An edit of a
 * PLY file keeps its comments, the names of its properties, and its other elements and lists. */
#include "io/linked.h"
#include "io/read/ply_header.h"
#include "io/write/writer.h"

typedef struct {
    bool normals, point_texture, colors, corner_texture, face_colors;
    e3_type length_type;                    /* of the faces' lists */
    const e3_ply_header *source;            /* or NULL */
    const e3_ply_element *vertices, *faces; /* the source's, if they have kept values to write */
} ply_contents;

static const char *const type_names[E3_TYPE_COUNT] = {
    "char", "uchar", "short", "ushort", "int", "uint", [E3_FLOAT32] = "float", "double"};
static const char color_properties[] =
    "property uchar red\nproperty uchar green\nproperty uchar blue\n";

/* ---- What only the source's header knows ---- */

static bool is_written(const e3_output *output, const e3_ply_property *property) {
    return property->is_kept && (!property->is_color || output->has_sources_colors);
}

static bool has_fine_colors(const e3_output *output, const e3_ply_element *element) {
    const e3_ply_property *red = e3_ply_find(element, e3_color_names[0]);
    return red && red->is_color && is_written(output, red);
}

static e3_type length_type(const e3_ply_property *list) {
    return list->longest > UINT8_MAX ? E3_UINT32 : E3_UINT8;
}

static void declare_kept(e3_writer *writer, const e3_ply_element *element) {
    for (const e3_ply_property *at = element ? element->properties : NULL; at; at = at->next)
        if (is_written(writer->output, at))
            e3_print(writer, "property %s%s%s%s %s\n", at->is_list ? "list " : "",
                     at->is_list ? type_names[length_type(at)] : "", at->is_list ? " " : "",
                     type_names[at->kept_type], at->name);
}

/* With no values, it writes those of a new point or face. */
static void put_record(e3_writer *writer, const e3_ply_element *element, const double *values) {
    for (const e3_ply_property *at = element->properties; at; at = at->next) {
        size_t length = !at->is_kept ? 0 : !at->is_list ? 1 : values ? (size_t)*values++ : 0;
        if (at->is_list && is_written(writer->output, at))
            e3_put_value(writer, (double)length, length_type(at));
        for (size_t i = 0; is_written(writer->output, at) && i < length; i++)
            e3_put_value(writer, values ? values[i] : 0, at->kept_type);
        values = values ? values + length : NULL;
    }
}

static const double *record_of(const e3_ply_element *element, size_t number) {
    return number < element->starts.count ? element->kept.items + element->starts.items[number]
                                          : NULL;
}

/* Whether an element other than the vertices and faces is written. Edges and grids number the
 * vertices, and cells the faces. */
static bool keeps_element(e3_writer *writer, const ply_contents *has,
                          const e3_ply_element *element) {
    if (!element->keeps || element == has->source->vertices || element == has->source->faces)
        return false;
    bool holds = true;
    for (const e3_ply_property *at = element->properties; at; at = at->next) {
        e3_text name = e3_text_of(at->name);
        holds &= e3_starts_with(name, "face") ? writer->output->has_sources_faces
                 : e3_starts_with(name, "vert") || e3_is_among(name, "v1 v2 v3 v4")
                     ? writer->output->has_sources_points
                     : true;
    }
    writer->lost |= holds ? 0 : E3_ELEMENTS;
    return holds;
}

/* Its places and directions, such as a camera's, move with the shape. False if memory runs out. */
static bool put_element(e3_writer *writer, const e3_ply_element *element, e3_arena *arena) {
    int count = element->has_lists || !writer->output->transform ? 0 : element->property_count;
    const char **names = E3_NEW(arena, const char *, count);
    double *moved = E3_NEW(arena, double, count);
    e3_vector_columns *vectors = E3_NEW(arena, e3_vector_columns, count);
    if (!names || !moved || !vectors)
        return false;
    const e3_ply_property *at = element->properties;
    for (int i = 0; i < count; i++, at = at->next)
        names[i] = at->kept_type >= E3_FLOAT32 ? at->name : NULL;
    for (int i = 0; i < count; i++)
        vectors[i] = e3_find_vector(names, count, i, 3);
    e3_isometry motion = e3_output_motion(writer->output, E3_NO_INDEX);
    for (size_t record = 0; record < element->starts.count; record++) {
        const double *values = record_of(element, record);
        memcpy(moved, values, (size_t)count * sizeof *moved);
        for (const e3_vector_columns *vector = vectors; vector < vectors + count; vector++) {
            const int *at_axis = vector->columns;
            for (int axis = 0; vector->quantity != E3_SCALARS && axis < 3; axis++)
                moved[at_axis[axis]] = e3_moved_component(
                    &motion, vector->quantity,
                    (vec3){values[at_axis[0]], values[at_axis[1]], values[at_axis[2]]}, axis);
        }
        put_record(writer, element, count ? moved : values);
    }
    return true;
}

static bool put_comments(e3_writer *writer, e3_arena *arena) {
    const e3sym_file *source = writer->output->source;
    const e3_image_source *image = source->images.items;
    for (size_t i = 0; i < source->statements.count; i++) {
        const e3_statement *at = (const e3_statement *)source->statements.items + i;
        const char *name =
            at->feature == E3_MATERIALS
                ? e3_relinked(arena, source->path, writer->output->path, image++->name)
                : at->text;
        e3_text rest = e3_text_of(at->text);
        if (!name)
            return false;
        e3_print(writer, "%s%s\n",
                 at->feature == E3_MATERIALS                            ? "comment TextureFile "
                 : e3_is_among(e3_take_word(&rest), "comment obj_info") ? ""
                                                                        : "comment ",
                 name);
    }
    return true;
}

/* ---- The shape ---- */

static ply_contents choose_contents(e3_writer *writer) {
    const e3_output *output = writer->output;
    ply_contents has = {.normals = e3_take_by_point(writer, &output->normals, E3_NORMALS),
                        .colors = e3_take_feature(writer, E3_COLORS),
                        .face_colors = e3_take_feature(writer, E3_FACE_COLORS),
                        .length_type = E3_UINT8,
                        .source = e3_output_is_from(output, "PLY") ? output->source->ply : NULL};
    const e3_ply_element *faces = has.source ? has.source->faces : NULL;
    has.point_texture =
        !(e3_ply_find(faces, "texcoord") && output->knows_faces) &&
        e3_take_by_point(writer, &output->texture_coordinates, E3_TEXTURE_COORDINATES);
    has.corner_texture = !has.point_texture && e3_take_feature(writer, E3_TEXTURE_COORDINATES);
    writer->written |=
        E3_FACES | E3_POLYGONS | E3_VERTEX_ORDER | E3_LABELS | E3_WEIGHTS | E3_PROPERTIES;
    for (e3_face face = {0}; e3_output_next_face(output, &face);)
        if (face.size * (has.corner_texture ? 2 : 1) > UINT8_MAX)
            has.length_type = E3_INT32;
    if (!has.source)
        return has;
    writer->written |= E3_MATERIALS | E3_COMMENTS;
    writer->kept |= E3_ELEMENTS;
    has.vertices = has.source->vertices->keeps ? has.source->vertices : NULL;
    has.faces = faces && faces->keeps && output->knows_faces ? faces : NULL;
    has.colors &= !has_fine_colors(output, has.vertices);
    has.face_colors &= !has_fine_colors(output, has.faces);
    /* A list of a face may follow its corners, in a way that is not known. */
    for (const e3_ply_property *at = faces ? faces->properties : NULL; at; at = at->next)
        if (at->is_kept && (!has.faces || (at->is_list && (output->repair || output->is_mirrored))))
            writer->lost |= E3_ELEMENTS;
    const e3_ply_property *u = e3_ply_find(has.vertices, e3_texture_names[0]);
    has.point_texture &= !(u && u->is_kept);
    return has;
}

static const char *name_for(const e3_output *output, const ply_contents *has,
                            const e3_output_property *property) {
    const char *own = !has->source                      ? NULL
                      : property == output->labels      ? has->source->label_name
                      : property->feature == E3_WEIGHTS ? has->source->weight_name
                                                        : property->given_name;
    return own && *own ? own : property->name;
}

static void put_header(e3_writer *writer, const ply_contents *has) {
    const e3_output *output = writer->output;
    const e3_ply_element *theirs = has->source ? has->source->vertices : NULL;
    const e3_ply_property *u = e3_ply_find(theirs, e3_texture_names[0]),
                          *v = e3_ply_find(theirs, e3_texture_names[1]);
    e3_print(writer, "element vertex %zu\n", output->shape.point_count);
    for (const char *axis = "xyz"; *axis; axis++)
        e3_print(writer, "property %s %c\n", output->is_single ? "float" : "double", *axis);
    if (has->normals)
        e3_print(writer, "property float nx\nproperty float ny\nproperty float nz\n");
    if (has->point_texture)
        e3_print(writer, "property float %s\nproperty float %s\n", u && v ? u->name : "s",
                 u && v ? v->name : "t");
    e3_print(writer, "%s", has->colors ? color_properties : "");
    for (size_t i = 0; i < output->property_count; i++)
        e3_print(writer, "property %s %s\n", type_names[output->properties[i].type],
                 name_for(output, has, &output->properties[i]));
    declare_kept(writer, has->vertices);
    if (output->face_count)
        e3_print(writer, "element face %zu\nproperty list %s int vertex_indices\n",
                 output->face_count, type_names[has->length_type]);
    if (has->corner_texture)
        e3_print(writer, "property list %s float texcoord\n", type_names[has->length_type]);
    e3_print(writer, "%s", has->face_colors ? color_properties : "");
    declare_kept(writer, has->faces);
    for (const e3_ply_element *at = has->source ? has->source->elements : NULL; at; at = at->next)
        if (keeps_element(writer, has, at)) {
            e3_print(writer, "element %s %zu\n", at->name, at->starts.count);
            declare_kept(writer, at);
        }
    e3_print(writer, "end_header\n");
}

static void put_vertex(e3_writer *writer, const ply_contents *has, size_t point) {
    const e3_output *output = writer->output;
    double place[3];
    e3_output_point(output, point, place);
    for (int axis = 0; axis < 3; axis++)
        e3_put_value(writer, place[axis], output->is_single ? E3_FLOAT32 : E3_FLOAT64);
    if (has->normals) {
        vec3f normal = e3_output_normal(output, output->normals.by_point[point]);
        e3_put(writer, &normal, sizeof normal);
    }
    if (has->point_texture)
        e3_put(writer, e3_output_texture(output, output->texture_coordinates.by_point[point]),
               2 * sizeof(float));
    if (has->colors)
        e3_put(writer, e3_output_color(output, point), 3);
    for (size_t i = 0; i < output->property_count; i++)
        e3_put_value(writer, e3_output_value(output, &output->properties[i], point),
                     output->properties[i].type);
    if (has->vertices)
        put_record(writer, has->vertices,
                   record_of(has->vertices, e3_output_origin(output, point)));
}

static void put_face(e3_writer *writer, const ply_contents *has, const e3_face *face) {
    const e3_output *output = writer->output;
    e3_put_value(writer, (double)face->size, has->length_type);
    for (size_t i = 0; i < face->size; i++)
        e3_put(writer, &face->points[e3_output_corner(output, face->size, i)], sizeof(uint32_t));
    if (has->corner_texture)
        e3_put_value(writer, 2.0 * (double)face->size, has->length_type);
    for (size_t i = 0; has->corner_texture && i < face->size; i++) {
        uint32_t index = e3_output_index(&output->texture_coordinates, face,
                                         e3_output_corner(output, face->size, i));
        e3_put(writer, e3_output_texture(output, index), 2 * sizeof(float));
    }
    if (has->face_colors)
        e3_put(writer, face->color, 3);
    if (has->faces)
        put_record(writer, has->faces, record_of(has->faces, face->origin));
}

e3sym_status e3_write_ply(e3_writer *writer) {
    ply_contents has = choose_contents(writer);
    e3_arena arena = {0};
    e3_print(writer, "ply\nformat binary_little_endian 1.0\n");
    bool done = !has.source || put_comments(writer, &arena);
    put_header(writer, &has);
    for (size_t point = 0; point < writer->output->shape.point_count; point++)
        put_vertex(writer, &has, point);
    for (e3_face face = {0}; e3_output_next_face(writer->output, &face);)
        put_face(writer, &has, &face);
    for (const e3_ply_element *at = has.source ? has.source->elements : NULL; done && at;
         at = at->next)
        done = !keeps_element(writer, &has, at) || put_element(writer, at, &arena);
    e3_arena_free(&arena);
    return done ? E3SYM_OK : e3_out_of_memory(writer->error);
}
