/* Words and numbers in a span of text, the same in any locale. */
#pragma once

#include "base/os.h"
#include "base/table.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef struct {
    const char *at, *end;
} e3_text;

#define E3_UTF8_MARK "\xef\xbb\xbf"

/* The arguments for a "%.*s" that quotes the start of a text in a message. */
#define E3_QUOTED(text) (e3_length(text) < 40 ? (int)e3_length(text) : 40), (text).at

static inline e3_text e3_text_of(const char *string) {
    return (e3_text){string, string + strlen(string)};
}
static inline e3_text e3_text_at(const void *start, size_t length) {
    return (e3_text){start, (const char *)start + length};
}
static inline size_t e3_length(e3_text text) {
    return (size_t)(text.end - text.at);
}
static inline bool e3_is_blank(char c) {
    return c == ' ' || (c >= '\t' && c <= '\r');
}
static inline bool e3_is_digit(char c) {
    return c >= '0' && c <= '9';
}
static inline char e3_lower(char c) {
    return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}
static inline bool e3_is_letter(char c) {
    return e3_lower(c) >= 'a' && e3_lower(c) <= 'z';
}

/* Returns whether any text is left. */
static inline bool e3_skip_blanks(e3_text *text) {
    while (text->at < text->end && e3_is_blank(*text->at))
        text->at++;
    return text->at < text->end;
}

/* Empty at the end of the text. */
static inline e3_text e3_take_word(e3_text *text) {
    e3_skip_blanks(text);
    const char *start = text->at;
    while (text->at < text->end && !e3_is_blank(*text->at))
        text->at++;
    return (e3_text){start, text->at};
}

/* The same, where any of `marks` also stands between words. */
e3_text e3_take_item(e3_text *text, const char *marks);

/* The next run of letters; empty if there is none. */
e3_text e3_take_letters(e3_text *text);

e3_text e3_trimmed(e3_text text);

/* The text before the first `mark`. */
e3_text e3_before(e3_text text, char mark);

/* The same, and it moves past the mark. */
e3_text e3_take_until(e3_text *text, char mark);

static inline bool e3_contains(e3_text text, char mark) {
    return e3_before(text, mark).end < text.end;
}

/* A field of fixed columns, which count from 1 as in the formats' descriptions. */
static inline e3_text e3_fixed_field(e3_text line, size_t first, size_t last) {
    size_t length = e3_length(line);
    return (e3_text){line.at + (first - 1 < length ? first - 1 : length),
                     line.at + (last < length ? last : length)};
}

/* These ignore letter case. `words` has spaces between them. */
bool e3_starts_with(e3_text text, const char *start);
bool e3_ends_with(e3_text text, const char *end);
bool e3_is(e3_text text, const char *word);
bool e3_is_among(e3_text text, const char *words);

/* Which of the words it is, from 0; or -1. */
int e3_place_among(e3_text text, const char *words);

/* The first of `count` lists of words that has it; or `count`. */
int e3_list_with(e3_text text, const char *const *lists, int count);

/* Each gives a string in the arena, or NULL if memory runs out. */
char *e3_copy_text(e3_arena *arena, e3_text text);
E3_PRINTF(2, 3) char *e3_format_text(e3_arena *arena, const char *format, ...);

/* Points the text at a copy in the arena. False if memory runs out. */
bool e3_keep_text(e3_arena *arena, e3_text *text);

/* The number of the equal one of `names`. If the table has none, it stores and gives `number`; but
 * UINT32_MAX is not stored. `name` has no zero byte. */
uint32_t e3_intern_name(const e3_table *table, const char *const *names, e3_text name,
                        uint32_t number);

/* Reads a number from the very start of the text, correctly rounded, and gives where it ends, or
 * NULL. The decimal mark is a point or a comma. */
const char *e3_scan_number(e3_text text, double *value);

/* The same for an integer. One of more than 18 digits is read as the nearest of 18. */
static inline const char *e3_scan_integer(e3_text text, int64_t *value) {
    const int64_t largest = 999999999999999999;
    const char *at = text.at;
    bool negative = at < text.end && *at == '-';
    at += at < text.end && (*at == '-' || *at == '+');
    const char *digits = at;
    int64_t sum = 0;
    for (; at < text.end && e3_is_digit(*at); at++)
        sum = sum > largest / 10 ? largest : sum * 10 + (*at - '0');
    *value = negative ? -sum : sum;
    return at > digits ? at : NULL;
}

/* Moves past a scanned word, unless the scan failed or stopped inside it. */
static inline bool e3_pass_word(e3_text *text, const char *scanned) {
    if (!scanned || (scanned < text->end && !e3_is_blank(*scanned)))
        return false;
    text->at = scanned;
    return true;
}

/* Each takes the next word, or gives false and stops before it. */
static inline bool e3_take_number(e3_text *text, double *value) {
    return e3_skip_blanks(text) && e3_pass_word(text, e3_scan_number(*text, value));
}
static inline bool e3_take_integer(e3_text *text, int64_t *value) {
    return e3_skip_blanks(text) && e3_pass_word(text, e3_scan_integer(*text, value));
}

/* Takes numbers while there are any, up to `most`, and returns how many. */
static inline int e3_take_numbers(e3_text *text, double *values, int most) {
    int count = 0;
    while (count < most && e3_take_number(text, &values[count]))
        count++;
    return count;
}

/* Whether the text is one number and nothing else. */
static inline bool e3_read_number(e3_text text, double *value) {
    return e3_length(text) && e3_scan_number(text, value) == text.end;
}

/* Whether the text is one integer, not negative, and nothing else. */
bool e3_is_count(e3_text text, int64_t *count);
