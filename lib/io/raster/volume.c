/* The headers of NIfTI-1 and -2 (nifti1.h, nifti2.h), NRRD (teem.sourceforge.net/nrrd/format.html)
 * and MRC2014 (Cheng and others, 2015). Each comes down to a layout, and one reader of values.
 *
 * libnifti is not used, since it prints its errors and keeps its options in globals. */
#include "io/raster/volume.h"

#include "io/gzip.h"

#include <stdlib.h>

/* ---- Values ---- */

/* How a file stores its values. */
typedef struct {
    double extent[3];
    e3_type type;
    bool big_endian, half, text; /* `half` makes E3_UINT16 a float of 16 bits */
    double slope, intercept;     /* a slope of 0 leaves the values as they are */
    e3_affine to_world;
} volume_layout;

/* A file's type for each e3sym_value_type. */
static const e3_type stored_types[] = {E3_UINT8,  E3_INT8,  E3_UINT16,  E3_INT16,
                                       E3_UINT32, E3_INT32, E3_FLOAT32, E3_FLOAT64};

/* Refuses a size that is past the limit, before any of the data is looked for. */
static e3sym_status check_size(e3_source *source, const volume_layout *layout) {
    const double *extent = layout->extent;
    if (!(extent[0] >= 1 && extent[1] >= 1 && extent[2] >= 1))
        return e3_damaged(source, "its header gives a size of %g by %g by %g", extent[0], extent[1],
                          extent[2]);
    if (extent[0] * extent[1] * extent[2] > E3SYM_MAX_VOXELS ||
        e3_max(extent[0], e3_max(extent[1], extent[2])) > INT32_MAX)
        return e3_too_large(source, "%.0f by %.0f by %.0f is past the limit of %u voxels",
                            extent[0], extent[1], extent[2], E3SYM_MAX_VOXELS);
    return E3SYM_OK;
}

static e3sym_status read_binary(e3_source *source, const volume_layout *layout,
                                e3sym_raster *raster) {
    size_t count = e3_raster_count(raster), size = e3_type_size(layout->type);
    bool as_is =
        stored_types[raster->type] == layout->type && !layout->big_endian && !layout->slope;
    for (size_t done = 0, taken; done < count; done += taken) {
        const char *records;
        taken = e3_source_take_records(source, size, count - done, &records);
        if (!taken)
            return e3_cut_short(source, count, "voxels");
        if (as_is)
            memcpy((char *)raster->values + done * size, records, taken * size);
        for (size_t i = 0; !as_is && i < taken; i++) {
            double value = e3_value_at(records + i * size, layout->type, layout->big_endian);
            value = layout->half ? e3_from_half((uint16_t)value) : value;
            e3_raster_store(raster, done + i,
                            layout->slope ? value * layout->slope + layout->intercept : value);
        }
    }
    return E3SYM_OK;
}

static e3sym_status read_text(e3_source *source, e3sym_raster *raster) {
    size_t count = e3_raster_count(raster), done = 0;
    for (e3_text line; done < count && e3_source_line(source, &line);) {
        for (double value; done < count && e3_take_number(&line, &value); done++)
            e3_raster_store(raster, done, isfinite(value) ? value : 0);
        if (done < count && e3_skip_blanks(&line))
            return e3_expected(source, line, "a number");
    }
    return done < count ? e3_cut_short(source, count, "voxels") : E3SYM_OK;
}

/* Reads the values that come next. A single slice becomes a picture. */
static e3sym_status read_voxels(e3_source *source, const volume_layout *layout,
                                e3sym_raster_file *file) {
    e3sym_raster *raster = &file->raster;
    E3_TRY(check_size(source, layout));
    for (int axis = 0; axis < 3; axis++)
        raster->extent[axis] = (int)layout->extent[axis];
    raster->dimensions = raster->extent[2] > 1 ? 3 : 2;
    e3_raster_set_to_world(raster, &layout->to_world);
    raster->type = E3SYM_VALUE_UINT8;
    while (raster->type < E3SYM_VALUE_FLOAT64 && stored_types[raster->type] != layout->type)
        raster->type++;
    if (layout->half || (layout->slope && raster->type != E3SYM_VALUE_FLOAT64))
        raster->type = E3SYM_VALUE_FLOAT32;
    size_t count = e3_raster_count(raster);
    if (e3_source_left(source) / (layout->text ? 1 : e3_type_size(layout->type)) < count)
        return e3_cut_short(source, count, "voxels");
    raster->values = malloc(count * e3_value_size(raster->type));
    if (!raster->values)
        return e3_no_memory(source);
    return layout->text ? read_text(source, raster) : read_binary(source, layout, raster);
}

/* A header's bytes. */
typedef struct {
    const char *bytes;
    bool big_endian;
} record;

/* Number `index` of an array that starts at byte `at`. */
static double field(record header, int at, e3_type type, int index) {
    return e3_value_at(header.bytes + at + (size_t)index * e3_type_size(type), type,
                       header.big_endian);
}

static vec3 three_fields(record header, int at, e3_type type) {
    return (vec3){field(header, at, type, 0), field(header, at, type, 1),
                  field(header, at, type, 2)};
}

#define PUT(header, at, type, ...)                                                                 \
    memcpy((header)->bytes + (at), (type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}))

static void put_floats(e3_volume_header *header, int at, vec3 a) {
    vec3f narrow = vec3_narrow(a);
    memcpy(header->bytes + at, &narrow, sizeof narrow);
}

static mat3 scaled_columns(mat3 m, vec3 steps) {
    return mat3_multiply(m, (mat3){{{steps.x, 0, 0}, {0, steps.y, 0}, {0, 0, steps.z}}});
}

/* A spacing that is missing counts as 1. */
static double usable_step(double step) {
    return isfinite(step) && step != 0 ? step : 1;
}

static bool has_grid_of(const e3sym_raster *raster, const e3sym_raster_file *source) {
    for (int i = 0; i < 12; i++)
        if (raster->to_world[i] != source->raster.to_world[i])
            return false;
    return !memcmp(raster->extent, source->raster.extent, sizeof raster->extent);
}

/* ---- NIfTI ---- */

/* Where the two versions keep each field. `forms` is the two codes, which the quaternion, its
 * offset and the three rows follow. */
typedef struct {
    int size, magic, dim, datatype, pixdim, offset, slope, units, forms;
    e3_type count_type, real_type, offset_type, units_type, code_type;
} nifti_version;

static const nifti_version nifti_versions[] = {
    {348, 344, 40, 70, 76, 108, 112, 123, 252, E3_INT16, E3_FLOAT32, E3_FLOAT32, E3_UINT8,
     E3_INT16},
    {540, 4, 16, 12, 104, 168, 176, 500, 344, E3_INT64, E3_FLOAT64, E3_INT64, E3_INT32, E3_INT32}};

/* By e3_type. */
static const int16_t nifti_types[E3_TYPE_COUNT] = {256, 2, 4, 512, 8, 768, 1024, 1280, 16, 64};

static e3_affine nifti_to_world(record header, const nifti_version *v, e3sym_raster_file *file) {
    e3_type real = v->real_type;
    int size = (int)e3_type_size(real), at = v->forms + 2 * (int)e3_type_size(v->code_type);
    int quaternion_space = (int)field(header, v->forms, v->code_type, 0);
    file->nifti_space = (int)field(header, v->forms, v->code_type, 1);
    if (file->nifti_space > 0)
        return (e3_affine){
            {{three_fields(header, at + 6 * size, real), three_fields(header, at + 10 * size, real),
              three_fields(header, at + 14 * size, real)}},
            {field(header, at, real, 9), field(header, at, real, 13), field(header, at, real, 17)}};
    vec3 steps = three_fields(header, v->pixdim + size, real);
    steps =
        (vec3){fabs(usable_step(steps.x)), fabs(usable_step(steps.y)), fabs(usable_step(steps.z))};
    file->nifti_space = quaternion_space;
    if (quaternion_space <= 0)
        return (e3_affine){scaled_columns(mat3_identity(), steps), {0, 0, 0}};
    vec3 axis = three_fields(header, at, real);
    steps.z *= field(header, v->pixdim, real, 0) < 0 ? -1 : 1;
    /* A half turn's length is 1, but for the rounding of a float. */
    double angle = vec3_length(axis) > 1 - 1e-7 ? E3_PI : 2 * asin(vec3_length(axis));
    return (e3_affine){scaled_columns(mat3_rotation(vec3_unit(axis), angle), steps),
                       three_fields(header, at + 3 * size, real)};
}

static e3sym_status read_nifti_layout(e3_source *source, record header, const nifti_version *v,
                                      volume_layout *layout) {
    double dimensions = field(header, v->dim, v->count_type, 0);
    if (dimensions < 2 || dimensions > 7)
        return e3_damaged(source, "its header gives %g dimensions", dimensions);
    for (int axis = 0; axis < 7; axis++) {
        double extent = axis < dimensions ? field(header, v->dim, v->count_type, axis + 1) : 1;
        if (axis < 3)
            layout->extent[axis] = extent;
        else if (extent > 1)
            return e3_damaged(source, "it is a series of %g volumes; save one of them", extent);
    }
    double code = field(header, v->datatype, E3_INT16, 0);
    while (layout->type < E3_TYPE_COUNT && nifti_types[layout->type] != code)
        layout->type++;
    if (layout->type == E3_TYPE_COUNT)
        return e3_damaged(source, "its datatype, %g, is not one of real numbers", code);
    double slope = field(header, v->slope, v->real_type, 0);
    double intercept = field(header, v->slope, v->real_type, 1);
    layout->intercept = isfinite(intercept) ? intercept : 0;
    layout->slope = isfinite(slope) && (slope != 1 || layout->intercept != 0) ? slope : 0;
    return check_size(source, layout);
}

e3sym_status e3_read_nifti(e3_source *source, e3sym_raster_file *file) {
    const nifti_version *v = NULL;
    record header = {0};
    for (int i = 0; i < 4 && !v && e3_source_load(source, 4); i++) {
        header = (record){source->window.at, i % 2};
        const nifti_version *tried = &nifti_versions[i / 2];
        v = field(header, 0, E3_INT32, 0) == tried->size ? tried : NULL;
    }
    if (!v)
        return e3_damaged(source, "it does not start as a NIfTI file does");
    header.bytes = e3_source_take(source, (size_t)v->size);
    if (!header.bytes)
        return e3_damaged(source, "the file ends inside its header");
    if (memcmp(header.bytes + v->magic, "n+", 2) != 0)
        return e3_damaged(source, "its values are in another file; save it as one .nii");
    volume_layout layout = {.big_endian = header.big_endian,
                            .to_world = nifti_to_world(header, v, file)};
    E3_TRY(read_nifti_layout(source, header, v, &layout));
    file->nifti_units = (int)field(header, v->units, v->units_type, 0) & 7;
    double gap = e3_max(field(header, v->offset, v->offset_type, 0) - v->size, 4);
    if (gap > (double)e3_source_left(source) || !e3_source_skip(source, (uint64_t)gap))
        return e3_damaged(source, "the file ends before its values start");
    return read_voxels(source, &layout, file);
}

/* The last three numbers of a rotation's unit quaternion, whose first is not negative. Each of the
 * four follows most exactly from the largest. */
static vec3 quaternion_of(mat3 m) {
    const vec3 x = m.row[0], y = m.row[1], z = m.row[2];
    const double products[4][4] = {{1 + x.x + y.y + z.z, z.y - y.z, x.z - z.x, y.x - x.y},
                                   {z.y - y.z, 1 + x.x - y.y - z.z, x.y + y.x, x.z + z.x},
                                   {x.z - z.x, x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y},
                                   {y.x - x.y, x.z + z.x, y.z + z.y, 1 - x.x - y.y + z.z}};
    int best = 0;
    for (int i = 1; i < 4; i++)
        best = products[i][i] > products[best][best] ? i : best;
    const double *row = products[best];
    return vec3_scale((vec3){row[1], row[2], row[3]}, (row[0] < 0 ? -0.5 : 0.5) / sqrt(row[best]));
}

const char *e3_nifti_header(const e3sym_raster *raster, const e3sym_raster_file *source,
                            e3_volume_header *header) {
    const int *extent = raster->extent;
    if (e3_max_int(extent[0], e3_max_int(extent[1], extent[2])) > INT16_MAX)
        return "NIfTI holds at most 32767 voxels along an axis";
    e3_affine map = e3_raster_to_world(raster);
    e3_affine flip = {scaled_columns(mat3_identity(), (vec3){source->flipped[0] ? -1 : 1,
                                                             source->flipped[1] ? -1 : 1, 1}),
                      {0, 0, 0}};
    map = e3_affine_then(&map, &flip);
    vec3 steps = {e3_affine_step(&map, 0), e3_affine_step(&map, 1), e3_affine_step(&map, 2)};
    double hand = mat3_determinant(map.linear) < 0 ? -1 : 1;
    mat3 turn = scaled_columns(map.linear, (vec3){1 / steps.x, 1 / steps.y, hand / steps.z});
    /* A volume that was moved is no longer in its scanner's or its atlas's space: 2 is "aligned".
     */
    int16_t space =
        source->nifti_space > 0 && has_grid_of(raster, source) ? (int16_t)source->nifti_space : 2;
    header->size = 352;
    PUT(header, 0, int32_t, 348);
    PUT(header, 40, int16_t, 3, (int16_t)extent[0], (int16_t)extent[1], (int16_t)extent[2], 1, 1, 1,
        1);
    PUT(header, 70, int16_t, nifti_types[stored_types[raster->type]],
        (int16_t)(8 * e3_value_size(raster->type)));
    PUT(header, 76, float, (float)hand, 0, 0, 0, 1, 1, 1, 1, 352, 1, 0);
    put_floats(header, 80, steps);
    header->bytes[123] = (char)source->nifti_units;
    /* A quaternion cannot shear. */
    PUT(header, 252, int16_t, mat3_determinant(turn) > 1 - 1e-8 ? space : 0, space);
    put_floats(header, 256, quaternion_of(turn));
    put_floats(header, 268, map.shift);
    for (int row = 0; row < 3; row++) {
        put_floats(header, 280 + 16 * row, map.linear.row[row]);
        memcpy(header->bytes + 292 + 16 * row, header->bytes + 268 + 4 * row, sizeof(float));
    }
    memcpy(header->bytes + 344, "n+1", 4);
    return NULL;
}

/* ---- NRRD ---- */

/* By e3_type, without their spaces. The first of each is the one to write. */
static const char *const nrrd_types[E3_TYPE_COUNT] = {
    "int8 int8_t signedchar",
    "uint8 uint8_t uchar unsignedchar",
    "int16 int16_t short shortint signedshort signedshortint",
    "uint16 uint16_t ushort unsignedshort unsignedshortint",
    "int32 int32_t int signedint",
    "uint32 uint32_t uint unsignedint",
    "int64 int64_t longlong longlongint signedlonglong signedlonglongint",
    "uint64 uint64_t ulonglong unsignedlonglong unsignedlonglongint",
    "float",
    "double"};

typedef struct {
    volume_layout layout;
    int sizes;
    bool packed;
    int64_t skipped_lines, skipped_bytes;
} nrrd_fields;

/* The format lets a name be written with or without its spaces. */
static e3_text without_blanks(e3_text text, char room[48]) {
    int length = 0;
    for (; text.at < text.end && length < 47; text.at++)
        if (!e3_is_blank(*text.at))
            room[length++] = *text.at;
    room[length] = '\0';
    return (e3_text){room, room + length};
}

/* "(1, 0, 0)", or the same with two numbers. */
static bool take_vector(e3_text *text, vec3 *vector) {
    double values[3] = {0};
    if (!e3_skip_blanks(text) || *text->at != '(')
        return false;
    text->at++;
    e3_text inside = e3_take_until(text, ')');
    for (int i = 0; i < 3 && inside.at < inside.end; i++) {
        e3_text number = e3_take_until(&inside, ',');
        if (!e3_take_number(&number, &values[i]))
            return false;
    }
    *vector = (vec3){values[0], values[1], values[2]};
    return true;
}

static e3sym_status read_nrrd_geometry(e3_source *source, e3_text name, e3_text value,
                                       e3_affine *map) {
    if (e3_is(name, "spacings")) {
        double steps[3] = {1, 1, 1};
        e3_take_numbers(&value, steps, 3);
        map->linear =
            scaled_columns(mat3_identity(), (vec3){usable_step(steps[0]), usable_step(steps[1]),
                                                   usable_step(steps[2])});
    } else if (e3_is(name, "spacedirections")) {
        mat3 columns = mat3_identity();
        for (int axis = 0; axis < 3 && e3_skip_blanks(&value); axis++)
            if (!take_vector(&value, &columns.row[axis]))
                return e3_expected(source, value, "a direction in space for each axis");
        map->linear = mat3_transposed(columns);
    } else if (e3_is(name, "spaceorigin") && !take_vector(&value, &map->shift)) {
        return e3_expected(source, value, "a point");
    }
    return E3SYM_OK;
}

static e3sym_status read_nrrd_field(e3_source *source, e3_text name, e3_text value,
                                    nrrd_fields *fields, e3sym_raster_file *file) {
    volume_layout *layout = &fields->layout;
    char room[48];
    e3_text word = without_blanks(value, room);
    if (e3_is(name, "type")) {
        layout->type = (e3_type)e3_list_with(word, nrrd_types, E3_TYPE_COUNT);
        if (layout->type == E3_TYPE_COUNT)
            return e3_expected(source, value, "a type of number");
    } else if (e3_is(name, "sizes")) {
        fields->sizes = e3_take_numbers(&value, layout->extent, 3);
        if (e3_skip_blanks(&value))
            return e3_damaged(source, "it has more than three axes; save one volume of it");
    } else if (e3_is(name, "encoding")) {
        fields->packed = e3_is_among(word, "gz gzip");
        layout->text = e3_is_among(word, "txt text ascii");
        if (!fields->packed && !layout->text && !e3_is(word, "raw"))
            return e3_expected(source, value, "raw, gzip or ascii");
    } else if (e3_is(name, "endian")) {
        layout->big_endian = e3_is(word, "big");
    } else if (e3_is(name, "datafile")) {
        return e3_damaged(source, "its values are in another file; save it as one .nrrd");
    } else if (e3_is(name, "space")) {
        memcpy(file->nrrd_space, room, e3_length(word) + 1);
        file->flipped[0] = e3_starts_with(word, "l");
        file->flipped[1] = e3_starts_with(word, "lp") || e3_starts_with(word, "left-p");
    } else if (e3_is_among(name, "lineskip byteskip")) {
        if (!e3_take_integer(&value, e3_is(name, "lineskip") ? &fields->skipped_lines
                                                             : &fields->skipped_bytes))
            return e3_expected(source, value, "a count");
    }
    return read_nrrd_geometry(source, name, value, &layout->to_world);
}

e3sym_status e3_read_nrrd(e3_source *source, e3sym_raster_file *file) {
    nrrd_fields fields = {
        .layout = {.extent = {1, 1, 1}, .type = E3_TYPE_COUNT, .to_world.linear = mat3_identity()}};
    const volume_layout *layout = &fields.layout;
    e3_text line;
    source->line_end = '\n';
    if (!e3_source_line(source, &line) || !e3_starts_with(line, "NRRD"))
        return e3_damaged(source, "it does not start as a NRRD file does");
    while (e3_source_line(source, &line) && e3_skip_blanks(&line)) {
        char room[48];
        e3_text name = e3_before(line, ':');
        if (*line.at != '#' && name.end + 1 < line.end && name.end[1] != '=')
            E3_TRY(read_nrrd_field(source, without_blanks(name, room),
                                   e3_trimmed((e3_text){name.end + 1, line.end}), &fields, file));
    }
    while (fields.skipped_lines-- > 0 && e3_source_line(source, &line))
        continue;
    source->line = 0;
    if (fields.sizes < 2 || layout->type == E3_TYPE_COUNT)
        return e3_damaged(source, "its header lacks a type, or the sizes of two axes");
    E3_TRY(check_size(source, layout));
    if (fields.packed)
        E3_TRY(e3_gunzip(source));
    /* A skip of -1 says that the values end the file. */
    double bytes = layout->extent[0] * layout->extent[1] * layout->extent[2] *
                   (double)e3_type_size(layout->type);
    e3_source_skip(source, fields.skipped_bytes < 0
                               ? (uint64_t)e3_max((double)e3_source_left(source) - bytes, 0)
                               : (uint64_t)fields.skipped_bytes);
    return read_voxels(source, layout, file);
}

const char *e3_nrrd_header(const e3sym_raster *raster, const e3sym_raster_file *source,
                           e3_volume_header *header) {
    const double *m = raster->to_world;
    const char *type = nrrd_types[stored_types[raster->type]];
    const char *space = *source->nrrd_space       ? source->nrrd_space
                        : source->nifti_space > 0 ? "right-anterior-superior"
                                                  : NULL;
    header->packed = true;
    header->size = (size_t)snprintf(
        header->bytes, sizeof header->bytes,
        "NRRD0004\ntype: %.*s\ndimension: 3\nspace%s%s\nsizes: %d %d %d\n"
        "space directions: (%.17g,%.17g,%.17g) (%.17g,%.17g,%.17g) (%.17g,%.17g,%.17g)\n"
        "kinds: domain domain domain\nendian: little\nencoding: gzip\n"
        "space origin: (%.17g,%.17g,%.17g)\n\n",
        (int)strcspn(type, " "), type, space ? ": " : " dimension: 3", space ? space : "",
        raster->extent[0], raster->extent[1], raster->extent[2], m[0], m[4], m[8], m[1], m[5], m[9],
        m[2], m[6], m[10], m[3], m[7], m[11]);
    return NULL;
}

/* ---- MRC and CCP4 ---- */

enum {
    MRC_MODE = 12,
    MRC_START = 16,
    MRC_SAMPLING = 28,
    MRC_CELL = 40,
    MRC_ANGLES = 52,
    MRC_AXES = 64,
    MRC_RANGE = 76,
    MRC_SPACE_GROUP = 88,
    MRC_EXTENSION = 92,
    MRC_ORIGIN = 196,
    MRC_STAMP = 208,
    MRC_DEVIATION = 216,
    MRC_LABELS = 224,
    MRC_HALF = 12
};

static const struct {
    int mode;
    e3_type type;
} mrc_modes[] = {
    {0, E3_INT8}, {1, E3_INT16}, {6, E3_UINT16}, {2, E3_FLOAT32}, {MRC_HALF, E3_UINT16}};

/* The edges of the unit cell, as rows: the first along x, and the second in the plane of x and y.
 */
static mat3 cell_edges(vec3 degrees) {
    double cosines[3] = {degrees.x, degrees.y, degrees.z};
    for (int i = 0; i < 3; i++)
        cosines[i] = cosines[i] > 1 && cosines[i] < 179 && cosines[i] != 90
                         ? cos(cosines[i] * E3_PI / 180)
                         : 0;
    double sine = sqrt(1 - e3_square(cosines[2]));
    double lean = (cosines[0] - cosines[1] * cosines[2]) / sine;
    return (mat3){{{1, 0, 0},
                   {cosines[2], sine, 0},
                   {cosines[1], lean, sqrt(1 - e3_square(cosines[1]) - lean * lean)}}};
}

/* Programs place a map by its origin where that is set, and otherwise by its first indices. */
static e3_affine mrc_to_world(record header) {
    mat3 edges = cell_edges(three_fields(header, MRC_ANGLES, E3_FLOAT32)), columns;
    vec3 order = three_fields(header, MRC_AXES, E3_INT32);
    bool ordered = order.x * order.y * order.z == 6 && order.x + order.y + order.z == 6 &&
                   order.x > 0 && order.y > 0;
    for (int i = 0; i < 3; i++) {
        int axis = ordered ? (int)field(header, MRC_AXES, E3_INT32, i) - 1 : i;
        columns.row[i] =
            vec3_scale(edges.row[axis], usable_step(field(header, MRC_CELL, E3_FLOAT32, axis) /
                                                    field(header, MRC_SAMPLING, E3_INT32, axis)));
    }
    vec3 origin = three_fields(header, MRC_ORIGIN, E3_FLOAT32);
    bool placed = vec3_length(origin) > 0 && isfinite(vec3_length(origin));
    return (e3_affine){
        mat3_transposed(columns),
        placed ? origin
               : mat3_apply_transposed(columns, three_fields(header, MRC_START, E3_INT32))};
}

e3sym_status e3_read_mrc(e3_source *source, e3sym_raster_file *file) {
    const char *bytes = e3_source_take(source, E3_MRC_HEADER);
    if (!bytes)
        return e3_damaged(source, "the file ends inside its header");
    /* Many files have no machine stamp, but the mode and the first axis are small numbers. */
    bool big_endian =
        (e3_uint32_at(bytes + MRC_MODE) | e3_uint32_at(bytes + MRC_AXES)) > UINT16_MAX;
    for (int i = 0; i < E3_MRC_HEADER; i++)
        file->mrc_header[i] = bytes[big_endian && i < MRC_LABELS ? i ^ 3 : i];
    file->has_mrc_header = true;
    record header = {file->mrc_header, false};
    double mode = field(header, MRC_MODE, E3_INT32, 0),
           gap = field(header, MRC_EXTENSION, E3_INT32, 0);
    volume_layout layout = {.type = E3_TYPE_COUNT,
                            .big_endian = big_endian,
                            .half = mode == MRC_HALF,
                            .to_world = mrc_to_world(header)};
    for (int i = 0; i < 3; i++)
        layout.extent[i] = field(header, 0, E3_INT32, i);
    for (size_t i = 0; i < sizeof mrc_modes / sizeof *mrc_modes; i++)
        layout.type = mrc_modes[i].mode == mode ? mrc_modes[i].type : layout.type;
    if (layout.type == E3_TYPE_COUNT)
        return e3_damaged(source, "its mode, %.0f, is not one of real numbers", mode);
    if (gap < 0 || !e3_source_skip(source, (uint64_t)gap))
        return e3_damaged(source, "the file ends before its values start");
    E3_TRY(read_voxels(source, &layout, file));
    if (!e3_raster_has_labels(&file->raster))
        file->raster.content = E3SYM_CONTENT_DENSITY;
    return E3SYM_OK;
}

static void put_mrc_statistics(const e3sym_raster *raster, e3_volume_header *header) {
    double least = INFINITY, most = -INFINITY, sum = 0, squares = 0;
    size_t count = e3_raster_count(raster);
    for (size_t i = 0; i < count; i++) {
        double value = e3_raster_value(raster, i);
        least = e3_min(least, value);
        most = e3_max(most, value);
        sum += value;
        squares += value * value;
    }
    double mean = sum / (double)count;
    put_floats(header, MRC_RANGE, (vec3){least, most, mean});
    PUT(header, MRC_DEVIATION, float,
        (float)sqrt(e3_max(squares / (double)count - mean * mean, 0)));
}

const char *e3_mrc_header(const e3sym_raster *raster, const e3sym_raster_file *source,
                          e3_volume_header *header) {
    const double *m = raster->to_world;
    const int *extent = raster->extent;
    if (source->has_mrc_header && has_grid_of(raster, source)) {
        memcpy(header->bytes, source->mrc_header, E3_MRC_HEADER);
        memset(header->bytes + MRC_EXTENSION, 0, MRC_ORIGIN - MRC_EXTENSION);
    } else {
        double skew = fabs(m[1]) + fabs(m[2]) + fabs(m[4]) + fabs(m[6]) + fabs(m[8]) + fabs(m[9]);
        if (!(skew < 1e-6 * e3_min(m[0], e3_min(m[5], m[10]))))
            return "MRC holds only a grid along +x, +y and +z; NIfTI and NRRD hold any";
        memcpy(header->bytes, extent, sizeof raster->extent);
        memcpy(header->bytes + MRC_SAMPLING, extent, sizeof raster->extent);
        put_floats(header, MRC_CELL, (vec3){m[0] * extent[0], m[5] * extent[1], m[10] * extent[2]});
        PUT(header, MRC_ANGLES, float, 90, 90, 90);
        PUT(header, MRC_AXES, int32_t, 1, 2, 3);
        PUT(header, MRC_SPACE_GROUP, int32_t, 1);
        put_floats(header, MRC_ORIGIN, (vec3){m[3], m[7], m[11]});
    }
    int mode = 0;
    while (mode < 3 && mrc_modes[mode].type != stored_types[raster->type])
        mode++;
    header->as_floats = mode == 3;
    header->size = E3_MRC_HEADER;
    PUT(header, MRC_MODE, int32_t, mrc_modes[mode].mode);
    PUT(header, MRC_EXTENSION + 16, int32_t, 20141);
    memcpy(header->bytes + MRC_STAMP, "MAP DD\0", 8);
    put_mrc_statistics(raster, header);
    return NULL;
}
