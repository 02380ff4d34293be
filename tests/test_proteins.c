/* PDB and mmCIF files, and the symmetry of their assemblies. */
#include "e3sym_io.h"
#include "support/detect.h"
#include "support/require.h"
#include "support/suite.h"

#include "base/random.h"

#include <stdio.h>
#include <string.h>

enum {
    RESIDUES = 60
};

static char text[1 << 17];
static size_t length;

#define ADD(...) (length += (size_t)snprintf(text + length, sizeof text - length, __VA_ARGS__))

static e3sym_file *parsed(const char *name) {
    e3sym_file *file;
    REQUIRE_OK(e3sym_file_parse(text, length, name, NULL, &file, &error));
    length = 0;
    return file;
}

static const char *label_of(const e3sym_file *file, size_t point) {
    return e3sym_file_get_info(file)->label_names[e3sym_file_shape(file)->labels[point]];
}

static void assert_point(const e3sym_file *file, size_t point, vec3 wanted, const char *label) {
    const double *xyz = (const double *)e3sym_file_shape(file)->points + 3 * point;
    ck_assert_double_le(vec3_distance((vec3){xyz[0], xyz[1], xyz[2]}, wanted), 1e-9);
    ck_assert_str_eq(label_of(file, point), label);
}

/* `title` fills columns 13 to 17, which end with the conformer. */
static void add_atom(const char *title, const char *kind, char chain, int number, vec3 p) {
    ADD("ATOM      1 %-5s%3s %c%4d    %8.3f%8.3f%8.3f\r\n", title, kind, chain, number, p.x, p.y,
        p.z);
}

START_TEST(a_pdb_file_gives_its_first_assembly) {
    static const char *const rows[] = {"1  1 0 0 0",  "1  0 1 0 0",  "1  0 0 1 0",
                                       "2 -1 0 0-20", "2  0 -1 0 0", "2  0 0 1 0"};
    for (int assembly = 1; assembly <= 2; assembly++) {
        ADD("REMARK 350 BIOMOLECULE: %d\nREMARK 350 APPLY THE FOLLOWING TO CHAINS: %s,\n"
            "REMARK 350                    AND CHAINS: L\n",
            assembly, assembly == 1 ? "A" : "B");
        for (int i = 0; i < 6; i++)
            ADD("REMARK 350   BIOMT%d   %s\n", i % 3 + 1, rows[i]);
    }
    for (int model = 1; model <= 2; model++) {
        ADD("MODEL %d\n", model);
        add_atom(" OD1A", "ASP", 'A', 7, (vec3){1, 2, 3});
        add_atom(" OD1B", "ASP", 'A', 7, (vec3){1, 2, 4});
        add_atom(" CA", "GLY", 'B', 1, (vec3){5, 5, 5});
        add_atom("ZN", "ZN", 'L', 1, (vec3){-100.5, -200.5, 0});
        add_atom(" O", "HOH", 'L', 2, (vec3){9, 9, 9});
    }
    e3sym_file *file = parsed(_i ? "a.pdb1" : "a.PDB");
    ck_assert_uint_eq(e3sym_file_shape(file)->point_count, _i ? 6 : 4);
    assert_point(file, 0, (vec3){1, 2, 3}, "A:ASP:7:OD");
    if (!_i) {
        assert_point(file, 2, (vec3){-21, -2, 3}, "A:ASP:7:OD");
        assert_point(file, 3, (vec3){80.5, 200.5, 0}, "Zn");
    }
    e3sym_file_free(file);
}
END_TEST

static void add_cif(const char *expression) {
    ADD("data_x\n_struct.title\n;loop_\n_atom_site.Cartn_x\n;\nloop_\n"
        "_pdbx_struct_assembly_gen.assembly_id\n_pdbx_struct_assembly_gen.oper_expression\n"
        "_pdbx_struct_assembly_gen.asym_id_list\n1 '%s'\n;A,\nC\n;\n2 1 B\n# comment\nloop_\n"
        "_pdbx_struct_oper_list.id\n",
        expression);
    for (int row = 1; row <= 3; row++) {
        for (int column = 1; column <= 3; column++)
            ADD("_pdbx_struct_oper_list.matrix[%d][%d]\n", row, column);
        ADD("_pdbx_struct_oper_list.vector[%d]\n", row);
    }
    ADD("1 1 0 0 0 0 1 0 0 0 0 1 0\n2 0 -1 0 0\n1 0 0 0 0 0 1 0\nX 1 0 0 10 0 1 0 0 0 0 1 0\n"
        "loop_ _atom_site.label_atom_id _atom_site.label_comp_id _atom_site.label_asym_id\n"
        "_atom_site.label_seq_id _atom_site.Cartn_x _atom_site.Cartn_y _atom_site.Cartn_z\n"
        "_atom_site.pdbx_PDB_model_num\n\"O5'\" DA A 1 1 2 3 1\nCA GLY B 1 0 0 0 1\n"
        "'MG' MG C . 4 5 6 1\nP DA A 1 7 7 7 2\n");
}

START_TEST(the_last_list_of_operators_is_applied_first) {
    add_cif("(1-2)(X)");
    e3sym_file *file = parsed("a.cif");
    ck_assert_uint_eq(e3sym_file_shape(file)->point_count, 4);
    assert_point(file, 0, (vec3){11, 2, 3}, "A:DA:1:O5'");
    assert_point(file, 3, (vec3){-5, 14, 6}, "Mg");
    e3sym_file_free(file);
}
END_TEST

START_TEST(errors_name_their_cause) {
    static const char *const cases[][4] = {
        {"a.cif", "1,9", "", "operator 9"},
        {"a.cif", "1", "P DA\n", "cut short"},
        {"a.cif", "1", "P DA A 1 7 ? 7 1\n", "Cartn_x"},
        {"a.cif", "(1)(1)(1)(1)(1)(1)(1)(1)(1)", "", "8 lists"},
        {"a.cif", NULL, "data_a\nloop_\n_atom_site_fract_x\n0.5\n", "crystal"},
        {"a.pdb", NULL, "ATOM      1  N   SER A   2      52.733\n", "line 1"},
        {"a.pdb", NULL, "HEADER    nothing\n", "no points"}};
    length = 0;
    if (cases[_i][1])
        add_cif(cases[_i][1]);
    ADD("%s", cases[_i][2]);
    e3sym_file *file;
    e3sym_error error;
    ck_assert(e3sym_file_parse(text, length, cases[_i][0], NULL, &file, &error) != E3SYM_OK);
    ck_assert_msg(strstr(error.message, cases[_i][3]), "%s", error.message);
    length = 0;
}
END_TEST

/* A random coil. Residues from `gap` on, four of them, are left out. */
static void add_chain(char chain, int first_number, int gap, const e3_isometry *move, double noise,
                      uint64_t sequence, e3_random *jitter) {
    static const char *const kinds[] = {"ALA", "GLY", "SER", "VAL", "LEU", "LYS", "ASP", "TRP"};
    static const char *const titles[] = {" N", " CA", " C"};
    e3_random path = {3}, letters = {sequence};
    vec3 place = {12, 0, 0}, way = {0, 1, 0};
    for (int residue = 0; residue < RESIDUES; residue++) {
        const char *kind = kinds[e3_random_below(&letters, 8)];
        for (int atom = 0; atom < 3; atom++) {
            way = vec3_unit(vec3_add(way, e3_random_direction(&path)));
            place = vec3_step(place, 1.5, way);
            if (residue < gap || residue >= gap + 4)
                add_atom(titles[atom], kind, chain, first_number + residue,
                         e3_move(move, vec3_step(place, noise, e3_random_direction(jitter))));
        }
    }
}

START_TEST(chains_match_across_gaps_and_numbering) {
    const e3_isometry still = {mat3_identity(), {0, 0, 0}};
    e3_random random = {1};
    add_chain('A', 1, RESIDUES, &still, 0, 1, &random);
    add_chain('B', 501, 20, &still, 0, 1, &random);
    e3sym_file *file = parsed("a.pdb");
    for (size_t atom = 0; atom < (size_t)3 * (RESIDUES - 4); atom++)
        ck_assert_str_eq(label_of(file, (size_t)3 * RESIDUES + atom),
                         label_of(file, atom < 60 ? atom : atom + 12));
    e3sym_file_free(file);
}
END_TEST

/* Three like chains are C3, though one lacks a loop. With another sequence, a third is no copy. */
START_TEST(a_trimer_is_one_of_like_chains) {
    e3_random random = {2};
    for (int k = 0; k < 3; k++) {
        e3_isometry turn = {mat3_rotation((vec3){0, 0, 1}, 2 * E3_PI * k / 3), {0, 0, 0}};
        add_chain((char)('A' + k), 100 * k, k == 1 ? 30 : RESIDUES, &turn, 0.3,
                  k == 2 && _i ? 9 : 1, &random);
    }
    e3sym_file *file = parsed("a.pdb");
    e3sym_result *result = detect_shape(e3sym_file_shape(file), NULL);
    ck_assert_str_eq(e3sym_result_summary(result)->group, "C1");
    ck_assert_str_eq(e3sym_result_overall(result)->group, _i ? "C1" : "C3");
    if (!_i)
        ck_assert_int_eq(e3sym_result_exception(result, 0)->kind, E3SYM_EXCEPTION_MISSING);
    e3sym_result_free(result);
    e3sym_file_free(file);
}
END_TEST

/* A crystal's two-fold axis is exact, and the other two are as far off as its chains differ. */
START_TEST(an_exact_axis_does_not_hide_uneven_ones) {
    for (int k = 0; k < 4; k++) {
        e3_random random = {(uint64_t)(k / 2)};
        double x = k % 2 ? -1 : 1, z = k / 2 ? -1 : 1;
        e3_isometry turn = {{{{x, 0, 0}, {0, x * z, 0}, {0, 0, z}}}, {0, 0, 0}};
        add_chain((char)('A' + k), 1, RESIDUES, &turn, 0.9, 1, &random);
    }
    e3sym_file *file = parsed("a.pdb");
    e3sym_result *result = detect_shape(e3sym_file_shape(file), NULL);
    ck_assert_str_eq(e3sym_result_summary(result)->group, "C2");
    ck_assert_str_eq(e3sym_result_overall(result)->group, "D2");
    e3sym_result_free(result);
    e3sym_file_free(file);
}
END_TEST

START_TEST(a_small_molecule_is_labelled_by_element) {
    add_atom(" O", "HOH", ' ', 1, (vec3){0, 0, 0.117});
    add_atom("1H", "HOH", ' ', 1, (vec3){0, 0.757, -0.469});
    add_atom(" H2", "HOH", ' ', 1, (vec3){0, -0.757, -0.469});
    e3sym_file *file = parsed("water.pdb");
    e3sym_result *result = detect_shape(e3sym_file_shape(file), NULL);
    ck_assert_str_eq(e3sym_result_summary(result)->group, "C2v");
    e3sym_result_free(result);
    e3sym_file_free(file);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("proteins");
    TCase *quick = tcase_create("quick");
    tcase_add_loop_test(quick, a_pdb_file_gives_its_first_assembly, 0, 2);
    tcase_add_test(quick, the_last_list_of_operators_is_applied_first);
    tcase_add_loop_test(quick, errors_name_their_cause, 0, 7);
    tcase_add_test(quick, chains_match_across_gaps_and_numbering);
    tcase_add_loop_test(quick, a_trimer_is_one_of_like_chains, 0, 2);
    tcase_add_test(quick, an_exact_axis_does_not_hide_uneven_ones);
    tcase_add_test(quick, a_small_molecule_is_labelled_by_element);
    suite_add_tcase(suite, quick);
    return suite;
}
