#include "data/prep/consistency/overlap.h"

#include <math.h>

enum { COMPARED_VIEWS = 8 };

struct sums {
    double count, a, b, aa, bb, ab;
};

static void add_pixels(struct sums *sums, const struct image *pair)
{
    const float *first = image_row(pair, 0, 0), *second = image_row(pair, 1, 0);
    for (int64_t i = 0; i < (int64_t)pair->rows * pair->columns; i++) {
        const double a = first[i], b = second[i];
        if (isfinite(a + b))
            *sums = (struct sums){sums->count + 1,  sums->a + a,      sums->b + b,
                                  sums->aa + a * a, sums->bb + b * b, sums->ab + a * b};
    }
}

sartre_status overlap_misfit(const struct page_reader *first, const struct page_reader *second,
                             int rows, double *misfit, struct error *error)
{
    const struct span in_second = {MAX(-rows, 0), second->rows - MAX(rows, 0)};
    const struct span in_first = {in_second.first + rows, in_second.end + rows};
    *misfit = 1;
    if (in_second.end <= in_second.first)
        return SARTRE_OK;
    struct image pair;
    TRY(image_create(&pair, first->columns, span_count(in_second), 2, error));
    struct sums sums = {0};
    sartre_status status = SARTRE_OK;
    for (int i = 0, count = MIN(first->pages, COMPARED_VIEWS); i < count; i++) {
        const int view = i * first->pages / count;
        ATTEMPT(first->read(first->context, view, in_first, image_row(&pair, 0, 0), error));
        ATTEMPT(second->read(second->context, view, in_second, image_row(&pair, 1, 0), error));
        add_pixels(&sums, &pair);
    }
    const double spread = sums.aa + sums.bb - (sums.a * sums.a + sums.b * sums.b) / sums.count;
    if (spread > 0)
        *misfit = 1 - 2 * (sums.ab - sums.a * sums.b / sums.count) / spread;
clean_up:
    image_free(&pair);
    return status;
}
