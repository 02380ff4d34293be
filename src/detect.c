#include "e3sym.h"
#include "report.h"
#include "verbs.h"

typedef struct {
    report_extras extras;
    bool csv;
} request;

static void mention_bodies(FILE *out, const subject_file *subject) {
    size_t count;
    if (subject->shape && subject->shape->triangle_count &&
        e3sym_parts_count(subject->shape, &subject->options, &count, NULL) == E3SYM_OK && count > 1)
        fprintf(out, "  It has %zu separate bodies: `e3sym parts` gives each its own group.\n",
                count);
}

static e3sym_status detect_one(void *context, subject_file *subject, batch_job *job) {
    const request *asked = context;
    if (asked->csv && subject->shape->dimensions > 3)
        return fail_job(job, E3SYM_ERROR_LIMIT, "CSV has columns for 3 dimensions; use --json");
    TRY(detect_subject(subject, job));
    if (settings.json)
        print_json(job->out, result_as_json(job->path, subject, asked->extras));
    else if (asked->csv)
        print_result_as_csv(job->out, job->path, subject);
    else
        print_result(job->out, job->path, subject, asked->extras);
    if (!settings.json && !asked->csv)
        mention_bodies(job->out, subject);
    return E3SYM_OK;
}

static int run(int argc, char **argv) {
    request asked = {0};
    const option own[] = {
        {"elements", NULL, "list every element of the group", .flag = &asked.extras.elements},
        {"spectrum", NULL, "list the spectral method's eigenvalues",
         .flag = &asked.extras.spectrum},
        {"alignments", NULL, "list its self-alignments", .flag = &asked.extras.alignments},
        {"csv", NULL, "print one row of CSV for each file", .flag = &asked.csv},
        {0}};
    const option_group groups[] = {
        {"Options", own}, {NULL, upright_options}, DETECTION_GROUPS, {0}};
    operand_list files = parse_settings(&detect_verb, groups, argc, argv);
    if (asked.csv && (settings.json || asked.extras.elements || asked.extras.spectrum ||
                      asked.extras.alignments))
        usage_error(&detect_verb, "--csv goes with no other kind of output");
    if (asked.csv)
        print_csv_header(stdout);
    subject_task task = {detect_one, &asked, E3SYM_SKIP_ALL, asked.csv ? CSV_RESULT_COLUMNS : 0,
                         true};
    return run_on_arguments(&task, files);
}

const verb detect_verb = {
    "detect", "FILE...", "find the mirror planes, rotation axes and point group",
    "Finds the symmetries of each file, or of each shape in a folder and those below it.\n"
    "A plane is normal . x + offset = 0, in the file's own coordinates. The tolerance and\n"
    "the residuals are shares of the diameter.",
    run};
