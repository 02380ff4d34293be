/* Reading large files from the page cache, against assimp. */
#include "e3sym_io.h"
#include "support/folder.h"
#include "support/forms.h"
#include "support/require.h"
#include "support/timing.h"

#include <assimp/cimport.h>
#include <sys/stat.h>

typedef struct {
    const char *path;
    int skip;
} job;

static void read_ours(void *context) {
    const job *work = context;
    e3sym_file *file;
    REQUIRE_OK(e3sym_file_read(
        work->path, &(e3sym_read_options){sizeof(e3sym_read_options), .skip = work->skip}, &file,
        &error));
    e3sym_file_free(file);
}

static void read_with_assimp(void *context) {
    const struct aiScene *scene = aiImportFile(((const job *)context)->path, 0);
    REQUIRE(scene);
    aiReleaseImport(scene);
}

static void time_ours(const char *label, job work, double baseline) {
    struct stat about;
    REQUIRE(!stat(work.path, &about));
    double seconds = seconds_for(read_ours, &work);
    char text[80];
    snprintf(text, sizeof text, "%s, %.2f GB/s", label, (double)about.st_size / seconds / 1e9);
    print_timing(text, seconds, baseline > 0 ? baseline : seconds);
}

static void compare(const char *name, const e3sym_shape *shape, int assimp_reads_it) {
    job work = {temporary_path(name), 0};
    REQUIRE_OK(e3sym_file_write(work.path, shape, NULL, NULL, &error));
    char title[120];
    snprintf(title, sizeof title, "%s: %zu points, %zu triangles", name, shape->point_count,
             shape->triangle_count);
    print_heading(title);
    double baseline = assimp_reads_it ? seconds_for(read_with_assimp, &work) : 0;
    if (assimp_reads_it)
        print_timing("assimp", baseline, baseline);
    time_ours("all of it", work, baseline);
    time_ours("for detection", (job){work.path, E3SYM_SKIP_ALL}, baseline);
    remove(work.path);
}

/* As float32, which is what most files hold. The caller frees its points. */
static e3sym_shape single_shape(const e3_solid *solid) {
    e3sym_shape shape = e3_solid_shape(solid);
    vec3f *points = malloc(shape.point_count * sizeof *points);
    REQUIRE(points);
    for (size_t i = 0; i < shape.point_count; i++)
        points[i] = vec3_narrow(solid->points[i]);
    shape.points = points;
    shape.point_stride = 0;
    shape.scalar = E3SYM_FLOAT32;
    return shape;
}

int main(void) {
    e3_random random = {1};
    e3_solid solid = e3_make_vase(1);
    pose_randomly(&solid, &random);
    while (solid.triangle_count < 300000)
        subdivide(&solid);
    e3sym_shape shape = single_shape(&solid);
    compare("mesh.ply", &shape, 1);
    compare("mesh.obj", &shape, 1);
    compare("mesh.stl", &shape, 1);
    free((void *)shape.points);

    sample_surface(&solid, 3000000, &random);
    shape = single_shape(&solid);
    compare("cloud.ply", &shape, 1);
    shape.colors = shape.points; /* any bytes will do */
    compare("coloured.ply", &shape, 1);
    shape.point_count /= 10;
    compare("coloured.xyz", &shape, 0);
    free((void *)shape.points);
    e3_solid_free(&solid);
    return 0;
}
