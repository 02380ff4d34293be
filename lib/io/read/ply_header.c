#include "io/read/ply_header.h"

static const char *const type_names[E3_TYPE_COUNT] = {
    "char int8",   "uchar uint8", "short int16", "ushort uint16", "int int32",
    "uint uint32", "int64",       "uint64",      "float float32", "double float64"};

typedef struct {
    e3_reader *reader;
    e3_ply_element *element; /* the latest */
    e3_ply_element **next_element;
    e3_ply_property **next_property;
    bool has_format;
} builder;

static e3sym_status take_type(e3_source *source, e3_text *line, e3_type *type) {
    e3_text word = e3_take_word(line);
    *type = (e3_type)e3_list_with(word, type_names, E3_TYPE_COUNT);
    return *type < E3_TYPE_COUNT ? E3SYM_OK : e3_expected(source, word, "a type of number");
}

static e3sym_status read_format(e3_source *source, e3_text line, e3_ply_header *header) {
    e3_text word = e3_take_word(&line);
    header->is_text = e3_is(word, "ascii");
    header->is_big_endian = e3_is(word, "binary_big_endian");
    if (!header->is_text && !header->is_big_endian && !e3_is(word, "binary_little_endian"))
        return e3_expected(source, word, "ascii, binary_little_endian or binary_big_endian");
    return E3SYM_OK;
}

static e3sym_status add_element(builder *build, e3_text line) {
    e3_reader *reader = build->reader;
    e3_text name = e3_take_word(&line);
    int64_t count;
    if (!e3_is_count(line, &count))
        return e3_expected(reader->source, line, "the element's count");
    e3_ply_element *element = E3_ZEROED(&reader->file->arena, e3_ply_element, 1);
    if (!element)
        return e3_no_memory(reader->source);
    element->name = e3_copy_text(&reader->file->arena, name);
    element->count = (uint64_t)count;
    *build->next_element = build->element = element;
    build->next_element = &element->next;
    build->next_property = &element->properties;
    return e3_check_memory(reader->source, element->name);
}

static e3sym_status add_property(builder *build, e3_text line) {
    e3_reader *reader = build->reader;
    e3_ply_element *element = build->element;
    if (!element)
        return e3_damaged(reader->source, "a property comes before any element");
    if (++element->property_count > E3SYM_MAX_COLUMNS)
        return e3_too_large(reader->source, "an element is past the limit of %d properties",
                            E3SYM_MAX_COLUMNS);
    e3_ply_property *property = E3_ZEROED(&reader->file->arena, e3_ply_property, 1);
    if (!property)
        return e3_no_memory(reader->source);
    e3_text after_list = line;
    property->is_list = e3_is(e3_take_word(&after_list), "list");
    if (property->is_list) {
        line = after_list;
        E3_TRY(take_type(reader->source, &line, &property->count_type));
    }
    E3_TRY(take_type(reader->source, &line, &property->type));
    property->name = e3_copy_text(&reader->file->arena, e3_trimmed(line));
    property->kept_type = e3_type_that_holds(property->type, 0);
    element->has_lists |= property->is_list;
    element->least_size += e3_type_size(property->is_list ? property->count_type : property->type);
    *build->next_property = property;
    build->next_property = &property->next;
    return e3_check_memory(reader->source, property->name);
}

/* MeshLab's convention. Faces have the first texture, unless their "texnumber" gives another. */
static e3sym_status add_texture(e3_reader *reader, e3_text line, e3_text name) {
    e3sym_file *file = reader->file;
    e3_image_source image = {.name = e3_copy_text(&file->arena, e3_trimmed(name))};
    bool done = e3_add_texture(file, image) && e3_keep_statement(file, line, E3_MATERIALS) &&
                e3_use_material(&file->face_materials, 0, 0);
    return e3_check_memory(reader->source, done);
}

static e3sym_status read_line(builder *build, e3_text line, e3_ply_header *header) {
    e3_text rest = line, keyword = e3_take_word(&rest);
    if (e3_is(keyword, "property"))
        return add_property(build, rest);
    if (e3_is(keyword, "element"))
        return add_element(build, rest);
    if (e3_is(keyword, "format")) {
        build->has_format = true;
        return read_format(build->reader->source, rest, header);
    }
    if (e3_is(keyword, "comment") && e3_is(e3_take_word(&rest), "TextureFile"))
        return add_texture(build->reader, line, rest);
    /* Some writers leave out the word "comment" above the elements. Among them, a line that is
     * passed over could have been one. */
    if (build->element && e3_length(keyword) && !e3_is_among(keyword, "comment obj_info"))
        return e3_expected(build->reader->source, keyword, "element, property or comment");
    if (!e3_length(keyword) || !e3_wants_attributes(build->reader))
        return E3SYM_OK;
    return e3_check_memory(build->reader->source,
                           e3_keep_statement(build->reader->file, line, E3_COMMENTS));
}

e3sym_status e3_read_ply_header(e3_reader *reader, e3_ply_header *header) {
    e3_source *source = reader->source;
    e3_text line;
    *header = (e3_ply_header){0};
    E3_TRY(e3_source_start_text(source));
    if (!e3_source_filled_line(source, &line) || !e3_is(e3_trimmed(line), "ply"))
        return e3_damaged(source, "it does not start with \"ply\", as a PLY file does");
    builder build = {.reader = reader, .next_element = &header->elements};
    while (e3_source_line(source, &line)) {
        if (e3_is(e3_trimmed(line), "end_header"))
            return build.has_format ? E3SYM_OK : e3_damaged(source, "the header gives no format");
        E3_TRY(read_line(&build, line, header));
    }
    return e3_damaged(source, "the file ends before \"end_header\"");
}

e3_ply_property *e3_ply_find(const e3_ply_element *element, const char *names) {
    e3_ply_property *at = element ? element->properties : NULL;
    while (at && !e3_is_among(e3_text_of(at->name), names))
        at = at->next;
    return at;
}
