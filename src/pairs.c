#include "editing.h"
#include "verbs.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    size_t count;
    int64_t *partners;
    double *distances;
} pairing;

enum {
    LONGEST_NUMBER = 16,
    LONGEST_ROW = 4 * LONGEST_NUMBER
};

/* These take a tenth of printf's time. Each returns the end of what it wrote. */
static char *spell_decimal(char *text, uint64_t digits, int decimals) {
    char room[2 * LONGEST_NUMBER] = "", *end = room + LONGEST_NUMBER, *start = end;
    for (int place = 0; digits || place <= decimals; place++, digits /= 10) {
        if (place && place == decimals)
            *--start = '.';
        *--start = (char)('0' + digits % 10);
    }
    return (char *)memcpy(text, start, LONGEST_NUMBER) + (end - start);
}

/* To six digits. */
static char *spell_distance(char *text, double distance) {
    if (!(distance >= 1e-13 && distance < 1e5))
        return text + sprintf(text, "%.6g", distance);
    double scale = 10;
    int decimals = 1;
    for (; distance * scale < 99999.95; decimals++)
        scale *= 10;
    uint64_t digits = (uint64_t)(distance * scale + 0.5);
    int exponent = decimals > 9 ? decimals - 5 : 0;
    for (decimals -= exponent; decimals && digits % 10 == 0; decimals--)
        digits /= 10;
    text = spell_decimal(text, digits, decimals);
    if (exponent)
        text = spell_decimal((char *)memcpy(text, "e-0", 4) + (exponent < 10 ? 3 : 2),
                             (uint64_t)exponent, 0);
    return text;
}

static e3sym_status write_table(const pairing *found, batch_job *job) {
    char *text = needed(calloc(found->count + 1, LONGEST_ROW));
    char *end = text + sprintf(text, "point,partner,distance\n");
    for (size_t i = 0; i < found->count; i++) {
        int64_t partner = found->partners[i];
        end = spell_decimal(end, i, 0);
        *end++ = ',';
        if (partner < 0)
            *end++ = '-';
        end = spell_decimal(end, (uint64_t)llabs(partner), 0);
        *end++ = ',';
        end = partner < 0 ? end : spell_distance(end, found->distances[i]);
        *end++ = '\n';
    }
    e3sym_status status = E3SYM_OK;
    if (output_path(job))
        status = e3sym_bytes_write(output_path(job), text, (size_t)(end - text), &job->error);
    else
        fwrite(text, 1, (size_t)(end - text), job->out);
    free(text);
    return status;
}

static e3sym_status list_pairs(const pairing *found, subject_file *subject, batch_job *job) {
    chosen_symmetry chosen;
    TRY(choose_symmetry(&chosen, subject, job));
    TRY(e3sym_pairs(subject->shape, &chosen.symmetry, &subject->options, found->partners,
                    found->distances, &job->error));
    if (!settings.json && !output_path(job))
        return write_table(found, job);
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
