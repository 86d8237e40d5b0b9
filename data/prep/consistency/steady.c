#include "data/prep/consistency/steady.h"

#include "data/geometry/trajectory.h"

#include <stdlib.h>

#define WIDEST_STEP 10.0 /* in degrees, between views that are much alike */

/* The furthest that a neighbour may be, as a part of the scan. Extrapolating a half turn's end over
 * a fifteenth of it put a phantom's centre 0.9 pixel off. */
enum { INTERPOLATED_PART = 8, EXTRAPOLATED_PART = 40 };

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

static sartre_status read_in_place(const struct steadying *steadying, int view, struct span rows,
                                   float *values, struct error *error)
{
    const struct page_reader *from = &steadying->from;
    if (!steadying->shifts)
        return from->read(from->context, view, rows, values, error);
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

/* Whether most rows have no ray. */
static bool is_lost(const float *values, int columns, int rows)
{
    int lost = 0;
    for (int row = 0; row < rows; row++, values += columns) {
        int column = 0;
        while (column < columns && isnan(values[column]))
            column++;
        lost += column == columns;
    }
    return 2 * lost > rows;
}

/* Reads a view that is not lost into `values`, trying 1, 2, 4, ... steps from `view`. `found`
 * is -1 if there is none nearby. */
static sartre_status find_neighbour(const struct steadying *steadying, int view, int step,
                                    struct span rows, float *values, int *found,
                                    struct error *error)
{
    const int views = steadying->from.pages;
    for (; abs(step) <= 1 + views / INTERPOLATED_PART && view + step >= 0 && view + step < views;
         step *= 2) {
        *found = view + step;
        TRY(read_in_place(steadying, *found, rows, values, error));
        if (!is_lost(values, steadying->from.columns, span_count(rows)))
            return SARTRE_OK;
    }
    *found = -1;
    return SARTRE_OK;
}

/* Draws a straight line through a neighbour on each side or, at an end of the scan, two on one. */
static sartre_status make_up(const struct steadying *steadying, int view, struct span rows,
                             float *values, struct error *error)
{
    struct image pair;
    int found[2];
    sartre_status status;
    TRY(image_create(&pair, steadying->from.columns, span_count(rows), 2, error));
    float *const lines[2] = {image_row(&pair, 0, 0), image_row(&pair, 1, 0)};
    for (int i = 0; i < 2; i++)
        ATTEMPT(find_neighbour(steadying, view, 2 * i - 1, rows, lines[i], &found[i], error));
    for (int i = 0; i < 2; i++)
        if (found[i] < 0 && found[!i] >= 0 &&
            abs(found[!i] - view) <= 1 + steadying->from.pages / EXTRAPOLATED_PART)
            ATTEMPT(find_neighbour(steadying, found[!i], found[!i] - view, rows, lines[i],
                                   &found[i], error));
    if (found[0] < 0 || found[1] < 0)
        goto clean_up;
    const float share = (float)(view - found[0]) / (float)(found[1] - found[0]);
    for (int64_t i = 0; i < (int64_t)pair.columns * pair.rows; i++)
        values[i] = lines[0][i] + share * (lines[1][i] - lines[0][i]);
clean_up:
    image_free(&pair);
    return status;
}

static sartre_status read_steady(const void *context, int view, struct span rows, float *values,
                                 struct error *error)
{
    const struct steadying *steadying = context;
    TRY(read_in_place(steadying, view, rows, values, error));
    return steadying->in_sequence && is_lost(values, steadying->from.columns, span_count(rows))
               ? make_up(steadying, view, rows, values, error)
               : SARTRE_OK;
}

static bool views_in_sequence(const double *angles, int count)
{
    int jumps = 0;
    for (int i = 1; i < count; i++)
        jumps += fabs(remainder(angles[i] - angles[i - 1], 360)) > WIDEST_STEP;
    return 10 * jumps < count;
}

struct steadying steadying_of(struct page_reader scan, const double *angles, const double *shifts,
                              struct span views, struct view_window *window)
{
    struct steadying steadying = {scan,
                                  shifts ? shifts + (int64_t)SHIFT_NUMBERS * views.first : NULL,
                                  views_in_sequence(angles, scan.pages)};
    reader_keep_views(&steadying.from, views, window);
    return steadying;
}

struct page_reader steady_reader(const struct steadying *steadying)
{
    struct page_reader reader = steadying->from;
    reader.read = read_steady;
    reader.context = steadying;
    return reader;
}
