#include "support/calls.h"

#include "base/random.h"
#include "support/require.h"

#include <string.h>

#ifndef _WIN32
#include <sys/mman.h>
#endif

void note_bytes(trial *t, const void *bytes, size_t count) {
    for (size_t i = 0; i < count; i++)
        t->hash = e3_hash(t->hash + 1 + ((const unsigned char *)bytes)[i]);
}

void note_file(trial *t) {
    FILE *stream = fopen(t->path, "rb");
    REQUIRE(stream);
    for (int byte; (byte = fgetc(stream)) != EOF;)
        note_bytes(t, &(char){(char)byte}, 1);
    REQUIRE(fclose(stream) == 0);
}

void note_numbers(trial *t, const double *numbers, size_t count) {
    for (size_t i = 0; i < count; i++)
        t->not_finite |= !isfinite(numbers[i]);
    note_bytes(t, numbers, count * sizeof *numbers);
}

#define NOTE(t, ...)                                                                               \
    note_numbers(t, (double[]){__VA_ARGS__}, sizeof((double[]){__VA_ARGS__}) / sizeof(double))

static void note_fit(trial *t, const e3sym_fit *fit) {
    NOTE(t, fit->rms, fit->largest, fit->matched, fit->tolerance, fit->confidence, fit->holds);
}

static void note_element(trial *t, const e3sym_element *element, size_t dimensions) {
    NOTE(t, element->operation, element->order);
    note_numbers(t, element->matrix, (dimensions + 1) * (dimensions + 1));
    note_numbers(t, element->direction, dimensions);
    note_numbers(t, element->point, dimensions);
}

void note_result(trial *t, const e3sym_result *result) {
    const e3sym_summary *s = e3sym_result_summary(result);
    size_t dimensions = (size_t)s->cloud.dimensions;
    note_bytes(t, s->group, strlen(s->group));
    note_numbers(t, s->center, dimensions);
    note_numbers(t, s->eigenvalues, s->eigenvalue_count);
    NOTE(t, s->tolerance, s->inversion, s->incomplete, s->cloud.diameter, s->cloud.spacing,
         s->cloud.noise, s->cloud.strays);
    for (size_t i = 0; i < s->plane_count; i++) {
        const e3sym_plane *plane = e3sym_result_plane(result, i);
        note_numbers(t, plane->normal, dimensions);
        NOTE(t, plane->offset);
        note_fit(t, &plane->fit);
    }
    for (size_t i = 0; i < s->axis_count; i++) {
        const e3sym_axis *axis = e3sym_result_axis(result, i);
        note_numbers(t, axis->direction, 3);
        note_numbers(t, axis->point, 3);
        NOTE(t, axis->order, axis->improper_order);
        note_fit(t, &axis->fit);
    }
    for (size_t i = 0; i < s->element_count; i++)
        note_element(t, e3sym_result_element(result, i), dimensions);
    for (size_t i = 0; i < s->near_count; i++) {
        note_element(t, &e3sym_result_near(result, i)->element, dimensions);
        note_fit(t, &e3sym_result_near(result, i)->fit);
    }
    for (size_t i = 0; i < s->alignment_count; i++) {
        const e3sym_alignment *alignment = e3sym_result_alignment(result, i);
        note_element(t, &alignment->element, dimensions);
        note_numbers(t, alignment->ends, 2 * dimensions * alignment->pair_count);
    }
}

void note_shape(trial *t, const e3sym_shape *shape) {
    size_t width = shape->scalar == E3SYM_FLOAT32 ? sizeof(float) : sizeof(double);
    note_bytes(t, shape->points, shape->point_count * (size_t)shape->dimensions * width);
    note_bytes(t, shape->triangles, 3 * shape->triangle_count * sizeof *shape->triangles);
    for (size_t i = 0; i < 3 * shape->triangle_count; i++)
        REQUIRE(shape->triangles[i] < shape->point_count);
}

void *unset_handle(void) {
    static max_align_t target;
    return &target;
}

e3sym_status checked(e3sym_status status, const void *handle_address) {
    void *handle;
    memcpy(&handle, handle_address, sizeof handle);
    REQUIRE(handle != unset_handle() && (handle == NULL) == (status != E3SYM_OK));
    return status;
}

#ifdef _WIN32 /* where no test starves the allocator */
void *output_room(size_t bytes) {
    void *room = calloc(bytes + 1, 1);
    REQUIRE(room);
    return room;
}

void release_room(void *room, size_t bytes) {
    (void)bytes;
    free(room);
}
#else
void *output_room(size_t bytes) {
    void *room = mmap(NULL, bytes + 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(room != MAP_FAILED);
    return room;
}

void release_room(void *room, size_t bytes) {
    REQUIRE(munmap(room, bytes + 1) == 0);
}
#endif

e3sym_status make_cloud(trial *t, e3sym_cloud **cloud) {
    *cloud = unset_handle();
    return checked(e3sym_cloud_create(&t->shape, &t->options, cloud, &t->error), cloud);
}

e3sym_status call_detect(trial *t) {
    e3sym_cloud *cloud;
    e3sym_result *result = unset_handle();
    e3sym_status status = make_cloud(t, &cloud);
    if (status)
        return status;
    status = checked(e3sym_detect(cloud, t->model, &t->options, &result, &t->error), &result);
    e3sym_cloud_free(cloud);
    if (!status)
        note_result(t, result);
    e3sym_result_free(result);
    return status;
}

e3sym_status call_check(trial *t) {
    e3sym_cloud *cloud;
    e3sym_status status = make_cloud(t, &cloud);
    if (status)
        return status;
    double mirror[MATRIX_ROOM] = {0}, refined[MATRIX_ROOM];
    size_t side = (size_t)t->shape.dimensions + 1;
    for (size_t i = 0; i < side; i++)
        mirror[i * side + i] = i ? 1 : -1;
    e3sym_fit fit;
    status = e3sym_check(cloud, mirror, &t->options, refined, &fit, &t->error);
    e3sym_cloud_free(cloud);
    if (!status) {
        note_fit(t, &fit);
        note_numbers(t, refined, side * side);
    }
    return status;
}
