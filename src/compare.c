#include "e3sym.h"
#include "report.h"
#include "verbs.h"

#include <stdlib.h>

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
        printf("  only the %s has surface at ",
               d->kind == E3SYM_EXCEPTION_EXTRA ? "second" : "first");
        print_vector(stdout, d->center, 3, 100 * scale);
        printf(": radius %.3g, depth %.3g\n", d->radius, d->depth);
    }
}

static int run(int argc, char **argv) {
    const option own[] = {
        {"tolerance", "T", "a share of the diameter, as 0.02 or 2% (default: measured)",
         .number = &settings.options.tolerance},
        {"within", "LENGTH", "the same, in the files' units", .number = &settings.options.within},
        {0}};
    const option_group groups[] = {{"Options", own},
                                   {NULL, json_options},
                                   {NULL, thread_options},
                                   {"Reading", reading_options},
                                   {0}};
    operand_list files = parse_settings(&compare_verb, groups, argc, argv);
    if (files.count != 2)
        usage_error(&compare_verb, "it takes two files");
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
        status = e3sym_compare(subjects[0].shape, subjects[1].shape, &settings.options, &found,
                               &job.error);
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
    "Takes two meshes or scans in any poses, and gives the best fit of the first to the second "
    "and\n"
    "the places where they differ. The exit status is 3 if they are different.",
    run};
