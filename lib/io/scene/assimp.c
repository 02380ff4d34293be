#include "io/scene/assimp.h"

#include <dlfcn.h>

#define TEXT_OF(number) #number
#define SONAME(major) "libassimp.so." TEXT_OF(major)

#ifdef E3_BUNDLE_ASSIMP /* it is linked, under whatever name the bundler gives it */
e3sym_status e3_load_assimp(e3_source *source, e3_assimp *assimp) {
    (void)source;
    *assimp = (e3_assimp){aiImportFileExWithProperties, aiCreatePropertyStore,
                          aiSetImportPropertyInteger, aiGetErrorString, aiAttachLogStream};
    return E3SYM_OK;
}
#else
static bool find(void *library, const char *name, void *function) {
    void *address = dlsym(library, name);
    memcpy(function, &address, sizeof address);
    return address != NULL;
}

e3sym_status e3_load_assimp(e3_source *source, e3_assimp *assimp) {
    void *library = dlopen(SONAME(E3_ASSIMP_MAJOR), RTLD_LAZY | RTLD_NODELETE);
    bool found = library && find(library, "aiImportFileExWithProperties", &assimp->import) &&
                 find(library, "aiCreatePropertyStore", &assimp->create_settings) &&
                 find(library, "aiSetImportPropertyInteger", &assimp->set) &&
                 find(library, "aiGetErrorString", &assimp->last_error) &&
                 find(library, "aiAttachLogStream", &assimp->listen);
    if (!found)
        e3_source_report(source, E3SYM_ERROR_FILE, "this format needs assimp: %s", dlerror());
    if (library)
        dlclose(library);
    return source->status;
}
#endif
