/* The state of a training run. All randomness comes from the seed and a shape's place in the run,
 * so this is all that a run needs to go on as if it had never stopped. */
#pragma once

#include "train/adam.h"

typedef struct {
    uint32_t run[2];        /* a fingerprint of the settings and the shapes */
    uint32_t epoch, shape;  /* how many epochs are done, and how many shapes of the next */
    float loss_sum;         /* over those shapes */
    float loss, validation; /* of the last whole epoch */
    e3sym_model model;
    e3_adam adam;
} e3_checkpoint;

e3sym_status e3_checkpoint_save(const e3_checkpoint *state, const char *path, e3sym_error *error);

/* Replaces the state by the file's, which must be of the same run. Sets *found to false, and
 * succeeds, where there is no such file. */
e3sym_status e3_checkpoint_resume(e3_checkpoint *state, const char *path, bool *found,
                                  e3sym_error *error);
