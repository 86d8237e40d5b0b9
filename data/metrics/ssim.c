/* The structural similarity index, as scikit-image computes it by default: the mean over all
 * uniform windows 7 wide that lie inside the image, with sample covariances. */
/* A window's sums are taken along z, then y, then x. A task slides down a band of rows of one page
 * and keeps only the last few, so it needs a few rows of memory whatever the volume. */
#include "data/metrics/scores.h"

#include "data/span.h"
#include "data/threads.h"

#include <stdlib.h>
#include <string.h>

enum { WINDOW = 7, BAND = 128 };

/* Sums over a window. SSIM needs only the sum of the two variances, so `squares` serves both. */
struct moments {
    double a, b, squares, product;
};

struct sides {
    int columns, rows, pages;
};

struct comparison {
    const struct image *a, *b;
    struct sides window, places; /* how large a window is, and how many fit */
    double c1, c2;
    int bands;      /* how many bands of rows a page has */
    double *totals; /* [task]: kept apart, so that they can be added in a fixed order */
};

static struct moments moments_add(struct moments m, struct moments n)
{
    return (struct moments){m.a + n.a, m.b + n.b, m.squares + n.squares, m.product + n.product};
}

static void sum_pages(const struct comparison *job, int first_page, int row, struct moments *sums)
{
    const int columns = job->a->columns;
    memset(sums, 0, (size_t)columns * sizeof *sums);
    for (int page = first_page; page < first_page + job->window.pages; page++) {
        const float *row_a = image_row(job->a, page, row), *row_b = image_row(job->b, page, row);
        for (int x = 0; x < columns; x++) {
            const double a = row_a[x], b = row_b[x];
            sums[x] = moments_add(sums[x], (struct moments){a, b, a * a + b * b, a * b});
        }
    }
}

static struct moments sum_of(const struct moments *first, int count, int64_t stride)
{
    struct moments sum = *first;
    for (int i = 1; i < count; i++)
        sum = moments_add(sum, first[i * stride]);
    return sum;
}

/* The total of the index over one row of windows, from their sums along z and y. */
static double row_similarity(const struct comparison *job, const struct moments *sums)
{
    const int size = job->window.columns * job->window.rows * job->window.pages;
    const double share = 1.0 / size, sample_share = 1.0 / MAX(size - 1, 1);
    double total = 0;
    for (int x = 0; x < job->places.columns; x++) {
        const struct moments m = sum_of(&sums[x], job->window.columns, 1);
        const double a = m.a * share, b = m.b * share;
        const double variances = (m.squares - a * m.a - b * m.b) * sample_share;
        const double covariance = (m.product - a * m.b) * sample_share;
        total += (2 * a * b + job->c1) * (2 * covariance + job->c2) /
                 ((a * a + b * b + job->c1) * (variances + job->c2));
    }
    return total;
}

static sartre_status compare_band(void *context, int task, struct error *error)
{
    const struct comparison *job = context;
    const int page = task / job->bands, first = task % job->bands * BAND, height = job->window.rows;
    const int end = MIN(first + BAND, job->places.rows) + height - 1;
    const int64_t columns = job->a->columns;
    struct moments *ring;
    TRY(ALLOCATE(ring, (height + 1) * columns, error));
    struct moments *sums = ring + height * columns;
    for (int row = first; row < end; row++) {
        sum_pages(job, page, row, ring + row % height * columns);
        if (row < first + height - 1)
            continue;
        for (int x = 0; x < columns; x++)
            sums[x] = sum_of(&ring[x], height, columns);
        job->totals[task] += row_similarity(job, sums);
    }
    free(ring);
    return SARTRE_OK;
}

sartre_status ssim_of(const struct image *a, const struct image *b, double range, double *ssim,
                      struct error *error)
{
    const struct sides window = {MIN(a->columns, WINDOW), MIN(a->rows, WINDOW),
                                 a->pages < WINDOW ? 1 : WINDOW};
    const struct sides places = {a->columns - window.columns + 1, a->rows - window.rows + 1,
                                 a->pages - window.pages + 1};
    struct comparison job = {.a = a,
                             .b = b,
                             .window = window,
                             .places = places,
                             .c1 = (0.01 * range) * (0.01 * range),
                             .c2 = (0.03 * range) * (0.03 * range),
                             .bands = divide_up(places.rows, BAND)};
    const int tasks = places.pages * job.bands;
    TRY(ALLOCATE(job.totals, tasks, error));
    const sartre_status status = threads_try(tasks, compare_band, &job, error);
    double total = 0;
    for (int i = 0; i < tasks; i++)
        total += job.totals[i];
    *ssim = total / ((double)places.columns * places.rows * places.pages);
    free(job.totals);
    return status;
}
