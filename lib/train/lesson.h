/* What one shape teaches under each recipe. */
#pragma once

#include "propose/e3sym/model.h"
#include "train/perturbed_top_k.h"
#include "train/specimen.h"

typedef struct {
    const e3sym_model *model;
    const e3_specimen *specimen;
    e3_random random;
    const e3_perturbation *perturbation; /* for the paper's recipe */
} e3_exercise;

typedef struct {
    double loss;
    double found; /* the share of points whose best match is at their own place */
    e3sym_model gradient;
} e3_lesson;

/* Each adds to a lesson. */
typedef e3sym_status e3_lesson_fn(e3_exercise *exercise, e3_lesson *lesson, e3_task *task);

/* These two give the loss and its gradient. */
e3_lesson_fn e3_matching_lesson, e3_paper_lesson;

/* This gives the matching loss and `found`. */
e3_lesson_fn e3_matching_exam;
