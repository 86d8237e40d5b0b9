/* Reads the pixels of a TIFF's page. */
#include "data/io/tiff/tiff.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A page is read in blocks: tiles, strips, or the single rows of a raw image. */
struct reading {
    struct tiff_file file;
    const struct page *page;
    struct page_format format;
    uint32_t block_width, block_height;
    int64_t row_bytes;
    char *block;
    float *line, *channel; /* room for a row of a block, and for a colour to compare it with */
};

static bool read_raw_row(const struct reading *reading, uint32_t y)
{
    TIFF *tiff = reading->file.tiff;
    const int64_t row = (int64_t)reading->page->following * reading->format.height + y;
    const int64_t bytes = reading->row_bytes, size = reading->format.bits / 8;
    const int64_t offset = (int64_t)TIFFGetStrileOffset(tiff, 0) + row * bytes;
    if (pread(TIFFFileno(tiff), reading->block, (size_t)bytes, offset) != bytes)
        return false;
    if (TIFFIsByteSwapped(tiff) && size == 2)
        TIFFSwabArrayOfShort((void *)reading->block, bytes / size);
    if (TIFFIsByteSwapped(tiff) && size == 4)
        TIFFSwabArrayOfLong((void *)reading->block, bytes / size);
    if (TIFFIsByteSwapped(tiff) && size == 8)
        TIFFSwabArrayOfLong8((void *)reading->block, bytes / size);
    return true;
}

static bool fetch_block(const struct reading *reading, uint32_t x, uint32_t y)
{
    TIFF *tiff = reading->file.tiff;
    if (reading->page->following)
        return read_raw_row(reading, y);
    if (TIFFIsTiled(tiff))
        return TIFFReadTile(tiff, reading->block, x, y, 0, 0) > 0;
    const int64_t bytes =
        MIN(reading->block_height, reading->format.height - y) * reading->row_bytes;
    return TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, y, 0), reading->block, bytes) == bytes;
}

static bool read_block(const struct reading *reading, uint32_t x, uint32_t y)
{
    if (!fetch_block(reading, x, y))
        return false;
    /* Complementing counts an integer down from the largest. Calibrated samples are spared. */
    if (reading->format.inverted && reading->page->step == 0)
        for (int64_t i = 0; i < reading->row_bytes * reading->block_height; i++)
            reading->block[i] = (char)~reading->block[i];
    return true;
}

/* Converts a row to floats. Returns false if its red, green and blue differ. */
static bool convert_row(const struct reading *reading, const char *samples, int count,
                        float *values)
{
    const struct page_format *format = &reading->format;
    const int stride = format->planar == PLANARCONFIG_SEPARATE ? 1 : format->channels;
    format->read(samples, format->bits, stride, count, values);
    for (int64_t channel = 1; format->photometric == PHOTOMETRIC_RGB && channel < 3; channel++) {
        format->read(samples + channel * format->bits / 8, format->bits, stride, count,
                     reading->channel);
        if (memcmp(reading->channel, values, (size_t)count * sizeof *values) != 0)
            return false;
    }
    const struct page *page = reading->page;
    for (int i = 0; page->step != 0 && i < count; i++)
        values[i] = (float)(page->offset + page->step * values[i]);
    return true;
}

static sartre_status prepare(struct reading *reading, struct span rows, int width,
                             struct error *error)
{
    const struct page *page = reading->page;
    struct page_format *format = &reading->format;
    TRY(tiff_open_input(&reading->file, page->path, page->directory, error));
    TIFF *tiff = reading->file.tiff;
    TRY(tiff_read_format(tiff, page, format, error));
    if (format->columns != width || format->rows < rows.end)
        return REFUSE(error, "%s: changed while it was being read; try again", page->path);

    reading->block_width = format->width;
    reading->block_height = 1;
    reading->row_bytes = TIFFScanlineSize(tiff);
    if (TIFFIsTiled(tiff) && !page->following) {
        TIFFGetField(tiff, TIFFTAG_TILEWIDTH, &reading->block_width);
        TIFFGetField(tiff, TIFFTAG_TILELENGTH, &reading->block_height);
        reading->row_bytes = TIFFTileRowSize(tiff);
    } else if (!page->following) {
        TIFFGetFieldDefaulted(tiff, TIFFTAG_ROWSPERSTRIP, &reading->block_height);
        reading->block_height = MIN(reading->block_height, format->height);
    }
    if (MIN(reading->block_width, reading->block_height) < 1 || reading->row_bytes < 1 ||
        MAX(reading->block_width, reading->block_height) > MAX_DIMENSION)
        return tiff_damaged(page->path, &reading->file, error);
    TRY(ALLOCATE(reading->block, reading->row_bytes * reading->block_height, error));
    TRY(ALLOCATE(reading->line, format->width, error));
    return ALLOCATE(reading->channel, format->width, error);
}

/* The stored pixels that some upright rows consist of. Pixel (x, y) goes to
 * values[origin + x * across + y * down]. */
struct placing {
    struct span xs, ys;
    int64_t origin, across, down;
};

static struct placing place_rows(const struct page_format *format, struct span rows)
{
    const int64_t stride = format->columns;
    const struct span columns = {0, format->columns};
    const struct span stored = format->rows_flipped ? span_mirror(rows, format->rows) : rows;
    const int64_t row_step = format->rows_flipped ? -stride : stride;
    const int64_t column_step = format->columns_flipped ? -1 : 1;
    const int64_t origin = ((format->rows_flipped ? format->rows - 1 : 0) - rows.first) * stride +
                           (format->columns_flipped ? format->columns - 1 : 0);
    return format->transposed ? (struct placing){stored, columns, origin, row_step, column_step}
                              : (struct placing){columns, stored, origin, column_step, row_step};
}

static sartre_status read_rows(const struct reading *reading, struct placing placing, float *values,
                               struct error *error)
{
    const char *path = reading->page->path;
    const int across = (int)reading->block_width, down = (int)reading->block_height;
    for (int top = placing.ys.first / down * down; top < placing.ys.end; top += down)
        for (int left = placing.xs.first / across * across; left < placing.xs.end; left += across) {
            if (!read_block(reading, (uint32_t)left, (uint32_t)top))
                return tiff_damaged(path, &reading->file, error);
            const struct span xs = span_intersect(placing.xs, (struct span){left, left + across});
            const struct span ys = span_intersect(placing.ys, (struct span){top, top + down});
            FOR_SPAN (y, ys) {
                const int64_t start = placing.origin + y * placing.down;
                const bool in_place = placing.across == 1 && xs.first == left;
                if (!convert_row(reading, reading->block + (y - top) * reading->row_bytes,
                                 xs.end - left, in_place ? values + (start + left) : reading->line))
                    return REFUSE(error, "%s: is a colour image; save it as grey", path);
                for (int x = xs.first; !in_place && x < xs.end; x++)
                    values[start + x * placing.across] = reading->line[x - left];
            }
        }
    return SARTRE_OK;
}

sartre_status tiff_read_page(const void *context, int page, struct span rows, float *values,
                             struct error *error)
{
    const struct pages *pages = context;
    struct reading reading = {.page = &pages->list[page]};
    sartre_status status = prepare(&reading, rows, pages->width, error);
    if (status == SARTRE_OK)
        status = read_rows(&reading, place_rows(&reading.format, rows), values, error);
    free(reading.block);
    free(reading.line);
    free(reading.channel);
    tiff_file_close(&reading.file);
    return status;
}
