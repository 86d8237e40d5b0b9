#include "data/metrics/scores.h"

#include "data/fourier.h"
#include "data/span.h"
#include "data/threads.h"

#include <math.h>
#include <stdlib.h>

/* Shells need this many pages. With fewer, the jump from last to first would fill the spectrum. */
enum { MIN_PAGES = 16 };

/* A shell with less than this share of an image's power holds only float32's rounding. */
#define EMPTY 1e-13

struct powers {
    double a, b, cross;
    int64_t samples;
};

struct analysis {
    const struct image *images[2];
    struct fourier fourier;
    float *spectra[2];
    int first_page;        /* of the block that is being transformed */
    int side;              /* shells are 1 / side apart */
    struct powers *powers; /* from frequency 0 out into the corners */
};

/* The median of the three sides. Shells 1 / side apart are filled along two axes at least. */
static int shell_side(const struct fourier *f)
{
    const int longest = MAX(MAX(f->columns, f->rows), f->pages);
    const int middle =
        f->columns + f->rows + f->pages - longest - MIN(MIN(f->columns, f->rows), f->pages);
    return middle > 1 ? middle : longest;
}

/* Transforms a block less its mean, whose rounding would otherwise spill into every shell. */
static void transform_block(void *context, int which)
{
    const struct analysis *job = context;
    const struct fourier *f = &job->fourier;
    const float *values = image_row(job->images[which], job->first_page, 0);
    const int64_t rows = (int64_t)f->pages * f->rows, count = rows * f->columns;
    double sum = 0;
    for (int64_t i = 0; i < count; i++)
        sum += values[i];
    const float mean = (float)(sum / (double)count);
    for (int64_t row = 0; row < rows; row++)
        for (int x = 0; x < f->columns; x++)
            job->spectra[which][row * f->pitch + x] = *values++ - mean;
    fourier_forward(f, job->spectra[which]);
}

static void add_row(const struct analysis *job, int page, int row)
{
    const struct fourier *f = &job->fourier;
    const int64_t start = ((int64_t)page * f->rows + row) * f->pitch;
    const float *a = job->spectra[0] + start, *b = job->spectra[1] + start;
    const double w = fourier_frequency(page, f->pages), v = fourier_frequency(row, f->rows);
    for (int x = 0; 2 * x <= f->columns; x++, a += 2, b += 2) {
        const double u = fourier_frequency(x, f->columns);
        struct powers *sum = &job->powers[(int)(job->side * sqrt(u * u + v * v + w * w) + 0.5)];
        /* A real image's spectrum stores only one of each mirrored pair, so those count twice. */
        const int weight = x > 0 && 2 * x < f->columns ? 2 : 1;
        sum->a += weight * ((double)a[0] * a[0] + (double)a[1] * a[1]);
        sum->b += weight * ((double)b[0] * b[0] + (double)b[1] * b[1]);
        sum->cross += weight * ((double)a[0] * b[0] + (double)a[1] * b[1]);
        sum->samples += weight;
    }
}

static void list_shells(const struct analysis *job, struct shells *shells)
{
    double total_a = 0, total_b = 0;
    for (int i = 0; i <= job->side; i++) {
        total_a += job->powers[i].a;
        total_b += job->powers[i].b;
    }
    for (int i = 1; 2 * i <= job->side; i++) {
        const struct powers *sum = &job->powers[i];
        const bool has_a = sum->a > EMPTY * total_a, has_b = sum->b > EMPTY * total_b;
        const double correlation =
            has_a && has_b ? sum->cross / sqrt(sum->a * sum->b) : has_a == has_b;
        shells->list[shells->count++] =
            (struct shell){(double)i / job->side, correlation, sum->samples};
    }
}

sartre_status shells_of(const struct image *a, const struct image *b, struct shells *shells,
                        struct error *error)
{
    struct analysis job = {.images = {a, b}};
    *shells = (struct shells){.rings = a->pages < MIN_PAGES};
    const int depth = shells->rings ? 1 : a->pages;
    sartre_status status;
    ATTEMPT(fourier_create(&job.fourier, a->columns, a->rows, depth, error));
    job.side = shell_side(&job.fourier);
    ATTEMPT(ALLOCATE(job.powers, job.side + 1, error));
    ATTEMPT(ALLOCATE(shells->list, job.side / 2, error));
    for (int i = 0; i < 2; i++)
        ATTEMPT(fourier_allocate(&job.fourier, &job.spectra[i], error));
    for (; job.first_page < a->pages; job.first_page += depth) {
        threads_each(2, transform_block, &job);
        for (int page = 0; page < depth; page++)
            for (int row = 0; row < a->rows; row++)
                add_row(&job, page, row);
    }
    list_shells(&job, shells);
clean_up:
    free(job.powers);
    fftwf_free(job.spectra[0]);
    fftwf_free(job.spectra[1]);
    fourier_free(&job.fourier);
    return status;
}

void shells_free(struct shells *shells)
{
    free(shells->list);
    *shells = (struct shells){0};
}

double shells_resolution(const struct shells *shells, double threshold)
{
    for (int i = 0; i < shells->count; i++) {
        const struct shell below = shells->list[i];
        if (below.correlation >= threshold)
            continue;
        if (i == 0)
            return 1 / below.frequency;
        const struct shell above = shells->list[i - 1];
        const double part =
            (above.correlation - threshold) / (above.correlation - below.correlation);
        return 1 / (above.frequency + part * (below.frequency - above.frequency));
    }
    return NAN;
}
