/* What the readers and writers of volumes share. */
#pragma once

#include "e3sym_io.h"
#include "io/binary.h"
#include "io/source.h"
#include "shape/grid.h"

enum {
    E3_MRC_HEADER = 1024
};

struct e3sym_raster_file {
    e3sym_raster raster; /* its values are from malloc */
    e3_path_info origin;
    const void *profile; /* as in e3_pixels */
    size_t profile_size;
    /* What its world coordinates mean, for an edit of it to say again. */
    int nifti_space, nifti_units; /* NIfTI's codes, or 0 */
    bool flipped[2];              /* x runs left, and y back, which in NIfTI they never do */
    char nrrd_space[48];          /* or "" */
    bool has_mrc_header;
    char mrc_header[E3_MRC_HEADER]; /* little-endian */
};

typedef e3sym_status e3_raster_read_fn(e3_source *source, e3sym_raster_file *file);
e3_raster_read_fn e3_read_nifti, e3_read_nrrd, e3_read_mrc;

/* The bytes that go before a volume's values, and how those are then stored. */
typedef struct {
    char bytes[E3_MRC_HEADER];
    size_t size;
    bool as_floats; /* the format lacks the raster's type */
    bool packed;    /* the values alone are in gzip */
} e3_volume_header;

/* `source` is never NULL, and `header` is zero. Gives NULL, or why the format cannot hold it. */
typedef const char *e3_header_fn(const e3sym_raster *raster, const e3sym_raster_file *source,
                                 e3_volume_header *header);
e3_header_fn e3_nifti_header, e3_nrrd_header, e3_mrc_header;
