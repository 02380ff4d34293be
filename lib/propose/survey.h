/* What a whole surface shows before any symmetry is tried: its distance field, which of its moments
 * are too close to give axes, and whether it is nearly round about one. */
#pragma once

#include "fit/teeth.h"
#include "propose/screen.h"

typedef struct {
    e3_field field;
    bool unsure_about[3]; /* the moments across this principal axis are nearly equal */
    bool isotropic;       /* all three are */

    bool nearly_round;
    e3_group round;        /* Cinfv, about the axis that fits best */
    e3_spectrum *spectrum; /* about that axis */
    e3_teeth *teeth;       /* or NULL */
} e3_survey;

/* The survey lives in the task's scratch. The search has its metric. */
e3sym_status e3_survey_surface(const e3_search *search, e3_survey *survey);
