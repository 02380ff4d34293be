#!/bin/sh
# What the libraries in a build folder show to their host, and what they ask of it.
set -eu
build=$1
failed=0

# none DESCRIPTION FINDINGS
none() {
    [ -z "$2" ] && return
    printf '%s:\n%s\n' "$1" "$2" >&2
    failed=1
}

names() {
    nm --format=just-symbols --without-symbol-versions "$@" | grep -v -e '^$' -e ':$' -e '^E3SYM_'
}

declared=$(grep -h -A1 '^E3SYM_API' include/*.h | grep -o 'e3sym_[a-z0-9_]*(' | tr -d '(' | sort -u)
exported=$(names -D --defined-only "$build/libe3sym.so" "$build/libe3sym-io.so")
none "declared or exported, but not both, once" \
    "$(printf '%s\n' "$declared" "$exported" | sort | uniq -c | grep -v ' 2 ' || true)"

# xerbla_ replaces LAPACK's own, which would end the process.
none "in a static library without the prefix e3_ or e3sym_" \
    "$(names -g --defined-only "$build/libe3sym.a" "$build/libe3sym-io.a" |
        grep -v -e '^e3_' -e '^e3sym_' -e '^xerbla_$' -e '^\.gomp_critical_user_e3_' || true)"

# Each of these prints, ends the process, or changes or depends on state that the host owns.
forbidden='std(out|err)|(__)?v?printf(_chk)?|puts|putchar|perror|_?exit|abort|__assert_fail'
forbidden="$forbidden|setlocale|s?rand(om)?|strtok|setenv|chdir|umask|v?fork|signal|sigaction"
forbidden="$forbidden|omp_set_(num_threads|dynamic|nested|schedule)|_gfortran_st(op|_write).*"
none "called by libe3sym" \
    "$(names -D --undefined-only "$build/libe3sym.so" | grep -E -x "$forbidden" || true)"

none "called by libe3sym-io" \
    "$(names -D --undefined-only "$build/libe3sym-io.so" | grep -E -x "$forbidden" || true)"

none "LAPACK or BLAS taken from the host" \
    "$(readelf -d "$build/libe3sym.so" | grep -E 'NEEDED.*(lapack|blas)' || true)"

[ $failed = 0 ] && echo "exports: as declared"
