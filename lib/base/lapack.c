#include "base/lapack.h"

#include <math.h>
#include <stddef.h>

/* Fortran passes the length of each string after the other arguments. */
void dsyev_(const char *job, const char *triangle, const int *size, double *matrix,
            const int *stride, double *values, double *work, const int *work_size, int *info,
            size_t job_length, size_t triangle_length);

/* LAPACK's own handler of bad arguments ends the process, and needs the Fortran runtime. With this
 * one the routine returns an error. It is weak, so that a host that links statically keeps its own.
 */
void xerbla_(const char *routine, const int *argument, size_t length);
#ifndef _WIN32 /* whose linker takes no weak symbol from an archive */
__attribute__((weak))
#endif
void xerbla_(const char *routine, const int *argument, size_t length) {
    (void)routine;
    (void)argument;
    (void)length;
}

bool e3_symmetric_eigen(int size, double *matrix, double *values) {
    if (size < 1 || size > E3_MAX_EIGEN_SIZE)
        return false;
    /* LAPACK lists the smallest first, so it is given the negative. */
    for (int i = 0; i < size * size; i++) {
        if (!isfinite(matrix[i]))
            return false;
        matrix[i] = -matrix[i];
    }
    double work[3 * E3_MAX_EIGEN_SIZE];
    int work_size = 3 * size, info = 0;
    dsyev_("V", "L", &size, matrix, &size, values, work, &work_size, &info, 1, 1);
    for (int i = 0; i < size; i++)
        values[i] = -values[i];
    return info == 0;
}
