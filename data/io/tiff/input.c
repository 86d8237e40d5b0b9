#include "data/io/tiff/tiff.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

sartre_status tiff_damaged(const char *path, const struct tiff_file *file, struct error *error)
{
    return REFUSE(error, "%s: not a TIFF, or damaged or cut short (%s); check the file", path,
                  file->complaint[0] ? file->complaint : "its data ends early");
}

sartre_status tiff_open_input(struct tiff_file *file, const char *path, uint64_t directory,
                              struct error *error)
{
    if (access(path, R_OK) != 0)
        return REFUSE(error, "%s: %s; check the path", path, strerror(errno));
    errno = 0;
    /* Mode m avoids mapping, so that a file cut short gives an error and no signal. Mode h skips
     * the first directory on the way to another, since it may describe every page. */
    tiff_file_open(file, path, directory ? "rmh" : "rm");
    if (file->tiff && directory && !TIFFSetSubDirectory(file->tiff, directory))
        tiff_file_close(file);
    if (!file->tiff && errno == ENOMEM)
        return FAIL(error, "%s: out of host memory to open it", path);
    /* Forget any errors that libtiff got past while opening. */
    file->complaint[file->tiff ? 0 : sizeof file->complaint - 1] = 0;
    if (file->tiff)
        return SARTRE_OK;
    TRY(format_refuse_foreign(path, &tiff_format, error));
    return tiff_damaged(path, file, error);
}

const char *tiff_imagej_value(TIFF *tiff, const char *key)
{
    const char *description = NULL;
    TIFFGetField(tiff, TIFFTAG_IMAGEDESCRIPTION, &description);
    const char *found =
        description && strncmp(description, "ImageJ=", 7) == 0 ? strstr(description, key) : NULL;
    return found ? found + strlen(key) : "";
}

/* tifffile may tag only the first page, so `tag` is that page's, for a page that has none. */
static void read_orientation(TIFF *tiff, uint16_t tag, struct page_format *format)
{
    TIFFGetField(tiff, TIFFTAG_ORIENTATION, &tag);
    format->transposed = tag >= ORIENTATION_LEFTTOP;
    const int corner = format->transposed ? tag - ORIENTATION_LEFTTOP + ORIENTATION_TOPLEFT : tag;
    format->rows_flipped = corner == ORIENTATION_BOTLEFT || corner == ORIENTATION_BOTRIGHT;
    format->columns_flipped = corner == ORIENTATION_TOPRIGHT || corner == ORIENTATION_BOTRIGHT;
    format->columns = (int)(format->transposed ? format->height : format->width);
    format->rows = (int)(format->transposed ? format->width : format->height);
}

static bool has_alpha(TIFF *tiff)
{
    uint16_t count = 0;
    const uint16_t *kinds = NULL;
    TIFFGetField(tiff, TIFFTAG_EXTRASAMPLES, &count, &kinds);
    return count > 0 && kinds[0] != EXTRASAMPLE_UNSPECIFIED;
}

sartre_status tiff_read_format(TIFF *tiff, const struct page *page, struct page_format *format,
                               struct error *error)
{
    const char *path = page->path;
    uint16_t sample_format = SAMPLEFORMAT_UINT;
    *format = (struct page_format){.photometric = PHOTOMETRIC_MINISBLACK};
    TIFFGetField(tiff, TIFFTAG_IMAGEWIDTH, &format->width);
    TIFFGetField(tiff, TIFFTAG_IMAGELENGTH, &format->height);
    TIFFGetField(tiff, TIFFTAG_PHOTOMETRIC, &format->photometric);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_BITSPERSAMPLE, &format->bits);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_SAMPLESPERPIXEL, &format->channels);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_PLANARCONFIG, &format->planar);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_SAMPLEFORMAT, &sample_format);
    format->read = sample_reader_for(sample_format, format->bits);
    format->is_integer = sample_format != SAMPLEFORMAT_IEEEFP;
    /* Floats have no largest value to count down from, so for them the tag is only a display's. */
    format->inverted = format->photometric == PHOTOMETRIC_MINISWHITE && format->is_integer;
    read_orientation(tiff, page->orientation, format);

    if (MIN(format->width, format->height) < 1 ||
        MAX(format->width, format->height) > MAX_DIMENSION)
        return REFUSE(error, "%s: %u x %u pixels is outside the limit of 1 to %d a side", path,
                      format->width, format->height, MAX_DIMENSION);
    if (!format->read)
        return REFUSE(error,
                      "%s: cannot use %d-bit samples of this kind; save it as 8 to 32-bit "
                      "integers or as floats",
                      path, format->bits);
    const bool rgb = format->photometric == PHOTOMETRIC_RGB && format->channels >= 3;
    if (format->photometric > PHOTOMETRIC_MINISBLACK && !rgb)
        return REFUSE(error, "%s: is a colour image; save it as grey", path);
    if (format->channels > (rgb ? 4 : 1 + has_alpha(tiff)) ||
        (rgb && format->planar == PLANARCONFIG_SEPARATE))
        return REFUSE(error,
                      "%s: has %d channels a page; save one channel, as grey pages (in "
                      "tifffile, photometric='minisblack')",
                      path, format->channels);
    return SARTRE_OK;
}
