#include "io/text.h"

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

bool e3_is(e3_text text, const char *word) {
    return e3_length(text) == strlen(word) && same_letters(text.at, word, e3_length(text));
}

bool e3_is_among(e3_text text, const char *words) {
    for (e3_text rest = e3_text_of(words); e3_skip_blanks(&rest);) {
        e3_text word = e3_take_word(&rest);
        if (e3_length(word) == e3_length(text) && same_letters(word.at, text.at, e3_length(text)))
            return true;
    }
    return false;
}

char *e3_copy_text(e3_arena *arena, e3_text text) {
    char *copy = E3_ZEROED(arena, char, e3_length(text) + 1);
    return copy && e3_length(text) ? memcpy(copy, text.at, e3_length(text)) : copy;
}

bool e3_is_count(e3_text text, int64_t *count) {
    return e3_take_integer(&text, count) && *count >= 0 && !e3_skip_blanks(&text);
}
