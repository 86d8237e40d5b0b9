#include "data/image.h"

#include "data/span.h"
#include "data/threads.h"

#include <math.h>
#include <stdlib.h>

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
