/* Text tables of points, and chemistry's XYZ. */
#include "io/read/molecule.h"
#include "io/write/writer.h"

typedef struct {
    const char *between;
    bool colors, normals, texture;
} table_contents;

/* A spreadsheet must take it for text, and never for a formula. */
static void put_name(e3_writer *writer, const char *before, const char *name) {
    bool is_plain = e3_is_letter(*name) && !strpbrk(name, " \t\r,;|\"");
    e3_print(writer, "%s%s%s", before, is_plain ? "" : "\"",
             *name && strchr("=+-@", *name) ? "'" : "");
    for (const char *at = name; *at; at++)
        e3_put(writer, *at == '"' ? "'" : at, 1);
    e3_print(writer, "%s", is_plain ? "" : "\"");
}

static void put_words(e3_writer *writer, const char *between, const char *words) {
    for (e3_text rest = e3_text_of(words); e3_skip_blanks(&rest);) {
        e3_text word = e3_take_word(&rest);
        e3_print(writer, "%s%.*s", between, E3_QUOTED(word));
    }
}

static void put_header(e3_writer *writer, const table_contents *has, const char *mark) {
    const e3_output *output = writer->output;
    e3_print(writer, "%sx", mark);
    put_words(writer, has->between, output->shape.dimensions > 2 ? "y z" : "y");
    for (int axis = 3; axis < output->shape.dimensions; axis++)
        e3_print(writer, "%saxis%d", has->between, axis + 1);
    put_words(writer, has->between, has->colors ? "red green blue" : "");
    put_words(writer, has->between, has->normals ? "nx ny nz" : "");
    put_words(writer, has->between, has->texture ? "s t" : "");
    for (size_t i = 0; i < output->property_count; i++)
        e3_print(writer, "%s%s", has->between, output->properties[i].name);
    e3_put(writer, "\n", 1);
}

static void put_value(e3_writer *writer, const char *before, const e3_output_property *property,
                      size_t point) {
    const char *name =
        property == writer->output->labels ? e3_output_label_name(writer->output, point) : NULL;
    if (name)
        put_name(writer, before, name);
    else
        e3_print_number(writer, before, e3_output_value(writer->output, property, point),
                        property->type == E3_FLOAT32);
}

static void put_row(e3_writer *writer, const table_contents *has, size_t point) {
    const e3_output *output = writer->output;
    e3_print_point(writer, "", has->between, point, output->shape.dimensions);
    for (int i = 0; has->colors && i < 3; i++)
        e3_print(writer, "%s%d", has->between, e3_output_color(output, point)[i]);
    if (has->normals)
        e3_print_normal(writer, has->between, output->normals.by_point[point]);
    if (has->texture)
        e3_print_texture(writer, has->between, output->texture_coordinates.by_point[point]);
    for (size_t i = 0; i < output->property_count; i++)
        put_value(writer, has->between, &output->properties[i], point);
    e3_put(writer, "\n", 1);
}

static const unsigned any_table =
    E3_VERTEX_ORDER | E3_LABELS | E3_LABEL_NAMES | E3_WEIGHTS | E3_PROPERTIES;

/* Between blanks the header is a comment. Some programs cannot pass over one, so the usual columns
 * of a scan go without. */
static e3sym_status write_table(e3_writer *writer, const char *between) {
    const e3_output *output = writer->output;
    table_contents has = {
        between, e3_take_feature(writer, E3_COLORS),
        e3_take_by_point(writer, &output->normals, E3_NORMALS),
        e3_take_by_point(writer, &output->texture_coordinates, E3_TEXTURE_COORDINATES)};
    writer->written |= any_table;
    bool is_usual = !has.texture && !output->property_count &&
                    (output->shape.dimensions == 3 || !(has.colors || has.normals));
    if (*between != ' ' || !is_usual)
        put_header(writer, &has, *between == ' ' ? "# " : "");
    for (size_t point = 0; point < output->shape.point_count; point++)
        put_row(writer, &has, point);
    return E3SYM_OK;
}

e3sym_status e3_write_csv(e3_writer *writer) {
    return write_table(writer, ",");
}

e3sym_status e3_write_txt(e3_writer *writer) {
    return write_table(writer, " ");
}

e3sym_status e3_write_tsv(e3_writer *writer) {
    return write_table(writer, "\t");
}

/* A table that names its elements stays a table. */
static bool is_molecule(const e3_output *output) {
    const e3sym_file_info *info = output->source ? &output->source->info : NULL;
    if (!info || !info->label_count || !output->labels || output->shape.dimensions != 3)
        return false;
    bool are_elements = strcmp(info->format, "table") != 0;
    for (size_t label = 0; are_elements && label < info->label_count; label++)
        are_elements = e3_is_element(e3_text_of(info->label_names[label]));
    return are_elements || !strcmp(info->format, E3_MOLECULE_FORMAT);
}

e3sym_status e3_write_xyz(e3_writer *writer) {
    const e3_output *output = writer->output;
    if (!is_molecule(output))
        return e3_write_txt(writer);
    writer->written |= any_table;
    e3_print(writer, "%zu\n%s", output->shape.point_count,
             output->property_count > 1 ? "Properties=species:S:1:pos:R:3" : "");
    for (size_t i = 0; i < output->property_count; i++)
        if (&output->properties[i] != output->labels)
            e3_print(writer, ":%s:R:1", output->properties[i].name);
    e3_put(writer, "\n", 1);
    for (size_t point = 0; point < output->shape.point_count; point++) {
        put_value(writer, "", output->labels, point);
        e3_print_point(writer, " ", " ", point, 3);
        for (size_t i = 0; i < output->property_count; i++)
            if (&output->properties[i] != output->labels)
                put_value(writer, " ", &output->properties[i], point);
        e3_put(writer, "\n", 1);
    }
    return E3SYM_OK;
}
