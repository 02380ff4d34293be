/* Candidates for the local symmetries of a picture: mirrors, and centres as turns of any order. */
#pragma once

#include "fit/support.h"

/* Matches of keypoints, and the self-alignments that the spectral method draws from them. */
e3sym_status e3_propose_keypoints(const e3_search *search, const e3_hog_pyramid *picture,
                                  e3_candidates *candidates);

/* The dense correlation of the picture with its mirror images. */
e3sym_status e3_propose_correlation(const e3_search *search, const e3_hog_pyramid *picture,
                                    e3_candidates *candidates);

/* For each doubled place s, adds to sums[s] the products of the pairs (i, j) of a row with
 * i + j = s and j - i from `from` up to `to`. One of each pair is first multiplied by `signs`. */
typedef void e3_fold_row_fn(const e3_hog *row, int count, const e3_hog *signs, int from, int to,
                            float *sums);
E3_DECLARE_KERNEL(e3_fold_row_fn, e3_fold_row);
