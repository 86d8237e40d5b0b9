/* Writes float32 or 16-bit TIFFs. */
#include "data/io/tiff/tiff.h"

#include "data/io/output/pixels.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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

/* Writes the directory of a page that is one strip, whose pixels will lie at `offset`. */
static bool write_directory(TIFF *tiff, const struct image *image, const struct metadata *metadata,
                            int64_t offset)
{
    const double pixel = metadata->pixel;
    TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, image->columns);
    TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, image->rows);
    TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, image->rows);
    TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, 8 * pixel_bytes(metadata));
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
        writing_failed(file, handle->complaint, error);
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

sartre_status tiff_write_pages(const struct volume_file *file, int first, const struct image *pages,
                               struct error *error)
{
    struct tiff_file handle;
    errno = 0;
    tiff_file_open(&handle, file->path, "rmc");
    const int64_t start = handle.tiff ? (int64_t)TIFFGetStrileOffset(handle.tiff, 0) : 0;
    TRY(conclude(file, &handle, start > 0, error));
    return pixels_write(file, start, first, pages, error);
}
