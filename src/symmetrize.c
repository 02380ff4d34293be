#include "editing.h"
#include "rasters.h"
#include "verbs.h"

typedef struct {
    bool keep_side, move_only;
    number_list side;
} request;

static void report(const e3sym_repair *repair, const request *asked, const char *symmetry,
                   const e3sym_losses *losses, const batch_job *job) {
    bool copied = repair->side[0] != 0 || repair->side[1] != 0 || repair->side[2] != 0;
    char side[SIDE_TEXT], how[256] = "their order and any faces are kept";
    describe_side(repair, side);
    if (copied)
        snprintf(how, sizeof how,
                 repair->only_moved ? "the side %s was kept, as are their order and any faces"
                 : asked->keep_side ? "the side %s was cut out and copied"
                                    : "they did not pair up, so the mean's side %s was cut out and "
                                      "copied (--move-only keeps the vertices and faces)",
                 side);
    report_edit(
        job, symmetry, losses,
        json_pack("{sb so so* sI sI sI}", "only_moved", repair->only_moved, "largest_move",
                  json_number(repair->largest_move), "side",
                  copied ? json_vector(repair->side, (size_t)repair->shape.dimensions) : NULL,
                  "points", (json_int_t)repair->shape.point_count, "triangles",
                  (json_int_t)repair->shape.triangle_count, "open_edges",
                  (json_int_t)repair->open_edges),
        "points moved by at most %.4g; %s", repair->largest_move, how);
}

static e3sym_status symmetrize_one(void *context, subject_file *subject, batch_job *job) {
    const request *asked = context;
    const double *side;
    TRY(given_vector("side", &asked->side, subject, &side, job));
    e3sym_write_options writing;
    chosen_symmetry chosen;
    e3sym_repair *repair;
    e3sym_losses losses = {0};
    e3sym_blend blend = asked->keep_side   ? E3SYM_BLEND_KEEP_SIDE
                        : asked->move_only ? E3SYM_BLEND_MOVE_ONLY
                                           : E3SYM_BLEND_AVERAGE;
    if (subject->raster_file)
        return symmetrize_raster(subject, blend, asked->side.count ? asked->side.values : NULL,
                                 job);
    TRY(prepare_writing(&writing, subject, job));
    TRY(choose_exact_symmetry(&chosen, subject, job));
    TRY(e3sym_symmetrize(subject->shape, &chosen.symmetry, blend, side, &subject->options, &repair,
                         &job->error));
    e3sym_status status = write_repair(repair, &writing, &losses, job);
    if (status == E3SYM_OK)
        report(repair, asked, name_used(&chosen, repair), &losses, job);
    e3sym_repair_free(repair);
    return status;
}

static int run(int argc, char **argv) {
    request asked = {0};
    const option own[] = {
        {"keep-side", NULL, "copy the most complete side, and do not average",
         .flag = &asked.keep_side},
        {"side", "X,Y,Z", "the direction of the side to keep; implies --keep-side",
         .numbers = &asked.side},
        {"move-only", NULL, "average, and keep the vertices and faces even if inexact",
         .flag = &asked.move_only},
        {0}};
    const option_group groups[] = {{"Options", own}, EDITING_GROUPS, {0}};
    operand_list files = parse_settings(&symmetrize_verb, groups, argc, argv);
    asked.keep_side |= asked.side.count > 0;
    if (asked.keep_side && asked.move_only)
        usage_error(&symmetrize_verb, "--move-only averages, so it cannot keep a side");
    return run_edit(
        &symmetrize_verb,
        &(subject_task){.run = symmetrize_one, .context = &asked, .takes_rasters = true}, files,
        OUTPUT_NEEDED);
}

const verb symmetrize_verb = {
    "symmetrize", "FILE...", "make a nearly symmetric shape exactly so",
    "Replaces the shape by the mean of its symmetric copies, or by copies of one side. Vertices\n"
    "that pair up only move. Otherwise one side is cut out and copied, as no other way is exact.",
    run};
