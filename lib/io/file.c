#include "io/file.h"

#include "io/gltf/placement.h"

#include <stdlib.h>

e3sym_file *e3_file_create(void) {
    e3sym_file *file = calloc(1, sizeof *file);
    if (file)
        e3sym_shape_init(&file->shape, sizeof file->shape);
    return file;
}

void e3sym_file_free(e3sym_file *file) {
    if (!file)
        return;
    e3_property_list *properties = file->properties.items;
    for (size_t i = 0; i < file->properties.count; i++)
        e3_list_free(&properties[i].values);
    e3_list *lists[] = {&file->points,
                        &file->colors,
                        &file->labels,
                        &file->label_names,
                        &file->weights,
                        &file->properties,
                        &file->corners,
                        &file->face_sizes,
                        &file->face_colors,
                        &file->triangles,
                        &file->statements,
                        &file->tails,
                        &file->tail_starts,
                        &file->face_words,
                        &file->images,
                        &file->materials,
                        &file->face_materials,
                        &file->normals.values,
                        &file->normals.indices,
                        &file->texture_coordinates.values,
                        &file->texture_coordinates.indices,
                        NULL};
    for (e3_list **list = lists; *list; list++)
        e3_list_free(*list);
    e3_gltf_scene_free(file->gltf);
    e3_arena_free(&file->arena);
    free(file);
}

bool e3_use_material(e3_list *face_materials, size_t face, uint32_t material) {
    size_t known = face_materials->count;
    if (known <= face && !e3_list_pad(face_materials, face + 1, sizeof material, UINT8_MAX))
        return false;
    uint32_t *materials = face_materials->items;
    for (size_t at = known; known && at < face; at++)
        materials[at] = materials[known - 1];
    materials[face] = material;
    return true;
}

bool e3_add_texture(e3sym_file *file, e3_image_source image) {
    e3_material material = {.image = (uint32_t)file->images.count};
    return image.name && E3_APPEND(&file->images, image) && E3_APPEND(&file->materials, material);
}

bool e3_keep_statement(e3sym_file *file, e3_text line, e3_feature feature) {
    e3_statement statement = {file->face_count, e3_copy_text(&file->arena, e3_trimmed(line)),
                              feature, e3_file_point_count(file)};
    return statement.text && E3_APPEND(&file->statements, statement);
}

e3_triangle_origin *e3_triangle_origins(const e3sym_file *file, e3_arena *arena) {
    e3_triangle_origin *origins = E3_NEW(arena, e3_triangle_origin, file->shape.triangle_count);
    uint32_t *corner_at =
        E3_NEW(arena, uint32_t, file->face_sizes.count ? file->shape.point_count : 0);
    if (!origins || !corner_at)
        return NULL;
    const uint32_t *corners = file->corners.items;
    for (uint32_t face = 0, first = 0, triangle = 0; face < file->face_count; face++) {
        uint32_t size = (uint32_t)e3_face_size(file, face);
        for (uint32_t corner = first; size > 3 && corner < first + size; corner++)
            corner_at[corners[corner]] = corner;
        for (uint32_t end = triangle + size - 2; triangle < end; triangle++) {
            origins[triangle].face = face;
            for (uint32_t i = 0; i < 3; i++)
                origins[triangle].corners[i] =
                    size > 3 ? corner_at[file->shape.triangles[(size_t)3 * triangle + i]]
                             : first + i;
        }
        first += size;
    }
    return origins;
}

static const void *items_of(const e3_list *list) {
    return list->count ? list->items : NULL;
}

static e3sym_attribute attribute_of(const e3_attribute_lists *lists, size_t width) {
    return (e3sym_attribute){lists->values.count / width, items_of(&lists->values),
                             items_of(&lists->indices)};
}

static bool publish_attributes(e3sym_file *file) {
    e3sym_file_info *info = &file->info;
    info->normals = attribute_of(&file->normals, 3);
    info->texture_coordinates = attribute_of(&file->texture_coordinates, 2);
    info->face_count = file->face_count;
    info->face_sizes = items_of(&file->face_sizes);
    info->face_corners = items_of(&file->corners);
    info->face_colors = items_of(&file->face_colors);
    info->property_count = file->properties.count;
    if (!info->property_count)
        return true;
    const e3_property_list *lists = file->properties.items;
    e3sym_property *properties = E3_NEW(&file->arena, e3sym_property, info->property_count);
    for (size_t i = 0; properties && i < info->property_count; i++)
        properties[i] = (e3sym_property){lists[i].name, lists[i].values.items};
    info->properties = properties;
    return properties != NULL;
}

bool e3_file_publish(e3sym_file *file, bool with_attributes) {
    e3sym_shape *shape = &file->shape;
    const e3_list *triangles = file->face_sizes.count ? &file->triangles : &file->corners;
    shape->points = file->points.items;
    shape->point_count = e3_file_point_count(file);
    shape->point_stride = (size_t)shape->dimensions * e3_scalar_size(shape->scalar);
    shape->triangles = items_of(triangles);
    shape->triangle_count = triangles->count / 3;
    shape->labels = items_of(&file->labels);
    shape->weights = items_of(&file->weights);
    shape->colors = items_of(&file->colors);
    file->info.label_count = file->label_names.count;
    file->info.label_names = items_of(&file->label_names);
    return !with_attributes || publish_attributes(file);
}

const e3sym_shape *e3sym_file_shape(const e3sym_file *file) {
    return file ? &file->shape : NULL;
}

const e3sym_file_info *e3sym_file_get_info(const e3sym_file *file) {
    return file ? &file->info : NULL;
}
