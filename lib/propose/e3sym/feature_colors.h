/* The colours of the paper's figure 7: features reduced to three principal components. */
#pragma once

#include "base/task.h"
#include "e3sym.h"

/* Fills red, green and blue for each of `count` features of E3SYM_FEATURE_SIZE numbers. */
e3sym_status e3_feature_colors(const float *features, size_t count, uint8_t *colors, e3_task *task);
