#include "data/io/preview/picture.h"

#include <png.h>
#include <stdio.h>
#include <stdlib.h>

enum { BLACK = 0, WHITE = 255, TEXT_HEIGHT = 14 };

/* A picture of 8-bit greys to draw on, with row 0 at the top. */
struct canvas {
    int width, height;
    uint8_t *greys;
};

struct box {
    int left, top, width, height;
};

enum { GLYPH_WIDTH = 5, GLYPH_HEIGHT = 7, DOT = TEXT_HEIGHT / GLYPH_HEIGHT };

/* Each row of a glyph is a number, whose bits are its dots. */
static const struct glyph {
    char letter;
    uint8_t rows[GLYPH_HEIGHT];
} glyphs[] = {
    {'0', {0x0E, 0x11, 0x11, 0x11, 0x11, 0x11, 0x0E}},
    {'1', {0x04, 0x0C, 0x04, 0x04, 0x04, 0x04, 0x0E}},
    {'2', {0x0E, 0x11, 0x01, 0x02, 0x04, 0x08, 0x1F}},
    {'5', {0x1F, 0x10, 0x1E, 0x01, 0x01, 0x11, 0x0E}},
    {'.', {0x00, 0x00, 0x00, 0x00, 0x00, 0x0C, 0x0C}},
    {'e', {0x00, 0x00, 0x0E, 0x11, 0x1F, 0x10, 0x0E}},
    {'i', {0x04, 0x00, 0x0C, 0x04, 0x04, 0x04, 0x0E}},
    {'l', {0x0C, 0x04, 0x04, 0x04, 0x04, 0x04, 0x0E}},
    {'m', {0x00, 0x00, 0x1A, 0x15, 0x15, 0x15, 0x15}},
    {'p', {0x00, 0x00, 0x1E, 0x11, 0x1E, 0x10, 0x10}},
    {'s', {0x00, 0x00, 0x0F, 0x10, 0x0E, 0x01, 0x1E}},
    {'u', {0x00, 0x00, 0x11, 0x11, 0x11, 0x13, 0x0D}},
    {'x', {0x00, 0x00, 0x11, 0x0A, 0x04, 0x0A, 0x11}},
};

/* What falls outside the canvas is dropped. */
static void canvas_fill(const struct canvas *canvas, struct box box, uint8_t grey)
{
    for (int y = MAX(box.top, 0); y < MIN(box.top + box.height, canvas->height); y++)
        for (int x = MAX(box.left, 0); x < MIN(box.left + box.width, canvas->width); x++)
            canvas->greys[(int64_t)y * canvas->width + x] = grey;
}

static void draw_glyph(const struct canvas *canvas, int left, int top, const struct glyph *glyph)
{
    for (int y = 0; y < GLYPH_HEIGHT; y++)
        for (int x = 0; x < GLYPH_WIDTH; x++)
            if (glyph->rows[y] >> (GLYPH_WIDTH - 1 - x) & 1)
                canvas_fill(canvas, (struct box){left + x * DOT, top + y * DOT, DOT, DOT}, WHITE);
}

/* Writes in white. The font has only 0, 1, 2, 5, the point, and the letters of mm, um, pixels. */
static void canvas_write(const struct canvas *canvas, int left, int top, const char *text)
{
    for (; *text; text++, left += (GLYPH_WIDTH + 1) * DOT)
        for (int i = 0; i < COUNT(glyphs); i++)
            if (glyphs[i].letter == *text)
                draw_glyph(canvas, left, top, &glyphs[i]);
}

enum { MIN_PANEL = 256, MAX_PANEL = 512, GAP = 4, BAR_HEIGHT = 6, BACKGROUND = 48 };
enum { LONGER_LABEL = 32 }; /* the room that "10000 pixels" needs beyond the smallest panel */

struct layout {
    double pixel;                   /* in the grid's unit */
    struct box panels[PLANE_COUNT]; /* of the first row */
    int width, row_height;
};

/* Chooses a whole number of pixels to a voxel, or of voxels to a pixel, to avoid moiré. */
static double pixel_size(const struct grid *grid)
{
    const double height = grid->nz > 1 ? grid->nz * grid->spacing / grid->voxel : 0;
    const double longest = fmax(MAX(grid->nx, grid->ny), height);
    return longest > MAX_PANEL ? grid->voxel * ceil(longest / MAX_PANEL)
                               : grid->voxel / ceil(MIN_PANEL / longest);
}

static struct layout layout_of(const struct grid *grid)
{
    struct layout layout = {.pixel = pixel_size(grid), .width = GAP};
    const double x = grid->nx * grid->voxel, y = grid->ny * grid->voxel;
    const double z = grid->nz * grid->spacing, sizes[PLANE_COUNT][2] = {{x, y}, {x, z}, {y, z}};
    const bool is_thin = grid->nz == 1 || z < x / 32; /* its side views would be mere lines */
    for (int i = 0; i < (is_thin ? 1 : PLANE_COUNT); i++) {
        const int width = (int)fmax(round(sizes[i][0] / layout.pixel), 1);
        const int height = (int)fmax(round(sizes[i][1] / layout.pixel), 1);
        layout.panels[i] = (struct box){layout.width, GAP, width, height};
        layout.width += width + GAP;
        layout.row_height = MAX(layout.row_height, height + GAP);
    }
    layout.width = MAX(layout.width, MIN_PANEL); /* for the scale bar */
    return layout;
}

/* The voxels that a pixel shows: several when shrinking, and one when enlarging. */
static struct span voxels_under(int64_t pixel, int pixels, int voxels)
{
    const int first = (int)(pixel * voxels / pixels), end = (int)((pixel + 1) * voxels / pixels);
    return (struct span){first, MAX(end, first + 1)};
}

static double mean_over(const struct image *plane, struct span rows, struct span columns)
{
    double sum = 0;
    FOR_SPAN (row, rows)
        FOR_SPAN (column, columns)
            sum += image_row(plane, 0, row)[column];
    return sum / span_count(rows) / span_count(columns);
}

static void draw_panel(const struct canvas *canvas, struct box box, const struct image *plane,
                       double low, double high)
{
    const double gain = high != low ? WHITE / (high - low) : 0;
    for (int y = 0; y < box.height; y++)
        for (int x = 0; x < box.width; x++) {
            const double value = mean_over(plane, voxels_under(y, box.height, plane->rows),
                                           voxels_under(x, box.width, plane->columns));
            const double grey = fmin(fmax((value - low) * gain, BLACK), WHITE); /* NaN is black */
            canvas_fill(canvas, (struct box){box.left + x, box.top + y, 1, 1},
                        (uint8_t)lround(grey));
        }
}

/* The bar is 1, 2 or 5 times a power of ten long, and spans at most half the smallest panel. */
static void draw_scale_bar(const struct canvas *canvas, int top, double pixel, bool in_pixels)
{
    const double most = pixel * MIN_PANEL / 2;
    const int exponent = (int)floor(log10(most));
    const double power = pow(10, exponent);
    const double length = power * (most >= 5 * power ? 5 : most >= 2 * power ? 2 : 1);
    char label[32];
    if (in_pixels)
        snprintf(label, sizeof label, "%.*f pixel%s", MAX(-exponent, 0), length,
                 length == 1 ? "" : "s");
    else if (exponent >= 0)
        snprintf(label, sizeof label, "%.0f mm", length);
    else
        snprintf(label, sizeof label, "%.*f um", MAX(-exponent - 3, 0), 1000 * length);
    const struct box bar = {GAP, top + (TEXT_HEIGHT - BAR_HEIGHT) / 2, (int)lround(length / pixel),
                            BAR_HEIGHT};
    canvas_fill(canvas, bar, WHITE);
    canvas_write(canvas, bar.left + bar.width + 2 * GAP, top, label);
}

static sartre_status encode(const struct canvas *canvas, struct picture *picture,
                            struct error *error)
{
    png_image png = {.version = PNG_IMAGE_VERSION,
                     .width = (png_uint_32)canvas->width,
                     .height = (png_uint_32)canvas->height,
                     .format = PNG_FORMAT_GRAY};
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(png);
    void *bytes = allocate(1, size, error);
    if (!bytes)
        return SARTRE_FAILED;
    if (!png_image_write_to_memory(&png, bytes, &size, 0, canvas->greys, 0, NULL)) {
        free(bytes);
        return FAIL(error, "libpng could not make the picture: %s", png.message);
    }
    *picture = (struct picture){bytes, size};
    return SARTRE_OK;
}

sartre_status picture_create(struct picture *picture, const struct panel_row *rows, int count,
                             const struct grid *grid, bool in_pixels, struct error *error)
{
    struct layout layout = layout_of(grid);
    if (in_pixels)
        layout.width = MAX(layout.width, MIN_PANEL + LONGER_LABEL);
    const int footer = GAP + count * layout.row_height;
    struct canvas canvas = {layout.width, footer + TEXT_HEIGHT + GAP, NULL};
    *picture = (struct picture){0};
    TRY(ALLOCATE(canvas.greys, (int64_t)canvas.width * canvas.height, error));
    canvas_fill(&canvas, (struct box){0, 0, canvas.width, canvas.height}, BACKGROUND);
    draw_scale_bar(&canvas, footer, layout.pixel, in_pixels);
    sartre_status status;
    for (int index = 0; index < count; index++) {
        struct panel_row row = rows[index];
        if (row.low == row.high)
            ATTEMPT(sections_window(row.sections, &row.low, &row.high, error));
        for (int i = 0; i < row.sections->count; i++) {
            struct box box = layout.panels[i];
            box.top += index * layout.row_height;
            draw_panel(&canvas, box, &row.sections->planes[i], row.low, row.high);
        }
    }
    status = encode(&canvas, picture, error);
clean_up:
    free(canvas.greys);
    return status;
}
