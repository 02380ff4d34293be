/* An input that is no archive becomes the model inside one, or the checksum would stop nearly every
 * change to the XML. It is the slicer's settings too. */
#include "fuzz/reader.h"
#include "io/zip.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!size || *data == 'P')
        return fuzz_reader("input.3mf", data, size);
    e3_text text = {(const char *)data, (const char *)data + size};
    const e3_zip_part parts[] = {{"3D/3dmodel.model", text},
                                 {"Metadata/Slic3r_PE_model.config", text}};
    e3_memory_stream archive;
    REQUIRE(e3_memory_open(&archive) && !e3_zip_write(archive.stream, parts, 2, NULL));
    REQUIRE(e3_memory_close(&archive));
    fuzz_reader("input.3mf", (const uint8_t *)archive.text, archive.length);
    free(archive.text);
    return 0;
}
