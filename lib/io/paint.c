/* The colours of a file's faces, as the core takes them. Readers only note which material each face
 * has and where its picture is; this opens an OBJ's material libraries (Wavefront's MTL format) and
 * decodes the pictures that are in use. */
#include "io/color.h"
#include "io/file.h"
#include "io/linked.h"
#include "io/raster/picture.h"

#include <stdlib.h>

/* Of all textures together: sixty-four of 4096 by 4096. */
static const uint64_t most_pixels = 1 << 30;

typedef struct {
    e3sym_paint paint; /* first, so that a pointer to it is one to this */
    e3_arena arena;
    e3_list textures; /* e3sym_texture, with pixels from malloc */
} owned_paint;

/* A material, with what only MTL says. */
typedef struct {
    e3_material material;
    double scale[3], offset[3]; /* of its texture coordinates */
    int32_t texture;            /* in the paint, or -1 until it is decoded */
} finish;

typedef struct {
    const e3sym_file *file;
    e3sym_error *error;
    owned_paint *owned;
    e3_arena scratch;
    e3_list finishes, images, face_materials; /* as in the file, with those of its libraries */
    e3_list names;                            /* const char *: of an OBJ's finishes */
    e3_list decoded;                          /* e3_material: the one that made each texture */
    const char *missing_library;
    uint64_t pixels;
} painter;

static finish *add_finish(painter *work, e3_material material) {
    finish *added = E3_GROW(&work->finishes, finish, 1);
    if (added)
        *added = (finish){.material = material, .scale = {1, 1, 1}, .texture = -1};
    return added;
}

/* ---- MTL ---- */

static e3_text unquoted(e3_text text) {
    text = e3_trimmed(text);
    bool is_quoted = e3_length(text) >= 2 && *text.at == '"' && text.end[-1] == '"';
    return (e3_text){text.at + is_quoted, text.end - is_quoted};
}

/* Options come first, and the rest of the line is the name, which may have blanks. Exporters write
 * any Kd beside a map, even black, so it does not tint. */
static bool read_map(painter *work, e3_text line, finish *latest) {
    for (e3_text rest = line; e3_skip_blanks(&rest) && *rest.at == '-'; line = rest) {
        e3_text option = e3_take_word(&rest);
        double unused[3], *values = e3_is(option, "-s")   ? latest->scale
                                    : e3_is(option, "-o") ? latest->offset
                                                          : unused;
        if (!e3_take_numbers(&rest, values, 3) && e3_is(e3_take_word(&rest), "on") &&
            e3_is(option, "-clamp"))
            latest->material.wrap[0] = latest->material.wrap[1] = E3_WRAP_CLAMP;
    }
    e3_image_source image = {.name = e3_copy_text(&work->scratch, unquoted(line))};
    if (image.name && e3_is_among(e3_text_of(image.name), ". (null)"))
        return true; /* what Blender writes for none */
    if (image.name && *image.name)
        latest->material.image = (uint32_t)work->images.count;
    return image.name && E3_APPEND(&work->images, image);
}

static e3sym_status read_materials(painter *work, e3_source *source) {
    finish *latest = NULL;
    E3_TRY(e3_source_start_text(source));
    for (e3_text line; e3_source_line(source, &line);) {
        e3_text keyword = e3_take_word(&line);
        double rgb[3];
        if (e3_is(keyword, "newmtl")) {
            const char *name = e3_copy_text(&work->scratch, e3_trimmed(line));
            latest = name ? add_finish(work, (e3_material){.image = E3_NO_INDEX}) : NULL;
            if (!latest || !E3_APPEND(&work->names, name))
                return e3_no_memory(source);
        } else if (latest && e3_is(keyword, "map_Kd")) {
            if (!read_map(work, line, latest))
                return e3_no_memory(source);
        } else if (latest && e3_is(keyword, "Kd")) {
            int count = e3_take_numbers(&line, rgb, 3);
            latest->material.has_color = count > 0;
            for (int i = 0; count && i < 3; i++)
                latest->material.color[i] = e3_color_byte(rgb[i < count ? i : 0]);
        }
    }
    return source->status;
}

/* *is_found is false, and that is no failure, if there is no such file. */
static e3sym_status read_library(painter *work, e3_text given, bool *is_found) {
    *is_found = false;
    if (!work->file->path)
        return E3SYM_OK;
    const char *name = e3_copy_text(&work->scratch, unquoted(given));
    const char *path = name ? e3_linked_path(&work->scratch, work->file->path, name) : NULL;
    if (!path)
        return e3_out_of_memory(work->error);
    *is_found = e3_stat(path).kind == E3_PATH_FILE;
    if (!*is_found)
        return E3SYM_OK;
    e3_source source = {.name = path, .error = work->error};
    e3sym_status status = e3_source_open(&source);
    status = status ? status : read_materials(work, &source);
    e3_source_close(&source);
    return status;
}

/* The line is one name with blanks in it, or several names. */
static e3sym_status read_libraries(painter *work, e3_text line) {
    bool is_found, are_found = true;
    E3_TRY(read_library(work, line, &is_found));
    for (e3_text rest = line; !is_found && e3_skip_blanks(&rest);) {
        bool is_there;
        E3_TRY(read_library(work, e3_take_word(&rest), &is_there));
        are_found &= is_there;
    }
    if (!is_found && !are_found)
        work->missing_library = e3_trimmed(line).at;
    return E3SYM_OK;
}

/* A missing library hides nothing if there is one material, and no place for a texture. */
static e3sym_status assign_materials(painter *work) {
    const e3sym_file *file = work->file;
    const e3_statement *statements = file->statements.items;
    const char *const *names = work->names.items;
    e3_table table;
    if (!e3_table_new(&table, work->names.count, &work->scratch))
        return e3_out_of_memory(work->error);
    for (uint32_t i = 0; names && i < work->names.count; i++)
        e3_intern_name(&table, names, e3_text_of(names[i]), i);
    size_t uses = 0, unknown = 0;
    for (size_t i = 0; i < file->statements.count; i++) {
        e3_text line = e3_text_of(statements[i].text);
        if (!e3_is(e3_take_word(&line), "usemtl"))
            continue;
        uint32_t found = e3_intern_name(&table, names, e3_trimmed(line), E3_NO_INDEX);
        uses++;
        unknown += found == E3_NO_INDEX;
        if (!e3_use_material(&work->face_materials, statements[i].face, found))
            return e3_out_of_memory(work->error);
    }
    /* Scanners often name a library of one material, and never say to use it. */
    if (!uses && work->finishes.count == 1 && !e3_use_material(&work->face_materials, 0, 0))
        return e3_out_of_memory(work->error);
    if (work->missing_library && (unknown || !uses) &&
        (uses > 1 || file->texture_coordinates.values.count))
        return e3_fail(work->error, E3SYM_ERROR_FILE,
                       "%.600s: its material library \"%.280s\" is missing", file->name,
                       work->missing_library);
    return E3SYM_OK;
}

static e3sym_status gather_obj(painter *work) {
    const e3_statement *statements = work->file->statements.items;
    const char *latest = ""; /* some exporters repeat the line for each group */
    for (size_t i = 0; i < work->file->statements.count; i++) {
        e3_text line = e3_text_of(statements[i].text);
        if (e3_is(e3_take_word(&line), "mtllib") && strcmp(latest, statements[i].text) != 0) {
            latest = statements[i].text;
            E3_TRY(read_libraries(work, line));
        }
    }
    E3_TRY(assign_materials(work));
    finish *finishes = work->finishes.items;
    for (size_t i = 0; i < work->finishes.count; i++)
        if (finishes[i].material.image != E3_NO_INDEX &&
            work->file->texture_coordinates.values.count)
            finishes[i].material.has_color = false;
    return E3SYM_OK;
}

static e3sym_status gather(painter *work) {
    const e3sym_file *file = work->file;
    if (!strcmp(file->info.format, "OBJ"))
        return gather_obj(work);
    bool done = e3_list_append(&work->images, file->images.items, file->images.count,
                               sizeof(e3_image_source)) &&
                e3_list_append(&work->face_materials, file->face_materials.items,
                               file->face_materials.count, sizeof(uint32_t));
    for (size_t i = 0; done && i < file->materials.count; i++)
        done = add_finish(work, ((const e3_material *)file->materials.items)[i]) != NULL;
    return done ? E3SYM_OK : e3_out_of_memory(work->error);
}

/* ---- Textures ---- */

static e3sym_status decode(painter *work, const e3_image_source *image, e3_pixels *pixels) {
    const e3sym_file *file = work->file;
    char name[sizeof work->error->message / 4 * 3];
    (void)snprintf(name, sizeof name, "%.400s: its texture \"%.280s\"", file->name, image->name);
    if (image->problem)
        return e3_fail(work->error, E3SYM_ERROR_FORMAT, "%s %s", name, image->problem);
    if (!image->bytes.at && !file->path)
        return e3_fail(work->error, E3SYM_ERROR_FILE, "%s is missing: only a path has a folder",
                       name);
    e3_source source = {.error = work->error};
    e3_text bytes = image->bytes;
    e3sym_status status = bytes.at ? E3SYM_OK
                                   : e3_read_linked(&source, &work->scratch, file->path, "texture",
                                                    image->name, &bytes);
    if (!status)
        status = e3_picture_decode(bytes.at, e3_length(bytes), name, E3_DECODE_TEXTURE, pixels,
                                   work->error);
    e3_source_close(&source);
    return status;
}

static void tint(e3_pixels *pixels, const uint8_t *color) {
    uint8_t tinted[3][UINT8_MAX + 1], *values = pixels->values;
    for (int channel = 0; channel < 3; channel++)
        for (int level = 0; level <= UINT8_MAX; level++)
            tinted[channel][level] =
                e3_color_byte(e3_srgb_of(e3_linear_of(level / (double)UINT8_MAX) *
                                         e3_linear_of(color[channel] / (double)UINT8_MAX)));
    for (size_t i = 0; i < (size_t)3 * (size_t)pixels->width * (size_t)pixels->height; i++)
        values[i] = tinted[i % 3][values[i]];
}

/* A picture that repeats in mirror images is one of twice the size that plainly repeats. Since v
 * runs up, the original is the lower half. */
static bool unfold(e3_pixels *pixels, const e3_wrap *wrap) {
    size_t width = (size_t)pixels->width, height = (size_t)pixels->height;
    size_t across = width << (wrap[0] == E3_WRAP_MIRROR),
           down = height << (wrap[1] == E3_WRAP_MIRROR);
    if (across == width && down == height)
        return true;
    uint8_t *from = pixels->values, *to = malloc(3 * across * down);
    for (size_t y = 0; to && y < down; y++) {
        size_t row = y < down - height ? height - 1 - y : y - (down - height);
        for (size_t x = 0; x < across; x++)
            memcpy(to + 3 * (y * across + x),
                   from + 3 * (row * width + (x < width ? x : across - 1 - x)), 3);
    }
    free(from);
    *pixels = (e3_pixels){.width = (int)across, .height = (int)down, .values = to};
    return to != NULL;
}

static bool look_alike(const painter *work, const e3_material *a, const e3_material *b) {
    const e3_image_source *images = work->images.items;
    return images[a->image].bytes.at == images[b->image].bytes.at &&
           !strcmp(images[a->image].name, images[b->image].name) && a->has_color == b->has_color &&
           (!a->has_color || !memcmp(a->color, b->color, sizeof a->color)) &&
           a->wrap[0] == b->wrap[0] && a->wrap[1] == b->wrap[1];
}

static e3sym_status load_texture(painter *work, finish *used) {
    const e3_material *material = &used->material, *decoded = work->decoded.items;
    for (used->texture = 0; (size_t)used->texture < work->decoded.count; used->texture++)
        if (look_alike(work, material, &decoded[used->texture]))
            return E3SYM_OK;
    e3_list *textures = &work->owned->textures;
    if (!e3_list_append(&work->decoded, material, 1, sizeof *material) ||
        !e3_list_reserve(textures, 1, sizeof(e3sym_texture)))
        return e3_out_of_memory(work->error);
    e3_pixels pixels;
    E3_TRY(decode(work, (const e3_image_source *)work->images.items + material->image, &pixels));
    if (material->has_color && memcmp(material->color, "\xff\xff\xff", 3) != 0)
        tint(&pixels, material->color);
    if (!unfold(&pixels, material->wrap))
        return e3_out_of_memory(work->error);
    ((e3sym_texture *)textures->items)[textures->count++] =
        (e3sym_texture){pixels.width, pixels.height, pixels.values};
    work->pixels += (uint64_t)pixels.width * (uint64_t)pixels.height;
    if (work->pixels > most_pixels)
        return e3_fail(work->error, E3SYM_ERROR_LIMIT,
                       "%.600s: its textures are past the limit of %llu pixels", work->file->name,
                       (unsigned long long)most_pixels);
    return E3SYM_OK;
}

/* ---- Triangles ---- */

/* False if a corner has no texture coordinates. */
static bool place_texture(const e3sym_file *file, const finish *used, const uint32_t *corners,
                          float *uvs) {
    const e3_attribute_lists *held = &file->texture_coordinates;
    const uint32_t *indices = held->indices.count ? held->indices.items : file->corners.items;
    for (int i = 0; i < 6; i++) {
        size_t index = indices[corners[i / 2]];
        if (index >= held->values.count / 2)
            return false;
        int axis = i % 2;
        double value = ((const float *)held->values.items)[2 * index + (size_t)axis];
        value = isfinite(value) ? value * used->scale[axis] + used->offset[axis] : 0;
        e3_wrap wrap = used->material.wrap[axis];
        uvs[i] = (float)(wrap == E3_WRAP_CLAMP    ? e3_clamp(value, 0, 1)
                         : wrap == E3_WRAP_MIRROR ? value / 2
                                                  : value);
    }
    return true;
}

static finish *finish_of(const painter *work, size_t face) {
    size_t count = work->face_materials.count;
    const uint32_t *materials = work->face_materials.items;
    uint32_t material = count ? materials[face < count ? face : count - 1] : E3_NO_INDEX;
    return material < work->finishes.count ? (finish *)work->finishes.items + material : NULL;
}

/* A material's plain colour gives way to the points' own: exporters add one to every mesh. */
static e3sym_status paint_triangles(painter *work) {
    static const uint8_t grey[3] = {E3_GREY, E3_GREY, E3_GREY};
    const e3sym_file *file = work->file;
    e3_arena *arena = &work->owned->arena;
    size_t count = file->shape.triangle_count;
    size_t textured = work->images.count && file->texture_coordinates.values.count ? count : 0;
    uint8_t *colors = E3_NEW(arena, uint8_t, 3 * count);
    float *uvs = E3_ZEROED(arena, float, 6 * textured);
    int32_t *textures = E3_NEW(arena, int32_t, textured);
    e3_triangle_origin *origins = e3_triangle_origins(file, &work->scratch);
    if (!colors || !uvs || !textures || !origins)
        return e3_out_of_memory(work->error);
    bool has_colors = false;
    for (size_t triangle = 0; triangle < count; triangle++) {
        size_t face = origins[triangle].face;
        finish *used = finish_of(work, face);
        bool has_texture = textured && used && used->material.image < work->images.count &&
                           place_texture(file, used, origins[triangle].corners, uvs + 6 * triangle);
        if (has_texture && used->texture < 0)
            E3_TRY(load_texture(work, used));
        if (textured)
            textures[triangle] = has_texture ? used->texture : -1;
        const uint8_t *color =
            file->face_colors.count ? (const uint8_t *)file->face_colors.items + 3 * face
            : used && used->material.has_color && !file->shape.colors ? used->material.color
                                                                      : grey;
        has_colors |= color != grey && !has_texture;
        memcpy(colors + 3 * triangle, color, 3);
    }
    const e3_list *loaded = &work->owned->textures;
    work->owned->paint = (e3sym_paint){.size = sizeof(e3sym_paint),
                                       .triangle_colors = has_colors ? colors : NULL,
                                       .triangle_uvs = loaded->count ? uvs : NULL,
                                       .triangle_textures = loaded->count ? textures : NULL,
                                       .textures = loaded->items,
                                       .texture_count = loaded->count};
    return E3SYM_OK;
}

void e3sym_paint_free(e3sym_paint *paint) {
    owned_paint *owned = (owned_paint *)paint;
    if (!owned)
        return;
    for (size_t i = 0; i < owned->textures.count; i++)
        free((void *)((e3sym_texture *)owned->textures.items)[i].pixels);
    e3_list_free(&owned->textures);
    e3_arena_free(&owned->arena);
    free(owned);
}

e3sym_status e3sym_file_paint(const e3sym_file *file, e3sym_paint **paint, e3sym_error *error) {
    if (paint)
        *paint = NULL;
    if (!file || !paint)
        return e3_fail(error, E3SYM_ERROR_ARGUMENT, "the file or the paint's handle is NULL");
    if (file->skipped & E3SYM_SKIP_COLORS)
        return e3_fail(error, E3SYM_ERROR_ARGUMENT, "%.600s: it was read without its colours",
                       file->name);
    if (!file->shape.triangle_count)
        return E3SYM_OK;
    painter work = {.file = file, .error = error, .owned = calloc(1, sizeof *work.owned)};
    e3sym_status status = work.owned ? gather(&work) : e3_out_of_memory(error);
    if (!status && (work.face_materials.count || file->face_colors.count))
        status = paint_triangles(&work);
    if (!status && (work.owned->paint.triangle_colors || work.owned->paint.texture_count))
        *paint = &work.owned->paint;
    else
        e3sym_paint_free((e3sym_paint *)work.owned);
    e3_list_free(&work.finishes);
    e3_list_free(&work.images);
    e3_list_free(&work.face_materials);
    e3_list_free(&work.names);
    e3_list_free(&work.decoded);
    e3_arena_free(&work.scratch);
    return status;
}
