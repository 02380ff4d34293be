#include "base/ranges.h"

#include "base/error.h"

e3sym_status e3_check_ranges(const e3_range *ranges, size_t count, e3sym_error *error) {
    for (const e3_range *range = ranges; range < ranges + count; range++)
        if (!(range->value >= range->low && range->value <= range->high))
            return e3_fail(error, E3SYM_ERROR_ARGUMENT, "%s is %g, but must be from %g to %g",
                           range->name, range->value, range->low, range->high);
    return E3SYM_OK;
}
