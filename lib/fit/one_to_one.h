/* The cheapest one-to-one assignment, by shortest augmenting paths (Jonker and Volgenant, 1987). */
#pragma once

enum {
    E3_MOST_ONE_TO_ONE = 128
};

/* `costs` is count by count, row-major and finite. Fills `rows` with the row of each column. */
void e3_one_to_one(const float *costs, int count, int *rows);
