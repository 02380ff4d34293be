/* Prints the point group and the mirror planes of a shape file.
 *
 *     cc detect_file.c $(pkg-config --cflags --libs e3sym-io) -o detect_file
 *     ./detect_file chair.ply
 */
#include <e3sym_io.h>
#include <stdio.h>

static void print_result(const e3sym_result *result) {
    const e3sym_summary *summary = e3sym_result_summary(result);
    printf("group %s\n", summary->group);
    for (size_t i = 0; i < summary->plane_count; i++) {
        const e3sym_plane *plane = e3sym_result_plane(result, i);
        printf("plane %+.4f x %+.4f y %+.4f z %+.4f = 0%s\n", plane->normal[0], plane->normal[1],
               plane->normal[2], plane->offset, plane->fit.holds ? "" : " (does not hold)");
    }
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fprintf(stderr, "usage: %s FILE\n", argv[0]);
        return 2;
    }
    e3sym_file *file = NULL;
    e3sym_cloud *cloud = NULL;
    e3sym_result *result = NULL;
    e3sym_error error;

    int failed = e3sym_file_read(argv[1], NULL, &file, &error) ||
                 e3sym_cloud_create(e3sym_file_shape(file), NULL, &cloud, &error) ||
                 e3sym_detect(cloud, NULL, NULL, &result, &error);
    if (failed)
        fprintf(stderr, "%s\n", error.message);
    else
        print_result(result);

    e3sym_result_free(result);
    e3sym_cloud_free(cloud);
    e3sym_file_free(file);
    return failed;
}
