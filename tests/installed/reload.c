/* A host with no OpenMP of its own, which loads the library, uses it on two threads and unloads it,
 * again and again. */
#include <dlfcn.h>
#include <e3sym.h>
#include <stdio.h>
#include <string.h>

enum {
    ROUNDS = 200
};

#define CALL(name) (__extension__(__typeof__(&(name))) dlsym(library, #name))

static int detect_chair(void *library, char group[32]) {
    e3sym_options options;
    CALL(e3sym_options_init)(&options, sizeof options);
    options.threads = 2;
    options.method = E3SYM_METHOD_E3SYM;
    e3sym_sample *chair;
    e3sym_cloud *cloud;
    e3sym_result *result;
    if (CALL(e3sym_sample_create)("chair", 0, &chair, NULL) ||
        CALL(e3sym_cloud_create)(CALL(e3sym_sample_shape)(chair), &options, &cloud, NULL) ||
        CALL(e3sym_detect)(cloud, NULL, &options, &result, NULL))
        return 1;
    memcpy(group, CALL(e3sym_result_summary)(result)->group, 32);
    CALL(e3sym_result_free)(result);
    CALL(e3sym_cloud_free)(cloud);
    CALL(e3sym_sample_free)(chair);
    return 0;
}

int main(int argc, char **argv) {
    char group[32];
    for (int round = 0; round < ROUNDS; round++) {
        void *library = argc == 2 ? dlopen(argv[1], RTLD_NOW | RTLD_LOCAL) : NULL;
        if (!library || detect_chair(library, group) != 0 || dlclose(library) != 0)
            return 1;
    }
    printf("group %s, %d times\n", group, ROUNDS);
    return 0;
}
