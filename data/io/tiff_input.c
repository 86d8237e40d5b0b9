#include "data/io/tiff_input.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

/* Not mapped, so that a file cut short is an error instead of a signal. */
static const char READ_MODE[] = "rm";

sartre_status tiff_damaged(const char *path, const struct tiff_file *file, struct error *error)
{
    return REFUSE(error, "%s: not a TIFF, or damaged or cut short (%s); check the file", path,
                  file->complaint[0] ? file->complaint : "its data ends early");
}

sartre_status tiff_open_input(struct tiff_file *file, const char *path, struct error *error)
{
    if (access(path, R_OK) != 0)
        return REFUSE(error, "%s: %s; check the path", path, strerror(errno));
    errno = 0;
    tiff_file_open(file, path, READ_MODE);
    if (!file->tiff && errno == ENOMEM)
        return FAIL(error, "%s: out of host memory to open it", path);
    file->complaint[file->tiff ? 0 : sizeof file->complaint - 1] = 0; /* tags it got past */
    return file->tiff ? SARTRE_OK : tiff_damaged(path, file, error);
}

sartre_status tiff_read_format(TIFF *tiff, const char *path, struct tiff_format *format,
                               struct error *error)
{
    uint16_t sample_format = SAMPLEFORMAT_UINT;
    *format = (struct tiff_format){.photometric = PHOTOMETRIC_MINISBLACK};
    TIFFGetField(tiff, TIFFTAG_IMAGEWIDTH, &format->width);
    TIFFGetField(tiff, TIFFTAG_IMAGELENGTH, &format->height);
    TIFFGetField(tiff, TIFFTAG_PHOTOMETRIC, &format->photometric);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_BITSPERSAMPLE, &format->bits);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_SAMPLESPERPIXEL, &format->channels);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_PLANARCONFIG, &format->planar);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_SAMPLEFORMAT, &sample_format);
    format->read = sample_reader_for(sample_format, format->bits);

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
    if (format->channels > (rgb ? 4 : 2) || (rgb && format->planar == PLANARCONFIG_SEPARATE))
        return REFUSE(error,
                      "%s: has %d colour channels a page; save it as grey pages (in "
                      "tifffile, photometric='minisblack')",
                      path, format->channels);
    return SARTRE_OK;
}
