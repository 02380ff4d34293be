#include "io/read/cells.h"

#include <math.h>

static const char typeset_minus[] = "\xe2\x88\x92";

/* What spreadsheets put in place of a number. They look like comments. */
static const char *const failed_formulas[] = {"#N/A",  "#DIV/0!", "#VALUE!", "#NUM!",
                                              "#REF!", "#NAME?",  NULL};

static bool starts_with_failed_formula(e3_text text) {
    for (const char *const *name = failed_formulas; *name; name++)
        if (e3_starts_with(text, *name))
            return true;
    return false;
}

static bool is_numeral(e3_text text) {
    bool has_digit = false;
    for (const char *at = text.at; at < text.end; at++) {
        bool in_exponent = at > text.at && e3_lower(*at) == 'e' && e3_is_digit(at[-1]);
        bool in_date = at > text.at && *at == '-' && e3_is_digit(at[-1]);
        if (!e3_is_digit(*at) && !in_exponent && (uint8_t)*at <= '~' &&
            (in_date || !strchr("+-.,;' \t", *at)))
            return false;
        has_digit |= e3_is_digit(*at);
    }
    return has_digit;
}

static void classify(e3_cell *cell) {
    e3_text text = cell->text;
    bool is_negated =
        e3_length(text) && *text.at == *typeset_minus && e3_starts_with(text, typeset_minus);
    text.at += is_negated ? strlen(typeset_minus) : 0;
    if (e3_read_number(text, &cell->value)) {
        cell->kind = E3_CELL_NUMBER;
        cell->value = is_negated ? -cell->value : cell->value;
        return;
    }
    cell->value = NAN;
    /* "Na" is sodium, so letter case counts for that one. */
    bool is_na = e3_length(text) == 2 && !memcmp(text.at, "NA", 2);
    if (!e3_length(text) || is_na || e3_is_among(text, "n/a null none -") ||
        starts_with_failed_formula(text))
        cell->kind = E3_CELL_MISSING;
    else
        cell->kind = is_numeral(text) ? E3_CELL_NUMERAL : E3_CELL_TEXT;
}

/* Gives the closing quote, or NULL. Two in a row stand for one. */
static const char *closing_quote(e3_text line) {
    for (const char *at = line.at + 1; at < line.end; at++)
        if (*at == '"' && (++at == line.end || *at != '"'))
            return at - 1;
    return NULL;
}

static void take_cell(e3_text *line, char separator, e3_cell *cell) {
    while (line->at < line->end && *line->at == ' ')
        line->at++;
    const char *start = line->at;
    const char *quote = start < line->end && *start == '"' ? closing_quote(*line) : NULL;
    line->at = quote ? quote : start;
    if (separator == ' ')
        e3_take_word(line);
    else
        while (line->at < line->end && *line->at != separator)
            line->at++;
    cell->text = e3_trimmed(quote ? (e3_text){start + 1, quote} : (e3_text){start, line->at});
    cell->is_quoted = quote != NULL;
    cell->end = line->at;
    classify(cell);
}

int e3_split_cells(e3_text line, char separator, e3_cell *cells, int most) {
    int count = 0;
    line.end -= e3_length(line) && line.end[-1] == '\r';
    for (; count < most; line.at++) {
        if (separator == ' ' &&
            (!e3_skip_blanks(&line) || (*line.at == '#' && !starts_with_failed_formula(line))))
            break;
        take_cell(&line, separator, &cells[count++]);
        if (line.at == line.end)
            break;
    }
    return count;
}

int e3_filled_width(const e3_cell *cells, int count) {
    while (count && !e3_length(cells[count - 1].text))
        count--;
    return count;
}

int e3_count_cells(const e3_cell *cells, int count, e3_cell_kind kind) {
    int found = 0;
    for (int i = 0; i < count; i++)
        found += cells[i].kind == kind;
    return found;
}

bool e3_take_comment_mark(e3_text *line) {
    e3_text rest = *line;
    e3_skip_blanks(&rest);
    const char *start = rest.at;
    while (rest.at < rest.end && (*rest.at == '#' || *rest.at == '%' || *rest.at == '/'))
        rest.at++;
    bool is_comment = rest.at > start && !starts_with_failed_formula((e3_text){start, rest.end});
    *line = is_comment ? rest : *line;
    return is_comment;
}
