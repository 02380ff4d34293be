/* PDB (version 3.3) and PDBx/mmCIF files.
 *
 * Either gives an entry: the atoms of the first model, without water or second conformers, and the
 * operators that copy its chains into the first biological assembly. An atom of a polymer is
 * labelled by its place in the sequence and its name, so that it matches only the same atom of a
 * like chain. Any other atom is labelled by its element. */
#include "io/read/protein.h"

#include "base/affine.h"
#include "base/array.h"
#include "base/matrix.h"
#include "base/random.h"
#include "base/table.h"
#include "io/read/molecule.h"

enum {
    MOST_ATOMS = 20000000, /* of an assembly; the capsid of HIV has 2.4 million */
    MOST_OPERATORS = 100000,
    MOST_WORK = 100000000, /* look-ups of chains and operators */
    WINDOW = 5 /* residues; two unrelated windows of a protein agree once in a million */
};

/* The first bytes of an identifier, which is all that the formats use of one. */
typedef struct {
    char text[12];
} name;

typedef struct {
    vec3 place;
    name title; /* in a polymer, the atom's name; otherwise its element */
    int32_t label;
} atom;

typedef struct {
    name chain, number, kind;
    bool in_polymer;
    size_t first, end;  /* its atoms */
    uint32_t original;  /* the first residue with the same place in the same sequence */
    uint64_t window;    /* a hash of the kinds from this one on */
    uint32_t successor; /* the next residue of a polymer, or 0 */
} residue;

typedef struct {
    name id;
    e3_isometry move;
} operation;

/* Chains, and the operators that copy them: as an mmCIF expression, or else those from `first` up
 * to `end`. */
typedef struct {
    const char *chains, *expression;
    size_t first, end;
} generator;

typedef struct {
    e3_reader *reader;
    E3_ARRAY(atom) atoms;
    E3_ARRAY(residue) residues;
    E3_ARRAY(operation) operations;
    E3_ARRAY(generator) generators;
    char conformer; /* the one that is kept of the latest residue */
    name model, assembly;
    size_t work;
} entry;

#define PUSH(e, array, ...)                                                                        \
    e3_check_memory((e)->reader->source, E3_PUSH(&(e)->array, &(e)->reader->scratch, __VA_ARGS__))

static name name_of(e3_text text) {
    name made = {{0}};
    for (size_t i = 0; i < e3_length(text) && i + 1 < sizeof made.text; i++)
        made.text[i] = text.at[i];
    return made;
}

static bool same(name a, name b) {
    return !memcmp(&a, &b, sizeof a);
}

static bool is_among(name word, const char *words) {
    return e3_is_among(e3_text_of(word.text), words);
}

/* ---- Atoms and their labels ---- */

typedef struct {
    name chain, number, kind;
    e3_text title, element;
    char conformer; /* 0 for none */
    vec3 place;
} atom_record;

/* The two branches of a side chain, such as OD1 and OD2, are numbered by chance. */
static name without_branch(e3_text title) {
    name made = name_of(title);
    char *text = made.text;
    size_t stem = e3_is_letter(text[0]) && e3_is_letter(text[1]) ? 2 : text[0] == 'H';
    if (stem)
        memset(text + stem, 0, sizeof made.text - stem);
    return made;
}

static e3sym_status add_atom(entry *e, const atom_record *record) {
    static const char monomers[] =
        "ALA ARG ASN ASP CYS GLN GLU GLY HIS ILE LEU LYS MET PHE PRO SER THR TRP TYR VAL MSE SEC "
        "PYL UNK HID HIE HIP HSD HSE HSP CYX A C G U I DA DC DG DT DU DI";
    residue *last = e->residues.count ? &e->residues.items[e->residues.count - 1] : NULL;
    bool goes_on = last && same(last->chain, record->chain) && same(last->number, record->number);
    if (!goes_on || !e->conformer)
        e->conformer = record->conformer;
    goes_on = goes_on && same(last->kind, record->kind);
    if (record->conformer && record->conformer != e->conformer)
        return E3SYM_OK;
    if (!goes_on) {
        if (!E3_RESERVE(&e->residues, 1, &e->reader->scratch) || !e->residues.items)
            return e3_no_memory(e->reader->source);
        last = &e->residues.items[e->residues.count++];
        *last = (residue){.chain = record->chain,
                          .number = record->number,
                          .kind = record->kind,
                          .in_polymer = is_among(record->kind, monomers),
                          .first = e->atoms.count};
    }
    last->end = e->atoms.count + 1;
    return PUSH(e, atoms,
                (atom){.place = record->place,
                       .title = last->in_polymer ? without_branch(record->title)
                                                 : name_of(e3_element_of(record->element))});
}

/* Returns whether there is a polymer. */
static bool link_residues(entry *e) {
    residue *all = e->residues.items;
    uint64_t kinds[WINDOW] = {0};
    uint32_t next = 0;
    bool any = false;
    for (size_t i = e->residues.count; i-- > 0;) {
        if (!all[i].in_polymer)
            continue;
        all[i].successor = next && same(all[next].chain, all[i].chain) ? next : 0;
        for (int k = WINDOW - 1; k > 0; k--)
            kinds[k] = all[i].successor ? kinds[k - 1] : 0;
        memcpy(kinds, all[i].kind.text, sizeof *kinds);
        for (int k = 0; k < WINDOW; k++)
            all[i].window = e3_hash(all[i].window + kinds[k]);
        /* The last bit says that the window is whole. */
        all[i].window = all[i].window << 1 | (kinds[WINDOW - 1] != 0);
        next = (uint32_t)i;
        any = true;
    }
    return any;
}

typedef struct {
    const residue *all;
    uint64_t window;
} window_query;

static bool has_window(const void *wanted, uint32_t number) {
    const window_query *query = wanted;
    return query->all[number].window == query->window;
}

/* A residue repeats the one that began the same window of the sequence. Before a gap or an end it
 * repeats the successor of what the residue before it repeated. So chains match whatever their
 * numbering, and across loops that one of them lacks, in linear time. */
static e3sym_status match_sequences(entry *e) {
    residue *all = e->residues.items;
    e3_table windows;
    if (!e3_table_new(&windows, e->residues.count, &e->reader->scratch))
        return e3_no_memory(e->reader->source);
    for (uint32_t i = 0, expected = 0; i < e->residues.count; i++) {
        if (!all[i].in_polymer)
            continue;
        window_query query = {all, all[i].window};
        uint32_t first = e3_table_intern(&windows, query.window >> 1, has_window, &query, i);
        bool follows = expected && expected < i && same(all[expected].kind, all[i].kind);
        uint32_t model = follows && (first == i || !(query.window & 1)) ? expected : first;
        all[i].original = model == i ? i : all[model].original;
        expected = all[i].successor ? all[model].successor : 0;
    }
    return E3SYM_OK;
}

static char *append(char *to, const name *word, char end) {
    size_t length = strlen(word->text);
    memcpy(to, word->text, length);
    to[length] = end;
    return to + length + 1;
}

/* A polymer's label reads "A:VAL:12:CA". Its solvent is left with no atoms. */
static e3sym_status label_atoms(entry *e) {
    bool has_polymer = link_residues(e);
    E3_TRY(match_sequences(e));
    for (size_t i = 0; i < e->residues.count; i++) {
        residue *r = &e->residues.items[i];
        const residue *original = &e->residues.items[r->original];
        char text[4 * sizeof(name)], *stem = text;
        if (r->in_polymer)
            stem = append(append(append(text, &original->chain, ':'), &original->kind, ':'),
                          &original->number, ':');
        else if (has_polymer && is_among(r->kind, "HOH DOD WAT SOL TIP"))
            r->end = r->first;
        for (atom *a = e->atoms.items + r->first; a < e->atoms.items + r->end; a++) {
            append(stem, &a->title, 0);
            E3_TRY(e3_name_label(e->reader, e3_text_of(text), &a->label));
        }
    }
    return E3SYM_OK;
}

/* ---- The assembly ---- */

static e3sym_status spend(entry *e, size_t work) {
    e->work += work;
    return e->work <= MOST_WORK
               ? E3SYM_OK
               : e3_too_large(e->reader->source, "its assembly lists too many chains and copies");
}

/* The residues that a generator copies. */
typedef struct {
    const residue **members;
    size_t count, atoms;
} selection;

/* NULL takes every chain. */
static e3sym_status select_chains(entry *e, const char *chains, selection *chosen) {
    bool wanted = !chains;
    chosen->count = chosen->atoms = 0;
    E3_TRY(spend(e, e->residues.count));
    for (size_t i = 0; i < e->residues.count; i++) {
        const residue *r = &e->residues.items[i];
        if (chains && (!i || !same(r->chain, r[-1].chain))) {
            e3_text list = e3_text_of(chains);
            E3_TRY(spend(e, e3_length(list) / 4));
            for (wanted = false; !wanted && list.at < list.end;)
                wanted = same(name_of(e3_take_item(&list, ",")), r->chain);
        }
        if (wanted && r->end > r->first) {
            chosen->members[chosen->count++] = r;
            chosen->atoms += r->end - r->first;
        }
    }
    return E3SYM_OK;
}

static e3sym_status place_copy(entry *e, const selection *chosen, const e3_isometry *move) {
    e3sym_file *file = e->reader->file;
    if (!chosen->atoms)
        return E3SYM_OK;
    if (file->labels.count + chosen->atoms > MOST_ATOMS)
        return e3_too_large(e->reader->source, "its assembly is past the limit of %d atoms",
                            MOST_ATOMS);
    double *points = E3_GROW(&file->points, double, 3 * chosen->atoms);
    int32_t *labels = E3_GROW(&file->labels, int32_t, chosen->atoms);
    if (!points || !labels)
        return e3_no_memory(e->reader->source);
    for (size_t i = 0; i < chosen->count; i++)
        for (size_t a = chosen->members[i]->first; a < chosen->members[i]->end; a++, points += 3) {
            vec3_store(e3_move(move, e->atoms.items[a].place), 3, points);
            *labels++ = e->atoms.items[a].label;
        }
    return E3SYM_OK;
}

static e3sym_status find_operator(entry *e, name id, const e3_isometry **move) {
    E3_TRY(spend(e, e->operations.count / 4 + 16));
    for (size_t i = 0; i < e->operations.count; i++)
        if (same(e->operations.items[i].id, id)) {
            *move = &e->operations.items[i].move;
            return E3SYM_OK;
        }
    return e3_damaged(e->reader->source, "its assembly uses operator %s, which it does not list",
                      id.text);
}

/* An expression is a list such as "1,2,5-8", or a product of lists in brackets, of which the last
 * is applied first. `outer` is the product of those before. */
static e3sym_status place_copies(entry *e, const selection *chosen, e3_text expression,
                                 const e3_isometry *outer, int depth) {
    if (!e3_skip_blanks(&expression))
        return place_copy(e, chosen, outer);
    if (depth == 8)
        return e3_damaged(e->reader->source, "its assembly multiplies over 8 lists of operators");
    expression.at += *expression.at == '(';
    e3_text list = e3_take_until(&expression, ')');
    for (e3_text item; e3_length(item = e3_take_item(&list, ","));) {
        e3_text start = e3_before(item, '-');
        int64_t first = 0, last = 0;
        bool is_range = start.end < item.end && e3_is_count(start, &first) &&
                        e3_is_count((e3_text){start.end + 1, item.end}, &last);
        for (int64_t number = is_range ? first : last; number <= last; number++) {
            char digits[24];
            (void)snprintf(digits, sizeof digits, "%lld", (long long)number);
            const e3_isometry *move = NULL;
            E3_TRY(find_operator(e, name_of(is_range ? e3_text_of(digits) : item), &move));
            e3_isometry both = e3_affine_then(move, outer);
            E3_TRY(place_copies(e, chosen, expression, &both, depth + 1));
        }
    }
    return E3SYM_OK;
}

/* A file whose assembly names none of its chains, or that has none, is taken as it stands. */
static e3sym_status assemble(entry *e) {
    const e3_isometry identity = {mat3_identity(), {0, 0, 0}};
    E3_TRY(e->reader->source->status);
    e->reader->source->line = 0;
    e->reader->file->unread |= E3_OTHER_DATA;
    E3_TRY(label_atoms(e));
    selection chosen = {.members = E3_NEW(&e->reader->scratch, const residue *, e->residues.count)};
    if (!chosen.members)
        return e3_no_memory(e->reader->source);
    for (size_t i = 0; i < e->generators.count; i++) {
        const generator *g = &e->generators.items[i];
        E3_TRY(select_chains(e, g->chains, &chosen));
        if (g->expression)
            E3_TRY(place_copies(e, &chosen, e3_text_of(g->expression), &identity, 0));
        for (size_t k = g->first; k < g->end; k++)
            E3_TRY(place_copy(e, &chosen, &e->operations.items[k].move));
    }
    if (e->reader->file->labels.count)
        return E3SYM_OK;
    E3_TRY(select_chains(e, NULL, &chosen));
    return place_copy(e, &chosen, &identity);
}

static e3sym_status read_numbers(entry *e, const e3_text *fields, int count, double *values,
                                 const char *wanted) {
    for (int i = 0; i < count; i++) {
        e3_text field = fields[i];
        if (!e3_take_number(&field, &values[i]))
            return e3_expected(e->reader->source, field, wanted);
    }
    return E3SYM_OK;
}

static e3sym_status add_operator(entry *e, name id, const double *rows) {
    if (e->operations.count == MOST_OPERATORS)
        return e3_too_large(e->reader->source, "it has over %d operators", MOST_OPERATORS);
    return PUSH(e, operations, (operation){id, e3_matrix_load(rows, 3)});
}

/* ---- PDB: records of fixed columns ---- */

static e3_text columns(e3_text line, size_t first, size_t last) {
    return e3_trimmed(e3_fixed_field(line, first, last));
}

static e3sym_status read_pdb_atom(entry *e, e3_text line) {
    e3_text fields[] = {columns(line, 31, 38), columns(line, 39, 46), columns(line, 47, 54)};
    double xyz[3];
    E3_TRY(read_numbers(e, fields, 3, xyz, "an atom's coordinate"));
    atom_record record = {.chain = name_of(columns(line, 21, 22)),
                          .number = name_of(columns(line, 23, 27)),
                          .kind = name_of(columns(line, 18, 20)),
                          .title = columns(line, 13, 16),
                          .element = columns(line, 77, 78),
                          .conformer = name_of(columns(line, 17, 17)).text[0],
                          .place = {xyz[0], xyz[1], xyz[2]}};
    /* Where the element has no columns of its own, it ends in the name's second column. */
    if (!e3_is_element(record.element))
        record.element = columns(line, 13, 14);
    if (e3_length(record.element) == 2 && e3_is_digit(*record.element.at))
        record.element.at++;
    return add_atom(e, &record);
}

static e3sym_status list_chains(entry *e, e3_text chains, bool goes_on) {
    size_t count = e->operations.count;
    if (!goes_on || !e->generators.count || !e->generators.items[e->generators.count - 1].chains)
        E3_TRY(PUSH(e, generators, (generator){"", NULL, count, count}));
    generator *g = &e->generators.items[e->generators.count - 1];
    E3_TRY(spend(e, strlen(g->chains) + e3_length(chains) + 2));
    g->chains = e3_format_text(&e->reader->scratch, "%s,%.*s", g->chains, (int)e3_length(chains),
                               chains.at);
    return e3_check_memory(e->reader->source, g->chains);
}

/* The text of a REMARK 350. `rows` gathers an operator's three lines. */
static e3sym_status read_assembly_remark(entry *e, e3_text text, double *rows, int *biomolecules) {
    *biomolecules += e3_starts_with(text, "BIOMOLECULE:");
    bool goes_on = e3_starts_with(text, "AND CHAINS:");
    if (*biomolecules > 1)
        return E3SYM_OK;
    if (goes_on || e3_starts_with(text, "APPLY THE FOLLOWING TO CHAINS:"))
        return list_chains(e, (e3_text){e3_before(text, ':').end + 1, text.end}, goes_on);
    ptrdiff_t row = e3_place_among(e3_take_word(&text), "BIOMT1 BIOMT2 BIOMT3");
    if (row < 0)
        return E3SYM_OK;
    e3_take_word(&text);
    for (int i = 0; i < 4; i++) {
        /* A long negative number touches the one before it. */
        const char *end = e3_skip_blanks(&text) ? e3_scan_number(text, &rows[4 * row + i]) : NULL;
        if (!end)
            return e3_expected(e->reader->source, text, "a number of an operator");
        text.at = end;
    }
    if (row < 2)
        return E3SYM_OK;
    if (!e->generators.count)
        E3_TRY(PUSH(e, generators, (generator){NULL, NULL, 0, 0}));
    e->generators.items[e->generators.count - 1].end = e->operations.count + 1;
    return add_operator(e, (name){{0}}, rows);
}

e3sym_status e3_read_pdb(e3_reader *reader) {
    entry e = {.reader = reader};
    double rows[12] = {0};
    int biomolecules = 0;
    /* The archive's files of an assembly hold its copies as models. */
    const char *format = reader->options.format;
    bool is_assembled = format ? strstr(format, "pdb1") : strstr(reader->source->name, ".pdb1");
    E3_TRY(e3_source_start_text(reader->source));
    for (e3_text line; e3_source_line(reader->source, &line);) {
        if (e3_starts_with(line, "ATOM ") || e3_starts_with(line, "HETATM")) {
            E3_TRY(read_pdb_atom(&e, line));
        } else if (e3_starts_with(line, "ATOM\u00a0") || e3_starts_with(line, "REMARK\u00a0")) {
            return e3_damaged(reader->source, "it has no-break spaces: replace them by plain ones");
        } else if (!is_assembled && e3_starts_with(line, "REMARK 350")) {
            E3_TRY(read_assembly_remark(&e, columns(line, 11, 80), rows, &biomolecules));
        } else if (!is_assembled && e.atoms.count && e3_starts_with(line, "MODEL")) {
            reader->file->unread |= E3_ANIMATION;
            break;
        }
    }
    return assemble(&e);
}

/* ---- mmCIF: categories of named items, alone or in loops ---- */

enum {
    MOST_FIELDS = 13
};

typedef e3sym_status row_fn(entry *e, const e3_text *fields);

static e3sym_status read_cif_atom(entry *e, const e3_text *fields) {
    if (!e->atoms.count)
        e->model = name_of(fields[11]);
    if (!same(e->model, name_of(fields[11]))) {
        e->reader->file->unread |= E3_ANIMATION;
        return E3SYM_OK;
    }
    double xyz[3];
    E3_TRY(read_numbers(e, fields, 3, xyz, "an atom's Cartn_x, Cartn_y and Cartn_z"));
    atom_record record = {.chain = name_of(fields[3]),
                          .number = name_of(fields[e3_length(fields[4]) ? 4 : 5]),
                          .kind = name_of(fields[7]),
                          .title = fields[8],
                          .element = fields[e3_length(fields[9]) ? 9 : 8],
                          .conformer = name_of(fields[10]).text[0],
                          .place = {xyz[0], xyz[1], xyz[2]}};
    size_t length = strlen(record.number.text);
    if (length + 1 < sizeof(name))
        record.number.text[length] = name_of(fields[6]).text[0];
    return add_atom(e, &record);
}

static e3sym_status read_cif_generator(entry *e, const e3_text *fields) {
    if (!e->generators.count)
        e->assembly = name_of(fields[0]);
    if (!same(e->assembly, name_of(fields[0])))
        return E3SYM_OK;
    generator g = {.chains = e3_copy_text(&e->reader->scratch, fields[1]),
                   .expression = e3_copy_text(&e->reader->scratch, fields[2])};
    return g.chains && g.expression ? PUSH(e, generators, g) : e3_no_memory(e->reader->source);
}

static e3sym_status read_cif_operator(entry *e, const e3_text *fields) {
    double rows[12];
    E3_TRY(read_numbers(e, fields + 1, 12, rows, "a number of an operator"));
    return add_operator(e, name_of(fields[0]), rows);
}

typedef struct {
    const char *title, *fields;
    row_fn *read;
} category;

static const category categories[] = {
    {"_atom_site",
     "Cartn_x Cartn_y Cartn_z label_asym_id auth_seq_id label_seq_id pdbx_PDB_ins_code "
     "label_comp_id label_atom_id type_symbol label_alt_id pdbx_PDB_model_num",
     read_cif_atom},
    {"_pdbx_struct_assembly_gen", "assembly_id asym_id_list oper_expression", read_cif_generator},
    {"_pdbx_struct_oper_list",
     "id matrix[1][1] matrix[1][2] matrix[1][3] vector[1] matrix[2][1] matrix[2][2] matrix[2][3] "
     "vector[2] matrix[3][1] matrix[3][2] matrix[3][3] vector[3]",
     read_cif_operator}};

typedef struct {
    entry entry;
    const category *category; /* NULL for one that is not read */
    bool in_loop, has_values;
    E3_ARRAY(int) fields; /* of each tag, or -1 */
    size_t next;          /* the tag whose value comes next */
    /* A row may run over several lines, so its values are copied. */
    E3_ARRAY(char) bytes;
    size_t starts[MOST_FIELDS], ends[MOST_FIELDS];
} cif_parser;

static e3sym_status end_row(cif_parser *p) {
    e3_text fields[MOST_FIELDS];
    const char *bytes = p->bytes.count ? p->bytes.items : "";
    for (int i = 0; i < MOST_FIELDS; i++) {
        fields[i] = (e3_text){bytes + p->starts[i], bytes + p->ends[i]};
        p->starts[i] = p->ends[i] = 0;
    }
    p->next = p->bytes.count = 0;
    return p->category ? p->category->read(&p->entry, fields) : E3SYM_OK;
}

static e3sym_status end_category(cif_parser *p) {
    if (p->next && p->in_loop && p->category)
        return e3_damaged(p->entry.reader->source, "the last row of %s is cut short",
                          p->category->title);
    if (p->next)
        E3_TRY(end_row(p));
    p->category = NULL;
    p->fields.count = 0;
    p->in_loop = p->has_values = false;
    return E3SYM_OK;
}

static e3sym_status take_tag(cif_parser *p, e3_text tag) {
    e3_text item = tag, title = e3_take_until(&item, '.');
    const category *found = NULL;
    if (e3_is(tag, "_atom_site_fract_x"))
        return e3_damaged(p->entry.reader->source, "it is a crystal's CIF, in fractions of a cell, "
                                                   "and not an mmCIF: export the molecule as XYZ");
    for (size_t i = 0; i < sizeof categories / sizeof *categories; i++)
        found = e3_is(title, categories[i].title) ? &categories[i] : found;
    if (p->in_loop ? p->has_values : found != p->category)
        E3_TRY(end_category(p));
    p->category = found;
    int field = e3_place_among(item, found ? found->fields : "");
    return e3_check_memory(p->entry.reader->source,
                           E3_PUSH(&p->fields, &p->entry.reader->scratch, field));
}

/* Adds to the value that comes next. */
static e3sym_status extend_value(cif_parser *p, e3_text text) {
    if (p->next >= p->fields.count || p->fields.items[p->next] < 0 || !e3_length(text))
        return E3SYM_OK;
    int field = p->fields.items[p->next];
    if (!E3_RESERVE(&p->bytes, e3_length(text), &p->entry.reader->scratch))
        return e3_no_memory(p->entry.reader->source);
    if (p->starts[field] == p->ends[field])
        p->starts[field] = p->bytes.count;
    memcpy(p->bytes.items + p->bytes.count, text.at, e3_length(text));
    p->ends[field] = p->bytes.count += e3_length(text);
    return E3SYM_OK;
}

static e3sym_status end_value(cif_parser *p) {
    p->has_values = true;
    p->next += p->next < p->fields.count;
    return p->in_loop && p->next && p->next == p->fields.count ? end_row(p) : E3SYM_OK;
}

/* A quote closes only where a blank follows it, as in 'O5''. */
static e3_text take_quoted(e3_text *line) {
    char quote = *line->at++;
    e3_text value = {line->at, line->at};
    while (value.end < line->end &&
           !(*value.end == quote && (value.end + 1 == line->end || e3_is_blank(value.end[1]))))
        value.end++;
    line->at = value.end + (value.end < line->end);
    return value;
}

static e3sym_status take_tokens(cif_parser *p, e3_text line) {
    while (e3_skip_blanks(&line) && *line.at != '#') {
        char first = *line.at;
        bool is_quoted = first == '"' || first == '\'';
        e3_text word = is_quoted ? take_quoted(&line) : e3_take_word(&line);
        if (first == '_') {
            E3_TRY(take_tag(p, word));
        } else if (e3_lower(first) == 'l' && e3_length(word) == 5 && e3_is(word, "loop_")) {
            E3_TRY(end_category(p));
            p->in_loop = true;
        } else {
            if (e3_length(word) != 1 || (first != '.' && first != '?'))
                E3_TRY(extend_value(p, word));
            E3_TRY(end_value(p));
        }
    }
    return E3SYM_OK;
}

e3sym_status e3_read_mmcif(e3_reader *reader) {
    cif_parser p = {.entry.reader = reader};
    bool in_text = false;
    E3_TRY(e3_source_start_text(reader->source));
    for (e3_text line; e3_source_line(reader->source, &line);) {
        /* A long value stands between two lines that start with a semicolon. */
        if (e3_length(line) && *line.at == ';') {
            line.at++;
            in_text = !in_text;
            if (!in_text)
                E3_TRY(end_value(&p));
        } else if (!in_text && e3_starts_with(line, "data_")) {
            E3_TRY(end_category(&p));
            if (p.entry.atoms.count)
                break;
            continue;
        }
        E3_TRY(in_text ? extend_value(&p, line) : take_tokens(&p, line));
    }
    E3_TRY(end_category(&p));
    return assemble(&p.entry);
}
