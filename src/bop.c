#include "base/os.h"
#include "e3sym.h"
#include "editing.h"
#include "verbs.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    TILE_SIDE = 280,
    CHANNELS = 3
};

typedef struct {
    char *key; /* in models_info.json */
    bool in_folder;
    e3sym_bop *label; /* NULL where the file failed or was passed over */
    uint8_t *tile;
} object;

typedef struct {
    file_list files;
    object *objects;
    bool no_colors;
    const char *output, *sheet;
    int tile_side;
} data_set;

/* The digits of the number in a name such as obj_000001.ply, or NULL. */
static const char *object_number(const char *name) {
    size_t digits = strncasecmp(name, "obj_", 4) ? 0 : strspn(name + 4, "0123456789");
    if (!digits || name + 4 + digits != strrchr(name, '.'))
        return NULL;
    size_t zeros = strspn(name + 4, "0");
    return name + 4 + (zeros < digits ? zeros : digits - 1);
}

static bool is_bop_model(const char *path, const char *folder) {
    const char *name = path + strlen(folder);
    name += strspn(name, "/\\");
    return name == e3_base_name(path) && object_number(name) && has_extension(name, ".ply");
}

static void add_object(data_set *set, const char *path, bool in_folder) {
    size_t at = set->files.count;
    add_file(&set->files, path);
    set->objects = needed(realloc(set->objects, (at + 1) * sizeof *set->objects));
    const char *name = e3_base_name(path), *number = object_number(name);
    char *key = needed(strdup(number ? number : name)), *dot = strrchr(key, '.');
    if (dot && dot > key)
        *dot = '\0';
    set->objects[at] = (object){.key = key, .in_folder = in_folder};
}

/* A folder in the benchmark's layout gives its models, and not what else lies in or below it. */
static void add_operand(data_set *set, char *operand) {
    file_list listed = list_files((operand_list){1, &operand});
    bool folder = e3_stat(operand).kind == E3_PATH_FOLDER, laid_out = false;
    for (size_t i = 0; folder && i < listed.count; i++)
        laid_out |= is_bop_model(listed.paths[i], operand);
    for (size_t i = 0; i < listed.count; i++)
        if (!laid_out || is_bop_model(listed.paths[i], operand))
            add_object(set, listed.paths[i], folder && !laid_out);
    set->files.failed |= listed.failed;
    free_files(&listed);
}

static e3sym_status label_one(void *context, subject_file *subject, batch_job *job) {
    const data_set *set = context;
    object *own = &set->objects[job->index];
    if (own->in_folder && !subject->shape->triangle_count)
        return E3SYM_OK;
    TRY(e3sym_bop_create(subject->shape, &subject->options, &own->label, &job->error));
    if (!set->sheet)
        return E3SYM_OK;
    own->tile = needed(malloc((size_t)set->tile_side * (size_t)set->tile_side * CHANNELS));
    return e3sym_bop_render(subject->shape, own->label, own->key, set->tile_side, set->tile_side,
                            &subject->options, own->tile, &job->error);
}

static json_t *entry_of(const e3sym_bop *bop) {
    json_t *discrete = bop->discrete_count ? json_array() : NULL;
    json_t *continuous = bop->continuous_count ? json_array() : NULL;
    for (size_t i = 0; i < bop->discrete_count; i++)
        json_array_append_new(discrete, json_vector(bop->discrete + 16 * i, 16));
    for (size_t i = 0; i < bop->continuous_count; i++)
        json_array_append_new(continuous,
                              json_pack("{so so}", "axis", json_vector(bop->continuous + 6 * i, 3),
                                        "offset", json_vector(bop->continuous + 6 * i + 3, 3)));
    return json_pack("{sf sf sf sf sf sf sf so* so*}", "diameter", bop->diameter, "min_x",
                     bop->low[0], "min_y", bop->low[1], "min_z", bop->low[2], "size_x",
                     bop->extent[0], "size_y", bop->extent[1], "size_z", bop->extent[2],
                     "symmetries_discrete", discrete, "symmetries_continuous", continuous);
}

static void print_borderline(const char *path, const e3sym_bop *bop) {
    fputs("borderline: ", stderr);
    print_text(stderr, path);
    fprintf(stderr, " is labelled %s", bop->group);
    if (bop->discrete_count || bop->continuous_count)
        fprintf(stderr, "; its turns reach %.0f%% of the limit", 100 * bop->accepted / bop->limit);
    if (bop->refused < 2 * bop->limit)
        fprintf(stderr, "; a refused turn reaches %.0f%% of the limit",
                100 * bop->refused / bop->limit);
    fputc('\n', stderr);
}

static int write_models(const json_t *models, const char *path) {
    char *text = needed(json_dumps(models, JSON_INDENT(2) | JSON_REAL_PRECISION(12)));
    size_t length = strlen(text);
    text[length++] = '\n';
    e3sym_error error = {0};
    if (!path)
        fwrite(text, 1, length, stdout);
    else if (e3sym_bytes_write(path, text, length, &error) != E3SYM_OK)
        print_error(error.message);
    free(text);
    return error.status == E3SYM_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}

static size_t columns_for(size_t tiles) {
    return (size_t)ceil(sqrt((double)tiles));
}

static int write_sheet(const data_set *set, size_t tiles) {
    size_t side = (size_t)set->tile_side, columns = columns_for(tiles), placed = 0;
    size_t width = columns * side, height = (tiles + columns - 1) / columns * side;
    uint8_t *pixels = needed(malloc(width * height * CHANNELS));
    memset(pixels, UINT8_MAX, width * height * CHANNELS);
    for (const object *own = set->objects; own < set->objects + set->files.count; own++) {
        size_t corner = placed / columns * side * width + placed % columns * side;
        for (size_t y = 0; own->tile && y < side; y++)
            memcpy(pixels + (corner + y * width) * CHANNELS, own->tile + y * side * CHANNELS,
                   side * CHANNELS);
        placed += own->tile != NULL;
    }
    e3sym_error error = {0};
    if (e3sym_png_write(set->sheet, pixels, (int)width, (int)height, CHANNELS, &error) != E3SYM_OK)
        print_error(error.message);
    free(pixels);
    return error.status == E3SYM_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}

static bool add_entry(json_t *models, const object *own, const char *path) {
    const char *fault =
        json_object_get(models, own->key) ? "another file has the same name or number"
        : json_object_set_new(models, own->key, entry_of(own->label)) ? "its name is not UTF-8"
                                                                      : NULL;
    if (fault)
        complain("%s: %s", path, fault);
    else if (own->label->borderline)
        print_borderline(path, own->label);
    return !fault;
}

/* An object that failed would silently be missing from the labels, so then none are written. */
static int label_objects(data_set *set) {
    int widest = E3SYM_MAX_PICTURE_SIDE / (int)columns_for(set->files.count);
    set->tile_side = widest < TILE_SIDE ? widest : TILE_SIDE;
    settings.options.use_colors = !set->no_colors;
    int status = run_on_files(
        &(subject_task){.run = label_one, .context = set, .skip = E3SYM_SKIP_ALL}, &set->files);
    json_t *models = json_object();
    for (size_t i = 0; i < set->files.count; i++)
        if (set->objects[i].label && !add_entry(models, &set->objects[i], set->files.paths[i]))
            status = EXIT_FAILURE;
    if (status == EXIT_SUCCESS && !json_object_size(models)) {
        print_error("none of the files is a mesh");
        status = EXIT_FAILURE;
    }
    if (status == EXIT_SUCCESS && set->sheet)
        status = write_sheet(set, json_object_size(models));
    if (status == EXIT_SUCCESS)
        status = write_models(models, set->output);
    json_decref(models);
    return status;
}

static int run(int argc, char **argv) {
    data_set set = {0};
    const option own[] = {
        {"output", "FILE", "write there, and not to standard output", .text = &set.output,
         .letter = 'o'},
        {"sheet", "FILE.png", "draw the objects with their axes, borderline ones framed",
         .text = &set.sheet},
        {"no-colors", NULL, "label for a depth camera, which sees no texture",
         .flag = &set.no_colors},
        {"tolerance", "T", "how far two views may differ, as a share of the diameter",
         .number = &settings.options.tolerance},
        {0}};
    const option_group groups[] = {{"Options", own}, {NULL, thread_options}, {0}};
    operand_list operands = parse_settings(&bop_verb, groups, argc, argv);
    if (set.sheet && !has_extension(set.sheet, ".png"))
        usage_error(&bop_verb, "--sheet must end in .png");
    for (int i = 0; i < operands.count; i++)
        add_operand(&set, operands.values[i]);
    for (size_t i = 0; set.output && i < set.files.count; i++)
        if (same_file(set.output, set.files.paths[i]))
            usage_error(&bop_verb, "%s is an input", set.output);
    int status = set.files.count ? label_objects(&set) : EXIT_FAILURE;
    for (size_t i = 0; i < set.files.count; i++) {
        free(set.objects[i].key);
        free(set.objects[i].tile);
        e3sym_bop_free(set.objects[i].label);
    }
    free(set.objects);
    free_files(&set.files);
    return status;
}

const verb bop_verb = {
    "bop", "FILE...", "write models_info.json for the BOP benchmark",
    "Labels meshes with their diameters, bounds, and the rotations that a camera cannot tell "
    "apart.\n"
    "obj_000001.ply is listed as 1, and any other file by its name. A folder gives its obj_N.ply\n"
    "files, or else all its meshes. Borderline objects are listed on standard error.",
    run};
