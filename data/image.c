#include "data/image.h"

#include "data/span.h"
#include "data/threads.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

sartre_status image_check_shape(const struct image *image, struct error *error)
{
    const int columns = image->columns, rows = image->rows, pages = image->pages;
    if (MIN(MIN(columns, rows), pages) < 1 || MAX(MAX(columns, rows), pages) > MAX_DIMENSION)
        return REFUSE(error, "an image of %d x %d x %d is outside the limit of 1 to %d a side",
                      columns, rows, pages, MAX_DIMENSION);
    return SARTRE_OK;
}

sartre_status image_create(struct image *image, int columns, int rows, int pages,
                           struct error *error)
{
    const struct image shape = {columns, rows, pages, NULL};
    TRY(image_check_shape(&shape, error));
    *image = shape;
    return ALLOCATE(image->values, image_count(image), error);
}

void image_free(struct image *image)
{
    free(image->values);
    *image = (struct image){0};
}

/* Every ray that is read passes through here. A compiler turns the loops over the lanes into vector
 * instructions, which it may not do for a single running maximum. */
struct magnitude magnitude_of(const float *values, int64_t count)
{
    enum { LANES = 16 };
    float largest[LANES] = {0}, rest[LANES] = {0};
    int nans[LANES] = {0};
    const int64_t whole = count / LANES * LANES;
    memcpy(rest, values + whole, sizeof *rest * (size_t)(count - whole));
    for (int64_t first = 0; first <= whole; first += LANES) {
        const float *run = first < whole ? values + first : rest;
        for (int i = 0; i < LANES; i++) {
            largest[i] = MAX(fabsf(run[i]), largest[i]);
            nans[i] |= isnan(run[i]) != 0;
        }
    }
    struct magnitude all = {0};
    for (int i = 0; i < LANES; i++)
        all = (struct magnitude){MAX(all.largest, largest[i]), all.has_nan || nans[i]};
    return all;
}

enum { PARTS = 64 };

struct survey {
    const struct image *image;
    struct statistics parts[PARTS];
};

static void survey_part(void *context, int part)
{
    struct survey *survey = context;
    const int64_t count = image_count(survey->image), share = count / PARTS + 1;
    const int64_t end = MIN(count, share * (part + 1));
    struct statistics found = {INFINITY, -INFINITY, 0};
    for (int64_t i = share * part; i < end; i++) {
        const float value = survey->image->values[i];
        if (isfinite(value))
            found = (struct statistics){MIN(found.low, value), MAX(found.high, value),
                                        found.finite + 1};
    }
    survey->parts[part] = found;
}

struct statistics statistics_merge(struct statistics a, struct statistics b)
{
    if (a.finite == 0 || b.finite == 0)
        return a.finite ? a : b;
    return (struct statistics){MIN(a.low, b.low), MAX(a.high, b.high), a.finite + b.finite};
}

struct statistics image_statistics(const struct image *image)
{
    struct survey survey = {.image = image};
    threads_each(PARTS, survey_part, &survey);
    struct statistics all = {0};
    for (int i = 0; i < PARTS; i++)
        all = statistics_merge(survey.parts[i], all);
    return all;
}

double image_difference(const struct image *a, const struct image *b)
{
    double squares = 0, size = 0;
    for (int64_t i = 0; i < image_count(b); i++) {
        const double value = b->values[i], difference = a->values[i] - value;
        squares += difference * difference;
        size += value * value;
    }
    return squares == 0 ? 0 : sqrt(squares / size);
}

double image_dot(const struct image *a, const struct image *b)
{
    double sum = 0;
    for (int64_t i = 0; i < image_count(b); i++)
        sum += (double)a->values[i] * b->values[i];
    return sum;
}
