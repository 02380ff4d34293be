/* Every long call of the library behind one signature, so that a test can do one thing to them all:
 * starve them, cancel them, change their threads or feed them nonsense. */
#pragma once

#include "e3sym.h"

#include <stdbool.h>

typedef struct {
    e3sym_shape shape;
    e3sym_options options;
    const e3sym_model *model;   /* may be NULL */
    const e3sym_result *result; /* of the shape, for an operation to use */
    const char *path;           /* for a call that reads or writes a file */

    uint64_t hash;   /* of all that the call gave back */
    bool not_finite; /* whether that held a number that the header does not allow */
    e3sym_error error;
} trial;

/* Frees all that it makes. It ends the program if a failure leaves a handle that is not NULL. */
typedef e3sym_status call_fn(trial *t);

typedef struct {
    const char *name;
    call_fn *run;
    bool needs_mesh;
} named_call;

/* Each makes a cloud first. */
call_fn call_detect, call_check, call_features;

/* One short epoch on a corpus of the shape, with a checkpoint at `path` if that is set. */
call_fn call_train_matching, call_train_paper;

enum {
    OPERATION_COUNT = 12
};
extern const named_call operations[OPERATION_COUNT];

/* ---- For writing a call ---- */

enum {
    MATRIX_ROOM = (E3SYM_MAX_DIMENSIONS + 1) * (E3SYM_MAX_DIMENSIONS + 1)
};

e3sym_status make_cloud(trial *t, e3sym_cloud **cloud);

void note_bytes(trial *t, const void *bytes, size_t count);
void note_file(trial *t); /* the one at `path`, without the allocator that tests starve */
void note_numbers(trial *t, const double *numbers, size_t count);
void note_result(trial *t, const e3sym_result *result);
void note_shape(trial *t, const e3sym_shape *shape);

/* What a handle holds before the call that must set it. */
void *unset_handle(void);

/* Passes the status on, once it has seen that a handle is NULL just when the call failed. */
e3sym_status checked(e3sym_status status, const void *handle_address);

/* Memory for a call's output, from outside the allocator that tests starve. */
void *output_room(size_t bytes);
void release_room(void *room, size_t bytes);
