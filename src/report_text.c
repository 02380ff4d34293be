#include "report.h"

enum {
    MOST_LISTED = 6, /* planes or axes; a gear has a hundred */
    MOST_NEAR_MISSES = 3
};

const char *operation_name(e3sym_operation operation) {
    static const char *const names[] = {"identity", "mirror", "rotation", "rotoreflection",
                                        "inversion"};
    return names[operation];
}

const char *exception_name(e3sym_exception_kind kind) {
    static const char *const names[] = {"feature", "extra", "ground", "missing"};
    return names[kind];
}

const char *kind_name(e3sym_kind kind) {
    static const char *const names[] = {"auto", "surface", "discrete", "picture", "volume"};
    return names[kind];
}

void print_fit(FILE *out, const e3sym_fit *fit, bool partial) {
    fprintf(out, "rms %.2f%%, %.0f%% matched", 100 * fit->rms, 100 * fit->matched);
    if (partial)
        fprintf(out, ", confidence %.2f", fit->confidence);
    if (!fit->holds && !partial)
        fprintf(out, ", needs --tolerance %.3g%%", 100.5 * fit->tolerance); /* rounded up */
    fputc('\n', out);
}

void print_plane(FILE *out, const double *normal, double offset, const e3sym_cloud_info *cloud) {
    fputs("normal ", out);
    print_vector(out, normal, cloud->dimensions, 1);
    fputs(", offset ", out);
    print_rounded(out, offset, cloud->diameter);
}

static void print_label(FILE *out, const char *name, size_t index) {
    char label[32];
    snprintf(label, sizeof label, "%s %zu", name, index + 1);
    fprintf(out, "  %-12s", label);
}

static void print_order(FILE *out, int order) {
    if (order)
        fprintf(out, "%d-fold", order);
    else
        fputs("continuous", out);
}

static void print_element(FILE *out, const e3sym_element *element, const e3sym_cloud_info *cloud) {
    bool turns = element->operation == E3SYM_ROTATION || element->operation == E3SYM_ROTOREFLECTION;
    if (turns) {
        print_order(out, element->order);
        fputc(' ', out);
    }
    fputs(operation_name(element->operation), out);
    if (element->operation == E3SYM_MIRROR || (turns && cloud->dimensions == 3)) {
        fputs(turns ? " about " : " with normal ", out);
        print_vector(out, element->direction, cloud->dimensions, 1);
    }
}

static void print_heading(FILE *out, const char *path, const subject_file *detected) {
    const e3sym_summary *summary = e3sym_result_summary(detected->result);
    const e3sym_cloud_info *cloud = &summary->cloud;
    print_text(out, path);
    fprintf(out, ": %s%s\n  %-12s", summary->group, summary->order == 1 ? " (no symmetry)" : "",
            "shape");
    if (cloud->triangles)
        fprintf(out, "%zu triangles", cloud->triangles);
    else if (cloud->kind >= E3SYM_KIND_PICTURE)
        fprintf(out, "%zu %s", cloud->points, cloud->dimensions == 2 ? "pixels" : "voxels");
    else
        fprintf(out, "%zu %s points", cloud->points, kind_name(cloud->kind));
    if (cloud->skipped)
        fprintf(out, " (%zu points skipped as not finite)", cloud->skipped);
    fprintf(out, ", diameter %.6g, tolerance %.3g%%\n  %-12s", cloud->diameter,
            100 * summary->tolerance, "centre");
    print_vector(out, summary->center, cloud->dimensions, cloud->diameter);
    fputs(summary->inversion ? ", a centre of inversion\n" : "\n", out);
}

static void print_remainder(FILE *out, size_t count, const char *things) {
    if (count > MOST_LISTED)
        fprintf(out, "  %-12sand %zu more %s, which --json lists\n", "", count - MOST_LISTED,
                things);
}

static void print_planes(FILE *out, const subject_file *detected, const e3sym_summary *summary) {
    for (size_t i = 0; i < summary->plane_count && i < MOST_LISTED; i++) {
        const e3sym_plane *plane = e3sym_result_plane(detected->result, i);
        print_label(out, "plane", i);
        print_plane(out, plane->normal, plane->offset, &summary->cloud);
        fputs(plane->fit.holds ? "; " : "; does not hold: ", out);
        print_fit(out, &plane->fit, detected->options.partial);
    }
    print_remainder(out, summary->plane_count, "planes");
}

static void print_axes(FILE *out, const subject_file *detected, const e3sym_summary *summary) {
    for (size_t i = 0; i < summary->axis_count && i < MOST_LISTED; i++) {
        const e3sym_axis *axis = e3sym_result_axis(detected->result, i);
        print_label(out, "axis", i);
        print_order(out, axis->order);
        if (summary->cloud.dimensions == 3) {
            fputs(" about ", out);
            print_vector(out, axis->direction, 3, 1);
        }
        fputs("; ", out);
        print_fit(out, &axis->fit, detected->options.partial);
    }
    print_remainder(out, summary->axis_count, "axes");
}

static void print_near_misses(FILE *out, const subject_file *detected,
                              const e3sym_summary *summary) {
    for (size_t i = 0; i < summary->near_count && i < MOST_NEAR_MISSES; i++) {
        const e3sym_near *miss = e3sym_result_near(detected->result, i);
        print_label(out, "near miss", i);
        print_element(out, &miss->element, &summary->cloud);
        fputs("; ", out);
        print_fit(out, &miss->fit, detected->options.partial);
    }
}

static void print_extras(FILE *out, const e3sym_result *result, report_extras extras) {
    const e3sym_summary *summary = e3sym_result_summary(result);
    for (size_t i = 0; extras.elements && i < summary->element_count; i++) {
        const e3sym_element *element = e3sym_result_element(result, i);
        print_label(out, "element", i);
        print_element(out, element, &summary->cloud);
        fputc('\n', out);
        print_matrix(out, element->matrix, summary->cloud.dimensions, summary->cloud.diameter);
    }
    if (extras.spectrum && summary->eigenvalue_count) {
        fprintf(out, "  %-12s", "spectrum");
        for (size_t i = 0; i < summary->eigenvalue_count; i++)
            fprintf(out, "%.4g%s", summary->eigenvalues[i],
                    i + 1 == summary->eigengap ? " | " : " ");
        fputc('\n', out);
    }
    for (size_t i = 0; extras.alignments && i < summary->alignment_count; i++) {
        const e3sym_alignment *alignment = e3sym_result_alignment(result, i);
        print_label(out, "alignment", i);
        if (alignment->is_false)
            fputs("false", out);
        else
            print_element(out, &alignment->element, &summary->cloud);
        fprintf(out, "; eigenvalue %.4g, %zu pairs\n", alignment->eigenvalue,
                alignment->pair_count);
    }
    if ((extras.spectrum || extras.alignments) && !summary->eigenvalue_count)
        fputs("  The spectral method was not needed here; --method spectral runs it.\n", out);
}

void print_result(FILE *out, const char *path, const subject_file *detected, report_extras extras) {
    const e3sym_summary *summary = e3sym_result_summary(detected->result);
    print_heading(out, path, detected);
    print_planes(out, detected, summary);
    print_axes(out, detected, summary);
    print_near_misses(out, detected, summary);
    print_extras(out, detected->result, extras);
    if (summary->incomplete)
        fputs("  The shape looks incomplete. With --partial, what is missing does not count.\n",
              out);
}
