#include "train/specimen.h"

#include "propose/e3sym/box.h"

void e3_specimen_normalize(e3_specimen *specimen) {
    e3_box box = e3_box_of(specimen->points, specimen->count);
    for (int i = 0; i < specimen->count; i++) {
        vec3 offset = vec3_sub(vec3_widen(specimen->points[i]), e3_box_center(box));
        specimen->points[i] = vec3_narrow(vec3_scale(offset, 1 / e3_box_unit(box)));
    }
}
