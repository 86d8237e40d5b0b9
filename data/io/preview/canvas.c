#include "data/io/preview/canvas.h"

#include "data/threads.h"

#include <png.h>
#include <stdlib.h>
#include <string.h>

sartre_status canvas_open(struct canvas *canvas, struct error *error)
{
    const int64_t count = (int64_t)canvas->width * canvas->height;
    TRY(ALLOCATE(canvas->greys, count, error));
    memset(canvas->greys, WHITE, (size_t)count);
    return SARTRE_OK;
}

sartre_status canvas_encode(struct canvas *canvas, struct picture *picture, struct error *error)
{
    png_image png = {.version = PNG_IMAGE_VERSION,
                     .width = (png_uint_32)canvas->width,
                     .height = (png_uint_32)canvas->height,
                     .format = PNG_FORMAT_GRAY,
                     .flags = PNG_IMAGE_FLAG_FAST};
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(png);
    void *bytes = allocate(1, size, error);
    sartre_status status = bytes ? SARTRE_OK : SARTRE_FAILED;
    if (bytes && !png_image_write_to_memory(&png, bytes, &size, 0, canvas->greys, 0, NULL))
        status = FAIL(error, "libpng could not make the picture: %s", png.message);
    if (status == SARTRE_OK)
        *picture = (struct picture){bytes, size};
    else
        free(bytes);
    free(canvas->greys);
    canvas->greys = NULL;
    return status;
}

void canvas_fill(const struct canvas *canvas, struct rectangle box, uint8_t grey)
{
    for (int y = MAX(box.top, 0); y < MIN(box.top + box.height, canvas->height); y++)
        for (int x = MAX(box.left, 0); x < MIN(box.left + box.width, canvas->width); x++)
            canvas->greys[(int64_t)y * canvas->width + x] = grey;
}

double voxels_in_pixel(double voxels, int least, int most)
{
    const double enlarged = fmin(ceil(least / voxels), floor(most / voxels));
    return enlarged >= 1 ? 1 / enlarged : ceil(voxels / most);
}

/* The voxels that a pixel shows: several when shrinking, and one when enlarging. */
static struct span voxels_under(int64_t pixel, int pixels, int voxels)
{
    const int first = (int)(pixel * voxels / pixels), end = (int)((pixel + 1) * voxels / pixels);
    return (struct span){first, MAX(end, first + 1)};
}

static double mean_over(const struct image *slice, struct span rows, struct span columns)
{
    double sum = 0;
    FOR_SPAN (row, rows)
        FOR_SPAN (column, columns)
            sum += image_row(slice, 0, row)[column];
    return sum / span_count(rows) / span_count(columns);
}

struct drawing {
    const struct canvas *canvas;
    struct rectangle box;
    const struct image *slice;
    double low, gain;
};

static void draw_row(void *context, int y)
{
    const struct drawing *job = context;
    const struct rectangle box = job->box;
    const struct span rows = voxels_under(y, box.height, job->slice->rows);
    uint8_t *greys = job->canvas->greys + (int64_t)(box.top + y) * job->canvas->width + box.left;
    for (int x = 0; x < box.width; x++) {
        const double value =
            mean_over(job->slice, rows, voxels_under(x, box.width, job->slice->columns));
        /* NaN is black. */
        greys[x] = (uint8_t)lround(fmin(fmax((value - job->low) * job->gain, BLACK), WHITE));
    }
}

void canvas_draw_slice(const struct canvas *canvas, struct rectangle box, const struct image *slice,
                       struct grey_window window)
{
    const double range = (double)window.high - window.low;
    threads_each(box.height, draw_row,
                 &(struct drawing){canvas, box, slice, window.low, range != 0 ? WHITE / range : 0});
}
