#include "io/text.h"

#include "base/random.h"

#include <stdarg.h>

static bool separates(char c, const char *marks) {
    return e3_is_blank(c) || (c && strchr(marks, c));
}

e3_text e3_take_item(e3_text *text, const char *marks) {
    while (text->at < text->end && separates(*text->at, marks))
        text->at++;
    const char *start = text->at;
    while (text->at < text->end && !separates(*text->at, marks))
        text->at++;
    return (e3_text){start, text->at};
}

e3_text e3_take_letters(e3_text *text) {
    while (text->at < text->end && !e3_is_letter(*text->at))
        text->at++;
    const char *start = text->at;
    while (text->at < text->end && e3_is_letter(*text->at))
        text->at++;
    return (e3_text){start, text->at};
}

e3_text e3_trimmed(e3_text text) {
    e3_skip_blanks(&text);
    while (text.end > text.at && e3_is_blank(text.end[-1]))
        text.end--;
    return text;
}

e3_text e3_before(e3_text text, char mark) {
    const char *found = e3_length(text) ? memchr(text.at, mark, e3_length(text)) : NULL;
    return found ? (e3_text){text.at, found} : text;
}

e3_text e3_take_until(e3_text *text, char mark) {
    e3_text taken = e3_before(*text, mark);
    text->at = taken.end + (taken.end < text->end);
    return taken;
}

static bool same_letters(const char *a, const char *b, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (e3_lower(a[i]) != e3_lower(b[i]))
            return false;
    return true;
}

bool e3_starts_with(e3_text text, const char *start) {
    size_t length = strlen(start);
    return e3_length(text) >= length && same_letters(text.at, start, length);
}

bool e3_ends_with(e3_text text, const char *end) {
    size_t length = strlen(end);
    return e3_length(text) >= length && same_letters(text.end - length, end, length);
}

bool e3_is(e3_text text, const char *word) {
    return e3_length(text) == strlen(word) && same_letters(text.at, word, e3_length(text));
}

int e3_place_among(e3_text text, const char *words) {
    e3_text rest = e3_text_of(words);
    for (int place = 0; e3_skip_blanks(&rest); place++) {
        e3_text word = e3_take_word(&rest);
        if (e3_length(word) == e3_length(text) && same_letters(word.at, text.at, e3_length(text)))
            return place;
    }
    return -1;
}

bool e3_is_among(e3_text text, const char *words) {
    return e3_place_among(text, words) >= 0;
}

int e3_list_with(e3_text text, const char *const *lists, int count) {
    int list = 0;
    while (list < count && !e3_is_among(text, lists[list]))
        list++;
    return list;
}

char *e3_copy_text(e3_arena *arena, e3_text text) {
    char *copy = E3_NEW(arena, char, e3_length(text) + 1);
    if (!copy)
        return NULL;
    copy[e3_length(text)] = '\0';
    return e3_length(text) ? memcpy(copy, text.at, e3_length(text)) : copy;
}

bool e3_keep_text(e3_arena *arena, e3_text *text) {
    const char *copy = e3_copy_text(arena, *text);
    if (copy)
        *text = e3_text_at(copy, e3_length(*text));
    return copy != NULL;
}

char *e3_format_text(e3_arena *arena, const char *format, ...) {
    va_list values;
    va_start(values, format);
    int length = vsnprintf(NULL, 0, format, values);
    va_end(values);
    char *text = length < 0 ? NULL : E3_NEW(arena, char, (size_t)length + 1);
    va_start(values, format);
    if (text)
        (void)vsnprintf(text, (size_t)length + 1, format, values);
    va_end(values);
    return text;
}

typedef struct {
    const char *const *names;
    e3_text name;
} name_query;

static bool has_name(const void *wanted, uint32_t number) {
    const name_query *query = wanted;
    size_t length = e3_length(query->name);
    return !strncmp(query->names[number], query->name.at, length) && !query->names[number][length];
}

uint32_t e3_intern_name(const e3_table *table, const char *const *names, e3_text name,
                        uint32_t number) {
    uint64_t hash = 0;
    for (const char *at = name.at; at < name.end; at++)
        hash = e3_hash(hash + (uint8_t)*at);
    return e3_table_intern(table, hash, has_name, &(name_query){names, name}, number);
}

bool e3_is_count(e3_text text, int64_t *count) {
    return e3_take_integer(&text, count) && *count >= 0 && !e3_skip_blanks(&text);
}
