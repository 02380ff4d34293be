/* What the verbs that use a symmetry share: choosing it, and writing the outcome. */
#pragma once

#include "base/os.h"
#include "detection.h"
#include "e3sym.h"
#include "output.h"

/* --plane, --rotation and --matrix, which give an isometry outright. */
extern const option isometry_options[];

/* --use and --group, which pick one from what was detected. */
extern const option choosing_options[];

extern const option output_options[];    /* -o */
extern const option overwrite_options[]; /* --overwrite */

#define EDITING_GROUPS                                                                             \
    {NULL, output_options}, {NULL, overwrite_options}, {"Symmetry", choosing_options},             \
        {NULL, isometry_options}, DETECTION_GROUPS

typedef enum {
    OUTPUT_OPTIONAL,
    OUTPUT_NEEDED,
    OUTPUT_APART /* it is only a piece, which must not replace the input unless -o names that */
} output_need;

/* Checks these options against each other and the files, then runs the task on each file. */
int run_edit(const verb *self, const subject_task *task, operand_list arguments, output_need need);

bool isometry_is_given(void);

/* The matrix of the isometry that was given. It has room for MOST_NUMBERS. */
e3sym_status given_isometry(int dimensions, double *matrix, batch_job *job);

typedef struct {
    e3sym_symmetry symmetry;
    double matrix[MOST_NUMBERS];
    char name[64]; /* for the report */
} chosen_symmetry;

/* Detects, unless an isometry was given. The second is for a verb that prefers what holds to the
 * overall group. */
e3sym_status choose_symmetry(chosen_symmetry *chosen, subject_file *subject, batch_job *job);
e3sym_status choose_exact_symmetry(chosen_symmetry *chosen, subject_file *subject, batch_job *job);

/* What a repair was made with: of a fragment, only the best plane. */
const char *name_used(const chosen_symmetry *chosen, const e3sym_repair *repair);

/* The numbers of an option, one for each of the shape's dimensions, or NULL if it was not given. */
e3sym_status given_vector(const char *name, const number_list *numbers, const subject_file *subject,
                          const double **vector, batch_job *job);

enum {
    SIDE_TEXT = 64
};

void describe_side(const e3sym_repair *repair, char text[SIDE_TEXT]);

/* Where a file's outcome goes, or NULL. */
const char *output_path(const batch_job *job);

/* The options for writing an edit of the file. It fails early if the output would be refused. */
e3sym_status prepare_writing(e3sym_write_options *writing, const subject_file *subject,
                             batch_job *job);

/* Prints a file's report. As JSON it has `fields`, which this releases, and otherwise `text`.
 * `losses` may be NULL. */
E3_PRINTF(5, 6)
void report_edit(const batch_job *job, const char *symmetry, const e3sym_losses *losses,
                 json_t *fields, const char *text, ...);

/* Writes a repair with what its source had. */
e3sym_status write_repair(const e3sym_repair *repair, e3sym_write_options *writing,
                          e3sym_losses *losses, batch_job *job);
