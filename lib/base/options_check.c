#include "base/options.h"
#include "e3sym.h"

e3sym_status e3sym_options_check(const e3sym_options *options, e3sym_error *error) {
    e3sym_options whole;
    return e3_options_read(options, &whole, error);
}
