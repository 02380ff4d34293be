#include "e3sym.h"
#include "report.h"
#include "verbs.h"

#include <stdlib.h>
#include <string.h>

static const char *const likenesses[] = {"same", "mirrored", "different"};

static json_t *comparison_as_json(const e3sym_comparison *found, char **paths) {
    json_t *differences = json_array();
    for (const e3sym_exception *d = found->differences;
         d < found->differences + found->difference_count; d++)
        json_array_append_new(
            differences, json_pack("{ss so so so so}", "kind", exception_name(d->kind), "center",
                                   json_vector(d->center, 3), "radius", json_number(d->radius),
                                   "share", json_number(d->share), "depth", json_number(d->depth)));
    return json_pack("{s[oo] ss sb so so so so}", "files", json_text(paths[0]), json_text(paths[1]),
                     "verdict", likenesses[found->likeness], "exact", found->exact, "transform",
                     json_matrix(found->transform, 3), "rms", json_number(found->rms), "largest",
                     json_number(found->largest), "differences", differences);
}

static void print_comparison(const e3sym_comparison *found, char **paths, double scale) {
    print_text(stdout, paths[0]);
    fputs(" and ", stdout);
    print_text(stdout, paths[1]);
    printf(": %s\n  best fit: RMS %.3g, largest %.3g\n", likenesses[found->likeness], found->rms,
           found->largest);
    print_matrix(stdout, found->transform, 3, scale);
    for (const e3sym_exception *d = found->differences;
         d < found->differences + found->difference_count; d++) {
        printf("  only the %s has something at ",
               d->kind == E3SYM_EXCEPTION_EXTRA ? "second" : "first");
        print_vector(stdout, d->center, 3, 100 * scale);
        printf(": radius %.3g, depth %.3g\n", d->radius, d->depth);
    }
}

/* Each file numbers its own labels, so the two are numbered anew by their text. Of a polymer's
 * "A:VAL:12:CA" the residue and the atom count, since files name and number their chains freely. */
static int32_t *shared_labels(const e3sym_file *file, json_t *numbers) {
    const e3sym_file_info *info = e3sym_file_get_info(file);
    const e3sym_shape *shape = e3sym_file_shape(file);
    int32_t *labels = needed(calloc(shape->point_count + info->label_count, sizeof *labels));
    int32_t *renumbered = labels + shape->point_count;
    for (size_t i = 0; i < info->label_count; i++) {
        const char *name = info->label_names[i];
        char residue[16], atom[16], both[32];
        if (sscanf(name, "%*[^:]:%15[^:]:%*[^:]:%15s", residue, atom) == 2) {
            snprintf(both, sizeof both, "%s:%s", residue, atom);
            name = both;
        }
        if (!json_object_get(numbers, name))
            json_object_set_new_nocheck(
                numbers, name, needed(json_integer((json_int_t)json_object_size(numbers))));
        renumbered[i] = (int32_t)json_integer_value(json_object_get(numbers, name));
    }
    for (size_t i = 0; i < shape->point_count; i++)
        labels[i] = renumbered[shape->labels[i]];
    return labels;
}

static e3sym_status compare_subjects(const subject_file *subjects, e3sym_comparison **found,
                                     e3sym_error *error) {
    e3sym_shape shapes[2] = {*subjects[0].shape, *subjects[1].shape};
    int32_t *labels[2] = {NULL, NULL};
    json_t *numbers = needed(json_object());
    for (int i = 0; i < 2; i++)
        if (subjects[i].file && e3sym_file_get_info(subjects[i].file)->label_count)
            shapes[i].labels = labels[i] = shared_labels(subjects[i].file, numbers);
    e3sym_status status = e3sym_compare(&shapes[0], &shapes[1], &settings.options, found, error);
    json_decref(numbers);
    free(labels[0]);
    free(labels[1]);
    return status;
}

static int run(int argc, char **argv) {
    int kind = E3SYM_KIND_AUTO;
    const option own[] = {
        {"tolerance", "T", "a share of the diameter, as 0.02 or 2% (default: measured)",
         .number = &settings.options.tolerance},
        {"within", "LENGTH", "the same, in the files' units", .number = &settings.options.within},
        {"kind", "auto|surface|discrete", "samples of a surface, or points that match one to one",
         .choice = &kind},
        {0}};
    const option_group groups[] = {{"Options", own},
                                   {NULL, json_options},
                                   {NULL, thread_options},
                                   {"Reading", reading_options},
                                   {0}};
    operand_list files = parse_settings(&compare_verb, groups, argc, argv);
    if (files.count != 2)
        usage_error(&compare_verb, "it takes two files");
    settings.options.kind = (e3sym_kind)kind;
    subject_file subjects[2] = {0};
    batch_job job = {0};
    e3sym_comparison *found = NULL;
    e3sym_status status = E3SYM_OK;
    for (int i = 0; i < 2 && status == E3SYM_OK; i++) {
        job.path = files.values[i];
        status = read_subject(&subjects[i], &job, E3SYM_SKIP_ALL);
    }
    double diameter = 1;
    if (status == E3SYM_OK)
        status = compare_subjects(subjects, &found, &job.error);
    if (status == E3SYM_OK && !settings.json)
        status = e3sym_diameter(subjects[1].shape, &settings.options, &diameter, &job.error);
    if (status != E3SYM_OK)
        print_error(job.error.message);
    else if (settings.json)
        print_json(stdout, comparison_as_json(found, files.values));
    else
        print_comparison(found, files.values, diameter);
    bool different = found && found->likeness == E3SYM_DIFFERENT;
    e3sym_comparison_free(found);
    free_subject(&subjects[0]);
    free_subject(&subjects[1]);
    return status != E3SYM_OK ? EXIT_FAILURE : different ? EXIT_DOES_NOT_HOLD : EXIT_SUCCESS;
}

const verb compare_verb = {
    "compare", "FILE...", "say whether two shapes are the same, mirrored or different",
    "Takes two meshes, scans or molecules in any poses, and gives the best fit of the first to\n"
    "the second and the places where they differ. The exit status is 3 if they are different.",
    run};
