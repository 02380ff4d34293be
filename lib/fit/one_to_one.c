#include "fit/one_to_one.h"

#include <math.h>
#include <stddef.h>

/* Dijkstra's search from a free row to a free column. Costs less their column's price are least,
 * in each assigned row, at its own column, so no step is negative. The columns that are not yet
 * settled come first in `open`. */
static void augment(const float *costs, int count, int start, int *rows, float *prices) {
    float distances[E3_MOST_ONE_TO_ONE], base = 0;
    int before[E3_MOST_ONE_TO_ONE], open[E3_MOST_ONE_TO_ONE], left = count, column = -1;
    for (int j = 0; j < count; j++) {
        distances[j] = INFINITY;
        before[j] = -1;
        open[j] = j;
    }
    for (int row = start; row >= 0 && left > 0; row = rows[column]) {
        const float *own = costs + (ptrdiff_t)row * count;
        float least = INFINITY;
        int nearest = 0;
        if (column >= 0)
            base = distances[column] - (own[column] - prices[column]);
        for (int k = 0; k < left; k++) {
            int j = open[k];
            float through = base + own[j] - prices[j], known = distances[j];
            before[j] += (column - before[j]) & -(through < known);
            distances[j] = known = through < known ? through : known;
            nearest += (k - nearest) & -(known < least);
            least = known < least ? known : least;
        }
        column = open[nearest];
        open[nearest] = open[--left];
        open[left] = column;
    }
    for (int k = left; k < count; k++)
        prices[open[k]] += distances[open[k]] - distances[column];
    for (; column >= 0; column = before[column])
        rows[column] = before[column] < 0 ? start : rows[before[column]];
}

/* Each column starts at the price of its cheapest row, which leaves most paths one step long. */
void e3_one_to_one(const float *costs, int count, int *rows) {
    float prices[E3_MOST_ONE_TO_ONE];
    for (int j = 0; j < count; j++) {
        rows[j] = -1;
        prices[j] = costs[j];
    }
    for (int row = 1; row < count; row++)
        for (int j = 0; j < count; j++)
            prices[j] = costs[row * count + j] < prices[j] ? costs[row * count + j] : prices[j];
    for (int row = 0; row < count; row++)
        augment(costs, count, row, rows, prices);
}
