#include "io/read/molecule.h"

#include "io/read/columns.h"

#include <math.h>

enum {
    ELEMENT_COUNT = 118,
    MOST_COLUMNS = 8,
    LEAST_ATOM_SIZE = 7
};

/* In order of atomic number, and then deuterium, tritium and the dummy atom. */
static const char symbols[] =
    "H He Li Be B C N O F Ne Na Mg Al Si P S Cl Ar K Ca Sc Ti V Cr Mn Fe Co Ni Cu Zn Ga Ge As Se "
    "Br Kr Rb Sr Y Zr Nb Mo Tc Ru Rh Pd Ag Cd In Sn Sb Te I Xe Cs Ba La Ce Pr Nd Pm Sm Eu Gd Tb Dy "
    "Ho Er Tm Yb Lu Hf Ta W Re Os Ir Pt Au Hg Tl Pb Bi Po At Rn Fr Ra Ac Th Pa U Np Pu Am Cm Bk Cf "
    "Es Fm Md No Lr Rf Db Sg Bh Hs Mt Ds Rg Cn Nh Fl Mc Lv Ts Og D T X";

bool e3_is_element(e3_text word) {
    return e3_length(word) && e3_length(word) <= 2 && e3_is_letter(*word.at) &&
           e3_is_among(word, symbols);
}

e3_text e3_element_of(e3_text word) {
    char letters[3] = {0};
    size_t length = 0;
    for (; length < e3_length(word) && e3_is_letter(word.at[length]); length++)
        if (length < 2)
            letters[length] = word.at[length];
    int64_t number;
    if (!e3_is_count(word, &number) || number > ELEMENT_COUNT)
        number = 0;
    for (e3_text rest = e3_text_of(symbols); length <= 2 && e3_skip_blanks(&rest);) {
        e3_text symbol = e3_take_word(&rest);
        if (--number == 0 || e3_is(symbol, letters))
            return symbol;
    }
    return word;
}

static bool is_atom(e3_text line, int least_numbers) {
    double xyz[3];
    return e3_is_element(e3_element_of(e3_take_word(&line))) &&
           e3_take_numbers(&line, xyz, 3) >= least_numbers;
}

/* Leaves the source at the first atom. The comment lasts until the source is next read. */
static bool read_header(e3_source *source, int64_t *count, e3_text *comment) {
    e3_text line;
    return !e3_source_start_text(source) && e3_source_filled_line(source, &line) &&
           e3_is_count(line, count) && e3_source_line(source, comment);
}

static bool starts_with_letter(e3_text line) {
    return e3_skip_blanks(&line) && e3_is_letter(*line.at);
}

/* A table under a count has a row like the others where a molecule has its comment. */
bool e3_holds_molecule(e3_source *source) {
    int64_t count;
    e3_text line;
    double xyz[3];
    if (!read_header(source, &count, &line) || (starts_with_letter(line) && is_atom(line, 3)))
        return false;
    bool has_numbers = e3_take_numbers(&line, xyz, 3) == 3;
    return e3_source_filled_line(source, &line) &&
           (starts_with_letter(line) ? is_atom(line, 1) : !has_numbers && is_atom(line, 3));
}

static e3sym_status plan_columns(e3_reader *reader, e3_column_plan *columns, e3_text first_atom) {
    static const char *const names[MOST_COLUMNS] = {"element", "x",       "y",       "z",
                                                    "column5", "column6", "column7", "column8"};
    double row[MOST_COLUMNS];
    e3_take_word(&first_atom);
    columns->count = 1 + e3_take_numbers(&first_atom, row, MOST_COLUMNS - 1);
    reader->file->unread |= e3_skip_blanks(&first_atom) ? E3_OTHER_DATA : 0;
    for (int i = 0; i < columns->count; i++)
        columns->columns[i] = (e3_column){.name = names[i], .type = E3_FLOAT64};
    if (reader->options.labels && e3_columns_find(columns, reader->options.labels)) {
        columns->columns[0].name = NULL;
        reader->file->unread |= E3_OTHER_DATA;
    }
    return e3_columns_plan(reader, columns, 0);
}

static e3sym_status read_atom(e3_reader *reader, const e3_column_plan *columns, e3_text line) {
    double row[MOST_COLUMNS];
    e3_text element = e3_element_of(e3_take_word(&line));
    int count = 1 + e3_take_numbers(&line, row + 1, MOST_COLUMNS - 1);
    if (count < 4)
        return e3_expected(reader->source, line, "an atom's coordinate");
    while (count < MOST_COLUMNS)
        row[count++] = NAN;
    int32_t label = 0;
    if (columns->columns[0].name)
        E3_TRY(e3_name_label(reader, element, &label));
    row[0] = label;
    return e3_columns_add_row(reader, columns, row);
}

e3sym_status e3_read_molecule(e3_reader *reader) {
    e3_source *source = reader->source;
    e3_column described[MOST_COLUMNS];
    e3_column_plan columns = {.columns = described, .is_parsed = true, .labels = "element"};
    int64_t count = 0;
    e3_text line;
    reader->file->info.format = E3_MOLECULE_FORMAT;
    read_header(source, &count, &line);
    E3_TRY(
        e3_source_check_count(source, (uint64_t)count, E3SYM_MAX_POINTS, LEAST_ATOM_SIZE, "atoms"));
    for (int64_t atom = 0; atom < count; atom++) {
        if (!e3_source_filled_line(source, &line))
            return e3_cut_short(source, count, "atoms");
        if (!atom)
            E3_TRY(plan_columns(reader, &columns, line));
        E3_TRY(read_atom(reader, &columns, line));
    }
    if (!e3_source_filled_line(source, &line))
        return E3SYM_OK;
    reader->file->unread |= E3_ANIMATION;
    if (is_atom(line, 3))
        return e3_damaged(source, "there are more atoms than the %lld that the first line counts",
                          (long long)count);
    return E3SYM_OK;
}
