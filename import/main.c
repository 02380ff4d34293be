/* e3sym-import: the outside readers, in a process of their own, with time and memory bounded in
 * proportion to the input. libe3sym-io runs it, as lib/io/verdict.h describes. */
#include "io/source.h"
#include "readers.h"

#include <stdlib.h>

enum {
    BASE_MEMORY = 128 << 20,
    BASE_SECONDS = 30,
    BYTES_A_SECOND = 200000
};

static const struct {
    const char *kind;
    reader_fn *read;
} readers[] = {
#ifdef WITH_ASSIMP
    {"fbx", read_fbx},
    {"dae", read_collada},
#endif
#ifdef WITH_DRACO
    {"draco", read_draco},
#endif
#ifdef WITH_STEP
    {"step", read_step},
#endif
    {NULL, NULL}};

e3_verdict verdict = {.mark = E3_VERDICT_MARK};
uint64_t most_mesh_bytes;

void begin_result(void) {
    verdict.start = (uint64_t)ftello(stdout);
}

/* The readers' destructors are of no use now, and could be slow or crash. */
__attribute__((noreturn)) static void finish(void) {
    bool done = !ferror(stdout) && fwrite(&verdict, sizeof verdict, 1, stdout) && !fflush(stdout);
    _Exit(done ? EXIT_SUCCESS : EXIT_FAILURE);
}

void refuse(e3_import_end end, const char *cause, const char *detail) {
    verdict.end = end;
    (void)snprintf(verdict.cause, sizeof verdict.cause, "%s%s%s", cause, detail ? ": " : "",
                   detail ? detail : "");
    finish();
}

int main(int argc, char **argv) {
    e3_begin_program(&argc, &argv);
    if (argc != 2 || *argv[1] == '-') {
        (void)fputs("libe3sym-io runs this program to read FBX, COLLADA, Draco and STEP.\n",
                    stderr);
        return 2;
    }
    size_t size = (size_t)e3_stat_stream(stdin).size, chosen = 0;
    e3_limit_process(BASE_MEMORY + (uint64_t)E3_MOST_EXPANSION * size,
                     BASE_SECONDS + (unsigned)(size / BYTES_A_SECOND));
    most_mesh_bytes = E3_BASE_MESH_BYTES + (uint64_t)E3_MOST_EXPANSION * size;
    while (readers[chosen].kind && strcmp(readers[chosen].kind, argv[1]) != 0)
        chosen++;
    if (!readers[chosen].kind)
        refuse(E3_IMPORT_LACKS_READER, "it was built without that reader", NULL);
    char *bytes = malloc(size + 1);
    if (!bytes || fread(bytes, 1, size, stdin) != size)
        refuse(E3_IMPORT_TOO_LARGE, PAST_MEMORY, NULL);
    readers[chosen].read(bytes, size);
    finish();
}
