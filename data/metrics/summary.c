#include "data/metrics/summary.h"

#include <stdlib.h>

static int ascending(const void *left, const void *right)
{
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

struct summary summarize(double *values, int count)
{
    qsort(values, (size_t)count, sizeof *values, ascending);
    return (struct summary){(values[(count - 1) / 2] + values[count / 2]) / 2, values[0],
                            values[count - 1]};
}
