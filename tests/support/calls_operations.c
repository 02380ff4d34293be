#include "support/calls.h"

#include "e3sym.h"

enum {
    PICTURE_WIDTH = 160,
    PICTURE_HEIGHT = 64
};

static e3sym_symmetry best_symmetry(const trial *t) {
    e3sym_symmetry symmetry;
    e3sym_symmetry_init(&symmetry, sizeof symmetry);
    symmetry.result = t->result;
    return symmetry;
}

static e3sym_status align(trial *t) {
    e3sym_symmetry symmetry = best_symmetry(t);
    double matrix[MATRIX_ROOM] = {0};
    e3sym_status status = e3sym_align(&t->shape, &symmetry, NULL, &t->options, matrix, &t->error);
    if (status)
        return status;
    note_numbers(t, matrix, MATRIX_ROOM);
    size_t bytes = t->shape.point_count * (size_t)t->shape.dimensions * sizeof(double);
    double *moved = output_room(bytes);
    status = e3sym_transform(&t->shape, matrix, &t->options, moved, &t->error);
    note_bytes(t, moved, bytes);
    release_room(moved, bytes);
    return status;
}

static e3sym_status deviation(trial *t) {
    e3sym_symmetry symmetry = best_symmetry(t);
    size_t bytes = t->shape.point_count * sizeof(double);
    double *distances = output_room(bytes);
    e3sym_spread spread;
    e3sym_status status =
        e3sym_deviation(&t->shape, &symmetry, &t->options, distances, &spread, &t->error);
    if (!status) {
        note_bytes(t, distances, bytes);
        note_numbers(t, (double[]){spread.rms, spread.largest, spread.color_limit}, 3);
    }
    release_room(distances, bytes);
    return status;
}

static e3sym_status pairs(trial *t) {
    e3sym_symmetry symmetry = best_symmetry(t);
    size_t bytes = t->shape.point_count * sizeof(int64_t);
    int64_t *partners = output_room(bytes);
    e3sym_status status = e3sym_pairs(&t->shape, &symmetry, &t->options, partners, NULL, &t->error);
    note_bytes(t, partners, bytes);
    release_room(partners, bytes);
    return status;
}

static e3sym_status diameter(trial *t) {
    double length = 0;
    e3sym_status status = e3sym_diameter(&t->shape, &t->options, &length, &t->error);
    note_numbers(t, &length, 1);
    return status;
}

static e3sym_status note_repair(trial *t, e3sym_status status, e3sym_repair *const *repair) {
    if (checked(status, repair) == E3SYM_OK) {
        note_shape(t, &(*repair)->shape);
        note_numbers(t, &(*repair)->largest_move, 1);
    }
    e3sym_repair_free(*repair);
    return status;
}

static e3sym_status symmetrize(trial *t, e3sym_blend blend) {
    e3sym_symmetry symmetry = best_symmetry(t);
    e3sym_repair *repair = unset_handle();
    return note_repair(
        t, e3sym_symmetrize(&t->shape, &symmetry, blend, NULL, &t->options, &repair, &t->error),
        &repair);
}

static e3sym_status average(trial *t) {
    return symmetrize(t, E3SYM_BLEND_AVERAGE);
}

static e3sym_status keep_side(trial *t) {
    return symmetrize(t, E3SYM_BLEND_KEEP_SIDE);
}

static e3sym_status move_only(trial *t) {
    return symmetrize(t, E3SYM_BLEND_MOVE_ONLY);
}

static e3sym_status complete(trial *t) {
    e3sym_symmetry symmetry = best_symmetry(t);
    e3sym_repair *repair = unset_handle();
    return note_repair(t, e3sym_complete(&t->shape, &symmetry, &t->options, &repair, &t->error),
                       &repair);
}

static e3sym_status glyphs(trial *t) {
    e3sym_glyphs *all = unset_handle();
    e3sym_status status =
        checked(e3sym_glyphs_create(&t->shape, t->result, 0, &t->options, &all, &t->error), &all);
    for (size_t i = 0; !status && e3sym_glyphs_get(all, i); i++) {
        const e3sym_shape *shape = &e3sym_glyphs_get(all, i)->shape;
        note_numbers(t, shape->points, 3 * shape->point_count);
    }
    e3sym_glyphs_free(all);
    return status;
}

static e3sym_status render(trial *t) {
    uint8_t pixels[PICTURE_WIDTH * PICTURE_HEIGHT * 3] = {0};
    e3sym_status status = e3sym_render(&t->shape, t->result, PICTURE_WIDTH, PICTURE_HEIGHT,
                                       &t->options, pixels, &t->error);
    note_bytes(t, pixels, sizeof pixels);
    return status;
}

static e3sym_status bop(trial *t) {
    e3sym_bop *label = unset_handle();
    e3sym_status status =
        checked(e3sym_bop_create(&t->shape, &t->options, &label, &t->error), &label);
    if (!status) {
        note_numbers(t, (double[]){label->diameter, label->accepted, label->refused}, 3);
        note_numbers(t, label->discrete, 16 * label->discrete_count);
        note_numbers(t, label->continuous, 6 * label->continuous_count);
    }
    e3sym_bop_free(label);
    return status;
}

const named_call operations[OPERATION_COUNT] = {
    {"check", call_check, false},    {"align", align, false},
    {"deviation", deviation, false}, {"pairs", pairs, false},
    {"diameter", diameter, false},   {"average", average, false},
    {"keep side", keep_side, false}, {"move only", move_only, false},
    {"complete", complete, false},   {"glyphs", glyphs, false},
    {"render", render, false},       {"bop", bop, true},
};
