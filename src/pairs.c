#include "base/os.h"
#include "editing.h"
#include "verbs.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct {
    size_t count;
    int64_t *partners;
    double *distances;
} pairing;

static void print_table(FILE *out, const pairing *found) {
    fputs("point,partner,distance\n", out);
    for (size_t i = 0; i < found->count; i++)
        if (found->partners[i] < 0)
            fprintf(out, "%zu,-1,\n", i);
        else
            fprintf(out, "%zu,%" PRId64 ",%.6g\n", i, found->partners[i], found->distances[i]);
}

static e3sym_status write_table(const pairing *found, batch_job *job) {
    e3_memory_stream table;
    print_table(needed(e3_memory_open(&table)), found);
    char *text = needed(e3_memory_close(&table));
    e3sym_status status = e3sym_bytes_write(output_path(job), text, table.length, &job->error);
    free(text);
    return status;
}

static e3sym_status list_pairs(const pairing *found, subject_file *subject, batch_job *job) {
    chosen_symmetry chosen;
    TRY(choose_symmetry(&chosen, subject, job));
    TRY(e3sym_pairs(subject->shape, &chosen.symmetry, &subject->options, found->partners,
                    found->distances, &job->error));
    if (!settings.json && !output_path(job)) {
        print_table(job->out, found);
        return E3SYM_OK;
    }
    size_t paired = 0;
    for (size_t i = 0; i < found->count; i++)
        paired += found->partners[i] >= 0;
    if (output_path(job))
        TRY(write_table(found, job));
    json_t *fields = json_pack("{sI}", "paired", (json_int_t)paired);
    if (!output_path(job)) {
        json_t *partners = json_array();
        for (size_t i = 0; i < found->count; i++)
            json_array_append_new(partners, json_integer(found->partners[i]));
        json_object_set_new(fields, "partners", partners);
        json_object_set_new(fields, "distances", json_vector(found->distances, found->count));
    }
    report_edit(job, chosen.name, NULL, fields, "%zu of %zu points have a partner", paired,
                found->count);
    return E3SYM_OK;
}

static e3sym_status pair_one(void *context, subject_file *subject, batch_job *job) {
    (void)context;
    size_t count = subject->shape->point_count;
    pairing found = {count, needed(calloc(count + 1, sizeof(int64_t))),
                     needed(calloc(count + 1, sizeof(double)))};
    e3sym_status status = list_pairs(&found, subject, job);
    free(found.partners);
    free(found.distances);
    return status;
}

static int run(int argc, char **argv) {
    const option_group groups[] = {{"Options", output_options},
                                   {"Symmetry", choosing_options},
                                   {NULL, isometry_options},
                                   DETECTION_GROUPS,
                                   {0}};
    operand_list files = parse_settings(&pairs_verb, groups, argc, argv);
    subject_task task = {.run = pair_one, .skip = E3SYM_SKIP_COLORS | E3SYM_SKIP_ATTRIBUTES};
    return run_edit(&pairs_verb, &task, files, OUTPUT_OPTIONAL);
}

const verb pairs_verb = {
    "pairs", "FILE", "list each vertex's partner under a symmetry",
    "Prints CSV with each point, the point nearest its image, and the distance between those.\n"
    "Points count from 0, and -1 is no partner. The symmetry is the first plane, or else the\n"
    "least turn about the first axis.",
    run};
