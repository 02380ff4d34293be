/* An edit of a text of points keeps all else; and PCD, 3MF and gzip are written. */
#include "base/random.h"
#include "io/files.h"
#include "io/write/writer.h"

#include <stdlib.h>

/* A quarter turn about z, and then a step: (x, y, z) becomes (10 - y, x, z + 0.5). */
static const double turn[] = {0, -1, 0, 10, 1, 0, 0, 0, 0, 0, 1, 0.5, 0, 0, 0, 1};
static const double flat_turn[] = {0, -1, 10, 1, 0, 0, 0, 0, 1};

static e3sym_losses losses;

/* `shape` may be NULL for the source's own. */
static const char *write_edit(const char *name, const e3sym_shape *shape,
                              e3sym_write_options options) {
    const char *path = temporary_path(name);
    options.size = sizeof options;
    REQUIRE_OK(e3sym_file_write(path, shape ? shape : e3sym_file_shape(options.source), &options,
                                &losses, &error));
    return path;
}

static void assert_holds(const char *path, const char *expected) {
    char *text = contents_of(path, NULL);
    ck_assert_str_eq(text, expected);
    free(text);
}

static const struct {
    const char *name, *before, *after, *lost;
} edits[] = {
    {"a.csv",
     "\xef\xbb\xbfSkull 7;;;\r\nname;Z;X;Y\r\n\"a;b\";3;1,5;2\r\n;;;\r\n# odd\r\nlost;;;\r\n"
     "gone;NA;NA;NA\r\nc;0;4;5\r\nTotal;3;5,5;7",
     "\xef\xbb\xbfSkull 7;;;\r\nname;Z;X;Y\r\n\"a;b\";3,5;8;1,5\r\n;;;\r\n# odd\r\nlost;;;\r\n"
     "gone;NA;NA;NA\r\nc;0,5;5;4\r\nTotal;3;5,5;7",
     ""},
    {"a.csv", "x,fx,y,fy,z,fz,sd_x,sd_y,sd_z,x2,y2,z2\n1,1,2,0,3,7.0,1,2,3,0,0,0\n",
     "x,fx,y,fy,z,fz,sd_x,sd_y,sd_z,x2,y2,z2\n8,0,1,1,3.5,7.0,1,2,3,10,0,0.5\n", ""},
    {"a.csv", "\"1,5\",2,3\n4,5,6\n", "\"8\",\"1,5\",\"3,5\"\n5,4,\"6,5\"\n", ""},
    {"a.csv", "x,y,z\n1,2,3\n4,,6\n", "x,y,z\n8,1,3.5\nNA,,NA\n", "other data"},
    {"a.pts", "1\n0.1 9.9 3 -7 1 2 3\n", "1\n0.1 0.1 3.5 -7 1 2 3\n", ""},
    {"a.xyzn", "1  2\t3 1 0 0 # tip\n", "8  1\t3.5 0 1 0 # tip\n", ""},
    {"a.txt", "u v\n1 2\n3 4\n", "u v\n8 1\n6 3\n", ""},
    {"a.xyz", "1\nstep 1\nC12 1 2 3 1 0 0\n1\nstep 2\nC12 4 5 6 0 1 0\n",
     "1\nstep 1\nC12 8 1 3.5 0 1 0\n1\nstep 2\nC12 5 4 6.5 -1 0 0\n", ""},
    {"a.extxyz",
     "1\nLattice=\"1 0 0 0 2 0 0 0 3\" Properties=id:I:1:pos:R:3:v:R:3:color:R:3 k=\"4 2 1\" "
     "stress=\"1 2 3 4 5 6\" virial=[[1,6,5],[6,2,4],[5,4,3]] dipole={1 0 0}\n"
     "7 1 2 3 1 0 0 1 0 0\n",
     "1\nLattice=\"0 1 0 -2 0 0 0 0 3\" Properties=id:I:1:pos:R:3:v:R:3:color:R:3 k=\"4 2 1\" "
     "stress=\"2 1 3 5 -4 -6\" virial=[[2,-6,-4],[-6,1,5],[-4,5,3]] dipole={0 1 0}\n"
     "7 8 1 3.5 0 1 0 1 0 0\n",
     ""},
    {"a.xyz", "1\nProperties=pos:R:3:orientation:R:4\n1 2 3 0 0 0 1\n",
     "1\nProperties=pos:R:3:orientation:R:4\n8 1 3.5 0 0 0 1\n", "other data"},
    {"a.sdf", "name\n\n\n  1  0\n-1000.0000-2000.0000    3.0000 C   0\nM  END\n$$$$\nnext\n",
     "name\n\n\n  1  0\n 2010.0000-1000.0000    3.5000 C   0\nM  END\n$$$$\nnext\n", ""},
    {"a.fcsv", "# LPS\n1,1,2,3,0,0,0,1,1,1,0,\"a,b\",,,2,0\n2,0,0,0,0,0,0,1,1,1,0,c,,,3,0\n",
     "# LPS\n1,8,1,3.5,0,0,0,1,1,1,0,\"a,b\",,,2,0\n2,0,0,0,0,0,0,1,1,1,0,c,,,3,0\n", ""},
    {"a.tps", "LM=2\n1 2\n-1 -1\nCURVES=1\nPOINTS=1\n3 4\nID=a\nLM=1\n5 6\n",
     "LM=2\n8 1\nNA NA\nCURVES=1\nPOINTS=1\n6 3\nID=a\nLM=1\n5 6\n", ""},
};

START_TEST(a_move_changes_only_the_numbers_that_move) {
    e3sym_file *source = parse_text(edits[_i].name, edits[_i].before, NULL);
    assert_holds(write_edit(edits[_i].name, NULL, (e3sym_write_options){.source = source}),
                 edits[_i].before);
    ck_assert_str_eq(losses.text, "");
    const double *transform = e3sym_file_shape(source)->dimensions == 2 ? flat_turn : turn;
    assert_holds(write_edit(edits[_i].name, NULL,
                            (e3sym_write_options){.source = source, .transform = transform}),
                 edits[_i].after);
    ck_assert_str_eq(losses.text, edits[_i].lost);
    e3sym_file_free(source);
}

static e3sym_shape shape_of(const double *points, size_t count) {
    e3sym_shape shape;
    e3sym_shape_init(&shape, sizeof shape);
    shape.points = points;
    shape.point_count = count;
    return shape;
}

/* Of two points the second is lost. It is found, and a copy of the first is added; or else only the
 * second stays. */
static const double found[] = {1, 2, 3, 4, 5, 6, 7, 8, 9};
static const uint32_t origins[] = {0, 1, 0};
static const struct {
    const char *name, *before, *longer, *shorter;
} repairs[] = {
    {"a.csv", "n,x,y,z\r\na,1,2,3\r\nb,,,\r\nSum",
     "n,x,y,z\r\na,1,2,3\r\nb,4,5,6\r\na,7,8,9\r\nSum", "n,x,y,z\r\nb,4,5,6\r\nSum"},
    {"a.xyz", "2\nnote\nO 1 2 3\nH nan nan nan", "3\nnote\nO 1 2 3\nH 4 5 6\nO 7 8 9",
     "1\nnote\nH 4 5 6"},
    {"a.pts", "1\n1 2 3 0\n1\nnan nan nan 1\n", "1\n1 2 3 0\n2\n4 5 6 1\n7 8 9 0\n",
     "1\n4 5 6 1\n0\n"},
    {"a.tps", "LM3=2\n1 2 3\n-1 -1 -1\nID=a\n", "LM3=3\n1 2 3\n4 5 6\n7 8 9\nID=a\n",
     "LM3=1\n4 5 6\nID=a\n"},
    {"a.fcsv", "1,1,2,3\n2,0,0,0,,,,,,,,,,,3,0\n", "1,1,2,3\n2,4,5,6,,,,,,,,,,,2,0\n1,7,8,9\n",
     "2,4,5,6,,,,,,,,,,,2,0\n"},
};

START_TEST(each_point_has_its_origins_row) {
    e3sym_file *source = parse_text(repairs[_i].name, repairs[_i].before, NULL);
    e3sym_shape longer = shape_of(found, 3), shorter = shape_of(found + 3, 1);
    e3sym_write_options options = {.source = source, .origins = origins};
    assert_holds(write_edit(repairs[_i].name, &longer, options), repairs[_i].longer);
    options.origins = origins + 1;
    assert_holds(write_edit(repairs[_i].name, &shorter, options), repairs[_i].shorter);
    e3sym_file_free(source);
}

static const struct {
    const char *before, *after;
} wider[] = {
    {"Skull\r\nx;y;z;note\r\n1,5;2;3;\"a\"\r\n4;5;\r\n",
     "Skull\r\nx;y;z;note;red;green;blue;off\r\n1,5;2;3;\"a\";1;2;3;0,1\r\n4;5;;;4;5;6;2\r\n"},
    {"# x y z (mm)\n1 2 3 # tip\n4 5 6",
     "# x y z (mm) red green blue off\n1 2 3 1 2 3 0.1 # tip\n4 5 6 4 5 6 2"},
    {"x,y\n1,2\nx,y\n3,4\n",
     "x,y,red,green,blue,off\n1,2,1,2,3,0.1\nx,y,red,green,blue,off\n3,4,4,5,6,2\n"},
    {"x,y,off\n1,2,7\n3,4,8\n", "x,y,red,green,blue,off\n1,2,1,2,3,0.1\n3,4,4,5,6,2\n"},
};

START_TEST(a_table_with_a_header_gains_columns) {
    e3sym_file *source = parse_text("a.csv", wider[_i].before, NULL);
    e3sym_shape shape = *e3sym_file_shape(source);
    shape.colors = (const uint8_t[]){1, 2, 3, 4, 5, 6};
    e3sym_write_options options = {
        .source = source, .property_name = "off", .property = (const double[]){0.1, 2}};
    assert_holds(write_edit("a.csv", &shape, options), wider[_i].after);
    ck_assert_str_eq(losses.text, "");
    e3sym_file_free(source);
}

START_TEST(a_copy_mirrors_its_vectors) {
    e3sym_file *source = parse_text("a.csv", "x,y,z,fx,fy,fz\n1,2,3,4,5,6\n", NULL);
    double matrices[32] = {0};
    for (int i = 0; i < 8; i++)
        matrices[i / 4 * 16 + i % 4 * 5] = i == 4 ? -1 : 1;
    const e3sym_repair repair = {.shape = shape_of((const double[]){1, 2, 3, -1, 2, 3}, 2),
                                 .sources = (const uint32_t[]){0, 0},
                                 .added_points = 1,
                                 .copies = (const uint16_t[]){0, 1},
                                 .matrices = matrices,
                                 .matrix_count = 2};
    assert_holds(write_edit("a.csv", &repair.shape,
                            (e3sym_write_options){.source = source, .repair = &repair}),
                 "x,y,z,fx,fy,fz\n1,2,3,4,5,6\n-1,2,3,-4,5,6\n");
    e3sym_file_free(source);
}

START_TEST(markups_keep_their_names_and_gain_their_places) {
    e3sym_file *source = parse_text(
        "a.mrk.json",
        "{\"markups\": [{\"controlPoints\": [{\"label\": \"nose\", \"position\": [1, 2, 3], "
        "\"orientation\": [1, 0, 0, 0, 1, 0, 0, 0, 1]}, {\"positionStatus\": \"missing\"}], "
        "\"display\": {\"glyphType\": \"Cross2D\"}}]}",
        NULL);
    e3sym_shape longer = shape_of(found, 3);
    const char *path =
        write_edit("a.mrk.json", &longer,
                   (e3sym_write_options){.source = source, .origins = origins, .transform = turn});
    ck_assert_str_eq(losses.text, "");
    e3sym_file *file = read_file(path, NULL);
    ck_assert_mem_eq(e3sym_file_shape(file)->points, ((double[]){8, 1, 3.5, 5, 4, 6.5, 2, 7, 9.5}),
                     sizeof found);
    char *text = contents_of(path, NULL);
    assert_contains(text, "nose");
    assert_contains(text, "Cross2D");
    assert_contains(text, "-1.0");
    free(text);
    e3sym_file_free(file);
    e3sym_file_free(source);
}

static void assert_unwritten(const e3sym_shape *shape, e3sym_write_options options,
                             const char *cause) {
    e3sym_error error;
    options.size = sizeof options;
    ck_assert_int_ne(e3sym_file_write(temporary_path("a.sdf"), shape, &options, NULL, &error),
                     E3SYM_OK);
    assert_contains(error.message, cause);
    ck_assert_int_eq(e3_stat(temporary_path("a.sdf")).kind, E3_PATH_NONE);
}

START_TEST(a_molfile_takes_only_what_it_can_hold) {
    e3sym_file *source = read_file("tests/fuzz/molfile/box.sdf", NULL);
    const e3sym_shape *own = e3sym_file_shape(source), fewer = shape_of(found, 3);
    const double far_off[] = {1, 0, 0, 1e6, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1}, values[8] = {2};
    assert_unwritten(&fewer, (e3sym_write_options){.source = source}, "its bonds");
    assert_unwritten(own, (e3sym_write_options){.source = source, .transform = far_off},
                     "does not fit");
    e3sym_write_options more = {.source = source, .property = values, .property_name = "deviation"};
    assert_unwritten(own, more, "no new values");
    char *text = contents_of(write_edit("a.xyz", own, more), NULL);
    assert_contains(text, "8\nProperties=species:S:1:pos:R:3:deviation:R:1\nC 1 2 3 2\nCl 3");
    ck_assert_str_eq(losses.text, "other data, comments");
    free(text);
    e3sym_file_free(source);
}

START_TEST(pcd_3mf_and_gzip_read_back) {
    static const char *const names[] = {"out.pcd", "out.tsv.gz", "out.ply.GZ", "out.3mf"};
    e3sym_file *source = read_file(boxes[_i].path, NULL);
    for (int i = 0; i < COUNT_OF(names) - !boxes[_i].is_mesh; i++) {
        e3sym_file *file =
            read_file(write_edit(names[i], NULL, (e3sym_write_options){.source = source}), NULL);
        assert_is_box(file, boxes[_i].is_mesh && i >= 2);
        if (boxes[_i].has_colors)
            ck_assert_mem_eq(e3sym_file_shape(file)->colors, e3sym_file_shape(source)->colors, 24);
        e3sym_file_free(file);
    }
    e3sym_file_free(source);
}

START_TEST(a_sensor_moves_with_its_points) {
    e3sym_file *source = read_file("tests/fuzz/pcd/binary.pcd", NULL);
    e3sym_file *file = read_file(
        write_edit("out.pcd", NULL, (e3sym_write_options){.source = source, .transform = turn}),
        NULL);
    const double *was = e3sym_file_get_info(source)->sensor;
    ck_assert_mem_eq(e3sym_file_get_info(file)->sensor,
                     ((double[]){10 - was[1], was[0], was[2] + 0.5}), 3 * sizeof(double));
    e3sym_file_free(file);
    e3sym_file_free(source);
}

START_TEST(a_depth_image_stays_a_grid) {
    e3sym_file *source = parse_text(
        "a.pcd", "FIELDS x y z\nWIDTH 1\nHEIGHT 2\nDATA ascii\n1 2 3\nnan nan nan\n", NULL);
    char *text =
        contents_of(write_edit("a.pcd", NULL, (e3sym_write_options){.source = source}), NULL);
    assert_contains(text, "WIDTH 1\nHEIGHT 2\n");
    ck_assert_str_eq(losses.text, "");
    free(text);
    e3sym_file_free(source);
}

START_TEST(comments_that_are_not_kept_are_named) {
    static const char *const files[][2] = {{"a.off", "OFF\n1 0 0\n1 2 3 # tip\n"},
                                           {"a.csv", "Skull 7\nx,y,z\n1,2,3\n"},
                                           {"a.txt", "1 2 3\n# tip\n"}};
    e3sym_file *source = parse_text(files[_i][0], files[_i][1], NULL);
    write_edit("out.off", NULL, (e3sym_write_options){.source = source});
    ck_assert_str_eq(losses.text, "comments");
    e3sym_file_free(source);
}

START_TEST(numbers_are_printed_as_printf_does) {
    e3_random random = {1};
    for (int trial = 0; trial < 40000; trial++) {
        uint64_t bits = e3_random_bits(&random);
        double size = pow(10, trial % 23 - 6), share = (double)(int64_t)bits / 0x1p63;
        double value = trial % 3 == 0   ? share * size
                       : trial % 3 == 1 ? round(share * 1000) * size / 1024
                                        : size * (1 - ldexp((double)(bits % 4), -(int)(bits % 56)));
        bool is_single = trial % 2;
        value = is_single ? (float)value : value;
        char ours[E3_NUMBER_BYTES], theirs[E3_NUMBER_BYTES];
        snprintf(theirs, sizeof theirs, "%.*g", is_single ? 7 : 15, value);
        if ((is_single ? (float)strtod(theirs, NULL) : strtod(theirs, NULL)) != value)
            snprintf(theirs, sizeof theirs, "%.*g", is_single ? 9 : 17, value);
        if (e3_format_number(ours, value, is_single) != strlen(theirs) || strcmp(ours, theirs) != 0)
            ck_abort_msg("%s is not %s", ours, theirs);
    }
}

Suite *test_suite(void) {
    Suite *suite = suite_create("edits of files");
    TCase *tests = tcase_create("edits");
    tcase_add_loop_test(tests, a_move_changes_only_the_numbers_that_move, 0, COUNT_OF(edits));
    tcase_add_loop_test(tests, each_point_has_its_origins_row, 0, COUNT_OF(repairs));
    tcase_add_loop_test(tests, a_table_with_a_header_gains_columns, 0, COUNT_OF(wider));
    tcase_add_test(tests, a_copy_mirrors_its_vectors);
    tcase_add_test(tests, markups_keep_their_names_and_gain_their_places);
    tcase_add_test(tests, a_molfile_takes_only_what_it_can_hold);
    tcase_add_loop_test(tests, pcd_3mf_and_gzip_read_back, 0, OWN_BOX_COUNT);
    tcase_add_test(tests, a_sensor_moves_with_its_points);
    tcase_add_test(tests, a_depth_image_stays_a_grid);
    tcase_add_loop_test(tests, comments_that_are_not_kept_are_named, 0, 3);
    tcase_add_test(tests, numbers_are_printed_as_printf_does);
    suite_add_tcase(suite, tests);
    return suite;
}
