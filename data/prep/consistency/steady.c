#include "data/prep/consistency/steady.h"

#include "data/geometry/trajectory.h"

static float between(float first, float second, float fraction)
{
    return fraction > 0 ? first + fraction * (second - first) : first;
}

static void move_row(const float *const lines[2], int columns, const double shift[2], float *values)
{
    const int whole = (int)floor(shift[0]), beside = shift[0] > whole;
    const float along = (float)(shift[0] - whole), down = (float)(shift[1] - floor(shift[1]));
    for (int column = 0, i = whole; column < columns; column++, i++)
        values[column] = i < 0 || i + beside >= columns
                             ? NAN
                             : between(between(lines[0][i], lines[0][i + beside], along),
                                       between(lines[1][i], lines[1][i + beside], along), down);
}

static sartre_status read_steady(const void *context, int view, struct span rows, float *values,
                                 struct error *error)
{
    const struct steadying *steadying = context;
    const struct page_reader *from = &steadying->from;
    const double *shift = steadying->shifts + (int64_t)SHIFT_NUMBERS * view;
    const int down = (int)floor(shift[1]), last = from->rows - 1;
    const struct span read = {MIN(MAX(rows.first + down, 0), last),
                              MIN(MAX(rows.end + down, 0), last) + 1};
    struct image pixels = {0};
    TRY(image_create(&pixels, from->columns, span_count(read), 1, error));
    const sartre_status status = from->read(from->context, view, read, pixels.values, error);
    FOR_SPAN (row, rows) {
        const float *lines[2];
        for (int i = 0; i < 2; i++)
            lines[i] = image_row(&pixels, 0, MIN(MAX(row + down + i, 0), last) - read.first);
        move_row(lines, from->columns, shift, values);
        values += from->columns;
    }
    image_free(&pixels);
    return status;
}

struct page_reader steady_reader(const struct steadying *steadying)
{
    struct page_reader reader = steadying->from;
    if (steadying->shifts) {
        reader.read = read_steady;
        reader.context = steadying;
    }
    return reader;
}
