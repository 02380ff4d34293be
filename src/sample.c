#include "e3sym.h"
#include "e3sym_io.h"
#include "output.h"
#include "verbs.h"

#include <stdlib.h>

static int write_sample(const char *name, int seed, const char *path) {
    e3sym_sample *sample;
    e3sym_error error;
    e3sym_status status = e3sym_sample_create(name, (uint64_t)seed, &sample, &error);
    if (status == E3SYM_ERROR_ARGUMENT)
        usage_error(&sample_verb, "%s", error.message);
    if (status == E3SYM_OK)
        status = e3sym_file_write(path, e3sym_sample_shape(sample), NULL, NULL, &error);
    if (status == E3SYM_OK) {
        print_text(stdout, path);
        printf(": %s, %zu triangles, group %s\n", name, e3sym_sample_shape(sample)->triangle_count,
               e3sym_sample_group(sample));
    } else {
        print_error(error.message);
    }
    e3sym_sample_free(sample);
    return status == E3SYM_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int run(int argc, char **argv) {
    const char *path = NULL;
    int seed = 0;
    const option own[] = {
        {"output", "FILE", "the file to write: PLY, OBJ, STL, OFF, GLB or XYZ", .text = &path,
         .letter = 'o'},
        {"seed", "N", "each gives other proportions (default: 0)", .integer = &seed},
        {0}};
    operand_list names =
        parse_arguments(&sample_verb, (option_group[]){{"Options", own}, {0}}, argc, argv);
    if (names.count != (path != NULL))
        usage_error(&sample_verb, "sample needs both a NAME and -o FILE");
    if (path)
        return write_sample(names.values[0], seed, path);
    for (size_t i = 0; e3sym_sample_name(i); i++)
        puts(e3sym_sample_name(i));
    return EXIT_SUCCESS;
}

const verb sample_verb = {
    "sample", "[NAME]", "write a generated shape to try things on",
    "Writes a mesh whose symmetry is known. Without a NAME it lists the names. The name of\n"
    "any point group, such as D5h, works too, and a gear or propeller takes a count: gear:47.",
    run};
