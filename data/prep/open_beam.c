#include "data/prep/open_beam.h"

#include "data/metrics/summary.h"
#include "data/span.h"

#include <math.h>
#include <stdlib.h>

enum { SHORTEST_RUN = 6, LONGEST_RUN = 32, MOST_ROWS = 64, BRIGHTEST_PART = 50 };

/* A run of pixels in a row, as medians, which ignore hot pixels. Picking the brightest runs favours
 * upward noise, so the even pixels pick them, and the odd ones give an unbiased level. */
struct run {
    double even, odd;
};

static double median_of_alternate(const float *values, int first, int count)
{
    double chosen[LONGEST_RUN];
    int taken = 0;
    for (int i = MIN(first, count - 1); i < count; i += 2)
        chosen[taken++] = isfinite(values[i]) ? values[i] : 0;
    return summarize(chosen, taken).median;
}

static int brightest_first(const void *left, const void *right)
{
    const double a = ((const struct run *)left)->even, b = ((const struct run *)right)->even;
    return (a < b) - (a > b);
}

/* The runs are spread right out to the edges, because that is where air is likeliest. */
static void measure_runs(const struct image *views, int view, int length, int across, int down,
                         struct run *runs)
{
    for (int64_t y = 0; y < down; y++)
        for (int64_t x = 0; x < across; x++) {
            const int row = (int)(y * (views->rows - 1) / MAX(down - 1, 1));
            const float *values =
                image_row(views, view, row) + x * (views->columns - length) / MAX(across - 1, 1);
            *runs++ = (struct run){median_of_alternate(values, 0, length),
                                   median_of_alternate(values, 1, length)};
        }
}

sartre_status open_beam_level(const struct image *views, double *level, struct error *error)
{
    const int usual = MIN(MAX(views->columns / 32, SHORTEST_RUN), LONGEST_RUN);
    const int length = MIN(usual, views->columns), across = divide_up(views->columns, length);
    const int down = MIN(views->rows, MOST_ROWS), count = across * down;
    const int brightest = divide_up(count, BRIGHTEST_PART);
    struct run *runs;
    double *levels;
    TRY(ALLOCATE(runs, count, error));
    const sartre_status status = ALLOCATE(levels, (int64_t)views->pages * brightest, error);
    if (status == SARTRE_OK) {
        for (int view = 0; view < views->pages; view++) {
            measure_runs(views, view, length, across, down, runs);
            qsort(runs, (size_t)count, sizeof *runs, brightest_first);
            for (int i = 0; i < brightest; i++)
                levels[view * brightest + i] = runs[i].odd;
        }
        *level = summarize(levels, views->pages * brightest).median;
    }
    free(levels);
    free(runs);
    return status;
}
