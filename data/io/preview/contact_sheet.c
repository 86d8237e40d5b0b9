/* Lays out the slices of a centre sweep, in rows that are read as text is. */
#include "data/io/preview/canvas.h"

#include <stdio.h>

/* A centre is judged by the finest detail, so a slice shrinks only if the sheet would be huge. */
enum { LEAST_SIDE = 256, MOST_SIDE = 2048, MOST_SHEET = 8192, SIDE_IN_DIGITS = 20 };

struct title {
    char text[48];
};

/* A sum of steps may miss a round number by a little. */
static struct title title_of(const struct sweep *sweep, int page)
{
    struct title title;
    const double center = round(1e6 * (sweep->first + page * sweep->step)) / 1e6 + 0.0;
    snprintf(title.text, sizeof title.text, "centre %.12g", center);
    return title;
}

sartre_status contact_sheet_create(struct picture *picture, const struct sweep *sweep, double voxel,
                                   bool in_pixels, struct error *error)
{
    const struct image *slices = sweep->slices;
    const int across = (int)ceil(sqrt(slices->pages)), longest = MAX(slices->columns, slices->rows);
    const double pixel = voxels_in_pixel(longest, LEAST_SIDE, MIN(MOST_SIDE, MOST_SHEET / across));
    struct rectangle box = {.width = (int)fmax(round(slices->columns / pixel), 1),
                            .height = (int)fmax(round(slices->rows / pixel), 1)};
    const int side = MAX(box.width, box.height), type = MAX(side / SIDE_IN_DIGITS, 12);
    struct canvas canvas = {.type = type};
    int widest = box.width;
    for (int page = 0; page < slices->pages; page++)
        widest = MAX(widest, text_width(&canvas, title_of(sweep, page).text));

    struct image slice = {slices->columns, slices->rows, 1,
                          image_row(slices, slices->pages / 2, 0)};
    struct grey_window window = sweep->window;
    *picture = (struct picture){0};
    TRY(grey_window_complete(&window, &slice, 1, error));
    const struct grey_scale scale = grey_scale_of(&canvas, window, in_pixels);
    const struct scale_bar bar = scale_bar_within(&canvas, side * 2 / 5, pixel * voxel, in_pixels);
    const int right = type + across * (widest + type), row_height = 3 * type + box.height;
    const int scale_height = MAX(box.height, GREY_SCALE_LINES * type);
    const int bottom = MAX(divide_up(slices->pages, across) * row_height, 3 * type + scale_height);
    canvas.width = MAX(right + scale.width, type + bar.width) + type;
    canvas.height = bottom + 3 * type;

    TRY(canvas_open(&canvas, error));
    for (int page = 0; page < slices->pages; page++) {
        box.left = type + page % across * (widest + type);
        box.top = 3 * type + page / across * row_height;
        slice.values = image_row(slices, page, 0);
        canvas_write_title(&canvas, box.left, box.top, title_of(sweep, page).text);
        canvas_draw_slice(&canvas, box, &slice, window);
    }
    canvas_draw_grey_scale(&canvas, right, 3 * type, scale_height, &scale);
    canvas_draw_scale_bar(&canvas, type, bottom + type, &bar);
    return canvas_encode(&canvas, picture, error);
}
