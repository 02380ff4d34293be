#include "io/read/3mf_package.h"

#include "io/read/zipped_xml.h"

typedef struct {
    e3_reader *reader;
    e3_3mf_package *package;
    e3_3mf_object *object; /* the one whose tag is open, or NULL */
    bool is_in_mesh;
} parser;

static e3sym_status take_number(parser *in, const char **attributes, const char *name,
                                double *value) {
    const char *text = e3_xml_attribute(attributes, name);
    e3_text rest = e3_text_of(text ? text : "");
    if (!e3_take_number(&rest, value))
        return e3_damaged(in->reader->source, "a tag has no number for \"%s\"", name);
    return E3SYM_OK;
}

static e3sym_status take_index(parser *in, const char **attributes, const char *name,
                               int64_t *index) {
    const char *text = e3_xml_attribute(attributes, name);
    if (!text || !e3_is_count(e3_text_of(text), index))
        return e3_damaged(in->reader->source, "a tag has no index for \"%s\"", name);
    return E3SYM_OK;
}

static e3sym_status take_path(parser *in, const char *path, const char **part) {
    *part = e3_copy_text(&in->reader->scratch, e3_text_of(path + (*path == '/')));
    return *part ? E3SYM_OK : e3_no_memory(in->reader->source);
}

static e3sym_status add_vertex(parser *in, const char **attributes) {
    vec3 *vertex = E3_GROW(&in->package->vertices, vec3, 1);
    if (!vertex)
        return e3_no_memory(in->reader->source);
    in->object->vertices.count++;
    E3_TRY(take_number(in, attributes, "x", &vertex->x));
    E3_TRY(take_number(in, attributes, "y", &vertex->y));
    return take_number(in, attributes, "z", &vertex->z);
}

static e3sym_status add_triangle(parser *in, const char **attributes) {
    static const char *const names[] = {"v1", "v2", "v3"};
    for (int i = 0; i < 3; i++) {
        int64_t index;
        E3_TRY(take_index(in, attributes, names[i], &index));
        E3_TRY(e3_add_index(in->reader, &in->package->corners, (double)index,
                            in->object->vertices.count));
        in->object->corners.count++;
    }
    return E3SYM_OK;
}

/* A transform lists the images of the three axes, and then of the origin. */
static e3sym_status add_use(parser *in, const char *part, const char **attributes) {
    enum {
        NUMBERS = 12
    };
    const char *path = e3_xml_attribute(attributes, "path"),
               *text = e3_xml_attribute(attributes, "transform");
    double m[NUMBERS] = {1, 0, 0, 0, 1, 0, 0, 0, 1};
    e3_text rest = e3_text_of(text ? text : "");
    if (e3_skip_blanks(&rest) && e3_take_numbers(&rest, m, NUMBERS) < NUMBERS)
        return e3_damaged(in->reader->source, "a transform has fewer than %d numbers", NUMBERS);
    e3_3mf_use use = {
        {part, 0},
        {{{{m[0], m[3], m[6]}, {m[1], m[4], m[7]}, {m[2], m[5], m[8]}}}, {m[9], m[10], m[11]}}};
    E3_TRY(take_index(in, attributes, "objectid", &use.target.id));
    if (path && *path)
        E3_TRY(take_path(in, path, &use.target.part));
    in->object->uses.count++;
    return e3_list_append(&in->package->uses, &use, 1, sizeof use)
               ? E3SYM_OK
               : e3_no_memory(in->reader->source);
}

static e3sym_status add_object(parser *in, const char *part, bool is_build,
                               const char **attributes) {
    e3_3mf_package *package = in->package;
    const char *type = e3_xml_attribute(attributes, "type");
    in->object = E3_GROW(&package->objects, e3_3mf_object, 1);
    if (!in->object)
        return e3_no_memory(in->reader->source);
    *in->object = (e3_3mf_object){
        .key = {part, E3_3MF_BUILD},
        .vertices.first = package->vertices.count,
        .corners.first = package->corners.count,
        .uses.first = package->uses.count,
        .is_aid = type && e3_is_among(e3_text_of(type), "other support solidsupport")};
    return is_build ? E3SYM_OK : take_index(in, attributes, "id", &in->object->key.id);
}

static e3sym_status note_root(parser *in, const char **attributes) {
    const char *type = e3_xml_attribute(attributes, "Type"),
               *target = e3_xml_attribute(attributes, "Target");
    return type && target && strstr(type, "/3dmodel") ? take_path(in, target, &in->package->root)
                                                      : E3SYM_OK;
}

static e3sym_status on_tag(void *context, const char *part, const char *name,
                           const char **attributes) {
    parser *in = context;
    if (in->is_in_mesh && attributes && !strcmp(name, "vertex"))
        return add_vertex(in, attributes);
    if (in->is_in_mesh && attributes && !strcmp(name, "triangle"))
        return add_triangle(in, attributes);
    bool is_build = !strcmp(name, "build");
    if (is_build || !strcmp(name, "object")) {
        in->object = NULL;
        in->is_in_mesh = false;
        return attributes ? add_object(in, part, is_build, attributes) : E3SYM_OK;
    }
    if (!strcmp(name, "mesh"))
        in->is_in_mesh = attributes && in->object;
    if (!attributes)
        return E3SYM_OK;
    if (in->object && (!strcmp(name, "item") || !strcmp(name, "component")))
        return add_use(in, part, attributes);
    if (!strcmp(name, "Relationship") && e3_is(e3_text_of(part), "_rels/.rels"))
        return note_root(in, attributes);
    if (e3_is_among(e3_text_of(name), "basematerials colorgroup texture2d"))
        in->reader->file->unread |= E3_MATERIALS;
    if (!strcmp(name, "beamlattice"))
        return e3_damaged(in->reader->source, "it has a beam lattice: export it as a mesh");
    return E3SYM_OK;
}

e3sym_status e3_read_3mf_package(e3_reader *reader, e3_3mf_package *package) {
    *package = (e3_3mf_package){.root = "3D/3dmodel.model"};
    return e3_read_zipped_xml(reader->source, "model rels", &reader->scratch, on_tag,
                              &(parser){.reader = reader, .package = package});
}
