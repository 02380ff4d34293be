#include "report.h"

#include <math.h>
#include <string.h>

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

void print_fit(FILE *out, const e3sym_fit *fit) {
    /* What has a feature is never "100% matched". */
    double matched =
        fit->holds ? round(100 * fit->matched) : fmin(floor(1000 * fit->matched), 999) / 10;
    fprintf(out, "rms %.2f%%, %g%% matched", 100 * fit->rms, matched);
    if (fit->confidence > 0 && fit->confidence < 1)
        fprintf(out, ", confidence %.2f", fit->confidence);
    if (!fit->holds && fit->tolerance < 1)
        fprintf(out, ", needs --tolerance %.3g%%", 100.5 * fit->tolerance); /* rounded up */
    fputc('\n', out);
}

/* Rounding a normal turns the plane about the origin, so a shape far from there needs more digits.
 */
void print_plane(FILE *out, const double *normal, double offset, const double *place,
                 const e3sym_cloud_info *cloud) {
    double distance = cloud->diameter;
    for (int i = 0; i < cloud->dimensions; i++)
        distance = fmax(distance, fabs(place[i]));
    fputs("normal ", out);
    print_vector(out, normal, cloud->dimensions, cloud->diameter / distance);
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

/* One phrase for the exceptions of a kind, with the place of the largest. */
static void print_exceptions_of(FILE *out, const e3sym_result *result, e3sym_exception_kind kind) {
    static const char *const one[] = {" but for 1 feature at ", "; something extra is near ",
                                      "; the ground is near ", "; a part is missing near "};
    static const char *const many[] = {" but for %zu features, the largest at ",
                                       "; %zu things are extra, the largest near ",
                                       "; the ground is in %zu pieces, the largest near ",
                                       "; %zu parts are missing, the largest near "};
    const e3sym_cloud_info *cloud = &e3sym_result_summary(result)->cloud;
    const e3sym_exception *largest = NULL;
    size_t count = 0;
    for (size_t i = e3sym_result_overall(result)->exception_count; i-- > 0;)
        if (e3sym_result_exception(result, i)->kind == kind) {
            largest = e3sym_result_exception(result, i);
            count++;
        }
    if (!largest)
        return;
    fprintf(out, count == 1 ? one[kind] : many[kind], count);
    print_vector(out, largest->center, cloud->dimensions, 1e3 * cloud->diameter);
}

static void print_answers(FILE *out, const e3sym_result *result) {
    const e3sym_summary *summary = e3sym_result_summary(result);
    const e3sym_overall *overall = e3sym_result_overall(result);
    const e3sym_plane *best = e3sym_result_plane(result, 0);
    bool same = !strcmp(summary->group, overall->group);
    if (same) {
        bool local =
            summary->cloud.kind == E3SYM_KIND_PICTURE && summary->plane_count + summary->axis_count;
        fputs(summary->group, out);
        fputs(summary->order != 1 ? ""
              : local             ? "; parts of it are symmetric"
              : best              ? " (only a rough mirror)"
                                  : " (no symmetry)",
              out);
    } else if (overall->asymmetry == 0 && overall->exception_count) {
        fprintf(out, "%s; %s", summary->group, overall->group);
    } else {
        fprintf(out, "%s%s%s overall, within %.2g%%", summary->order == 1 ? "" : summary->group,
                summary->order == 1 ? "" : "; ", overall->group, 100 * overall->asymmetry);
    }
    for (int kind = E3SYM_EXCEPTION_FEATURE; kind <= E3SYM_EXCEPTION_MISSING; kind++)
        print_exceptions_of(out, result, (e3sym_exception_kind)kind);
}

static void print_heading(FILE *out, const char *path, const subject_file *detected) {
    const e3sym_summary *summary = e3sym_result_summary(detected->result);
    const e3sym_cloud_info *cloud = &summary->cloud;
    print_text(out, path);
    fputs(": ", out);
    print_answers(out, detected->result);
    fprintf(out, "\n  %-12s", "shape");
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
    if (cloud->kind == E3SYM_KIND_DISCRETE && summary->symmetry_number)
        fprintf(out, "  %-12ssymmetry number %zu\n", "rotations", summary->symmetry_number);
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
        print_plane(out, plane->normal, plane->offset, summary->center, &summary->cloud);
        for (int end = 0; end < 2 && summary->cloud.kind == E3SYM_KIND_PICTURE; end++) {
            fputs(end ? " to " : ", from ", out);
            print_vector(out, plane->ends[end], 2, 1e3 * summary->cloud.diameter);
        }
        fputs(plane->fit.holds ? "; " : "; does not hold: ", out);
        print_fit(out, &plane->fit);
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
        if (axis->radius > 0) {
            fputs(" about ", out);
            print_vector(out, axis->point, 2, 1e3 * summary->cloud.diameter);
            fprintf(out, ", radius %.4g", axis->radius);
        }
        fputs(axis->fit.holds ? "; " : "; does not hold: ", out);
        print_fit(out, &axis->fit);
    }
    print_remainder(out, summary->axis_count, "axes");
}

static void print_exceptions(FILE *out, const e3sym_result *result, const e3sym_cloud_info *cloud) {
    size_t count = e3sym_result_overall(result)->exception_count;
    for (size_t i = 0; i < count && i < MOST_LISTED; i++) {
        const e3sym_exception *exception = e3sym_result_exception(result, i);
        print_label(out, "exception", i);
        fprintf(out, "%s at ", exception_name(exception->kind));
        print_vector(out, exception->center, cloud->dimensions, 1e2 * cloud->diameter);
        fprintf(out, ", radius %.3g, depth %.3g, share %.2g%%\n", exception->radius,
                exception->depth, 100 * exception->share);
    }
    print_remainder(out, count, "exceptions");
}

static void print_near_misses(FILE *out, const subject_file *detected,
                              const e3sym_summary *summary) {
    for (size_t i = 0; i < summary->near_count && i < MOST_NEAR_MISSES; i++) {
        const e3sym_near *miss = e3sym_result_near(detected->result, i);
        print_label(out, "near miss", i);
        print_element(out, &miss->element, &summary->cloud);
        fputs("; ", out);
        print_fit(out, &miss->fit);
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
    print_exceptions(out, detected->result, &summary->cloud);
    print_near_misses(out, detected, summary);
    print_extras(out, detected->result, extras);
}
