#include "data/io/tiff_write.h"

#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

static void describe(TIFF *tiff, int pages, const struct tiff_scale *scale)
{
    char stack[64] = "", spacing[64] = "", unit[128] = "", text[512];
    if (pages > 1)
        snprintf(stack, sizeof stack, "images=%d\nslices=%d\n", pages, pages);
    if (scale->spacing > 0)
        snprintf(spacing, sizeof spacing, "spacing=%.9g\n", scale->spacing);
    if (scale->value_unit)
        snprintf(unit, sizeof unit, "vunit=%s\n", scale->value_unit);
    snprintf(text, sizeof text, "ImageJ=1.11a\n%s%s%s%sloop=false\nmin=%.9g\nmax=%.9g\n", stack,
             scale->pixel > 0 ? "unit=mm\n" : "", spacing, unit, (double)scale->low,
             (double)scale->high);
    TIFFSetField(tiff, TIFFTAG_IMAGEDESCRIPTION, text);
    TIFFSetField(tiff, TIFFTAG_SOFTWARE, "Sartre " SARTRE_VERSION);
}

static bool write_directory(TIFF *tiff, const struct image *image, double pixel)
{
    TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, image->columns);
    TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, image->rows);
    TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, image->rows);
    TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, 32);
    TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, 1);
    TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_IEEEFP);
    TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
    TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
    TIFFSetField(tiff, TIFFTAG_COMPRESSION, COMPRESSION_NONE);
    if (pixel > 0) {
        TIFFSetField(tiff, TIFFTAG_XRESOLUTION, 1 / pixel);
        TIFFSetField(tiff, TIFFTAG_YRESOLUTION, 1 / pixel);
        TIFFSetField(tiff, TIFFTAG_RESOLUTIONUNIT, RESUNIT_NONE);
    }
    return TIFFDeferStrileArrayWriting(tiff) && TIFFWriteCheck(tiff, 0, "directory") &&
           TIFFWriteDirectory(tiff);
}

static sartre_status failed(const struct tiff_writer *writer, struct error *error)
{
    return FAIL(error, "%s: writing failed (%s); free some space, or write elsewhere", writer->name,
                errno ? strerror(errno) : writer->file.complaint);
}

/* ImageJ reads only the first directory of a stack, and expects the pages to follow each other
 * with no gap. So all directories go first, and the pixels are filled in afterwards. */
sartre_status tiff_begin(struct tiff_writer *writer, const char *path, const char *name,
                         const struct image *shape, const struct tiff_scale *scale,
                         struct error *error)
{
    const int64_t bytes = 4 * image_count(shape) + INT64_C(256) * shape->pages + 4096;
    *writer = (struct tiff_writer){.name = name, .pages = shape->pages};
    errno = 0;
    /* "c": one strip a page stays one strip when its directory is read back. */
    tiff_file_open(&writer->file, path, bytes > UINT32_MAX ? "w8c" : "wc");
    if (!writer->file.tiff)
        return failed(writer, error);
    describe(writer->file.tiff, shape->pages, scale);
    for (int page = 0; page < shape->pages; page++)
        if (!write_directory(writer->file.tiff, shape, scale->pixel))
            return failed(writer, error);
    return SARTRE_OK;
}

sartre_status tiff_append(struct tiff_writer *writer, const struct image *pages,
                          struct error *error)
{
    TIFF *tiff = writer->file.tiff;
    const tmsize_t bytes = (tmsize_t)4 * pages->rows * pages->columns;
    errno = 0;
    for (int page = 0; page < pages->pages; page++) {
        const bool found =
            writer->written++ == 0 ? TIFFSetDirectory(tiff, 0) : TIFFReadDirectory(tiff);
        if (!found || TIFFWriteRawStrip(tiff, 0, image_row(pages, page, 0), bytes) != bytes ||
            !TIFFForceStrileArrayWriting(tiff))
            return failed(writer, error);
    }
    return writer->written < writer->pages || TIFFFlush(tiff) ? SARTRE_OK : failed(writer, error);
}
