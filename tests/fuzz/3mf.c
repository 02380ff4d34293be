/* An input that is no archive becomes the model inside one, or the checksum would stop nearly every
 * change to the XML. */
#include "fuzz/reader.h"
#include "support/folder.h"

#include <zip.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size && *data == 'P')
        return fuzz_reader("input.3mf", data, size);
    static const char *path;
    path = path ? path : temporary_path("input.3mf");
    zipFile archive = zipOpen(path, APPEND_STATUS_CREATE);
    REQUIRE(!zipOpenNewFileInZip(archive, "3D/3dmodel.model", NULL, NULL, 0, NULL, 0, NULL, 0, 0));
    REQUIRE(!zipWriteInFileInZip(archive, data, (unsigned)size) && !zipClose(archive, NULL));
    char *bytes = contents_of(path, &size);
    fuzz_reader("input.3mf", (const uint8_t *)bytes, size);
    free(bytes);
    return 0;
}
