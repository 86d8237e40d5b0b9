#include "data/io/preview/picture.h"

#include "data/prep/order.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static sartre_status begin_sections(void *context, struct image shape, struct statistics values,
                                    struct error *error)
{
    (void)values;
    struct sections *sections = context;
    sections_free(sections);
    sections->count = shape.pages > 1 ? PLANE_COUNT : 1;
    TRY(image_create(&sections->planes[PLANE_XY], shape.columns, shape.rows, 1, error));
    TRY(image_create(&sections->planes[PLANE_XZ], shape.columns, shape.pages, 1, error));
    return image_create(&sections->planes[PLANE_YZ], shape.rows, shape.pages, 1, error);
}

static sartre_status cut_pages(void *context, int first, const struct image *pages,
                               struct error *error)
{
    (void)error;
    const struct image *planes = ((const struct sections *)context)->planes;
    const int depth = planes[PLANE_XZ].rows, rows = pages->rows;
    const size_t row_bytes = sizeof(float) * (size_t)pages->columns;
    for (int page = 0; page < pages->pages; page++) {
        const int from_top = depth - 1 - (first + page);
        if (first + page == depth / 2)
            memcpy(planes[PLANE_XY].values, image_row(pages, page, 0), row_bytes * (size_t)rows);
        memcpy(image_row(&planes[PLANE_XZ], 0, from_top), image_row(pages, page, rows / 2),
               row_bytes);
        float *along_y = image_row(&planes[PLANE_YZ], 0, from_top);
        for (int row = 0; row < rows; row++)
            along_y[rows - 1 - row] = image_row(pages, page, row)[pages->columns / 2];
    }
    return SARTRE_OK;
}

struct page_writer sections_writer(struct sections *sections)
{
    return (struct page_writer){begin_sections, cut_pages, sections};
}

void sections_free(struct sections *sections)
{
    for (int i = 0; i < PLANE_COUNT; i++)
        image_free(&sections->planes[i]);
    sections->count = 0;
}

sartre_status sections_window(const struct sections *sections, float *low, float *high,
                              struct error *error)
{
    const struct image *planes = sections->planes;
    int64_t room = 0, count = 0;
    for (int i = 0; i < sections->count; i++)
        room += image_count(&planes[i]);
    float *values;
    TRY(ALLOCATE(values, room, error));
    for (int i = 0; i < sections->count; i++)
        for (int64_t j = 0; j < image_count(&planes[i]); j++)
            if (isfinite(planes[i].values[j]))
                values[count++] = planes[i].values[j];
    const int taken = (int)MIN(MAX(count, 1), INT32_MAX), tail = taken / 200;
    *low = order_rank(values, taken, tail);
    *high = order_rank(values, taken, taken - 1 - tail);
    if (*low == *high)
        *low = order_rank(values, taken, 0), *high = order_rank(values, taken, taken - 1);
    free(values);
    return SARTRE_OK;
}
