#include "shape/marks.h"

#include "base/sized.h"

#include <stdlib.h>

enum {
    COLOR_SLACK = 48 /* of 255 in each channel: more than shading and compression leave in a scan */
};

static e3sym_status check_textures(const e3sym_paint *paint, size_t triangles, e3sym_error *error) {
    if (paint->texture_count && !paint->textures)
        return e3_fail(error, E3SYM_ERROR_ARGUMENT, "the paint's textures are NULL");
    for (size_t i = 0; i < paint->texture_count; i++)
        if (!paint->textures[i].pixels || paint->textures[i].width < 1 ||
            paint->textures[i].height < 1)
            return e3_fail(error, E3SYM_ERROR_ARGUMENT, "texture %zu has no pixels", i);
    if (paint->texture_count && !paint->triangle_uvs)
        return e3_fail(error, E3SYM_ERROR_ARGUMENT, "the paint has textures, but no triangle_uvs");
    for (size_t i = 0; paint->triangle_textures && i < triangles; i++)
        if (paint->triangle_textures[i] < -1 ||
            paint->triangle_textures[i] >= (int64_t)paint->texture_count)
            return e3_fail(error, E3SYM_ERROR_ARGUMENT,
                           "triangle %zu has texture %d, but there are %zu", i,
                           (int)paint->triangle_textures[i], paint->texture_count);
    return E3SYM_OK;
}

e3sym_status e3_colors_read(e3_colors *colors, const e3sym_shape *shape, e3_task *task) {
    *colors = (e3_colors){.shape = shape};
    if (!shape->triangle_count)
        return E3SYM_OK;
    E3_TRY(e3_sized_read(task->options.paint, &colors->paint, sizeof colors->paint, "e3sym_paint",
                         task->error));
    return check_textures(&colors->paint, shape->triangle_count, task->error);
}

bool e3_has_colors(const e3_colors *colors) {
    return colors->shape->colors || colors->paint.triangle_colors || colors->paint.texture_count;
}

e3sym_status e3_colors_require(const e3sym_shape *shape, e3_task *task) {
    e3_colors colors;
    if (!task->options.use_colors || shape->colors)
        return E3SYM_OK;
    E3_TRY(e3_colors_read(&colors, shape, task));
    if (!e3_has_colors(&colors))
        return e3_fail(task->error, E3SYM_ERROR_SHAPE,
                       "colours were asked for, but the shape has no colours and no texture");
    if (task->options.kind == E3SYM_KIND_DISCRETE)
        return e3_fail(task->error, E3SYM_ERROR_SHAPE,
                       "colours were asked for, but the points of a discrete shape have none");
    return E3SYM_OK;
}

static vec3 color_in(const uint8_t *colors, size_t index) {
    return (vec3){colors[3 * index], colors[3 * index + 1], colors[3 * index + 2]};
}

/* Which of `count` texels a repeating coordinate falls in. 1 is still the last, since a mesh that
 * uses the whole texture once reaches it. */
static size_t texel_of(double at, int count) {
    double share = at == 1 ? 1 : at - floor(at);
    return (size_t)e3_clamp(share * count, 0, count - 1);
}

static vec3 texture_color(const e3sym_texture *texture, const float *uvs, const double weights[3]) {
    double u = weights[0] * uvs[0] + weights[1] * uvs[2] + weights[2] * uvs[4];
    double v = weights[0] * uvs[1] + weights[1] * uvs[3] + weights[2] * uvs[5];
    size_t row = (size_t)texture->height - 1 - texel_of(v, texture->height);
    return color_in(texture->pixels, row * (size_t)texture->width + texel_of(u, texture->width));
}

bool e3_color_at(const e3_colors *colors, size_t triangle, const double weights[3], vec3 *color) {
    const e3sym_paint *paint = &colors->paint;
    const e3sym_shape *shape = colors->shape;
    int texture = paint->triangle_textures ? paint->triangle_textures[triangle] : 0;
    if (paint->texture_count && texture >= 0) {
        *color =
            texture_color(paint->textures + texture, paint->triangle_uvs + 6 * triangle, weights);
    } else if (paint->triangle_colors) {
        *color = color_in(paint->triangle_colors, triangle);
    } else if (shape->colors) {
        *color = (vec3){0, 0, 0};
        for (size_t k = 0; k < 3; k++)
            *color = vec3_step(*color, weights[k],
                               color_in(shape->colors, shape->triangles[3 * triangle + k]));
    } else {
        return false;
    }
    return true;
}

e3_mark e3_mark_at(const e3_colors *colors, size_t triangle, const double weights[3],
                   const e3sym_options *options) {
    const e3sym_shape *shape = colors->shape;
    size_t nearest = weights[1] > weights[0];
    nearest = weights[2] > weights[nearest] ? 2 : nearest;
    vec3 color = {0, 0, 0};
    if (options->use_colors && !e3_color_at(colors, triangle, weights, &color))
        color = (vec3){UINT8_MAX, UINT8_MAX, UINT8_MAX};
    return (e3_mark){
        shape->labels ? shape->labels[shape->triangles[3 * triangle + nearest]] : 0,
        {(uint8_t)lround(color.x), (uint8_t)lround(color.y), (uint8_t)lround(color.z)}};
}

e3_mark e3_mark_of(const e3sym_shape *shape, size_t point, const e3sym_options *options) {
    e3_mark mark = {shape->labels ? shape->labels[point] : 0, {0, 0, 0}};
    for (size_t channel = 0; shape->colors && options->use_colors && channel < 3; channel++)
        mark.color[channel] = shape->colors[3 * point + channel];
    return mark;
}

bool e3_marks_match(e3_mark a, e3_mark b) {
    bool match = a.label == b.label;
    for (int channel = 0; channel < 3; channel++)
        match &= abs(a.color[channel] - b.color[channel]) <= COLOR_SLACK;
    return match;
}

float e3_mark_tint(e3_mark mark) {
    /* Steps of the golden ratio keep small labels far apart. Unequal gains tell primaries apart. */
    double label = fmod(fabs(mark.label * 0.6180339887), 1);
    double color = (4 * mark.color[0] + 2 * mark.color[1] + mark.color[2]) / (7 * 255.0);
    /* Colours that match then differ by the same share, whether they are dark or light. */
    return (float)(0.2 * pow(5, color) + 0.8 * label);
}
