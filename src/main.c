#include "base/os.h"
#include "e3sym.h"
#include "output.h"
#include "verbs.h"

#include <stdlib.h>
#include <string.h>

#ifdef __GLIBC__
#include <malloc.h>
#endif

static const verb *const verbs[] = {
    &detect_verb, &view_verb,   &align_verb, &deviation_verb, &symmetrize_verb, &complete_verb,
    &sector_verb, &pairs_verb,  &check_verb, &parts_verb,     &compare_verb,    &bop_verb,
    &info_verb,   &sample_verb, &train_verb, &eval_verb,      &features_verb,   NULL,
};

static void print_verbs(FILE *out) {
    fputs("Usage: e3sym VERB [OPTIONS] FILE...\n\n"
          "Finds the mirror planes, rotation axes and point group of a mesh, scan, point set,\n"
          "picture or volume.\n\n"
          "Verbs:\n",
          out);
    for (const verb *const *each = verbs; *each; each++)
        fprintf(out, "  %-12s%s\n", (*each)->name, (*each)->summary);
    fputs(
        "\n'e3sym VERB --help' lists a verb's options, and 'e3sym --version' gives the version.\n",
        out);
}

/* By default each file's memory goes back to the system, and the next file faults it in again. */
static void keep_freed_memory(void) {
#ifdef __GLIBC__
    enum {
        MEGABYTE = 1 << 20
    };
    mallopt(M_MMAP_THRESHOLD, 16 * MEGABYTE);
    mallopt(M_TRIM_THRESHOLD, 64 * MEGABYTE);
    mallopt(M_TOP_PAD, 4 * MEGABYTE);
#endif
}

static void *allocate_for_json(size_t size) {
    return needed(malloc(size));
}

static const verb *verb_named(const char *name) {
    for (const verb *const *each = verbs; *each; each++)
        if (!strcmp((*each)->name, name))
            return *each;
    usage_error(NULL, "there is no verb '%s'", name);
}

static int run(int argc, char **argv) {
    if (argc < 2) {
        print_verbs(stderr);
        return EXIT_USAGE;
    }
    if (!strcmp(argv[1], "--version")) {
        printf("e3sym %s (%s)\n", e3sym_version(), e3sym_simd());
        return EXIT_SUCCESS;
    }
    if (strcmp(argv[1], "--help") != 0 && strcmp(argv[1], "-h") != 0 &&
        strcmp(argv[1], "help") != 0)
        return verb_named(argv[1])->run(argc - 1, argv + 1);
    if (argc > 2)
        return verb_named(argv[2])->run(2, (char *[]){argv[2], "--help", NULL});
    print_verbs(stdout);
    return EXIT_SUCCESS;
}

int main(int argc, char **argv) {
    e3_begin_program(&argc, &argv);
    keep_freed_memory();
    json_set_alloc_funcs(allocate_for_json, free);
    json_object_seed(1); /* else it reads /dev/urandom; no key comes from outside */
    return finish_output(run(argc, argv));
}
