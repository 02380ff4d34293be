/* Decimal text to double. Where the digits and the power of ten are both exact, one operation
 * rounds correctly (Clinger, "How to read floating point numbers accurately", 1990). The rest go to
 * strtod without a decimal mark, which is all that a locale could change. */
#include "io/text.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    EXACT_DIGITS = 19,
    EXACT_POWER = 22,
    EXACT_WIDE_POWER = 27,
    MOST_DIGITS = 1100, /* more than any double has when written out in full */
    EXPONENT_ROOM = 24
};

static const double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

typedef struct {
    e3_text text;    /* the digits, with their decimal mark */
    uint64_t digits; /* their value, if there are at most EXACT_DIGITS */
    int64_t count, exponent;
} decimal;

static const char *add_digits(const char *at, const char *end, uint64_t *sum) {
    for (; at < end && e3_is_digit(*at); at++)
        *sum = *sum * 10 + (uint64_t)(*at - '0');
    return at;
}

/* Rounding twice is harmless unless the first lands midway between two doubles. */
static bool round_through_wide(const decimal *number, double *value) {
    int64_t size = llabs(number->exponent);
    if (LDBL_MANT_DIG < 64 || size > EXACT_WIDE_POWER)
        return false;
    long double power = (long double)powers[size / 2] * powers[size - size / 2];
    long double wide = number->exponent < 0 ? number->digits / power : number->digits * power;
    *value = (double)wide;
    long double across = wide + (wide - *value);
    return wide == *value || (double)across != across;
}

__attribute__((noinline)) static double round_slowly(const decimal *number) {
    char plain[MOST_DIGITS + EXPONENT_ROOM];
    size_t length = 0, zeros = 0;
    for (const char *at = number->text.at; at < number->text.end; at++)
        if (e3_is_digit(*at)) {
            zeros += zeros == length && *at == '0';
            plain[length++] = *at;
        }
    double value;
    if (length - zeros <= EXACT_DIGITS && round_through_wide(number, &value))
        return value;
    (void)snprintf(plain + length, EXPONENT_ROOM, "e%lld", (long long)number->exponent);
    return strtod(plain, NULL);
}

/* As C, Python and Microsoft's runtimes print them. */
static const char *scan_not_finite(e3_text text, double *value) {
    static const char *const names[] = {"infinity", "inf",    "1.#INF", "nan(ind)",
                                        "nan",      "1.#IND", "1.#QNAN"};
    const size_t infinite_names = 3;
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (e3_starts_with(text, names[i])) {
            *value = i < infinite_names ? INFINITY : NAN;
            return add_digits(text.at + strlen(names[i]), text.end, &(uint64_t){0});
        }
    return NULL;
}

static const char *scan_unsigned(e3_text text, double *value) {
    decimal number = {.text = text};
    const char *at = add_digits(text.at, text.end, &number.digits);
    number.count = at - text.at;
    if (at < text.end && (*at == '.' || (*at == ',' && at + 1 < text.end && e3_is_digit(at[1])))) {
        const char *fraction = at + 1;
        at = add_digits(fraction, text.end, &number.digits);
        number.exponent = fraction - at;
        number.count += at - fraction;
    }
    if (!number.count || number.count > MOST_DIGITS ||
        (at < text.end && *at == '#' && at[-1] == '.'))
        return scan_not_finite(text, value);
    number.text.end = at;
    if (at < text.end && (e3_lower(*at) == 'e' || e3_lower(*at) == 'd')) {
        int64_t exponent;
        at = e3_scan_integer((e3_text){at + 1, text.end}, &exponent);
        number.exponent += exponent;
    }
    if (number.count > EXACT_DIGITS || number.digits >> DBL_MANT_DIG ||
        llabs(number.exponent) > EXACT_POWER)
        *value = round_slowly(&number);
    else if (number.exponent < 0)
        *value = (double)number.digits / powers[-number.exponent];
    else
        *value = (double)number.digits * powers[number.exponent];
    return at;
}

const char *e3_scan_number(e3_text text, double *value) {
    if (text.at == text.end)
        return NULL;
    double sign = 1 - 2 * (*text.at == '-');
    text.at += (*text.at == '-') | (*text.at == '+');
    double size = 0;
    const char *end = scan_unsigned(text, &size);
    *value = sign * size;
    return end;
}
