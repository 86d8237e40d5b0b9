#include "data/io/tiff/write.h"

#include "data/io/bytes.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int sample_bytes(const struct tiff_scale *scale)
{
    return scale->sixteen_bits ? 2 : 4;
}

/* From one 16-bit level to the next. A constant image is all level 0. */
static double level_step(const struct tiff_scale *scale)
{
    return scale->high > scale->low ? (scale->high - scale->low) / UINT16_MAX : 1;
}

static void print_description(FILE *text, int pages, const struct tiff_scale *scale)
{
    /* ImageJ takes the first "images=" anywhere, so even one page has it before the settings. */
    fprintf(text, "ImageJ=1.11a\nimages=%d\n", pages);
    if (pages > 1)
        fprintf(text, "slices=%d\n", pages);
    if (scale->pixel > 0)
        fprintf(text, "unit=%s\n", scale->in_pixels ? "pixel" : "mm");
    if (scale->spacing > 0)
        fprintf(text, "spacing=%.9g\n", scale->spacing);
    if (scale->sixteen_bits) /* function 0 is the line c0 + c1 * level */
        fprintf(text, "cf=0\nc0=%.17g\nc1=%.17g\n", scale->low, level_step(scale));
    if (scale->value_unit)
        fprintf(text, "vunit=%s\n", scale->value_unit);
    fprintf(text, "loop=false\n");
    if (!isnan(scale->low))
        fprintf(text, "min=%.9g\nmax=%.9g\n", scale->sixteen_bits ? 0 : scale->low,
                scale->sixteen_bits ? UINT16_MAX : scale->high);
    if (scale->settings)
        fprintf(text, "sartre=%s\n", scale->settings);
}

static bool describe(TIFF *tiff, int pages, const struct tiff_scale *scale)
{
    char *description = NULL;
    size_t size;
    FILE *text = open_memstream(&description, &size);
    if (!text)
        return false;
    print_description(text, pages, scale);
    const bool set = fclose(text) == 0 &&
                     TIFFSetField(tiff, TIFFTAG_IMAGEDESCRIPTION, description) &&
                     TIFFSetField(tiff, TIFFTAG_SOFTWARE, "Sartre " SARTRE_VERSION);
    free(description);
    return set;
}

static int64_t page_bytes(const struct image *image, const struct tiff_scale *scale)
{
    return (int64_t)sample_bytes(scale) * image->rows * image->columns;
}

/* The page is one strip, which will lie at that offset. */
static bool write_directory(TIFF *tiff, const struct image *image, const struct tiff_scale *scale,
                            int64_t offset)
{
    const double pixel = scale->pixel;
    TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, image->columns);
    TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, image->rows);
    TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, image->rows);
    TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, 8 * sample_bytes(scale));
    TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, 1);
    TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT,
                 scale->sixteen_bits ? SAMPLEFORMAT_UINT : SAMPLEFORMAT_IEEEFP);
    TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
    TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
    TIFFSetField(tiff, TIFFTAG_COMPRESSION, COMPRESSION_NONE);
    if (pixel > 0) {
        TIFFSetField(tiff, TIFFTAG_XRESOLUTION, 1 / pixel);
        TIFFSetField(tiff, TIFFTAG_YRESOLUTION, 1 / pixel);
        TIFFSetField(tiff, TIFFTAG_RESOLUTIONUNIT, RESUNIT_NONE);
    }
    uint64_t *offsets, *sizes;
    if (!TIFFWriteCheck(tiff, 0, "directory") ||
        !TIFFGetField(tiff, TIFFTAG_STRIPOFFSETS, &offsets) ||
        !TIFFGetField(tiff, TIFFTAG_STRIPBYTECOUNTS, &sizes))
        return false;
    offsets[0] = (uint64_t)offset;
    sizes[0] = (uint64_t)page_bytes(image, scale);
    return TIFFWriteDirectory(tiff);
}

static sartre_status failed(const struct tiff_writer *writer, struct error *error)
{
    return FAIL(error, "%s: writing failed (%s); free some space, or write elsewhere", writer->name,
                errno ? strerror(errno) : writer->file.complaint);
}

/* Room for all directories, in BigTIFF's form too, and for the description. */
static int64_t head_bytes(int pages, const struct tiff_scale *scale)
{
    enum { DIRECTORY = 320, FIRST_KEYS = 512, ALIGNMENT = 64 };
    const int64_t settings = scale->settings ? (int64_t)strlen(scale->settings) : 0;
    return (int64_t)DIRECTORY * pages + FIRST_KEYS + (settings / ALIGNMENT + 1) * ALIGNMENT;
}

/* ImageJ reads only the first directory of a stack, and expects the pages to follow each other
 * with no gap. So all directories go first, and say where the pixels will be. Those are then
 * written past libtiff, which would walk through all directories to find a page's. */
sartre_status tiff_begin(struct tiff_writer *writer, const char *path, const char *name,
                         const struct image *shape, const struct tiff_scale *scale,
                         struct error *error)
{
    const int64_t start = head_bytes(shape->pages, scale), page_size = page_bytes(shape, scale);
    const int64_t bytes = start + page_size * shape->pages;
    *writer =
        (struct tiff_writer){.name = name, .pages = shape->pages, .start = start, .scale = *scale};
    errno = 0;
    tiff_file_open(&writer->file, path, bytes > UINT32_MAX ? "w8" : "w");
    if (!writer->file.tiff || !describe(writer->file.tiff, shape->pages, scale))
        return failed(writer, error);
    for (int page = 0; page < shape->pages; page++)
        if (!write_directory(writer->file.tiff, shape, scale, start + page * page_size))
            return failed(writer, error);
    return SARTRE_OK;
}

sartre_status tiff_reopen(struct tiff_writer *writer, const char *path, int first, int count,
                          struct error *error)
{
    writer->written = first;
    writer->pages = first + count;
    errno = 0;
    tiff_file_open(&writer->file, path, "r+c");
    if (!writer->file.tiff)
        return failed(writer, error);
    writer->start = (int64_t)TIFFGetStrileOffset(writer->file.tiff, 0);
    return SARTRE_OK;
}

static void to_levels(const float *values, int64_t count, const struct tiff_scale *scale,
                      uint16_t *levels)
{
    const double step = level_step(scale);
    for (int64_t i = 0; i < count; i++)
        levels[i] = (uint16_t)lrint(fmin(fmax((values[i] - scale->low) / step, 0), UINT16_MAX));
}

/* In float32, so that a voxel which --min or --max holds at an end of the range is within it. */
void tiff_count_clipped(const struct tiff_scale *scale, const struct image *pages,
                        int64_t clipped[2])
{
    const float low = (float)scale->low, high = (float)scale->high;
    const int64_t count = scale->sixteen_bits ? image_count(pages) : 0;
    for (int64_t i = 0; i < count; i++) {
        clipped[0] += pages->values[i] < low;
        clipped[1] += pages->values[i] > high;
    }
}

/* A network's disk may tell of a failure only when a descriptor is closed. */
static bool write_page(struct tiff_writer *writer, const void *samples, int64_t bytes)
{
    const int file = TIFFFileno(writer->file.tiff);
    if (!write_fully(file, samples, bytes, writer->start + writer->written++ * bytes))
        return false;
    if (writer->written < writer->pages)
        return true;
    const int copy = dup(file);
    return copy >= 0 && close(copy) == 0;
}

sartre_status tiff_append(struct tiff_writer *writer, const struct image *pages,
                          struct error *error)
{
    const int64_t count = (int64_t)pages->rows * pages->columns;
    uint16_t *levels = NULL;
    if (writer->scale.sixteen_bits)
        TRY(ALLOCATE(levels, count, error));
    sartre_status status = SARTRE_OK;
    errno = 0;
    for (int page = 0; page < pages->pages && status == SARTRE_OK; page++) {
        float *values = image_row(pages, page, 0);
        if (levels)
            to_levels(values, count, &writer->scale, levels);
        if (!write_page(writer, levels ? (void *)levels : values,
                        count * sample_bytes(&writer->scale)))
            status = failed(writer, error);
    }
    free(levels);
    return status;
}
