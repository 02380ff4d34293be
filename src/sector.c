#include "editing.h"
#include "verbs.h"

static void report(const e3sym_repair *repair, const char *symmetry, const e3sym_losses *losses,
                   const batch_job *job) {
    int dimensions = repair->shape.dimensions;
    json_t *matrices = json_array();
    for (size_t i = 0; i < repair->matrix_count; i++)
        json_array_append_new(
            matrices,
            json_matrix(repair->matrices + i * (size_t)((dimensions + 1) * (dimensions + 1)),
                        dimensions));
    char side[SIDE_TEXT];
    describe_side(repair, side);
    report_edit(job, symmetry, losses,
                json_pack("{ss sI so sI sI sI sI so}", "group", repair->group, "copies",
                          (json_int_t)repair->matrix_count, "side",
                          json_vector(repair->side, (size_t)dimensions), "points",
                          (json_int_t)repair->shape.point_count, "triangles",
                          (json_int_t)repair->shape.triangle_count, "cap_triangles",
                          (json_int_t)repair->added_triangles, "open_edges",
                          (json_int_t)repair->open_edges, "matrices", matrices),
                "1/%zu of the shape under %s, %s%s", repair->matrix_count, repair->group, side,
                !repair->shape.triangle_count ? ""
                : repair->open_edges          ? "; open, as the shape is"
                                              : "; closed");
}

static e3sym_status cut_one(void *context, subject_file *subject, batch_job *job) {
    const double *side;
    e3sym_write_options writing;
    chosen_symmetry chosen;
    e3sym_repair *repair;
    e3sym_losses losses = {0};
    TRY(given_vector("side", context, subject, &side, job));
    TRY(prepare_writing(&writing, subject, job));
    TRY(choose_exact_symmetry(&chosen, subject, job));
    TRY(e3sym_sector(subject->shape, &chosen.symmetry, side, &subject->options, &repair,
                     &job->error));
    e3sym_status status = write_repair(repair, &writing, &losses, job);
    if (status == E3SYM_OK)
        report(repair, name_used(&chosen, repair), &losses, job);
    e3sym_repair_free(repair);
    return status;
}

static int run(int argc, char **argv) {
    number_list side = {0};
    const option own[] = {
        {"side", "X,Y,Z", "a direction from the centre into the piece", .numbers = &side}, {0}};
    const option_group groups[] = {{"Options", own}, EDITING_GROUPS, {0}};
    operand_list files = parse_settings(&sector_verb, groups, argc, argv);
    return run_edit(&sector_verb, &(subject_task){.run = cut_one, .context = &side}, files,
                    OUTPUT_APART);
}

const verb sector_verb = {
    "sector", "FILE", "cut out the least piece whose copies make the shape",
    "Cuts the shape along its mirrors and round its axes, and caps the cuts, so that the piece of\n"
    "a closed mesh is closed. --group picks a larger piece: Cs gives a half, and C12 a twelfth.",
    run};
