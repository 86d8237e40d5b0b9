/* The open beam's level, from the air in the views. */
#include "data/io/scan/scan.h"

#include "data/metrics/summary.h"
#include "data/prep/order.h"
#include "data/sample.h"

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

/* The level of the brightest fiftieth of a view, wherever that lies, as a median over the views.
 * Values that are not finite count as 0. */
static sartre_status open_beam_level(const struct image *views, double *level, struct error *error)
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

enum { BANDS = 4, STRIPS = 40 };

/* A patch's level over the middle half of the views, so an object that swings past is ignored. */
static struct middle_half level_in(const struct image *views, struct span rows, struct span columns)
{
    float means[SAMPLED_VIEWS];
    int count = 0;
    for (int view = 0; view < MIN(views->pages, SAMPLED_VIEWS); view++) {
        double sum = 0;
        FOR_SPAN (row, rows)
            FOR_SPAN (column, columns)
                sum += image_row(views, view, row)[column];
        if (isfinite(sum))
            means[count++] = (float)(sum / span_count(rows) / span_count(columns));
    }
    return count > 0 ? order_middle_half(means, count) : (struct middle_half){NAN, NAN, NAN};
}

/* The highest level at which counts run flat into a side of the detector, in any band of rows, or
 * NaN. An object that goes past the side would still brighten there. Takes a sample_glance. */
static double plateau_level(const struct image *views)
{
    const int width = MAX(views->columns / STRIPS, 2), bands = MIN(views->rows, BANDS);
    const int strips = views->columns / width;
    struct span rows[BANDS] = {0};
    double darkest = INFINITY, level = NAN;
    for (int band = 0; band < bands; band++) {
        rows[band] = (struct span){band * views->rows / bands, (band + 1) * views->rows / bands};
        for (int i = 0; i < strips; i++)
            darkest =
                fmin(darkest,
                     level_in(views, rows[band], (struct span){i * width, (i + 1) * width}).mean);
    }
    for (int i = 0; strips >= 4 && i < 2 * bands; i++) {
        struct span outer = {0, width}, inner = {width, 2 * width};
        if (i % 2 == 1)
            outer = span_mirror(outer, views->columns), inner = span_mirror(inner, views->columns);
        const struct middle_half a = level_in(views, rows[i / 2], outer);
        const struct middle_half b = level_in(views, rows[i / 2], inner);
        /* From one strip to the next, a wide cylinder's edge changes by 4 / strips of its contrast
         * or more. From view to view, air changes only by the source's few percent. */
        if (fabsf(a.mean - b.mean) < (a.mean - darkest) / strips && a.high - a.low < 0.05 * a.mean)
            level = fmax(level, (a.mean + b.mean) / 2);
    }
    return level;
}

/* Flat-field correction leaves air even to about this much. */
static const double AIR_TOLERANCE = 0.01;

static void choose_white(struct scan *scan, double brightest, double plateau,
                         const struct notes *notes)
{
    /* Air is an even area as bright as any other, or else whatever outshines the stated level. */
    const double stated = scan->levels.white;
    const double air = plateau > (1 - 2 * AIR_TOLERANCE) * brightest  ? plateau
                       : brightest > (1 + 2 * AIR_TOLERANCE) * stated ? brightest
                                                                      : NAN;
    if (fabs(air / stated - 1) > AIR_TOLERANCE) {
        scan->levels.white = air > 1000 ? round(air) : air;
        warn(notes, "air is at %g in the views, so that is the white level, not the header's %g",
             scan->levels.white, stated);
    } else {
        tell(notes, SARTRE_REMARK, "the white level is the header's %g; %s", stated,
             isnan(air) ? "the views show no air to check it by" : "the air in the views agrees");
    }
}

sartre_status white_level_find(struct scan *scan, struct page_reader raw, const struct notes *notes,
                               struct error *error)
{
    struct image sample = {0};
    double brightest = NAN;
    sartre_status status;
    ATTEMPT(sample_glance(&raw, &sample, error));
    ATTEMPT(open_beam_level(&sample, &brightest, error));
    if (scan->white_inferred)
        choose_white(scan, brightest, plateau_level(&sample), notes);
    else if (brightest <= 0)
        status = REFUSE(error, "%s: shows no open beam for --white auto; give --white N or --flats",
                        scan->views.files.list[0]);
    else
        scan->levels.white = brightest;
clean_up:
    image_free(&sample);
    return status;
}
