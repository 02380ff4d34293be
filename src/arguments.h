/* Verbs and their options: one table gives both the parser and the help. */
#pragma once

#include "base/os.h"

#include <stdbool.h>
#include <stdio.h>

/* Beside EXIT_SUCCESS, and EXIT_FAILURE for a file that fails. */
enum {
    EXIT_USAGE = 2,
    EXIT_DOES_NOT_HOLD = 3
};

typedef struct {
    const char *name;
    const char *operands;    /* for the usage line; "FILE..." takes one or more, "" none */
    const char *summary;     /* one line, for the list of verbs */
    const char *description; /* for the verb's own help */
    int (*run)(int argc, char **argv); /* argv[0] is the verb. Returns the exit status. */
} verb;

enum {
    MOST_NUMBERS = 17 * 17 /* a homogeneous matrix of the most dimensions */
};

typedef struct {
    int count;
    double values[MOST_NUMBERS];
} number_list;

/* Exactly one of the pointers after `help` is set. It gets the option's value. */
typedef struct {
    const char *name;  /* without its dashes; NULL ends a table */
    const char *value; /* its name in the help, or NULL for a flag */
    const char *help;
    bool *flag;
    int *integer; /* not negative */
    double *number;
    number_list *numbers; /* separated by commas */
    const char **text;
    int *choice; /* the position of the word in `value`, which reads "one|two|three" */
    char letter; /* a short form, or 0 */
} option;

/* A list of these ends with one whose `options` is NULL. */
typedef struct {
    const char *title; /* NULL continues the group before */
    const option *options;
} option_group;

typedef struct {
    int count;
    char **values;
} operand_list;

/* Stores each option's value and returns the rest, whose number suits the verb's `operands`. It
 * exits after --help, and on wrong usage. */
operand_list parse_arguments(const verb *self, const option_group *groups, int argc, char **argv);

/* Says what is wrong and where to find help, and exits. `self` may be NULL. */
E3_PRINTF(2, 3) _Noreturn void usage_error(const verb *self, const char *format, ...);
