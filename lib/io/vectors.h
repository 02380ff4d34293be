/* Which of a point's other numbers turn with it, as far as their names tell. */
#pragma once

#include "io/text.h"

typedef enum {
    E3_SCALARS,   /* they stay as they are, such as errors or colours */
    E3_DIRECTION, /* turned, such as a force or a normal */
    E3_PLACE,     /* turned and shifted */
    E3_TENSOR     /* turned on both sides, such as a stress */
} e3_quantity;

/* What a group of numbers with this name is, or `otherwise` if the name does not say. */
e3_quantity e3_quantity_named(e3_text name, e3_quantity otherwise);

/* The columns of a vector, unless the quantity is E3_SCALARS. */
typedef struct {
    e3_quantity quantity;
    int columns[3];
} e3_vector_columns;

/* The vector of 2 or 3 dimensions that column `x` is the first of. Its names differ only in the
 * axis: "fx", "Normal X", "x2". Any of the names may be NULL. */
e3_vector_columns e3_find_vector(const char *const *names, int count, int x, int dimensions);
