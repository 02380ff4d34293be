#include "base/sized.h"

#include "base/error.h"

#include <string.h>

enum {
    LARGEST_STRUCT = 4096
};

void e3_sized_init(void *theirs, size_t size, const void *defaults, size_t our_size) {
    if (!theirs || size < sizeof size)
        return;
    memset(theirs, 0, size);
    memcpy(theirs, defaults, size < our_size ? size : our_size);
    memcpy(theirs, &size, sizeof size);
}

e3sym_status e3_sized_read(const void *theirs, void *ours, size_t our_size, const char *name,
                           e3sym_error *error) {
    if (!theirs)
        return E3SYM_OK;
    size_t size;
    memcpy(&size, theirs, sizeof size);
    if (size < sizeof size || size > LARGEST_STRUCT)
        return e3_fail(error, E3SYM_ERROR_ARGUMENT, "the %s was not set up by %s_init", name, name);
    for (size_t byte = our_size; byte < size; byte++)
        if (((const unsigned char *)theirs)[byte])
            return e3_fail(error, E3SYM_ERROR_ARGUMENT,
                           "the %s sets a field that libe3sym " E3SYM_VERSION " lacks", name);
    memcpy(ours, theirs, size < our_size ? size : our_size);
    memcpy(ours, &our_size, sizeof our_size);
    return E3SYM_OK;
}
