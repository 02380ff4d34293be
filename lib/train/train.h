/* The optimiser of training: Adam (Kingma and Ba, 2014), with its usual constants. */
#pragma once

#include "propose/e3sym/model.h"

/* Zero is the state before the first step. */
typedef struct {
    e3sym_model mean, square; /* running means of the gradient and of its square */
} e3_adam;

/* `step` counts from 1. */
void e3_adam_step(e3_adam *adam, const e3sym_model *gradient, double step, double rate,
                  e3sym_model *model);
