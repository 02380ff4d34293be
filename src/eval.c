#include "e3sym.h"
#include "in_order.h"
#include "output.h"
#include "plane_labels.h"
#include "verbs.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    plane_list *truths; /* one for each file */
    e3sym_score score;
} evaluation;

static e3sym_status add_to_score(void *context, subject_file *subject, batch_job *job) {
    evaluation *self = context;
    size_t count = e3sym_result_summary(subject->result)->plane_count;
    double(*found)[4] = needed(calloc(count + 1, sizeof *found));
    for (size_t i = 0; i < count; i++) {
        const e3sym_plane *plane = e3sym_result_plane(subject->result, i);
        memcpy(found[i], plane->normal, 3 * sizeof(double));
        found[i][3] = plane->offset;
    }
    const plane_list *truth = &self->truths[job->index];
    e3sym_status status = e3sym_score_add(&self->score, subject->shape, found[0], count,
                                          truth->numbers, truth->count, &job->error);
    free(found);
    return status;
}

static void print_score(const e3sym_score *score, size_t failed, size_t unlabelled) {
    double first = (double)score->valid_firsts / (double)score->shapes;
    if (settings.json) {
        print_json(stdout, json_pack("{sI sI sI sI so so so}", "shapes", (json_int_t)score->shapes,
                                     "failed", (json_int_t)failed, "unlabelled",
                                     (json_int_t)unlabelled, "planes", (json_int_t)score->planes,
                                     "f_score", json_number(score->f_score), "sde",
                                     json_number(score->sde), "first", json_number(first)));
        return;
    }
    printf("shapes   %zu (%zu more failed, and %zu have no label)\n", score->shapes, failed,
           unlabelled);
    printf("planes   %zu\nF-score  %.3f\nSDE      %.3fe-4\n", score->planes, score->f_score,
           score->sde * 1e4);
    printf("first    %.3f of the shapes have a valid first plane\n", first);
}

static int evaluate(const char *folder, file_list *files, plane_labels *labels) {
    evaluation self = {.truths = needed(calloc(files->count + 1, sizeof(plane_list)))};
    e3sym_score_init(&self.score, sizeof self.score);
    file_list labelled = {.paths = needed(calloc(files->count + 1, sizeof(char *)))};
    for (size_t i = 0; i < files->count; i++)
        if (find_planes(labels, files->paths[i] + strlen(folder), &self.truths[labelled.count]))
            labelled.paths[labelled.count++] = files->paths[i];
    gathering work = {detect_subject, add_to_score, &self, "left out"};
    size_t failed = name_unused_labels(labels) + gather_in_order(&work, &labelled);
    if (self.score.shapes)
        print_score(&self.score, failed, files->count - labelled.count);
    else
        print_error("no labelled shape could be scored");
    for (size_t i = 0; i < labelled.count; i++)
        free(self.truths[i].numbers);
    free(self.truths);
    free((void *)labelled.paths);
    return failed || !self.score.shapes ? EXIT_FAILURE : EXIT_SUCCESS;
}

static int run(int argc, char **argv) {
    const char *key = "planes";
    const option own[] = {
        {"key", "NAME", "the member that holds a label's planes (default: planes)", .text = &key},
        {0}};
    const option_group groups[] = {{"Options", own}, DETECTION_GROUPS, {0}};
    operand_list operands = parse_settings(&eval_verb, groups, argc, argv);
    plane_labels labels;
    if (!read_plane_labels(operands.values[1], key, &labels))
        return EXIT_FAILURE;
    file_list files = list_files((operand_list){1, operands.values});
    if (files.count == 1 && !strcmp(files.paths[0], operands.values[0]))
        usage_error(&eval_verb, "'%s' is not a folder", operands.values[0]);
    int status = files.failed ? EXIT_FAILURE : evaluate(operands.values[0], &files, &labels);
    free_files(&files);
    free_plane_labels(&labels);
    return status;
}

const verb eval_verb = {
    "eval", "DIR LABELS", "score the planes found in a folder of shapes against labels",
    "Detects in each labelled shape, and prints the F-score and the symmetry distance error (SDE) "
    "of\n"
    "the E3Sym paper. LABELS is a JSON object that maps a file's path within DIR, with or without\n"
    "its extension, to its planes: {\"chair\": [[a, b, c, d]]} for ax + by + cz + d = 0.",
    run};
