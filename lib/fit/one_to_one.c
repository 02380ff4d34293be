#include "fit/one_to_one.h"

#include <math.h>
#include <stdbool.h>
#include <stddef.h>

/* Dijkstra's search from a free row to a free column. Costs less their column's price are least,
 * in each assigned row, at its own column, so no step is negative. */
static void augment(const float *costs, int count, int start, int *rows, float *prices) {
    float distances[E3_MOST_ONE_TO_ONE], base = 0;
    int before[E3_MOST_ONE_TO_ONE], column = -1;
    bool settled[E3_MOST_ONE_TO_ONE] = {false};
    for (int j = 0; j < count; j++) {
        distances[j] = INFINITY;
        before[j] = -1;
    }
    for (int row = start; row >= 0; row = rows[column]) {
        const float *own = costs + (ptrdiff_t)row * count;
        int nearest = -1;
        if (column >= 0)
            base = distances[column] - (own[column] - prices[column]);
        for (int j = 0; j < count; j++) {
            if (settled[j])
                continue;
            if (base + own[j] - prices[j] < distances[j]) {
                distances[j] = base + own[j] - prices[j];
                before[j] = column;
            }
            nearest = nearest < 0 || distances[j] < distances[nearest] ? j : nearest;
        }
        if (nearest < 0)
            return;
        settled[column = nearest] = true;
    }
    for (int j = 0; j < count; j++)
        prices[j] += settled[j] ? distances[j] - distances[column] : 0;
    for (; column >= 0; column = before[column])
        rows[column] = before[column] < 0 ? start : rows[before[column]];
}

void e3_one_to_one(const float *costs, int count, int *rows) {
    float prices[E3_MOST_ONE_TO_ONE] = {0};
    for (int j = 0; j < count; j++)
        rows[j] = -1;
    for (int row = 0; row < count; row++)
        augment(costs, count, row, rows, prices);
}
