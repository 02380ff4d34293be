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
    LONGEST_ROW = 4 * LONGEST_NUMBER,
    ROWS = 2048 /* that a thread spells at a time */
};

static const uint32_t powers_of_ten[] = {1,      10,      100,      1000,      10000,
                                         100000, 1000000, 10000000, 100000000, 1000000000};

/* These take a tenth of printf's time. Each returns the end of what it wrote. */
static char *spell_decimal(char *text, uint32_t digits, int decimals) {
    int length = decimals + 1;
    while (length < 10 && digits >= powers_of_ten[length])
        length++;
    char *end = text + length + (decimals > 0), *at = end;
    for (int place = 0; place < length; place++, digits /= 10) {
        if (place && place == decimals)
            *--at = '.';
        *--at = (char)('0' + digits % 10);
    }
    return end;
}

/* To six digits. */
static char *spell_distance(char *text, double distance) {
    if (!(distance >= 1e-13 && distance < 1e5))
        return text + sprintf(text, "%.6g", distance);
    double scale = 10;
    int decimals = 1;
    for (; distance * scale < 99999.95; decimals++)
        scale *= 10;
    uint32_t digits = (uint32_t)(distance * scale + 0.5);
    int exponent = decimals > 9 ? decimals - 5 : 0;
    for (decimals -= exponent; decimals && digits % 10 == 0; decimals--)
        digits /= 10;
    text = spell_decimal(text, digits, decimals);
    if (exponent)
        text = spell_decimal((char *)memcpy(text, "e-0", 4) + (exponent < 10 ? 3 : 2),
                             (uint32_t)exponent, 0);
    return text;
}

static char *spell_row(char *text, const pairing *found, size_t point) {
    int64_t partner = found->partners[point];
    text = spell_decimal(text, (uint32_t)point, 0);
    *text++ = ',';
    if (partner < 0)
        *text++ = '-';
    text = spell_decimal(text, (uint32_t)llabs(partner), 0);
    *text++ = ',';
    text = partner < 0 ? text : spell_distance(text, found->distances[point]);
    *text++ = '\n';
    return text;
}

static e3sym_status write_table(const pairing *found, batch_job *job) {
    char *text = needed_array(found->count, LONGEST_ROW);
    char *end = text + sprintf(text, "point,partner,distance\n");
#pragma omp parallel for ordered schedule(dynamic) if (found->count > 64 * ROWS)                   \
    num_threads(thread_count())
    for (size_t first = 0; first < found->count; first += ROWS) {
        char rows[ROWS * LONGEST_ROW], *own = rows;
        for (size_t i = first; i < first + ROWS && i < found->count; i++)
            own = spell_row(own, found, i);
#pragma omp ordered
        end = (char *)memcpy(end, rows, (size_t)(own - rows)) + (own - rows);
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
    pairing found = {count, needed_array(count, sizeof(int64_t)),
                     needed_array(count, sizeof(double))};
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
