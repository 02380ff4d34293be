/* One row a file, with its first plane and its first axis. */
#include "report.h"

void print_csv_header(FILE *out) {
    fputs("file,group,diameter,tolerance,center_x,center_y,center_z,mirrors,axes,"
          "normal_x,normal_y,normal_z,offset,rms,holds,confidence,"
          "axis_x,axis_y,axis_z,axis_order,incomplete,"
          "symmetry_number,overall,overall_confidence,asymmetry,exceptions,error\n",
          out);
}

/* Three cells, blank past `count`. */
static void print_cells(FILE *out, const double *values, int count) {
    for (int i = 0; i < 3; i++)
        if (i < count)
            fprintf(out, ",%.15g", values[i] + 0.0);
        else
            fputc(',', out);
}

void print_result_as_csv(FILE *out, const char *path, const subject_file *detected) {
    const e3sym_summary *summary = e3sym_result_summary(detected->result);
    const e3sym_plane *plane = e3sym_result_plane(detected->result, 0);
    const e3sym_axis *axis = e3sym_result_axis(detected->result, 0);
    int dimensions = summary->cloud.dimensions;
    size_t mirrors = 0;
    for (size_t i = 0; i < summary->plane_count; i++)
        mirrors += e3sym_result_plane(detected->result, i)->fit.holds != 0;

    print_csv_text(out, path);
    fprintf(out, ",%s,%.15g,%.6g", summary->group, summary->cloud.diameter, summary->tolerance);
    print_cells(out, summary->center, dimensions);
    fprintf(out, ",%zu,%zu", mirrors, summary->axis_count);
    if (plane) {
        print_cells(out, plane->normal, dimensions);
        fprintf(out, ",%.15g,%.6g,%d,%.6g", plane->offset + 0.0, plane->fit.rms, plane->fit.holds,
                plane->fit.confidence);
    } else {
        fputs(",,,,,,,", out);
    }
    if (axis) {
        print_cells(out, axis->direction, dimensions == 3 ? 3 : 0);
        fprintf(out, ",%d", axis->order);
    } else {
        fputs(",,,,", out);
    }
    const e3sym_overall *overall = e3sym_result_overall(detected->result);
    fprintf(out, ",%d,%zu,%s,%.6g,%.6g,%zu,\n", summary->incomplete, summary->symmetry_number,
            overall->group, overall->confidence, overall->asymmetry, overall->exception_count);
}
