#include "base/os.h"
#include "e3sym.h"
#include "editing.h"
#include "report.h"
#include "verbs.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_LINES = 40 /* of designs, and of patterns, in the text report */
};

static const char *const pattern_kinds[] = {"ring", "row", "screw"};

static json_t *part_as_json(const e3sym_body *body) {
    static const char *const kept[] = {"diameter", "group", "overall", "planes", "axes"};
    json_t *whole = result_as_json("", &(subject_file){.result = (e3sym_result *)body->result},
                                   (report_extras){0});
    json_t *part = json_pack("{so}", "center", json_vector(body->center, 3));
    for (size_t i = 0; i < sizeof kept / sizeof *kept; i++)
        json_object_set(part, kept[i], json_object_get(whole, kept[i]));
    json_decref(whole);
    json_object_update_new(part, json_pack("{sI sb so sI sI}", "design", (json_int_t)body->design,
                                           "mirrored", body->mirrored, "transform",
                                           json_matrix(body->transform, 3), "points",
                                           (json_int_t)body->shape.point_count, "triangles",
                                           (json_int_t)body->shape.triangle_count));
    return part;
}

static const char *hand_of(const e3sym_pattern *pattern) {
    return !pattern->hand ? NULL : pattern->hand > 0 ? "right" : "left";
}

static json_t *pattern_as_json(const e3sym_pattern *pattern, const char *members) {
    json_t *list = members ? json_array() : NULL;
    for (size_t i = 0; list && i < pattern->member_count; i++)
        json_array_append_new(list, json_integer(pattern->members[i]));
    return json_pack("{ss sI so so si so ss? so so so so*}", "kind", pattern_kinds[pattern->kind],
                     "part", (json_int_t)pattern->part, "direction",
                     json_vector(pattern->direction, 3), "point", json_vector(pattern->point, 3),
                     "count", pattern->count, "step", json_number(pattern->step), "hand",
                     hand_of(pattern), "twist", json_number(pattern->twist), "radius",
                     json_number(pattern->radius), "share", json_number(pattern->share),
                     members ? members : "", list);
}

static json_t *parts_as_json(const e3sym_parts *parts, const char *path, const char *members) {
    const e3sym_parts_info *info = e3sym_parts_get_info(parts);
    json_t *bodies = json_array(), *patterns = json_array();
    for (size_t i = 0; i < info->part_count; i++)
        json_array_append_new(bodies, part_as_json(e3sym_parts_body(parts, i)));
    for (size_t i = 0; i < info->pattern_count; i++)
        json_array_append_new(patterns, pattern_as_json(e3sym_parts_pattern(parts, i), members));
    json_t *ground = info->has_ground ? json_pack("{so so}", "normal", json_vector(info->ground, 3),
                                                  "offset", json_number(info->ground[3]))
                                      : json_null();
    return json_pack("{so so so so}", "file", json_text(path), "ground", ground, "parts", bodies,
                     "patterns", patterns);
}

static void print_design(FILE *out, const e3sym_parts *parts, size_t first) {
    const e3sym_body *body = e3sym_parts_body(parts, first), *other;
    const e3sym_summary *summary = e3sym_result_summary(body->result);
    const e3sym_overall *overall = e3sym_result_overall(body->result);
    size_t copies[2] = {0, 0};
    for (size_t i = first + 1; (other = e3sym_parts_body(parts, i)); i++)
        copies[other->mirrored] += other->design == body->design;
    fprintf(out, "  part %zu: %s", first, summary->group);
    if (strcmp(summary->group, overall->group) != 0)
        fprintf(out, ", %s overall", overall->group);
    fprintf(out, ", %.4g across, at ", summary->cloud.diameter);
    print_vector(out, body->center, 3, 100 * summary->cloud.diameter);
    if (copies[0])
        fprintf(out, "; %zu cop%s", copies[0], copies[0] > 1 ? "ies" : "y");
    if (copies[1])
        fprintf(out, "; %zu mirror image%s", copies[1], copies[1] > 1 ? "s" : "");
    fputc('\n', out);
}

static void print_pattern(FILE *out, const e3sym_pattern *pattern, double diameter) {
    if (pattern->kind == E3SYM_PATTERN_RING)
        fprintf(out, "  ring of %d, radius %.4g,", pattern->count, pattern->radius);
    else if (pattern->kind == E3SYM_PATTERN_ROW)
        fprintf(out, "  row of %d, %.5g apart,", pattern->count, pattern->step);
    else if (pattern->twist > 0)
        fprintf(out, "  %s-hand screw of %d subunits, %.4g a turn (twist %.5g degrees, rise %.4g),",
                hand_of(pattern), pattern->count, pattern->step, pattern->twist * 45 / atan(1),
                pattern->step * pattern->twist / (8 * atan(1)));
    else
        fprintf(out, "  %s-hand screw of %d turns, %.4g a turn,", hand_of(pattern), pattern->count,
                pattern->step);
    fprintf(out, " on part %zu, at ", pattern->part);
    print_vector(out, pattern->point, 3, 100 * diameter);
    fputs(" along ", out);
    print_vector(out, pattern->direction, 3, 100);
    fputc('\n', out);
}

static void print_parts(FILE *out, const e3sym_parts *parts, const char *path) {
    const e3sym_parts_info *info = e3sym_parts_get_info(parts);
    print_text(out, path);
    fprintf(out, ": %zu part%s", info->part_count, info->part_count == 1 ? "" : "s");
    if (info->design_count < info->part_count)
        fprintf(out, " of %zu design%s", info->design_count, info->design_count == 1 ? "" : "s");
    fputs(info->has_ground ? ", on the ground\n" : "\n", out);
    for (size_t i = 0, designs = 0; i < info->part_count && designs < MOST_LINES; i++)
        if (e3sym_parts_body(parts, i)->design == designs) {
            print_design(out, parts, i);
            designs++;
        }
    for (size_t i = 0; i < info->pattern_count && i < MOST_LINES; i++) {
        const e3sym_pattern *pattern = e3sym_parts_pattern(parts, i);
        print_pattern(
            out, pattern,
            e3sym_result_summary(e3sym_parts_body(parts, pattern->part)->result)->cloud.diameter);
    }
    if (info->design_count > MOST_LINES || info->pattern_count > MOST_LINES)
        fputs("  and more, which --json lists\n", out);
}

/* As the source's point of each of its own, for what the source has beside its shape. */
static e3sym_status write_each_part(const e3sym_parts *parts, const subject_file *subject,
                                    batch_job *job) {
    const char *path = output_path(job), *dot = strrchr(e3_base_name(path), '.');
    size_t room = strlen(path) + 32, stem = dot ? (size_t)(dot - path) : strlen(path);
    char *name = needed(malloc(room));
    e3sym_write_options writing;
    e3sym_write_options_init(&writing, sizeof writing);
    writing.source = subject->file;
    e3sym_status status = E3SYM_OK;
    const e3sym_body *body;
    for (size_t i = 0; status == E3SYM_OK && (body = e3sym_parts_body(parts, i)); i++) {
        snprintf(name, room, "%.*s-%zu%s", (int)stem, path, i, path + stem);
        writing.origins = body->sources;
        status = e3sym_file_write(name, &body->shape, &writing, NULL, &job->error);
    }
    free(name);
    return status;
}

static e3sym_status write_labels(const e3sym_parts *parts, const subject_file *subject,
                                 batch_job *job) {
    const e3sym_parts_info *info = e3sym_parts_get_info(parts);
    double *labels = needed(calloc(info->point_count + 1, sizeof *labels));
    for (size_t i = 0; i < info->point_count; i++)
        labels[i] = info->labels[i];
    e3sym_write_options writing;
    e3sym_write_options_init(&writing, sizeof writing);
    writing.source = subject->file;
    writing.property_name = "part";
    writing.property = labels;
    e3sym_losses losses;
    e3sym_status status =
        has_extension(output_path(job), ".ply") || has_extension(output_path(job), ".csv")
            ? e3sym_file_write(output_path(job), subject->shape, &writing, &losses, &job->error)
            : fail_job(job, E3SYM_ERROR_FORMAT,
                       "%s must end in .ply or .csv to hold a label for each point",
                       output_path(job));
    free(labels);
    return status;
}

typedef struct {
    bool point_labels, members;
} request;

static e3sym_status split_one(void *context, subject_file *subject, batch_job *job) {
    const request *asked = context;
    e3sym_parts *parts;
    TRY(e3sym_parts_create(subject->shape, &subject->options, &parts, &job->error));
    e3sym_status status = !output_path(job)     ? E3SYM_OK
                          : asked->point_labels ? write_labels(parts, subject, job)
                                                : write_each_part(parts, subject, job);
    const char *members = subject->shape->triangle_count ? "triangles" : "points";
    if (status == E3SYM_OK && settings.json)
        print_json(job->out, parts_as_json(parts, job->path, asked->members ? members : NULL));
    else if (status == E3SYM_OK)
        print_parts(job->out, parts, job->path);
    e3sym_parts_free(parts);
    return status;
}

static int run(int argc, char **argv) {
    request asked = {0};
    const option own[] = {{"point-labels", NULL,
                           "with -o, write one file that gives each point's part",
                           .flag = &asked.point_labels},
                          {"members", NULL, "with --json, list each pattern's triangles or points",
                           .flag = &asked.members},
                          {0}};
    const option_group groups[] = {{"Options", own},
                                   {NULL, output_options},
                                   {NULL, upright_options},
                                   {NULL, json_options},
                                   {NULL, thread_options},
                                   {"Detection", matching_options},
                                   {"Reading", reading_options},
                                   {0}};
    operand_list files = parse_settings(&parts_verb, groups, argc, argv);
    subject_task task = {.run = split_one, .context = &asked};
    return run_edit(&parts_verb, &task, files, OUTPUT_OPTIONAL);
}

const verb parts_verb = {
    "parts", "FILE...", "split a scene into parts, and find their copies and patterns",
    "Takes away the ground, gives each body its own group, and says which are copies or mirror\n"
    "images. Within a body it lists rings, rows and screws. -o out.ply writes out-0.ply and so on.",
    run};
