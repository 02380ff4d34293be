#include "e3sym.h"
#include "editing.h"
#include "picture.h"
#include "rasters.h"
#include "verbs.h"

#include <stdlib.h>

typedef struct {
    int width, height;
    bool parts;
} picture_size;

enum {
    MOST_EXCEPTIONS = 32,
    MOST_GLYPHS = 15 /* of each kind: all the mirrors of an icosahedron, but not those of a gear */
};

/* Returns the new number of parts. */
static size_t add_glyphs(const e3sym_glyphs *glyphs, e3sym_part *parts, size_t count) {
    size_t first = count;
    for (const e3sym_glyph *glyph; (glyph = e3sym_glyphs_get(glyphs, count - first)); count++) {
        parts[count] = (e3sym_part){.name = glyph->name, .shape = &glyph->shape};
        for (int channel = 0; channel < 4; channel++)
            parts[count].color[channel] = (float)glyph->color[channel] / UINT8_MAX;
    }
    return count;
}

static e3sym_status write_scene(const subject_file *subject, batch_job *job) {
    e3sym_glyphs *symmetries, *exceptions;
    TRY(e3sym_glyphs_create(subject->shape, subject->result, MOST_GLYPHS, &subject->options,
                            &symmetries, &job->error));
    e3sym_status status =
        e3sym_exception_glyphs_create(subject->shape, subject->result, MOST_EXCEPTIONS,
                                      &subject->options, &exceptions, &job->error);
    e3sym_part parts[1 + 2 * MOST_GLYPHS + MOST_EXCEPTIONS] = {
        {"shape", subject->shape, {0.84F, 0.82F, 0.78F, 1}}};
    size_t count = add_glyphs(exceptions, parts, add_glyphs(symmetries, parts, 1));
    if (status == E3SYM_OK)
        status = e3sym_scene_write(output_path(job), parts, count, &job->error);
    e3sym_glyphs_free(symmetries);
    e3sym_glyphs_free(exceptions);
    return status;
}

/* The symmetry does not need the texture, so a picture goes without one that cannot be read. */
static void read_paint(subject_file *subject) {
    e3sym_error error;
    if (!subject->paint && e3sym_file_paint(subject->file, &subject->paint, &error) != E3SYM_OK)
        print_error(error.message);
    subject->options.paint = subject->paint;
}

static e3sym_status write_scene_of_parts(const e3sym_parts *parts, const subject_file *subject,
                                         batch_job *job) {
    e3sym_shape shape = *subject->shape;
    uint8_t *colors = needed(malloc(3 * shape.point_count));
    shape.colors = colors;
    e3sym_status status = e3sym_parts_colors(parts, colors, &job->error);
    if (status == E3SYM_OK)
        status = e3sym_scene_write(output_path(job), &(e3sym_part){"parts", &shape, {1, 1, 1, 1}},
                                   1, &job->error);
    free(colors);
    return status;
}

static e3sym_status view_parts(const picture_size *size, bool scene, const subject_file *subject,
                               batch_job *job) {
    e3sym_parts *parts;
    TRY(e3sym_parts_create(subject->shape, &subject->options, &parts, &job->error));
    e3sym_status status =
        scene ? write_scene_of_parts(parts, subject, job)
              : write_picture(subject->shape, parts, subject, size->width, size->height, job);
    const e3sym_parts_info *info = e3sym_parts_get_info(parts);
    if (status == E3SYM_OK)
        report_edit(job, "parts", NULL, json_object(), "parts: %zu, patterns: %zu",
                    info->part_count, info->pattern_count);
    e3sym_parts_free(parts);
    return status;
}

static e3sym_status view_one(void *context, subject_file *subject, batch_job *job) {
    const picture_size *size = context;
    if (subject->raster_file)
        return view_raster(subject, size->width, size->height, job);
    bool scene = has_extension(output_path(job), ".glb");
    if (!scene && !has_extension(output_path(job), ".png"))
        return fail_job(job, E3SYM_ERROR_FORMAT, "%s must end in .png or .glb", output_path(job));
    if (size->parts)
        return view_parts(size, scene, subject, job);
    TRY(detect_subject(subject, job));
    if (!scene)
        read_paint(subject);
    TRY(scene ? write_scene(subject, job)
              : write_picture(subject->shape, NULL, subject, size->width, size->height, job));
    const e3sym_summary *summary = e3sym_result_summary(subject->result);
    const e3sym_overall *overall = e3sym_result_overall(subject->result);
    report_edit(job, summary->group, NULL, json_object(),
                "overall: %s, planes: %zu, axes: %zu, exceptions: %zu", overall->group,
                summary->plane_count, summary->axis_count, overall->exception_count);
    return E3SYM_OK;
}

static int run(int argc, char **argv) {
    picture_size size = {0};
    const option own[] = {
        {"width", "PIXELS", "of a picture (default: 1800, or 800 in 2D)", .integer = &size.width},
        {"height", "PIXELS", "more than half the width shows one side only",
         .integer = &size.height},
        {"parts", NULL, "colour the parts and draw their patterns, in place of the symmetries",
         .flag = &size.parts},
        {0}};
    const option_group groups[] = {{"Options", own}, {NULL, output_options}, DETECTION_GROUPS, {0}};
    operand_list files = parse_settings(&view_verb, groups, argc, argv);
    if (size.width > E3SYM_MAX_PICTURE_SIDE || size.height > E3SYM_MAX_PICTURE_SIDE)
        usage_error(&view_verb, "a picture's side is at most %d pixels", E3SYM_MAX_PICTURE_SIDE);
    subject_task task = {
        .run = view_one, .context = &size, .skip = E3SYM_SKIP_ATTRIBUTES, .takes_rasters = true};
    return run_edit(&view_verb, &task, files, OUTPUT_NEEDED);
}

const verb view_verb = {
    "view", "FILE", "draw the shape with its planes and axes",
    "With -o out.png it draws the shape from a corner, the front and the top, with up to three\n"
    "planes and axes, and a ring round each exception. A plane that does not hold for all of the\n"
    "data is amber. With -o out.glb it writes a scene.",
    run};
