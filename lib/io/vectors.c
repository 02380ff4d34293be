#include "io/vectors.h"

enum {
    LONGEST_NAME = 100
};

/* A word counts if it is one of `words`, or starts with one of `stems`. */
static const struct {
    e3_quantity quantity;
    const char *words, *stems;
} vocabulary[] = {
    {E3_SCALARS, "i o r s sd se std dev var rms rmse res rgb size dim rot min max pixel image img",
     "err sigma stdev varian uncert accur precis resol scale frac color colour rotat angle "
     "euler length radi index mask aspheric"},
    {E3_TENSOR, "", "stress virial strain polarizab quadrupol dielectric"},
    {E3_DIRECTION, "", "force veloc momen dipole field polariz magmom displac normal"},
    {E3_PLACE, "pos com start end", "position origin center centre centroid coord target unwrap"}};

static bool has_stem(e3_text word, const char *stems) {
    for (e3_text rest = e3_text_of(stems); e3_skip_blanks(&rest);) {
        e3_text stem = e3_take_word(&rest);
        if (e3_length(word) >= e3_length(stem) &&
            e3_is_among((e3_text){word.at, word.at + e3_length(stem)}, stems))
            return true;
    }
    return false;
}

e3_quantity e3_quantity_named(e3_text name, e3_quantity otherwise) {
    for (size_t i = 0; i < sizeof vocabulary / sizeof *vocabulary; i++)
        for (e3_text rest = name, word; e3_length(word = e3_take_letters(&rest));)
            if (e3_is_among(word, vocabulary[i].words) || has_stem(word, vocabulary[i].stems))
                return vocabulary[i].quantity;
    return otherwise;
}

static int find_sibling(const char *const *names, int count, const char *name, size_t letter,
                        int axis) {
    for (int i = 0; i < count; i++)
        if (names[i] && !strncmp(names[i], name, letter) &&
            names[i][letter] == name[letter] + axis &&
            !strcmp(names[i] + letter + 1, name + letter + 1))
            return i;
    return -1;
}

/* A name that is only an axis, a number and a unit, such as "x2 (mm)", is another place. */
static e3_quantity quantity_without(const char *name, size_t letter) {
    char stem[LONGEST_NAME + 1];
    memcpy(stem, name, strlen(name) + 1);
    stem[letter] = ' ';
    e3_text text = e3_before(e3_before(e3_text_of(stem), '('), '['), rest = text;
    return e3_quantity_named(text, e3_length(e3_take_letters(&rest)) ? E3_DIRECTION : E3_PLACE);
}

e3_vector_columns e3_find_vector(const char *const *names, int count, int x, int dimensions) {
    e3_vector_columns found = {E3_SCALARS, {0}};
    const char *name = names[x];
    size_t length = name && dimensions <= 3 ? strlen(name) : 0;
    for (size_t letter = 0; letter < length && length <= LONGEST_NAME; letter++) {
        int axis = 0;
        while (e3_lower(name[letter]) == 'x' && axis < dimensions &&
               (found.columns[axis] = axis ? find_sibling(names, count, name, letter, axis) : x) >=
                   0)
            axis++;
        if (axis == dimensions) {
            e3_quantity quantity = quantity_without(name, letter);
            found.quantity = quantity == E3_TENSOR ? E3_SCALARS : quantity;
            break;
        }
    }
    return found;
}
