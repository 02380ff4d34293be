#include "editing.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

static struct {
    number_list plane, rotation, matrix;
    const char *use, *group, *output;
    bool overwrite;
    e3sym_choice choice; /* from `use` */
    size_t index;
} given;

const option isometry_options[] = {
    {"plane", "A,B,C,D", "the mirror in A x + B y + C z + D = 0; in 2D, A,B,D",
     .numbers = &given.plane},
    {"rotation", "N,DX,DY,DZ,X,Y,Z", "an N-fold axis: direction, then a point; in 2D, N,X,Y",
     .numbers = &given.rotation},
    {"matrix", "NUMBERS", "any isometry, as a homogeneous matrix, row by row",
     .numbers = &given.matrix},
    {0}};

const option choosing_options[] = {
    {"use", "WHICH", "group, overall, plane:N, axis:N, near:N or element:N, from detect",
     .text = &given.use},
    {"group", "NAME", "a point group such as C2v, placed where it fits", .text = &given.group},
    {0}};

const option output_options[] = {
    {"output", "FILE", "the file to write", .text = &given.output, .letter = 'o'}, {0}};

const option overwrite_options[] = {{"overwrite", NULL,
                                     "allow writing over the input; without -o, do so",
                                     .flag = &given.overwrite},
                                    {0}};

bool isometry_is_given(void) {
    return given.plane.count || given.rotation.count || given.matrix.count;
}

static void read_use(const verb *self) {
    static const char *const words[] = {"best",    "group", "plane", "axis",
                                        "element", "near",  "",      "overall"};
    size_t length = strcspn(given.use, ":");
    char *end = NULL;
    long number = given.use[length] ? strtol(given.use + length + 1, &end, 10) : 1;
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        if (length && strlen(words[i]) == length && !strncmp(words[i], given.use, length) &&
            number > 0 && (!end || (!*end && i >= E3SYM_CHOOSE_PLANE && i <= E3SYM_CHOOSE_NEAR))) {
            given.choice = (e3sym_choice)i;
            given.index = (size_t)number - 1;
            return;
        }
    usage_error(self, "--use takes group, overall, plane:N, axis:N, near:N or element:N, not '%s'",
                given.use);
}

static void check_symmetry_options(const verb *self) {
    if (!!given.use + !!given.group + !!given.plane.count + !!given.rotation.count +
            !!given.matrix.count >
        1)
        usage_error(self, "give the symmetry in one way only");
    double order = given.rotation.values[0];
    if (given.rotation.count && (order < 2 || order > E3SYM_MAX_ORDER || order != floor(order)))
        usage_error(self, "--rotation starts with its order, from 2 to %d", E3SYM_MAX_ORDER);
    if (given.use)
        read_use(self);
    if (given.group)
        given.choice = E3SYM_CHOOSE_NAMED;
}

int run_edit(const verb *self, const subject_task *task, operand_list arguments, output_need need) {
    check_symmetry_options(self);
    bool has_overwrite = !(task->skip & E3SYM_SKIP_ATTRIBUTES); /* only edits keep all of a file */
    if (!given.output && (need == OUTPUT_APART || (need == OUTPUT_NEEDED && !given.overwrite)))
        usage_error(self, "%s needs -o FILE", self->name);
    file_list files = list_files(arguments);
    if (given.output && files.count > 1)
        usage_error(self, "-o names one file, but there are %zu inputs", files.count);
    if (given.output && files.count && !given.overwrite && same_file(given.output, files.paths[0]))
        usage_error(self, "%s is the input%s", given.output,
                    has_overwrite ? "; --overwrite allows writing over it" : "");
    int status = run_on_files(task, &files);
    free_files(&files);
    return status;
}

static e3sym_status require_count(const char *name, int count, int wanted, int dimensions,
                                  batch_job *job) {
    return count == wanted ? E3SYM_OK
                           : fail_job(job, E3SYM_ERROR_ARGUMENT,
                                      "in %d dimensions --%s takes %d numbers, not %d", dimensions,
                                      name, wanted, count);
}

e3sym_status given_isometry(int dimensions, double *matrix, batch_job *job) {
    if (given.plane.count) {
        TRY(require_count("plane", given.plane.count, dimensions + 1, dimensions, job));
        return e3sym_mirror_matrix(dimensions, given.plane.values, given.plane.values[dimensions],
                                   matrix, &job->error);
    }
    if (given.rotation.count) {
        const double *values = given.rotation.values;
        TRY(require_count("rotation", given.rotation.count, dimensions == 2 ? 3 : 7, dimensions,
                          job));
        return e3sym_rotation_matrix(dimensions, values + 1, values + (dimensions == 2 ? 1 : 4),
                                     2 * M_PI / values[0], matrix, &job->error);
    }
    TRY(require_count("matrix", given.matrix.count, (dimensions + 1) * (dimensions + 1), dimensions,
                      job));
    memcpy(matrix, given.matrix.values, sizeof given.matrix.values);
    return E3SYM_OK;
}

static const char *name_of_choice(const e3sym_result *result, bool exact) {
    const e3sym_summary *summary = e3sym_result_summary(result);
    const e3sym_overall *overall = e3sym_result_overall(result);
    bool best = given.choice == E3SYM_CHOOSE_BEST;
    if (given.choice == E3SYM_CHOOSE_GROUP || (best && exact && summary->order != 1))
        return summary->group;
    if (given.choice == E3SYM_CHOOSE_OVERALL || (best && overall->order != 1))
        return overall->group;
    const e3sym_plane *plane = e3sym_result_plane(result, 0);
    bool usable = plane && (plane->fit.rms <= 0.02 || plane->fit.confidence >= 0.5 ||
                            summary->cloud.kind == E3SYM_KIND_DISCRETE);
    return !best                 ? given.group ? given.group : given.use
           : usable              ? "the best plane, which does not hold"
           : summary->near_count ? "the nearest miss"
                                 : summary->group;
}

static e3sym_status choose(chosen_symmetry *chosen, bool exact, subject_file *subject,
                           batch_job *job) {
    e3sym_symmetry *symmetry = &chosen->symmetry;
    e3sym_symmetry_init(symmetry, sizeof *symmetry);
    if (isometry_is_given()) {
        symmetry->choice = E3SYM_CHOOSE_MATRIX;
        symmetry->matrix = chosen->matrix;
        snprintf(chosen->name, sizeof chosen->name, "the given %s",
                 given.plane.count      ? "plane"
                 : given.rotation.count ? "rotation"
                                        : "matrix");
        return given_isometry(subject->shape->dimensions, chosen->matrix, job);
    }
    TRY(detect_subject(subject, job));
    symmetry->result = subject->result;
    symmetry->choice = given.choice;
    symmetry->index = given.index;
    symmetry->name = given.group;
    snprintf(chosen->name, sizeof chosen->name, "%s", name_of_choice(subject->result, exact));
    return E3SYM_OK;
}

e3sym_status choose_symmetry(chosen_symmetry *chosen, subject_file *subject, batch_job *job) {
    return choose(chosen, false, subject, job);
}

e3sym_status choose_exact_symmetry(chosen_symmetry *chosen, subject_file *subject, batch_job *job) {
    return choose(chosen, true, subject, job);
}

const char *name_used(const chosen_symmetry *chosen, const e3sym_repair *repair) {
    const e3sym_result *result = chosen->symmetry.result;
    bool lesser =
        result && given.choice == E3SYM_CHOOSE_BEST && e3sym_result_summary(result)->order == 1 &&
        e3sym_result_overall(result)->order != 1 && strcmp(chosen->name, repair->group) != 0 &&
        !strcmp(repair->group, repair->shape.dimensions == 2 ? "D1" : "Cs");
    return lesser ? "the best plane, which does not hold" : chosen->name;
}

e3sym_status given_vector(const char *name, const number_list *numbers, const subject_file *subject,
                          const double **vector, batch_job *job) {
    int dimensions = subject->shape->dimensions;
    *vector = numbers->count ? numbers->values : NULL;
    return *vector ? require_count(name, numbers->count, dimensions, dimensions, job) : E3SYM_OK;
}

void describe_side(const e3sym_repair *repair, char text[SIDE_TEXT]) {
    double rounded[3];
    for (int axis = 0; axis < 3; axis++)
        rounded[axis] = round(100 * repair->side[axis]) / 100 + 0;
    snprintf(text, SIDE_TEXT,
             repair->shape.dimensions == 2 ? "towards (%g, %g)" : "towards (%g, %g, %g)",
             rounded[0], rounded[1], rounded[2]);
}

const char *output_path(const batch_job *job) {
    return given.output ? given.output : given.overwrite ? job->path : NULL;
}

e3sym_status prepare_writing(e3sym_write_options *writing, const subject_file *subject,
                             batch_job *job) {
    e3sym_write_options_init(writing, sizeof *writing);
    writing->source = subject->file;
    writing->replace_source = given.overwrite;
    return output_path(job) ? e3sym_file_check_output(output_path(job), writing, &job->error)
                            : E3SYM_OK;
}

e3sym_status write_repair(const e3sym_repair *repair, e3sym_write_options *writing,
                          e3sym_losses *losses, batch_job *job) {
    writing->repair = repair;
    return e3sym_file_write(output_path(job), &repair->shape, writing, losses, &job->error);
}

void report_edit(const batch_job *job, const char *symmetry, const e3sym_losses *losses,
                 json_t *fields, const char *text, ...) {
    const char *path = output_path(job), *lost = losses && *losses->text ? losses->text : NULL;
    if (settings.json) {
        json_t *line = json_pack("{so ss so* so*}", "file", json_text(job->path), "symmetry",
                                 symmetry, "output", path ? json_text(path) : NULL, "lost",
                                 lost ? json_text(lost) : NULL);
        json_object_update_new(line, fields);
        print_json(job->out, line);
        return;
    }
    json_decref(fields);
    print_text(job->out, job->path);
    fprintf(job->out, ": %s\n  ", symmetry);
    va_list values;
    va_start(values, text);
    vfprintf(job->out, text, values);
    va_end(values);
    if (path) {
        fputs("\n  wrote ", job->out);
        print_text(job->out, path);
    }
    if (lost) {
        fputs("; not kept: ", job->out);
        print_text(job->out, lost);
    }
    fputc('\n', job->out);
}
