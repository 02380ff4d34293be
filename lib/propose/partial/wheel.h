/* The main axis of a scene that repeats as it turns: a sherd of a pot, or a piece of a gear. */
#pragma once

#include "propose/partial/rim.h"

typedef struct {
    e3_group group; /* Cn, Cinfv or Kh; trivial where there is none */
    double confidence;
    e3_rim rim; /* it has teeth if the order came from them */
} e3_wheel;

e3sym_status e3_find_wheel(const e3_scene *scene, double tolerance, e3_wheel *wheel, e3_task *task);
