/* Lays out the middle slices of volumes. */
#include "data/io/preview/canvas.h"

enum { LEAST_SIDE = 512, MOST_SIDE = 2048 };
enum { SIDE_IN_DIGITS = 32 }; /* at a page's width, the digits are then about 7 points */

static const char *const titles[PLANE_COUNT] = {"xy", "xz", "yz"};

struct layout {
    struct canvas canvas;
    struct rectangle panels[PLANE_COUNT]; /* of the first row; zeros for one that is left out */
    int right, tallest;
    struct scale_bar bar;
};

/* Margins and gaps are one digit wide, and each row has a line for its titles. */
static struct layout layout_of(const struct grid *grid, bool in_pixels)
{
    const double x = grid->nx, y = grid->ny, z = grid->nz * grid->spacing / grid->voxel;
    const double sizes[PLANE_COUNT][2] = {{x, y}, {x, z}, {y, z}};
    const bool is_thin = grid->nz == 1 || z < x / 32; /* its side views would be mere lines */
    const double longest = fmax(fmax(x, y), is_thin ? 0 : round(z));
    const double pixel = voxels_in_pixel(longest, LEAST_SIDE, MOST_SIDE);
    const int side = (int)lround(longest / pixel), type = side / SIDE_IN_DIGITS;
    struct layout layout = {{.type = type},

                            .right = type,
                            .tallest = GREY_SCALE_LINES * type};
    for (int i = 0; i < (is_thin ? 1 : PLANE_COUNT); i++) {
        const int width = (int)fmax(round(sizes[i][0] / pixel), 1);
        const int height = (int)fmax(round(sizes[i][1] / pixel), 1);
        layout.panels[i] = (struct rectangle){layout.right, 3 * type, width, height};
        layout.right += MAX(width, text_width(&layout.canvas, titles[i])) + type;
        layout.tallest = MAX(layout.tallest, height);
    }
    layout.bar = scale_bar_within(&layout.canvas, MIN(side * 2 / 5, layout.right),
                                  pixel * grid->voxel, in_pixels);
    return layout;
}

sartre_status picture_create(struct picture *picture, const struct panel_row *rows, int count,
                             const struct grid *grid, bool in_pixels, struct error *error)
{
    struct layout layout = layout_of(grid, in_pixels);
    struct canvas *canvas = &layout.canvas;
    const int type = canvas->type, row_height = 3 * type + layout.tallest;
    struct grey_window windows[MOST_PANEL_ROWS];
    struct grey_scale scales[MOST_PANEL_ROWS];
    *picture = (struct picture){0};
    canvas->width = layout.bar.width + 2 * type;
    canvas->height = count * row_height + 3 * type;
    for (int row = 0; row < count; row++) {
        windows[row] = rows[row].window;
        TRY(grey_window_complete(&windows[row], rows[row].sections->planes,
                                 rows[row].sections->count, error));
        scales[row] = grey_scale_of(canvas, windows[row], in_pixels);
        canvas->width = MAX(canvas->width, layout.right + scales[row].width + type);
    }
    TRY(canvas_open(canvas, error));
    for (int row = 0; row < count; row++) {
        const int top = row * row_height + layout.panels[0].top;
        for (int i = 0; i < PLANE_COUNT && layout.panels[i].width > 0; i++) {
            struct rectangle box = layout.panels[i];
            box.top = top;
            canvas_write_title(canvas, box.left, top, titles[i]);
            canvas_draw_slice(canvas, box, &rows[row].sections->planes[i], windows[row]);
        }
        canvas_draw_grey_scale(canvas, layout.right, top, layout.tallest, &scales[row]);
    }
    canvas_draw_scale_bar(canvas, type, count * row_height + type, &layout.bar);
    return canvas_encode(canvas, picture, error);
}
