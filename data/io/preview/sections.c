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
    const struct sections *sections = context;
    const struct image *planes = sections->planes;
    const int depth = planes[PLANE_XZ].rows, rows = pages->rows;
    const size_t row_bytes = sizeof(float) * (size_t)pages->columns;
    for (int page = 0; page < pages->pages; page++) {
        const int from_top = sections->z_is_up ? depth - 1 - (first + page) : first + page;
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

struct page_writer sections_writer(struct sections *sections, const struct geometry *scan)
{
    double rise = 0; /* from one row to the next */
    for (int view = 0; view < scan->view_count; view++)
        rise += scan->views[view].v.z;
    sections->z_is_up = rise < 0;
    return (struct page_writer){begin_sections, cut_pages, sections};
}

void sections_free(struct sections *sections)
{
    for (int i = 0; i < PLANE_COUNT; i++)
        image_free(&sections->planes[i]);
    sections->count = 0;
}

sartre_status grey_window_complete(struct grey_window *window, const struct image *images,
                                   int count, struct error *error)
{
    if (window->low != window->high)
        return SARTRE_OK;
    int64_t room = 0, finite = 0;
    for (int i = 0; i < count; i++)
        room += image_count(&images[i]);
    float *values;
    TRY(ALLOCATE(values, room, error));
    for (int i = 0; i < count; i++)
        for (int64_t j = 0; j < image_count(&images[i]); j++)
            if (isfinite(images[i].values[j]))
                values[finite++] = images[i].values[j];
    const int taken = (int)MIN(MAX(finite, 1), INT32_MAX), tail = taken / 200;
    window->low = order_rank(values, taken, tail);
    window->high = order_rank(values, taken, taken - 1 - tail);
    if (window->low == window->high) {
        window->low = order_rank(values, taken, 0);
        window->high = order_rank(values, taken, taken - 1);
    }
    free(values);
    return SARTRE_OK;
}
