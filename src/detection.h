/* The options that verbs share, and the steps from a path to a result. */
#pragma once

#include "batch.h"
#include "e3sym_io.h"

/* Written while the arguments are parsed, and only read after that. */
typedef struct {
    e3sym_options options;
    e3sym_read_options reading;
    e3sym_model *model; /* NULL for the built-in weights */
    bool json;
} shared_settings;

extern shared_settings settings;

extern const option json_options[];      /* --json */
extern const option thread_options[];    /* --threads */
extern const option reading_options[];   /* --format, --dimensions, --labels, --weights */
extern const option raster_options[];    /* --intrinsics, --values */
extern const option matching_options[];  /* what it means for a symmetry to hold */
extern const option searching_options[]; /* --method, --no-refine */
extern const option upright_options[];   /* --up, for a verb that has no other use for the word */
extern const option model_options[];     /* --model */
extern const option paper_options[];

/* The groups for any verb that detects. Put it first after the verb's own group. */
#define DETECTION_GROUPS                                                                           \
    {NULL, json_options}, {NULL, thread_options}, {"Detection", matching_options},                 \
        {NULL, searching_options}, {NULL, model_options}, {"Reading", reading_options},            \
        {NULL, raster_options}, {                                                                  \
        "The E3Sym paper's parameters", paper_options                                              \
    }

/* parse_arguments, which also fills `settings`, checks them and loads the model. */
operand_list parse_settings(const verb *self, const option_group *groups, int argc, char **argv);

/* One file on its way to a result. Zero it first, and free it whatever happens. */
typedef struct {
    e3sym_options options; /* the settings, with the job's progress and the file's sensor */
    e3sym_region regions[2];
    e3sym_file *file;
    e3sym_raster_file *raster_file; /* in place of `file`; the shape then has only dimensions */
    e3sym_raster raster;
    const e3sym_shape *shape;
    e3sym_paint *paint; /* only if detection uses colours */
    e3sym_cloud *cloud;
    e3sym_result *result;
    double read_seconds, detect_seconds;
} subject_file;

/* As --threads asks, but no more than there are processors. */
int thread_count(void);

/* `skip` is of e3sym_skip flags. Colours are read regardless, if detection uses them. */
e3sym_status read_subject(subject_file *subject, batch_job *job, int skip);
e3sym_status prepare_subject(subject_file *subject, batch_job *job);

/* Prepares the cloud, and detects. */
e3sym_status detect_subject(subject_file *subject, batch_job *job);
void free_subject(subject_file *subject);

/* A verb that reads each file and then does its own work on it. */
typedef struct {
    e3sym_status (*run)(void *context, subject_file *subject, batch_job *job);
    void *context;
    int skip;       /* as in read_subject */
    int csv_blanks; /* as in batch */
    bool takes_rasters;
} subject_task;

/* Runs it as a batch, and returns the exit status. */
int run_on_files(const subject_task *task, const file_list *files);
int run_on_arguments(const subject_task *task, operand_list arguments);
