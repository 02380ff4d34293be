/* In place of assimp, so that e3sym-import can be tried where that is absent. */
#include "../../import/readers.h"

#include <signal.h>
#include <stdio.h>

/* The input is the result. */
void read_fbx(const char *bytes, size_t size) {
    begin_result();
    (void)fwrite(bytes, 1, size, stdout);
}

void read_collada(const char *bytes, size_t size) {
    (void)bytes, (void)size;
    (void)raise(SIGTERM);
}
