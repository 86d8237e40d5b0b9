#include "data/io/tiff_write.h"

#include "data/io/tiff_file.h"

#include <errno.h>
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

/* ImageJ reads only the first directory of a stack, and expects the pages to follow each other
 * with no gap. So all directories go first, and the pixels are filled in afterwards. */
static bool write_pages(TIFF *tiff, const struct image *image, struct span pages,
                        const struct tiff_scale *scale)
{
    describe(tiff, span_count(pages), scale);
    FOR_SPAN (page, pages)
        if (!write_directory(tiff, image, scale->pixel))
            return false;
    const tmsize_t bytes = (tmsize_t)4 * image->rows * image->columns;
    FOR_SPAN (page, pages) {
        const bool found =
            page == pages.first ? TIFFSetDirectory(tiff, 0) : TIFFReadDirectory(tiff);
        if (!found || TIFFWriteRawStrip(tiff, 0, image_row(image, page, 0), bytes) != bytes ||
            !TIFFForceStrileArrayWriting(tiff))
            return false;
    }
    return TIFFFlush(tiff);
}

sartre_status tiff_write(const char *path, const char *name, const struct image *image,
                         struct span pages, const struct tiff_scale *scale, struct error *error)
{
    const int64_t bytes = span_count(pages) * (INT64_C(4) * image->rows * image->columns + 256);
    struct tiff_file file;
    errno = 0;
    /* "c": one strip a page stays one strip when its directory is read back. */
    tiff_file_open(&file, path, bytes + 4096 > UINT32_MAX ? "w8c" : "wc");
    const bool written = file.tiff && write_pages(file.tiff, image, pages, scale);
    const char *cause = errno ? strerror(errno) : file.complaint;
    tiff_file_close(&file);
    if (!written)
        return FAIL(error, "%s: writing failed (%s); free some space, or write elsewhere", name,
                    cause);
    return SARTRE_OK;
}
