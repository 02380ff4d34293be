/* Order statistics in linear time. */
#pragma once

/* The value that a `share` of the values, from 0 to 1, lies below. It reorders them. count >= 1. */
float e3_quantile(float *values, int count, double share);
