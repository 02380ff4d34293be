#include "editing.h"
#include "verbs.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* The number in a path such as DIR/obj_000001.ply, or -1. */
static long object_number(const char *path, const char *folder) {
    const char *name = path + strlen(folder);
    name += strspn(name, "/");
    if (strncasecmp(name, "obj_", 4) != 0 || !isdigit((unsigned char)name[4]))
        return -1;
    char *end;
    long number = strtol(name + 4, &end, 10);
    return strcasecmp(end, ".ply") ? -1 : number;
}

static void keep_objects(file_list *files, const char *folder) {
    size_t kept = 0;
    for (size_t i = 0; i < files->count; i++)
        if (object_number(files->paths[i], folder) >= 0)
            files->paths[kept++] = files->paths[i];
        else
            free(files->paths[i]);
    files->count = kept;
}

static e3sym_status label_one(void *context, subject_file *subject, batch_job *job) {
    e3sym_bop **labels = context;
    return e3sym_bop_create(subject->shape, &subject->options, &labels[job->index], &job->error);
}

static json_t *entry_of(const e3sym_bop *bop) {
    json_t *discrete = bop->discrete_count ? json_array() : NULL;
    json_t *continuous = bop->continuous_count ? json_array() : NULL;
    for (size_t i = 0; i < bop->discrete_count; i++)
        json_array_append_new(discrete, json_vector(bop->discrete + 16 * i, 16));
    for (size_t i = 0; i < bop->continuous_count; i++)
        json_array_append_new(continuous,
                              json_pack("{so so}", "axis", json_vector(bop->continuous + 6 * i, 3),
                                        "offset", json_vector(bop->continuous + 6 * i + 3, 3)));
    return json_pack("{sf sf sf sf sf sf sf so* so*}", "diameter", bop->diameter, "min_x",
                     bop->low[0], "min_y", bop->low[1], "min_z", bop->low[2], "size_x",
                     bop->extent[0], "size_y", bop->extent[1], "size_z", bop->extent[2],
                     "symmetries_discrete", discrete, "symmetries_continuous", continuous);
}

static void print_borderline(const char *path, const e3sym_bop *bop) {
    bool barely = bop->accepted * bop->refused > bop->limit * bop->limit;
    fputs("borderline: ", stderr);
    print_text(stderr, path);
    fprintf(stderr,
            " is labelled %s, but a turn that was %s changes %.1f%% of a view (limit %.1f%%)\n",
            bop->group, barely ? "accepted" : "refused",
            100 * (barely ? bop->accepted : bop->refused), 100 * bop->limit);
}

static int write_models(const json_t *models, const char *path) {
    char *text = needed(json_dumps(models, JSON_INDENT(2) | JSON_REAL_PRECISION(12)));
    size_t length = strlen(text);
    text[length++] = '\n';
    e3sym_error error = {0};
    if (!path)
        fwrite(text, 1, length, stdout);
    else if (e3sym_bytes_write(path, text, length, &error) != E3SYM_OK)
        print_error(error.message);
    free(text);
    return error.status == E3SYM_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}

/* An object that failed would silently be missing from the labels, so then none are written. */
static int label_objects(const file_list *files, const char *folder, const char *output) {
    e3sym_bop **labels = needed(calloc(files->count, sizeof(e3sym_bop *)));
    int status = run_on_files(
        &(subject_task){.run = label_one, .context = labels, .skip = E3SYM_SKIP_ALL}, files);
    json_t *models = json_object();
    for (size_t i = 0; i < files->count; i++) {
        char key[32];
        snprintf(key, sizeof key, "%ld", object_number(files->paths[i], folder));
        if (json_object_get(models, key)) {
            fprintf(stderr, "e3sym: two files have the object number %s\n", key);
            status = EXIT_FAILURE;
        }
        if (labels[i])
            json_object_set_new(models, key, entry_of(labels[i]));
        if (labels[i] && labels[i]->borderline)
            print_borderline(files->paths[i], labels[i]);
        e3sym_bop_free(labels[i]);
    }
    if (status == EXIT_SUCCESS)
        status = write_models(models, output);
    json_decref(models);
    free(labels);
    return status;
}

static int run(int argc, char **argv) {
    const char *output = NULL;
    const option own[] = {{"output", "FILE", "write there, and not to standard output",
                           .text = &output, .letter = 'o'},
                          {"tolerance", "T",
                           "the depth that counts as a change (default: 1% of the diameter)",
                           .number = &settings.options.tolerance},
                          {0}};
    const option_group groups[] = {{"Options", own}, {NULL, thread_options}, {0}};
    operand_list folder = parse_settings(&bop_verb, groups, argc, argv);
    file_list files = list_files(folder);
    keep_objects(&files, folder.values[0]);
    for (size_t i = 0; output && i < files.count; i++)
        if (same_file(output, files.paths[i]))
            usage_error(&bop_verb, "%s is an input", output);
    if (!files.count && !files.failed) {
        fputs("e3sym: ", stderr);
        print_text(stderr, folder.values[0]);
        fputs(": not a folder with files named like obj_000001.ply\n", stderr);
    }
    int status = files.count ? label_objects(&files, folder.values[0], output) : EXIT_FAILURE;
    free_files(&files);
    return status;
}

const verb bop_verb = {
    "bop", "DIR", "write models_info.json for the BOP benchmark",
    "Labels DIR/obj_000001.ply and so on with their diameters, bounds, and the rotations that a\n"
    "camera cannot tell apart. Borderline objects are listed on standard error.",
    run};
