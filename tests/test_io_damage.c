/* Damaged and hostile files get an error that names the cause, and never hurt the host. */
#include "e3sym_io.h"
#include "io/files.h"

#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#define PLY_POINTS(encoding, count)                                                                \
    "ply\nformat " encoding " 1.0\nelement vertex " count "\n"                                     \
    "property float x\nproperty float y\nproperty float z\n"
#define PLY_FACES(count) "element face " count "\nproperty list uchar int vertex_indices\n"
#define DAMAGED E3SYM_ERROR_FORMAT
#define LIMIT E3SYM_ERROR_LIMIT

static const struct {
    const char *name, *text;
    e3sym_status status;
    const char *cause;
} faults[] = {
    {"a.ply", "", DAMAGED, "empty"},
    {"a.iges", "S      1", DAMAGED, "unknown format \"iges\""},
    {"a.obj", "version https://git-lfs.github.com/spec/v1\n", DAMAGED, "Git LFS pointer"},
    {"a.obj", "# nothing\n", E3SYM_ERROR_SHAPE, "no points"},
    {"a.obj", "v 0 0 0\nv 1 0 0\nf 1 2 3\n#\n", DAMAGED,
     "line 3: a face index of 3 is out of range"},
    {"a.obj", "v 0 0 0\nf 1 1 -2\n", DAMAGED, "line 2: a face index of -2"},
    {"a.obj", "v 0 0 0\nf 0 1 1\n", DAMAGED, "line 2: a face index of 0"},
    {"a.obj", "v 0 0 0\nf 1 1 1/1x\n", DAMAGED, "line 2: expected a vertex's number"},
    {"a.obj", "v 0 0 \x1b[2J\n", DAMAGED, "line 1: expected a coordinate, but found \"?[2J\""},
    {"a.obj", "v 0 0 0\nsurf 0 1 0 1 1\n", DAMAGED, "free-form"},
    {"a.ply", PLY_POINTS("ascii", "1") "element\u00a0face 1\n", DAMAGED,
     "line 7: expected element"},
    {"a.ply", "solid", DAMAGED, "does not start with \"ply\""},
    {"a.ply", "ply\nformat utf8 1.0\n", DAMAGED, "line 2: expected ascii"},
    {"a.ply", "ply\nelement vertex 1\nproperty real x\n", DAMAGED, "line 3: expected a type"},
    {"a.ply", PLY_POINTS("ascii", "-1"), DAMAGED, "line 3: expected the element's count"},
    {"a.ply", PLY_POINTS("ascii", "2") "end_header\n0 0\n1 1 1\n2 2 2\n", DAMAGED,
     "line 9: a line above has fewer"},
    {"a.ply", PLY_POINTS("ascii", "1") PLY_FACES("1") "end_header\n0 0 0\n3 0 0 1\n", DAMAGED,
     "line 11: a face index of 1"},
    {"a.ply",
     PLY_POINTS("binary_little_endian", "1")
         PLY_FACES("2") "end_header\nxxxxyyyyzzzz\3aaaabbbbcccc\3aaaabbbbcccc",
     DAMAGED, "out of range"},
    {"a.ply", PLY_POINTS("binary_little_endian", "9000000000") "end_header\n", LIMIT,
     "9000000000 vertices"},
    {"a.ply", PLY_POINTS("binary_little_endian", "400000000") "end_header\n", DAMAGED,
     "400000000 vertices"},
    {"a.ply", PLY_POINTS("ascii", "1") PLY_FACES("400000000") "end_header\n0 0 0\n", DAMAGED,
     "400000000 faces"},
    {"a.off", "OFF\n99999999999999999999999 0 0\n", LIMIT, "past the limit"},
    {"a.off", "4OFF\n1 0 0\n0 0 0 0\n", DAMAGED, "line 1: expected OFF"},
    {"a.off", "OFF\n1 1 0\n0 0 0\n3 0 0 -1\n", DAMAGED, "line 4: a face index of -1"},
    {"a.pcd", "FIELDS x y z\nWIDTH 4000000000\nHEIGHT 4000000000\nDATA binary\n", LIMIT,
     "past the limit"},
    {"a.pcd", "FIELDS x y z\nCOUNT 1 1 1000000\nPOINTS 1\nDATA binary\n", LIMIT, "4096 values"},
    {"a.pcd", "FIELDS x y z\nSIZE 4 4\nPOINTS 1\nDATA ascii\n", DAMAGED, "do not match"},
    /* 16 MB that would expand to 4 GB. */
    {"a.pcd", "FIELDS x y z\nPOINTS 357913941\nDATA binary_compressed\n\1\1\1\1\xfc\xff\xff\xff",
     DAMAGED, "size of the compressed data"},
    {"a.pdb", "END\nREMARK\u00a0350\n", DAMAGED, "line 2: it has no-break spaces"},
    {"a.xyz", "9000000000\n\nC 0 0 0\n", LIMIT, "9000000000 atoms"},
    {"a.gltf", "{\n\"asset\": {,", DAMAGED, "line 2: its JSON is damaged"},
    {"a.gltf", "{\"type\":\"Feature\"}", DAMAGED, "has no \"asset\""},
    {"a.gltf",
     "{\"asset\":{\"version\":\"2.0\"},\"extensionsRequired\":[\"EXT_meshopt_compression\"]}",
     DAMAGED, "EXT_meshopt_compression"},
    {"a.fbx", "not a scene", DAMAGED, "damaged"},
};

START_TEST(a_fault_is_named) {
    assert_refused(faults[_i].name, faults[_i].text, strlen(faults[_i].text), NULL,
                   faults[_i].status, faults[_i].cause);
}

static const struct {
    const char *path;
    size_t at;
    uint32_t value;
    e3sym_status status;
    const char *cause;
} patches[] = {
    {"tests/fuzz/stl/binary.stl", 80, 4000000000, LIMIT, "4000000000 triangles"},
    {"tests/fuzz/las/1.2.las", 107, 400000000, DAMAGED, "400000000 points"},
    {"tests/fuzz/las/1.4.las", 251, 7, LIMIT, "past the limit"},
    {"tests/fuzz/las/1.2.las", 104, 0x82, DAMAGED, "LAZ"},
    {"tests/files/unpadded.glb", 725, 99, DAMAGED, "a face index of 99 is out of range"},
    {"tests/files/unpadded.glb", 8, 4000000000, DAMAGED, "4000000000 bytes"},
};

START_TEST(a_binary_header_is_checked) {
    size_t size;
    char *bytes = contents_of(patches[_i].path, &size);
    memcpy(bytes + patches[_i].at, &patches[_i].value, sizeof(uint32_t));
    assert_refused(patches[_i].path, bytes, size, NULL, patches[_i].status, patches[_i].cause);
    free(bytes);
}

/* Each cut is in a block of its own size, so that a sanitizer sees a read past it. Where a
 * cut takes a process to read, only some are tried. */
START_TEST(a_cut_file_is_never_a_smaller_shape) {
    size_t size;
    char *bytes = contents_of(boxes[_i].path, &size);
    size_t step = _i < OWN_BOX_COUNT ? 1 : 17;
    for (size_t cut = size - 1; cut > 0 && cut < size; cut -= step) {
        char *start = malloc(cut);
        REQUIRE(start);
        e3sym_file *file;
        e3sym_error error;
        if (e3sym_file_parse(memcpy(start, bytes, cut), cut, boxes[_i].path, NULL, &file, &error))
            assert_contains(error.message, boxes[_i].path);
        else if (boxes[_i].states_size)
            assert_is_box(file, boxes[_i].is_mesh);
        e3sym_file_free(file);
        free(start);
    }
    free(bytes);
}

START_TEST(a_line_or_face_past_its_limit_is_refused) {
    size_t size = E3SYM_MAX_LINE_BYTES + 1;
    char *text = malloc(size);
    REQUIRE(text);
    assert_refused("a.obj", memset(text, ' ', size), size, NULL, LIMIT,
                   "line 1: the line is past the limit");
    for (size_t corner = 0; corner <= E3SYM_MAX_FACE_CORNERS; corner++)
        text[2 + 2 * corner] = '1';
    assert_refused("a.obj", memset(text, 'f', 1), size / 2, NULL, LIMIT, "100001 corners");
    assert_refused("a.txt", memset(text, ' ', 1), size / 2, NULL, LIMIT, "4096 columns");
    free(text);
}

START_TEST(what_is_no_file_is_refused) {
    const char *paths[] = {temporary_path("missing.obj"), temporary_path(""), "/dev/zero"};
    for (int i = 0; i < COUNT_OF(paths); i++) {
        e3sym_file *file;
        e3sym_error error;
        ck_assert_int_eq(e3sym_file_read(paths[i], NULL, &file, &error), E3SYM_ERROR_FILE);
        assert_contains(error.message, paths[i]);
    }
    ck_assert_int_eq(e3sym_file_read(NULL, NULL, &(e3sym_file *){0}, NULL), E3SYM_ERROR_ARGUMENT);
}

static void must_not_run(int number) {
    (void)number;
    temporary_file("handled", "", 0);
    _exit(1);
}

/* The COLLADA box, and above it `levels` nodes that each hold the one before twice. With no levels,
 * the node holds itself. */
static const char *nested_collada(int levels) {
    char *text = contents_of("tests/files/box.dae", NULL);
    const char *path = temporary_path("nested.dae");
    FILE *stream = fopen(path, "w");
    fprintf(stream, "%.*s<library_nodes><node id='n0'><instance_%s/></node>",
            (int)(strstr(text, "<library_visual") - text), text,
            levels ? "geometry url='#cube'" : "node url='#n0'");
    for (int i = 0; i < levels; i++)
        fprintf(stream,
                "<node id='n%d'><instance_node url='#n%d'/><instance_node url='#n%d'/></node>",
                i + 1, i, i);
    fprintf(stream,
            "</library_nodes><library_visual_scenes><visual_scene id='s'><node><instance_node "
            "url='#n%d'/></node>%s",
            levels, strstr(text, "</visual_scene>"));
    fclose(stream);
    free(text);
    return path;
}

START_TEST(a_scene_that_runs_away_is_stopped) {
    e3sym_file *file = read_file(nested_collada(3), NULL);
    ck_assert_double_eq(measures_of(file).area, 8 * 6);
    e3sym_file_free(file);
    ck_assert_int_eq(e3sym_file_read(nested_collada(40), NULL, &file, NULL), E3SYM_ERROR_LIMIT);
}

START_TEST(a_crash_in_assimp_stays_there) {
    stack_t spare = {.ss_size = 1 << 16, .ss_sp = malloc(1 << 16)}, earlier;
    REQUIRE(!sigaltstack(&spare, &earlier));
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = must_not_run, .sa_flags = SA_ONSTACK},
              NULL);
    signal(SIGCHLD, SIG_IGN); /* the host then gets no status from its children */
    const char *handled = temporary_path("handled");
    e3sym_file *file;
    e3sym_error error;
    ck_assert_int_ne(e3sym_file_read(nested_collada(0), NULL, &file, &error), E3SYM_OK);
    assert_contains(error.message, "crashed");
    ck_assert_int_ne(access(handled, F_OK), 0);
    file = read_file("tests/files/box.dae", NULL);
    assert_is_box(file, true);
    e3sym_file_free(file);
    sigaltstack(&earlier, NULL);
    free(spare.ss_sp);
}

START_TEST(an_archive_that_expands_hugely_is_refused) {
    enum {
        UNPACKED_SIZE_AT = 24,
        PACKED_AT = 22,
        ENTRY_SIZE = 46,
        LOCAL_SIZE = 30
    };
    size_t size;
    char *bytes = contents_of("tests/fuzz/3mf/box.3mf", &size);
    const char name[] = "3D/3dmodel.model";
    char *local = memmem(bytes, size, name, strlen(name));
    char *entry = memmem(local + 1, size - (size_t)(local + 1 - bytes), name, strlen(name));
    memcpy(local - LOCAL_SIZE + PACKED_AT, &(uint32_t){900000000}, sizeof(uint32_t));
    memcpy(entry - ENTRY_SIZE + UNPACKED_SIZE_AT, &(uint32_t){900000000}, sizeof(uint32_t));
    assert_refused("a.3mf", bytes, size, NULL, LIMIT, "expands past the limit");
    free(bytes);
    bytes = contents_of("tests/fuzz/3mf/doubles_40_times.3mf", &size);
    assert_refused("a.3mf", bytes, size, NULL, LIMIT, "expand past the limit");
    free(bytes);
    bytes = contents_of("tests/fuzz/3mf/contains_itself.3mf", &size);
    assert_refused("a.3mf", bytes, size, NULL, DAMAGED, "object 2 contains itself");
    free(bytes);
}

static e3sym_status read_with_buffer(const char *uri) {
    char *text = contents_of("tests/files/box.gltf", NULL), changed[2048];
    const char old[] = "box%20data.bin", *at = strstr(text, old);
    snprintf(changed, sizeof changed, "%.*s%s%s", (int)(at - text), text, uri, at + strlen(old));
    e3sym_file *file;
    e3sym_status status = e3sym_file_read(
        temporary_file("model/box.gltf", changed, strlen(changed)), NULL, &file, NULL);
    e3sym_file_free(file);
    free(text);
    return status;
}

START_TEST(a_gltf_reaches_only_its_own_folder) {
    size_t size;
    char *bytes = contents_of("tests/files/box data.bin", &size);
    REQUIRE(!mkdir(temporary_path("model"), 0700) && !mkdir(temporary_path("model/data"), 0700));
    const char *outside = temporary_file("outside.bin", bytes, size);
    temporary_file("model/data/inside.bin", bytes, size);
    ck_assert_int_eq(read_with_buffer("data/inside.bin"), E3SYM_OK);
    const char *escapes[] = {outside, "../outside.bin", "data/../../outside.bin",
                             "%2e%2e%2foutside.bin"};
    for (int i = 0; i < COUNT_OF(escapes); i++)
        ck_assert_int_eq(read_with_buffer(escapes[i]), E3SYM_ERROR_FILE);
    free(bytes);
    bytes = contents_of("tests/files/box.gltf", &size);
    assert_refused("tests/files/box.gltf", bytes, size, NULL, E3SYM_ERROR_FILE, "box%20data.bin");
    free(bytes);
}

Suite *test_suite(void) {
    Suite *suite = suite_create("damaged files");
    TCase *tests = tcase_create("damage");
    tcase_add_loop_test(tests, a_fault_is_named, 0, COUNT_OF(faults));
    tcase_add_loop_test(tests, a_binary_header_is_checked, 0, COUNT_OF(patches));
    tcase_add_loop_test(tests, a_cut_file_is_never_a_smaller_shape, 0, OWN_BOX_COUNT);
    tcase_add_test(tests, a_line_or_face_past_its_limit_is_refused);
    tcase_add_test(tests, what_is_no_file_is_refused);
    tcase_add_test(tests, a_crash_in_assimp_stays_there);
    tcase_add_test(tests, a_gltf_reaches_only_its_own_folder);
    tcase_add_test(tests, an_archive_that_expands_hugely_is_refused);
    suite_add_tcase(suite, tests);

    /* These take a process a cut, or a memory limit that a sanitizer's allocator escapes. */
    TCase *slow = tcase_create("scenes");
    tcase_set_tags(slow, "slow");
    tcase_add_loop_test(slow, a_cut_file_is_never_a_smaller_shape, OWN_BOX_COUNT, BOX_COUNT);
    tcase_add_test(slow, a_scene_that_runs_away_is_stopped);
    suite_add_tcase(suite, slow);
    return suite;
}
