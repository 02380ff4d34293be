#include "picture.h"

#include "editing.h"

#include <stdlib.h>

enum {
    PANEL_SIDE = 600,
    FLAT_SIDE = 800,
    CHANNELS = 3
};

e3sym_status write_picture(const e3sym_shape *shape, const e3sym_parts *parts,
                           const subject_file *subject, int width, int height, batch_job *job) {
    int panels = shape->dimensions == 2 ? 1 : 3;
    if (!height)
        height = width ? width / panels : panels == 1 ? FLAT_SIDE : PANEL_SIDE;
    if (!width)
        width = panels * height;
    uint8_t *pixels = needed(malloc((size_t)width * (size_t)height * CHANNELS + 1));
    e3sym_status status = parts ? e3sym_parts_render(shape, parts, width, height, &subject->options,
                                                     pixels, &job->error)
                                : e3sym_render(shape, subject->result, width, height,
                                               &subject->options, pixels, &job->error);
    if (status == E3SYM_OK)
        status = e3sym_png_write(output_path(job), pixels, width, height, CHANNELS, &job->error);
    free(pixels);
    return status;
}
