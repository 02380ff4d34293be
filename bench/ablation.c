/* The paper's ablations, on generated shapes that training has not seen: its pipeline alone, with
 * one thing changed in each row. docs/training.md has the table. */
#include "e3sym.h"
#include "samples/parts.h"
#include "support/detect.h"
#include "support/forms.h"
#include "support/require.h"

#include <string.h>

enum {
    SHAPES = 64,
    MOST_PLANES = 64,
    SPARSE = 0,
    CUT,
    VIEW,
    FORMS
};

typedef struct {
    e3_solid mesh;
    e3sym_cloud *clouds[FORMS];
    size_t mirror_count;
    double mirrors[MOST_PLANES][4];
} subject;

static void list_mirrors(subject *self) {
    vec3 normals[E3_MAX_AXES];
    self->mirror_count = (size_t)e3_group_mirrors(&self->mesh.group, normals);
    for (size_t i = 0; i < self->mirror_count; i++) {
        memcpy(self->mirrors[i], &normals[i], sizeof *normals);
        self->mirrors[i][3] = -vec3_dot(normals[i], self->mesh.group.center);
    }
}

static void make_subject(subject *self, uint64_t seed) {
    static const char *const names[] = {"chair", "table", "aeroplane", "pot",
                                        "knife", "Cs",    "C2v",       "C3v"};
    e3_random random = {seed};
    self->mesh = make_shape(names[seed % E3_COUNT_OF(names)], seed);
    list_mirrors(self);
    for (int form = 0; form < FORMS; form++) {
        e3_solid scan = copy_of(&self->mesh);
        if (form == VIEW)
            keep_one_view(&scan, 2048, &random);
        else
            sample_surface(&scan, form == SPARSE ? 512 : 4096, &random);
        if (form == CUT)
            cut_away(&scan, 0.25, &random);
        self->clouds[form] = cloud_of(&scan, NULL);
        e3_solid_free(&scan);
    }
}

static void add_to_score(const subject *self, int form, const e3sym_model *model,
                         e3sym_options options, e3sym_score *score) {
    options.partial = form != SPARSE;
    e3sym_result *result;
    REQUIRE_OK(e3sym_detect(self->clouds[form], model, &options, &result, &error));
    double found[MOST_PLANES][4];
    size_t count = 0;
    for (const e3sym_plane *plane;
         count < MOST_PLANES && (plane = e3sym_result_plane(result, count)); count++)
        for (int i = 0; i < 4; i++)
            found[count][i] = i < 3 ? plane->normal[i] : plane->offset;
    e3sym_shape mesh = e3_solid_shape(&self->mesh);
    REQUIRE_OK(e3sym_score_add(score, &mesh, found[0], count, self->mirrors[0], self->mirror_count,
                               &error));
    e3sym_result_free(result);
}

static void print_row(const subject *subjects, const char *label, const e3sym_model *model,
                      e3sym_options options) {
    printf("| %s | %g | %d |", label, options.cluster_distance, options.cluster_size);
    for (int form = 0; form < FORMS; form++) {
        e3sym_score score;
        e3sym_score_init(&score, sizeof score);
        for (int i = 0; i < SHAPES; i++)
            add_to_score(&subjects[i], form, model, options, &score);
        printf(" %.3f | %.2f |", score.f_score, score.sde * 1e4);
    }
    putchar('\n');
    fflush(stdout);
}

static void print_sweep(const subject *subjects, const char *label, e3sym_options options) {
    static const struct {
        double tau;
        int xi;
    } settings[] = {{0.05, 72}, {0.02, 72}, {0.07, 72}, {0.05, 8}, {0.05, 96}};
    for (int i = 0; i < E3_COUNT_OF(settings); i++) {
        options.cluster_distance = settings[i].tau;
        options.cluster_size = settings[i].xi;
        print_row(subjects, label, NULL, options);
    }
}

int main(void) {
    static subject subjects[SHAPES];
    for (uint64_t i = 0; i < SHAPES; i++)
        make_subject(&subjects[i], i);
    puts("\n| variant | τ | ξ | F, 512 points | SDE | F, cut | SDE | F, one view | SDE |\n"
         "| --- | --- | --- | --- | --- | --- | --- | --- | --- |");
    e3sym_options options = default_options();
    options.method = E3SYM_METHOD_E3SYM;
    options.refine = 0;
    options.cluster_size = 72;
    static const char *const methods[] = {"SymGroup", "DBSCAN", "Mean-Shift"};
    for (int method = 0; method < E3_COUNT_OF(methods); method++) {
        e3sym_options changed = options;
        changed.clustering = (e3sym_clustering)method;
        print_sweep(subjects, methods[method], changed);
    }
    e3sym_model *initial;
    REQUIRE_OK(e3sym_model_initial(0, &initial, &error));
    print_row(subjects, "untrained weights", initial, options);
    e3sym_model_free(initial);
    options.frame_averaging = 0;
    print_row(subjects, "no frame averaging", NULL, options);
    for (subject *self = subjects; self < subjects + SHAPES; self++) {
        for (int form = 0; form < FORMS; form++)
            e3sym_cloud_free(self->clouds[form]);
        e3_solid_free(&self->mesh);
    }
    return 0;
}
