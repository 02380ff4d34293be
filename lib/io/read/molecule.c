/* Molecules: XYZ, with the extensions that ASE and libAtoms define, and MDL's molfile, alone or in
 * an SD file (BIOVIA, "CTfile Formats", 2020). The first frame or record is the shape. */
#include "io/read/molecule.h"

#include "io/original.h"
#include "io/read/columns.h"

#include <math.h>

enum {
    ELEMENT_COUNT = 118,
    LEAST_ATOM_SIZE = 5,
    MOST_EXTRA_NUMBERS = 4 /* after the coordinates of plain XYZ */
};

/* ---- Elements ---- */

/* Two characters each, in order of atomic number; then deuterium, tritium and the dummy atom. */
static const char symbols[] =
    "H HeLiBeB C N O F NeNaMgAlSiP S ClArK CaScTiV CrMnFeCoNiCuZnGaGeAsSeBrKrRbSrY ZrNbMoTcRuRhPd"
    "AgCdInSnSbTeI XeCsBaLaCePrNdPmSmEuGdTbDyHoErTmYbLuHfTaW ReOsIrPtAuHgTlPbBiPoAtRnFrRaAcThPaU "
    "NpPuAmCmBkCfEsFmMdNoLrRfDbSgBhHsMtDsRgCnNhFlMcLvTsOgD T X ";

/* NULL if the letters, in any case, are no symbol. */
static const char *find_symbol(e3_text letters) {
    if (!e3_length(letters) || e3_length(letters) > 2)
        return NULL;
    const char wanted[] = {(char)(e3_lower(*letters.at) - 'a' + 'A'),
                           (char)(e3_length(letters) == 2 ? e3_lower(letters.at[1]) : ' ')};
    const char *at = symbols;
    while (*at && memcmp(at, wanted, 2) != 0)
        at += 2;
    return *at ? at : NULL;
}

bool e3_is_element(e3_text word) {
    return find_symbol(word);
}

e3_text e3_element_of(e3_text word) {
    e3_text letters = {word.at, word.at};
    while (letters.end < word.end && e3_is_letter(*letters.end))
        letters.end++;
    int64_t number;
    const char *symbol = e3_is_count(word, &number) && number && number <= ELEMENT_COUNT
                             ? symbols + 2 * (number - 1)
                             : find_symbol(letters);
    return symbol ? (e3_text){symbol, symbol + 1 + (symbol[1] != ' ')} : word;
}

/* ---- The comment line of extended XYZ ---- */

/* Takes the next key and its value, without quotes or brackets. False at the end of the line. */
static bool take_pair(e3_text *line, e3_text *key, e3_text *value) {
    if (!e3_skip_blanks(line))
        return false;
    *key = e3_before(e3_take_word(&(e3_text){line->at, line->end}), '=');
    line->at = key->end;
    *value = (e3_text){line->at, line->at};
    if (!e3_skip_blanks(line) || *line->at != '=')
        return true;
    line->at++;
    if (!e3_skip_blanks(line) || !*line->at || !strchr("\"'{[", *line->at)) {
        *value = e3_take_word(line);
        return true;
    }
    char opening = *line->at++, closing = (char)(opening == '{'   ? '}'
                                                 : opening == '[' ? ']'
                                                                  : opening);
    value->at = line->at;
    for (int depth = 1; line->at < line->end; line->at++) {
        depth += *line->at == closing ? -1 : *line->at == opening;
        if (!depth)
            break;
        line->at += *line->at == '\\' && line->at + 1 < line->end;
    }
    value->end = line->at;
    line->at += line->at < line->end;
    return true;
}

/* Empty in plain XYZ. */
static e3_text find_properties(e3_text comment) {
    for (e3_text key, value; take_pair(&comment, &key, &value);)
        if (e3_is(key, "properties") && e3_contains(value, ':'))
            return value;
    return e3_text_of("");
}

/* Marks the frame's own vectors and tensors. A lattice is three vectors. */
static void mark_comment(e3_reader *reader, e3_text comment) {
    enum {
        MOST = 10
    };
    for (e3_text key, value; take_pair(&comment, &key, &value);) {
        e3_text cells[MOST];
        int count = 0;
        while (count < MOST && e3_length(cells[count] = e3_take_item(&value, ",[]")))
            count++;
        if (count == 9 && e3_is_among(key, "lattice cell"))
            for (int i = 0; i < 9; i += 3)
                e3_mark_quantity(reader, E3_DIRECTION, cells + i, 3);
        else if (count >= 3)
            e3_mark_quantity(reader, e3_quantity_named(key, E3_SCALARS), cells, count);
    }
}

/* ---- XYZ ---- */

static bool is_atom(e3_text line, int least_numbers) {
    double xyz[3];
    return e3_is_element(e3_element_of(e3_take_word(&line))) &&
           e3_take_numbers(&line, xyz, 3) >= least_numbers;
}

static bool starts_with_letter(e3_text line) {
    return e3_skip_blanks(&line) && e3_is_letter(*line.at);
}

/* A table under a count has a row like the others where a molecule has its comment. */
bool e3_holds_molecule(e3_source *source) {
    int64_t count;
    e3_text line;
    double xyz[3];
    if (e3_source_start_text(source) || !e3_source_filled_line(source, &line) ||
        !e3_is_count(line, &count) || !e3_source_line(source, &line) ||
        (starts_with_letter(line) && is_atom(line, 3)))
        return false;
    if (e3_length(find_properties(line)))
        return true;
    bool has_numbers = e3_take_numbers(&line, xyz, 3) == 3;
    return e3_source_filled_line(source, &line) &&
           (starts_with_letter(line) ? is_atom(line, 1) : !has_numbers && is_atom(line, 3));
}

/* One of a frame's "Properties": neighbouring columns under one name. */
typedef struct {
    e3_text name;
    char type; /* s, r, i or l: string, real, integer or logical */
    int first, count;
    e3_quantity quantity;
} property;

typedef struct {
    e3_reader *reader;
    bool is_first, is_extended;
    property *properties;
    int property_count, width;
    int position, element; /* their first columns, or -1 */
    bool are_elements;     /* and not a simulation's own numbers for its kinds of atom */

    e3_text *cells;
    double *row;
    e3_column_plan columns;
    int text_labels; /* the column of strings that gives the labels, or -1 */
} frame;

static e3sym_status list_properties(frame *in, e3_text list) {
    e3_source *source = in->reader->source;
    in->property_count = in->width = 0;
    in->position = in->element = -1;
    while (e3_length(list)) {
        e3_text name = e3_take_until(&list, ':'), type = e3_take_until(&list, ':');
        int64_t count;
        if (!e3_is_among(type, "s r i l") || !e3_is_count(e3_take_until(&list, ':'), &count) ||
            !count)
            return e3_damaged(source, "Properties gives \"%.*s\" no type and count",
                              E3_QUOTED(name));
        if (count > E3SYM_MAX_COLUMNS - in->width)
            return e3_too_large(source, "an atom is past the limit of %d values",
                                E3SYM_MAX_COLUMNS);
        property added = {name, e3_lower(*type.at), in->width, (int)count, E3_SCALARS};
        if (in->position < 0 && count == 3 && e3_is_among(name, "pos position positions"))
            in->position = in->width;
        else if (added.type == 'r' && count > 1)
            added.quantity = e3_quantity_named(name, count == 3 ? E3_DIRECTION : E3_SCALARS);
        if (count == 1 && added.type != 'r' &&
            (e3_is_among(name, "species element symbols") ||
             (in->element < 0 && e3_is_among(name, "z numbers type")))) {
            in->element = in->width;
            in->are_elements = !e3_is(name, "type");
        }
        if (in->reader->edit && e3_is_among(name, "orientation quaternion"))
            in->reader->edit->has_unturned = true;
        in->properties[in->property_count++] = added;
        in->width += (int)count;
    }
    return in->position < 0 ? e3_damaged(source, "Properties has no pos:R:3") : E3SYM_OK;
}

/* As Jmol reads them, three numbers after the coordinates are a vector, and four have a charge
 * before it. */
static e3sym_status list_plain_properties(frame *in, e3_text first_atom) {
#define ATOM "element:S:1:pos:R:3"
    static const char *const lists[MOST_EXTRA_NUMBERS + 1] = {
        ATOM, ATOM ":column5:R:1", ATOM ":column5:R:1:column6:R:1", ATOM ":vector:R:3",
        ATOM ":column5:R:1:vector:R:3"};
    double numbers[3 + MOST_EXTRA_NUMBERS];
    e3_take_word(&first_atom);
    int count = e3_take_numbers(&first_atom, numbers, 3 + MOST_EXTRA_NUMBERS);
    in->reader->file->unread |= e3_skip_blanks(&first_atom) ? E3_OTHER_DATA : 0;
    return list_properties(in, e3_text_of(lists[count > 3 ? count - 3 : 0]));
}

static e3sym_status plan_columns(frame *in) {
    e3_reader *reader = in->reader;
    e3_column *columns = E3_NEW(&reader->scratch, e3_column, in->width);
    if (!columns)
        return e3_no_memory(reader->source);
    const property *end = in->properties + in->property_count;
    for (const property *at = in->properties; at < end; at++)
        for (int i = 0; i < at->count; i++) {
            const char *name = e3_component_name(reader, at->name, i, at->count);
            if (!name)
                return e3_no_memory(reader->source);
            columns[at->first + i] = (e3_column){.name = name, .type = E3_FLOAT64};
        }
    in->columns = (e3_column_plan){.columns = columns,
                                   .count = in->width,
                                   .is_parsed = true,
                                   .dimensions = 3,
                                   .axes = {in->position, in->position + 1, in->position + 2},
                                   .labels = in->element < 0 ? NULL : columns[in->element].name};
    int labels = e3_columns_find(&in->columns, reader->options.labels ? reader->options.labels
                                                                      : in->columns.labels);
    in->text_labels = labels == in->element ? labels : -1;
    for (const property *at = in->properties; at < end; at++)
        for (int i = at->first; at->type == 's' && i < at->first + at->count; i++) {
            in->text_labels = i == labels ? i : in->text_labels;
            columns[i].name = i == labels ? columns[i].name : NULL;
            reader->file->unread |= i == labels ? 0 : E3_OTHER_DATA;
        }
    return e3_columns_plan(reader, &in->columns, 0);
}

static e3sym_status read_atom(frame *in, e3_text line) {
    e3_reader *reader = in->reader;
    e3_text rest = e3_before(line, '#');
    for (int i = 0; i < in->width; i++) {
        e3_text cell = in->cells[i] = e3_take_word(&rest);
        if (e3_read_number(cell, &in->row[i]))
            continue;
        bool is_coordinate = i >= in->position && i < in->position + 3;
        if (is_coordinate || (in->is_extended && !e3_length(cell)))
            return e3_expected(reader->source, cell,
                               is_coordinate ? "an atom's coordinate" : "each of the Properties");
        in->row[i] = e3_is_among(cell, "t true") ? 1 : e3_is_among(cell, "f false") ? 0 : NAN;
    }
    for (int i = 0; reader->edit && i < in->property_count; i++)
        e3_mark_quantity(reader, in->properties[i].quantity, in->cells + in->properties[i].first,
                         in->properties[i].count);
    if (!in->is_first) {
        e3_mark_quantity(reader, E3_PLACE, in->cells + in->position, 3);
        return E3SYM_OK;
    }
    e3_mark_point(reader, line, in->cells + in->position);
    if (in->text_labels >= 0) {
        e3_text name = in->cells[in->text_labels];
        int32_t label;
        E3_TRY(e3_name_label(
            reader, in->text_labels == in->element && in->are_elements ? e3_element_of(name) : name,
            &label));
        in->row[in->text_labels] = label;
    }
    return e3_columns_add_row(reader, &in->columns, in->row);
}

static e3sym_status read_frame(frame *in, int64_t count) {
    e3_reader *reader = in->reader;
    e3_source *source = reader->source;
    e3_text line;
    if (!e3_source_line(source, &line))
        return e3_cut_short(source, count, "atoms");
    reader->file->unread |= e3_length(e3_trimmed(line)) ? E3_COMMENTS : 0;
    if (reader->edit)
        mark_comment(reader, line);
    e3_text list = find_properties(line);
    in->is_extended = e3_length(list);
    if (in->is_extended) {
        E3_TRY(list_properties(in, list));
        E3_TRY(in->is_first ? plan_columns(in) : E3SYM_OK);
    }
    E3_TRY(
        e3_source_check_count(source, (uint64_t)count, E3SYM_MAX_POINTS, LEAST_ATOM_SIZE, "atoms"));
    for (int64_t atom = 0; atom < count;) {
        if (!e3_source_line(source, &line))
            return e3_cut_short(source, count, "atoms");
        if (!e3_length(e3_trimmed(e3_before(line, '#'))))
            continue;
        if (!atom++ && !in->is_extended) {
            E3_TRY(list_plain_properties(in, line));
            E3_TRY(in->is_first ? plan_columns(in) : E3SYM_OK);
        }
        E3_TRY(read_atom(in, line));
    }
    return E3SYM_OK;
}

/* Only an edit needs the frames after the first. */
e3sym_status e3_read_molecule(e3_reader *reader) {
    e3_source *source = reader->source;
    frame in = {.reader = reader,
                .is_first = true,
                .properties = E3_NEW(&reader->scratch, property, E3SYM_MAX_COLUMNS),
                .cells = E3_NEW(&reader->scratch, e3_text, E3SYM_MAX_COLUMNS),
                .row = E3_NEW(&reader->scratch, double, E3SYM_MAX_COLUMNS)};
    if (!in.properties || !in.cells || !in.row)
        return e3_no_memory(source);
    reader->file->info.format = E3_MOLECULE_FORMAT;
    E3_TRY(e3_source_start_text(source));
    int64_t count = 0, next;
    for (e3_text line; e3_source_filled_line(source, &line); in.is_first = false) {
        if (is_atom(line, 3))
            return e3_damaged(source, "there are more atoms than the %lld that their count says",
                              (long long)count);
        bool is_frame = e3_is_count(line, &next);
        reader->file->unread |= in.is_first ? 0 : is_frame ? E3_ANIMATION : E3_OTHER_DATA;
        if (!is_frame || (!in.is_first && !reader->edit))
            break;
        if (in.is_first)
            e3_mark_count(reader, e3_trimmed(line));
        count = next;
        E3_TRY(read_frame(&in, count));
    }
    return E3SYM_OK;
}

/* ---- Molfiles ---- */

static e3sym_status add_atom(e3_reader *reader, e3_text line, const e3_text *cells,
                             e3_text element) {
    double xyz[3];
    for (int axis = 0; axis < 3; axis++)
        if (!e3_read_number(e3_trimmed(cells[axis]), &xyz[axis]))
            return e3_expected(reader->source, cells[axis], "an atom's coordinate");
    if (!e3_length(element))
        return e3_expected(reader->source, element, "an element");
    e3_mark_point(reader, line, cells);
    int32_t *label = E3_GROW(&reader->file->labels, int32_t, 1);
    E3_TRY(label ? e3_name_label(reader, e3_element_of(element), label)
                 : e3_no_memory(reader->source));
    return e3_add_point(reader, xyz);
}

/* Fields have fixed columns, and may touch. */
static e3sym_status read_v2000(e3_reader *reader, e3_text line) {
    int64_t count;
    if (!e3_is_count(e3_fixed_field(line, 1, 3), &count))
        return e3_expected(reader->source, line, "the count of atoms");
    for (int64_t atom = 0; atom < count; atom++) {
        if (!e3_source_line(reader->source, &line))
            return e3_cut_short(reader->source, count, "atoms");
        const e3_text cells[] = {e3_fixed_field(line, 1, 10), e3_fixed_field(line, 11, 20),
                                 e3_fixed_field(line, 21, 30)};
        E3_TRY(add_atom(reader, line, cells, e3_trimmed(e3_fixed_field(line, 32, 34))));
    }
    return E3SYM_OK;
}

/* An atom is "M  V30 number element x y z ...", and a line that ends in a dash goes on. */
static e3sym_status read_v3000(e3_reader *reader) {
    bool is_in_atoms = false, is_continued = false;
    for (e3_text line; e3_source_line(reader->source, &line);) {
        e3_text rest = e3_trimmed(e3_fixed_field(line, strlen("M  V30") + 1, SIZE_MAX));
        bool was_continued = is_continued;
        is_continued = e3_length(rest) && rest.end[-1] == '-';
        if (e3_is(rest, "END ATOM"))
            return E3SYM_OK;
        if (!is_in_atoms || was_continued || !e3_length(rest)) {
            is_in_atoms |= e3_is(rest, "BEGIN ATOM");
            continue;
        }
        e3_text words[5];
        for (int i = 0; i < 5; i++)
            words[i] = e3_take_word(&rest);
        E3_TRY(add_atom(reader, line, words + 2, words[1]));
    }
    return e3_damaged(reader->source, "the file ends before END ATOM");
}

e3sym_status e3_read_molfile(e3_reader *reader) {
    e3_text line;
    E3_TRY(e3_keep_original(reader, e3_read_molfile, e3_rewrite_text));
    for (int i = 0; i < 4; i++) /* a name, a program and a comment come first */
        if (!e3_source_line(reader->source, &line))
            return e3_damaged(reader->source, "the file ends inside its header");
    line.end = e3_trimmed(line).end;
    bool is_v3000 = e3_length(line) > 5 && e3_ends_with(line, "V3000");
    if (reader->edit) {
        reader->edit->is_fixed = !is_v3000;
        reader->edit->only_moves = true;
    }
    reader->file->unread |= E3_COMMENTS | E3_OTHER_DATA;
    return is_v3000 ? read_v3000(reader) : read_v2000(reader, line);
}
