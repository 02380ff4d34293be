/* Tables and molecules, as people and spreadsheets save them. */
#include "e3sym_io.h"
#include "io/files.h"

/* Each holds (1.5, -2, 3) and (4, 5.25, 600). */
static const char *const spellings[] = {
    "1.5 -2 3\n4 5.25 600",
    "  1.5\t\t-2\t3\n\n4\t5.25\t\t6e2  \n\n",
    "1.5, -2, 3,\r\n4, 5.25, 6.0D+2,\r\n",
    "1,5;-2;3\n;;\n4;5,25;600\n",
    "1,5 -2,0 3,0\n4,0 5,25 600,0\n",
    "\"1,5\",\"-2\",\"3\"\n\"4\",\"5,25\",\"600\"\n",
    "1.5|\u22122|3\n+4|5.25|600\n",
    "\xef\xbb\xbfx,y,z\n1.5,-2,3\n4,5.25,600\n",
    "sep=;\nScan 12 of 2024;;\nX;Y;Z\nmm;mm;mm\n1.5;-2;3\n4;5.25;600\nTotal;3.25;603\n",
    "//Z,Y,X,Normal X\n2\n3,-2,1.5,0\n600,5.25,4,1\n",
    "# made today\n# id x y z\n7 1.5 -2 3 # the tip\n% left out: 9 9 9\n8 4 5.25 600\n",
    "id X (mm) Y (mm) Z (mm)\n1 1.5 -2 3\n2 4 5.25 600\n",
    ",0,1,2\n0,1.5,-2,3\n1,4,5.25,600\n",
    "\"x\" \"y\" \"z\"\n\"1\" 1.5 -2 3\n\"2\" 4 5.25 600\n",
    "Point 1\t1.5\t-2\t3\nPoint 2\t4\t5.25\t600\n",
    "\"tip, \"\"left\"\"\",1.5,-2,3\n2024-01-02 10:00,4,5.25,600\n",
    "Point,Northing,Easting,Elevation,Note\n1,-2,1.5,3\n2,5.25,4,600,a fence\n",
    "x,y,z\n1.5,-2,3\nx,y,z\n4,5.25,600\nExported today\n",
    ",,1.5,-2,3\n,,4,5.25,600\n",
    "1\n1.5 -2 3 7\n1\n4 5.25 600 8\n",
    "2\n\nO 1.5 -2 3\nH 4 5.25 600\n2\nthe next frame\nO 0 0 0\nH 1 1 1\n",
    "2\n0 1 -76.4\nO 1.5 -2 3\nH 4 5.25 600\n",
    "2\nProperties=species:S:1:id:I:1:pos:R:3\nO 7 1.5 -2 3\nH 8 4 5.25 600\n",
    "2\na=\"Properties=x:R:1\" properties = 'f:R:3:pos:R:3'\n0 0 1 1.5 -2 3\n0 1 0 4 5.25 600\n",
    "2\nwater\n8 1.5 -2 3\n1 4 5.25 600\n",
};

START_TEST(every_spelling_gives_the_same_points) {
    e3sym_file *file = parse_text("points.csv", spellings[_i], NULL);
    const e3sym_shape *shape = e3sym_file_shape(file);
    ck_assert_int_eq(shape->dimensions, 3);
    ck_assert_uint_eq(shape->point_count, 2);
    ck_assert_mem_eq(shape->points, ((double[]){1.5, -2, 3, 4, 5.25, 600}), 6 * sizeof(double));
    e3sym_file_free(file);
}

static const struct {
    const char *text, *cause;
} unclear[] = {
    {"x,y,z\n1,5,2,5,3,5\n",
     "line 1: the header has 3 names, but the rows have 6 columns: decimal"},
    {"1,234\t567\t89\n12\t3,456\t7\n", "line 1: a comma could mark decimals or thousands"},
    {"1 2 3\n4 5 6\n7 8\n", "line 3: the row has 2 columns"},
    {"1,2,3\n4,5,6\n7,8,9,10\n", "line 3: the row has 4 columns"},
    {"1,2,3\n4,5,6\n7,8\n", "line 3: the row ends before column 3"},
    {"l.5 2 3\n4 5 6\n", "line 1: expected a plain number in column 1, but found \"l.5\""},
    {"about 1,2\n4,5\n", "line 1: expected a plain number in column 1"},
    {"1,234.5;2;3\n2,345.6;5;6\n", "line 1: expected a plain number in column 1"},
    {"1 2 3\nthe second scan\n4 5 6\n", "line 2: expected a row of numbers"},
    {"3\n1 2 3\n4 5 6\n", "before the 3 points"},
    {"x y z\n", "no rows"},
    {"1\nProperties=species:S:1:forces:R:3\nO 0 0 0\n", "line 2: Properties has no pos"},
    {"1\nProperties=species:S:pos:R:3\nO 0 0 0\n", "line 2: Properties gives \"species\" no"},
    {"1\nProperties=id:I:1:pos:R:3:q:R:1\n1 0 0 0\n", "line 3: expected each of the Properties"},
    {"1\nwater\nO 0 0 0\nH 1 0 0\n", "line 4: there are more atoms than the 1"},
    {"2\nwater\nO 0 0 0.00\nH 1 0 oops\n", "line 4: expected an atom's coordinate"},
};

START_TEST(what_is_unclear_is_refused_by_line) {
    assert_refused("points.txt", unclear[_i].text, strlen(unclear[_i].text), NULL,
                   E3SYM_ERROR_FORMAT, unclear[_i].cause);
}

START_TEST(a_missing_coordinate_is_counted) {
    e3sym_file *file =
        parse_text("a.csv", ",2,3\n1,2,3\n#DIV/0!,2,3\n1,NA,3\n-nan(ind),1.#INF,3\n", NULL);
    ck_assert_uint_eq(measures_of(file).points, 1);
    ck_assert_uint_eq(measures_of(file).skipped, 4);
    e3sym_file_free(file);
}

/* Each has a lost point, (1, 2, 3), another lost point and (4, 5, 6). */
static const char *const with_lost_rows[] = {
    "x,y,z\nNA,NA,NA\n1,2,3\nNA,NA,NA\n4,5,6\n",
    "NA NA NA\n1 2 3\nnan nan nan\n4 5 6\n",
    "Skull 7,,\n#N/A,#N/A,#N/A\n1,2,3\n,,\nn/a,n/a,n/a\n4,5,6\n",
    ",x,y,z\r\n0,,,\r\n1,1,2,3\r\n2,,,\r\n3,4,5,6\r\n",
    "name;x;y;z\nnasion;;;\nbregma;1;2;3\nleft ear;;;\nchin;4;5;6\n",
    "\"\",\"V1\",\"V2\",\"V3\"\n\"1\",NA,NA,NA\n\"2\",1,2,3\n\"3\",NA,NA,NA\n\"4\",4,5,6\n",
    ",0,1,2\n0,,,\n1,1,2,3\n2,,,\n3,4,5,6\n",
    "x\ty\tz\nmm\tmm\tmm\nNA\tNA\tNA\n1\t2\t3\nNA\tNA\tNA\n4\t5\t6\n",
};

START_TEST(a_lost_point_keeps_its_place) {
    e3sym_file *file = parse_text("a.csv", with_lost_rows[_i], NULL);
    ck_assert_uint_eq(e3sym_file_shape(file)->point_count, 4);
    for (int axis = 0; axis < 3; axis++) {
        ck_assert(isnan(coordinate_of(file, 0, axis)) && isnan(coordinate_of(file, 2, axis)));
        ck_assert_double_eq(coordinate_of(file, 1, axis), 1 + axis);
    }
    e3sym_file_free(file);
}

static int dimensions_of(const char *text, e3sym_read_options options) {
    e3sym_file *file = parse_text("a.txt", text, &options);
    int dimensions = e3sym_file_shape(file)->dimensions;
    ck_assert_double_eq(coordinate_of(file, 0, dimensions - 1), dimensions);
    e3sym_file_free(file);
    return dimensions;
}

START_TEST(the_columns_and_options_set_the_dimensions) {
    const e3sym_read_options plain = {0};
    ck_assert_int_eq(dimensions_of("version: 1\nn_points: 2\n{\n1 2\n3 4\n}\n", plain), 2);
    ck_assert_int_eq(dimensions_of("x,y,confidence\n1,2,0.5\n", plain), 2);
    ck_assert_int_eq(dimensions_of("1 2 3 4 5 6\n", plain), 3);
    ck_assert_int_eq(dimensions_of("1 2 3 4 5 6\n", (e3sym_read_options){.dimensions = 5}), 5);
    ck_assert_int_eq(dimensions_of("x y z w\n1 2 3 4\n", (e3sym_read_options){.dimensions = 4}), 4);
    ck_assert_int_eq(dimensions_of("9 1 2\n", (e3sym_read_options){.weights = "1"}), 2);
    assert_refused("a.txt", "1 2 3\n", 6, &(e3sym_read_options){.dimensions = 4},
                   E3SYM_ERROR_FORMAT, "for 4 dimensions");
}

START_TEST(elements_are_labels_however_they_are_spelled) {
    e3sym_file *file = read_file("tests/fuzz/molecule/box.xyz", NULL);
    const e3sym_file_info *info = e3sym_file_get_info(file);
    ck_assert_uint_eq(info->label_count, 2);
    for (int atom = 0; atom < 8; atom++)
        ck_assert_str_eq(info->label_names[e3sym_file_shape(file)->labels[atom]],
                         atom % 2 ? "Cl" : "C");
    e3sym_file_free(file);
}

START_TEST(text_gives_labels_if_asked_for_or_chemical) {
    e3sym_file *named = read_file("tests/fuzz/table/sheet.csv", NULL);
    ck_assert_ptr_null(e3sym_file_shape(named)->labels);
    e3sym_file *asked =
        read_file("tests/fuzz/table/sheet.csv", &(e3sym_read_options){.labels = "part"});
    ck_assert_str_eq(e3sym_file_get_info(asked)->label_names[e3sym_file_shape(asked)->labels[7]],
                     "top");
    e3sym_file *atoms = parse_text("a.xyz", "Na 0 0 0\nCl 1 0 0\nNa 2 0 0\n", NULL);
    ck_assert_mem_eq(e3sym_file_shape(atoms)->labels, ((int32_t[]){0, 1, 0}), 3 * sizeof(int32_t));
    e3sym_file_free(named);
    e3sym_file_free(asked);
    e3sym_file_free(atoms);
    assert_refused("a.txt", "1 2 3 0.5\n", 10, &(e3sym_read_options){.labels = "4"},
                   E3SYM_ERROR_FORMAT, "0.5 is not a whole number");
    assert_refused("a.txt", "1 2 3\n", 6, &(e3sym_read_options){.weights = "mass"},
                   E3SYM_ERROR_FORMAT, "no column or vertex property \"mass\"");
}

START_TEST(unnamed_columns_may_be_colours_and_normals) {
    e3sym_file *file =
        parse_text("a.xyz", "1 2 3 0.6 0 0.8 10 20 30 0.25\n4 5 6 0 1 0 40 50 60 0.5\n", NULL);
    const e3sym_file_info *info = e3sym_file_get_info(file);
    ck_assert_float_eq(info->normals.values[2], 0.8F);
    ck_assert_int_eq(e3sym_file_shape(file)->colors[5], 60);
    ck_assert_uint_eq(info->property_count, 1);
    ck_assert_str_eq(info->properties[0].name, "column10");
    ck_assert_double_eq(info->properties[0].values[1], 0.5);
    e3sym_file_free(file);
}

Suite *test_suite(void) {
    Suite *suite = suite_create("tables");
    TCase *tests = tcase_create("tables");
    tcase_add_loop_test(tests, every_spelling_gives_the_same_points, 0, COUNT_OF(spellings));
    tcase_add_loop_test(tests, what_is_unclear_is_refused_by_line, 0, COUNT_OF(unclear));
    tcase_add_loop_test(tests, a_lost_point_keeps_its_place, 0, COUNT_OF(with_lost_rows));
    tcase_add_test(tests, a_missing_coordinate_is_counted);
    tcase_add_test(tests, the_columns_and_options_set_the_dimensions);
    tcase_add_test(tests, elements_are_labels_however_they_are_spelled);
    tcase_add_test(tests, text_gives_labels_if_asked_for_or_chemical);
    tcase_add_test(tests, unnamed_columns_may_be_colours_and_normals);
    suite_add_tcase(suite, tests);
    return suite;
}
