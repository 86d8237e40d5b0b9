/* Writes float32 or 16-bit TIFFs. */
#include "data/io/tiff/tiff.h"

#include "data/io/files/bytes.h"
#include "data/io/files/ram_disk.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int sample_bytes(const struct metadata *metadata)
{
    return metadata->sixteen_bits ? 2 : 4;
}

/* The step in value from one 16-bit level to the next. A constant image is all level 0. */
static double level_step(const struct metadata *metadata)
{
    return metadata->high > metadata->low ? (metadata->high - metadata->low) / UINT16_MAX : 1;
}

static void print_description(FILE *text, int pages, const struct metadata *metadata)
{
    /* ImageJ takes the first "images=" anywhere, so even one page has it before the settings. */
    fprintf(text, "ImageJ=1.11a\nimages=%d\n", pages);
    if (pages > 1)
        fprintf(text, "slices=%d\n", pages);
    if (metadata->pixel > 0)
        fprintf(text, "unit=%s\n", metadata->in_pixels ? "pixel" : "mm");
    if (metadata->spacing > 0)
        fprintf(text, "spacing=%.9g\n", metadata->spacing);
    if (metadata->sixteen_bits) /* function 0 is the line c0 + c1 * level */
        fprintf(text, "cf=0\nc0=%.17g\nc1=%.17g\n", metadata->low, level_step(metadata));
    if (metadata->value_unit)
        fprintf(text, "vunit=%s\n", metadata->value_unit);
    fprintf(text, "loop=false\n");
    if (!isnan(metadata->low))
        fprintf(text, "min=%.9g\nmax=%.9g\n", metadata->sixteen_bits ? 0 : metadata->low,
                metadata->sixteen_bits ? UINT16_MAX : metadata->high);
    if (metadata->settings)
        fprintf(text, "sartre=%s\n", metadata->settings);
}

static bool describe(TIFF *tiff, int pages, const struct metadata *metadata)
{
    char *description = NULL;
    size_t size;
    FILE *text = open_memstream(&description, &size);
    if (!text)
        return false;
    print_description(text, pages, metadata);
    const bool set = fclose(text) == 0 &&
                     TIFFSetField(tiff, TIFFTAG_IMAGEDESCRIPTION, description) &&
                     TIFFSetField(tiff, TIFFTAG_SOFTWARE, "Sartre " SARTRE_VERSION);
    free(description);
    return set;
}

static int64_t page_bytes(const struct image *image, const struct metadata *metadata)
{
    return (int64_t)sample_bytes(metadata) * image->rows * image->columns;
}

/* Writes the directory of a page that is one strip, whose pixels will lie at `offset`. */
static bool write_directory(TIFF *tiff, const struct image *image, const struct metadata *metadata,
                            int64_t offset)
{
    const double pixel = metadata->pixel;
    TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, image->columns);
    TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, image->rows);
    TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, image->rows);
    TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, 8 * sample_bytes(metadata));
    TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, 1);
    TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT,
                 metadata->sixteen_bits ? SAMPLEFORMAT_UINT : SAMPLEFORMAT_IEEEFP);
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
    sizes[0] = (uint64_t)page_bytes(image, metadata);
    return TIFFWriteDirectory(tiff);
}

/* Closes the handle, and fails unless `written`. */
static sartre_status conclude(const struct volume_file *file, struct tiff_file *handle,
                              bool written, struct error *error)
{
    if (!written)
        error_set(error, "%s: writing failed (%s); free some space, or write elsewhere", file->name,
                  errno ? strerror(errno) : handle->complaint);
    tiff_file_close(handle);
    return written ? SARTRE_OK : SARTRE_FAILED;
}

/* Room for all directories, in BigTIFF's form too, and for the description. */
static int64_t head_bytes(int pages, const struct metadata *metadata)
{
    enum { DIRECTORY = 320, FIRST_KEYS = 512, ALIGNMENT = 64 };
    const int64_t settings = metadata->settings ? (int64_t)strlen(metadata->settings) : 0;
    return (int64_t)DIRECTORY * pages + FIRST_KEYS + (settings / ALIGNMENT + 1) * ALIGNMENT;
}

/* ImageJ reads only the first directory, and expects the pages to follow each other with no gap. So
 * all directories are written first, and say where the pixels will be. tiff_write_pages writes the
 * pixels itself, since libtiff would walk through all directories to find each page's. */
sartre_status tiff_create(const struct volume_file *file, struct error *error)
{
    const struct image *shape = &file->shape;
    const struct metadata *metadata = &file->metadata;
    const int64_t start = head_bytes(shape->pages, metadata),
                  page_size = page_bytes(shape, metadata);
    struct tiff_file handle;
    errno = 0;
    tiff_file_open(&handle, file->path, start + page_size * shape->pages > UINT32_MAX ? "w8" : "w");
    bool written = handle.tiff && describe(handle.tiff, shape->pages, metadata);
    for (int page = 0; page < shape->pages && written; page++)
        written = write_directory(handle.tiff, shape, metadata, start + page * page_size);
    return conclude(file, &handle, written, error);
}

static void to_levels(const float *values, int64_t count, const struct metadata *metadata,
                      uint16_t *levels)
{
    const double step = level_step(metadata);
    for (int64_t i = 0; i < count; i++)
        levels[i] = (uint16_t)lrint(fmin(fmax((values[i] - metadata->low) / step, 0), UINT16_MAX));
}

sartre_status tiff_write_pages(const struct volume_file *file, int first, const struct image *pages,
                               struct error *error)
{
    const int64_t count = (int64_t)pages->rows * pages->columns;
    const int64_t bytes = page_bytes(pages, &file->metadata);
    uint16_t *levels = NULL;
    if (file->metadata.sixteen_bits)
        TRY(ALLOCATE(levels, count, error));
    struct tiff_file handle;
    errno = 0;
    tiff_file_open(&handle, file->path, "r+c");
    bool written = handle.tiff != NULL;
    /* Files of one page are written side by side already. */
    const bool mapped =
        written && file->shape.pages > 1 && ram_disk_is_faster(TIFFFileno(handle.tiff));
    const int at_once = levels ? 1 : pages->pages;
    for (int page = 0; page < pages->pages && written; page += at_once) {
        float *values = image_row(pages, page, 0);
        if (levels)
            to_levels(values, count, &file->metadata, levels);
        written = (mapped ? ram_disk_write : write_fully)(
            TIFFFileno(handle.tiff), levels ? (void *)levels : values, at_once * bytes,
            (int64_t)TIFFGetStrileOffset(handle.tiff, 0) + (first + page) * bytes);
    }
    /* A network's disk may report a failure only on a close, and libtiff ignores that result. */
    const int copy = written ? dup(TIFFFileno(handle.tiff)) : -1;
    const sartre_status status = conclude(file, &handle, copy >= 0 && close(copy) == 0, error);
    free(levels);
    return status;
}
