/* The main axis of a partial surface that repeats as it turns: a sherd, or a piece of a gear. */
#pragma once

#include "fit/partial.h"
#include "fit/teeth.h"

typedef struct {
    int teeth; /* 0 where the rim is smooth or irregular */
    e3_spoke spoke;
} e3_rim;

typedef struct {
    e3_group group; /* Cn, Cinfv or Kh */
    e3_rim rim;     /* it has teeth if the order came from them */
} e3_wheel;

/* One that is toothed or round, and one of a low order, where there are such. */
typedef struct {
    int count;
    e3_wheel wheels[2];
} e3_wheels;

e3sym_status e3_propose_wheels(const e3_partial *partial, e3_wheels *found, e3_task *task);

/* Whether its outline has an arc with a row of teeth, seen along its commonest normal or its
 * thinnest direction. */
e3sym_status e3_looks_toothed(const e3_surface *surface, bool *toothed, e3_task *task);
