#include "arguments.h"

#include "output.h"

#include <errno.h>
#include <getopt.h>
#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_OPTIONS = 96,
    FIRST_LONG_CODE = 256, /* past every letter */
    HELP_COLUMN = 28
};

void usage_error(const verb *self, const char *format, ...) {
    char message[1024];
    va_list values;
    va_start(values, format);
    vsnprintf(message, sizeof message, format, values);
    va_end(values);
    print_error(message);
    fprintf(stderr, "Try 'e3sym %s%s--help'.\n", self ? self->name : "", self ? " " : "");
    exit(EXIT_USAGE);
}

static void print_option(const option *row) {
    int width =
        row->letter ? printf("  -%c, --%s", row->letter, row->name) : printf("  --%s", row->name);
    if (row->value)
        width += printf(" %s", row->value);
    if (width > HELP_COLUMN - 2)
        width = printf("\n") - 1;
    printf("%*s%s\n", HELP_COLUMN - width, "", row->help);
}

static _Noreturn void print_help(const verb *self, const option_group *groups) {
    printf("Usage: e3sym %s [OPTIONS] %s\n\n%s\n", self->name, self->operands, self->description);
    for (; groups->options; groups++) {
        if (groups->title)
            printf("\n%s:\n", groups->title);
        for (const option *row = groups->options; row->name; row++)
            print_option(row);
    }
    exit(finish_output(EXIT_SUCCESS));
}

static bool read_integer(const char *text, int *integer) {
    char *end;
    errno = 0;
    long value = strtol(text, &end, 10);
    *integer = (int)value;
    return end != text && !*end && !errno && value >= 0 && value <= INT_MAX;
}

/* Gives the end of the number, or NULL if there is none. "2%" is 0.02. */
static const char *read_number(const char *text, double *number) {
    char *end;
    *number = strtod(text, &end);
    if (end == text || !isfinite(*number))
        return NULL;
    if (*end == '%')
        *number /= 100;
    return end + (*end == '%');
}

/* Brackets count as separators, so that a list can be pasted from JSON. */
static bool read_numbers(const char *text, number_list *list) {
    static const char separators[] = ", \t\n[]";
    for (list->count = 0; *(text += strspn(text, separators)); list->count++)
        if (list->count == MOST_NUMBERS ||
            !(text = read_number(text, &list->values[list->count])) || !strchr(separators, *text))
            return false;
    return list->count > 0;
}

static bool read_choice(const char *text, const char *words, int *choice) {
    for (*choice = 0; *words; ++*choice) {
        size_t length = strcspn(words, "|");
        if (strlen(text) == length && !strncasecmp(text, words, length))
            return true;
        words += length + (words[length] == '|');
    }
    return false;
}

static void store(const verb *self, const option *row, const char *text) {
    const char *wanted = NULL, *end;
    if (row->flag)
        *row->flag = true;
    else if (row->text)
        *row->text = text;
    else if (row->integer && !read_integer(text, row->integer))
        wanted = "a whole number that is not negative";
    else if (row->number && (!(end = read_number(text, row->number)) || *end))
        wanted = "a number";
    else if (row->numbers && !read_numbers(text, row->numbers))
        wanted = "numbers separated by commas";
    else if (row->choice && !read_choice(text, row->value, row->choice))
        wanted = row->value;
    if (wanted)
        usage_error(self, "--%s takes %s, not '%s'", row->name, wanted, text);
}

/* The tables in the form that getopt_long reads. */
typedef struct {
    int count;
    const option *rows[MOST_OPTIONS];
    struct option longs[MOST_OPTIONS + 2];
    char letters[2 * MOST_OPTIONS + 3];
} getopt_tables;

static void flatten(const option_group *groups, getopt_tables *flat) {
    char *letter = flat->letters + sprintf(flat->letters, ":h");
    for (; groups->options; groups++)
        for (const option *row = groups->options; row->name && flat->count < MOST_OPTIONS; row++) {
            int code = row->letter ? row->letter : FIRST_LONG_CODE + flat->count;
            flat->longs[flat->count] = (struct option){row->name, !row->flag, NULL, code};
            flat->rows[flat->count++] = row;
            if (row->letter)
                *letter++ = row->letter;
            if (row->letter && !row->flag)
                *letter++ = ':';
        }
    flat->longs[flat->count] = (struct option){"help", 0, NULL, 'h'};
}

/* Each word of the verb's `operands` is one, unless it is in brackets or ends in dots. */
static void check_operand_count(const verb *self, operand_list given) {
    int least = 0, most = 0;
    for (const char *word = self->operands; *word; word += strspn(word, " ")) {
        least += *word != '[';
        most++;
        word += strcspn(word, " ");
    }
    if (given.count < least)
        usage_error(self, "%s needs %s", self->name, self->operands);
    if (given.count > most && !strstr(self->operands, "..."))
        usage_error(self, "'%s' is one argument too many", given.values[most]);
}

operand_list parse_arguments(const verb *self, const option_group *groups, int argc, char **argv) {
    getopt_tables flat = {0};
    flatten(groups, &flat);
    for (int code; (code = getopt_long(argc, argv, flat.letters, flat.longs, NULL)) != -1;) {
        if (code == 'h')
            print_help(self, groups);
        if (code == ':')
            usage_error(self, "%s needs a value", argv[optind - 1]);
        if (code == '?' && optopt > 0 && optopt < FIRST_LONG_CODE)
            usage_error(self, "%s has no option '-%c'", self->name, optopt);
        if (code == '?')
            usage_error(self, "%s has no option '%s'", self->name, argv[optind - 1]);
        for (int i = 0; i < flat.count; i++)
            if (flat.longs[i].val == code)
                store(self, flat.rows[i], optarg);
    }
    operand_list rest = {argc - optind, argv + optind};
    check_operand_count(self, rest);
    return rest;
}
