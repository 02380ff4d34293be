#include "editing.h"
#include "picture.h"
#include "verbs.h"

typedef struct {
    int width, height;
} picture_size;

enum {
    MOST_GLYPHS = 15 /* of each kind: all the mirrors of an icosahedron, but not those of a gear */
};

static e3sym_status write_scene(const subject_file *subject, batch_job *job) {
    e3sym_glyphs *glyphs;
    TRY(e3sym_glyphs_create(subject->shape, subject->result, MOST_GLYPHS, &subject->options,
                            &glyphs, &job->error));
    e3sym_part parts[1 + 2 * MOST_GLYPHS] = {{"shape", subject->shape, {0.84F, 0.82F, 0.78F, 1}}};
    size_t count = 1;
    for (const e3sym_glyph *glyph; (glyph = e3sym_glyphs_get(glyphs, count - 1)); count++) {
        parts[count] = (e3sym_part){.name = glyph->name, .shape = &glyph->shape};
        for (int channel = 0; channel < 4; channel++)
            parts[count].color[channel] = (float)glyph->color[channel] / UINT8_MAX;
    }
    e3sym_status status = e3sym_scene_write(output_path(job), parts, count, &job->error);
    e3sym_glyphs_free(glyphs);
    return status;
}

static e3sym_status view_one(void *context, subject_file *subject, batch_job *job) {
    const picture_size *size = context;
    bool scene = has_extension(output_path(job), ".glb");
    if (!scene && !has_extension(output_path(job), ".png"))
        return fail_job(job, E3SYM_ERROR_FORMAT, "%s must end in .png or .glb", output_path(job));
    TRY(detect_subject(subject, job));
    TRY(scene ? write_scene(subject, job)
              : write_picture(subject->shape, subject, size->width, size->height, job));
    const e3sym_summary *summary = e3sym_result_summary(subject->result);
    report_edit(job, summary->group, NULL, json_object(), "planes: %zu, axes: %zu",
                summary->plane_count, summary->axis_count);
    return E3SYM_OK;
}

static int run(int argc, char **argv) {
    picture_size size = {0};
    const option own[] = {
        {"width", "PIXELS", "of a picture (default: 1800, or 800 in 2D)", .integer = &size.width},
        {"height", "PIXELS", "more than half the width shows one side only",
         .integer = &size.height},
        {0}};
    const option_group groups[] = {{"Options", own}, {NULL, output_options}, DETECTION_GROUPS, {0}};
    operand_list files = parse_settings(&view_verb, groups, argc, argv);
    if (size.width > E3SYM_MAX_PICTURE_SIDE || size.height > E3SYM_MAX_PICTURE_SIDE)
        usage_error(&view_verb, "a picture's side is at most %d pixels", E3SYM_MAX_PICTURE_SIDE);
    subject_task task = {.run = view_one, .context = &size, .skip = E3SYM_SKIP_ATTRIBUTES};
    return run_edit(&view_verb, &task, files, OUTPUT_NEEDED);
}

const verb view_verb = {
    "view", "FILE", "draw the shape with its planes and axes",
    "With -o out.png it draws the shape from a corner, the front and the top, with up to three\n"
    "planes and axes. A plane that does not hold is amber. With -o out.glb it writes a scene.",
    run};
