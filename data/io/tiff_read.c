#include "data/io/tiff_read.h"

#include "data/image.h"
#include "data/io/tiff_file.h"
#include "data/io/tiff_samples.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Not mapped, so that a file cut short is an error instead of a signal. */
static const char READ_MODE[] = "rm";

struct format {
    uint32_t width, height;
    uint16_t bits, channels, photometric, planar;
    sample_reader *read;
};

static sartre_status damaged(const char *path, const struct tiff_file *file, struct error *error)
{
    return REFUSE(error, "%s: not a TIFF, or damaged or cut short (%s); check the file", path,
                  file->complaint[0] ? file->complaint : "its data ends early");
}

static sartre_status open_file(struct tiff_file *file, const char *path, struct error *error)
{
    if (access(path, R_OK) != 0)
        return REFUSE(error, "%s: %s; check the path", path, strerror(errno));
    errno = 0;
    tiff_file_open(file, path, READ_MODE);
    if (!file->tiff && errno == ENOMEM)
        return FAIL(error, "%s: out of host memory to open it", path);
    file->complaint[file->tiff ? 0 : sizeof file->complaint - 1] = 0; /* tags it got past */
    return file->tiff ? SARTRE_OK : damaged(path, file, error);
}

static sartre_status read_format(TIFF *tiff, const char *path, struct format *format,
                                 struct error *error)
{
    uint16_t sample_format = SAMPLEFORMAT_UINT;
    *format = (struct format){.photometric = PHOTOMETRIC_MINISBLACK};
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

static sartre_status append(struct pages *pages, struct page page, struct error *error)
{
    if (pages->count == MAX_DIMENSION)
        return REFUSE(error, "%s: more than %d pages; split the input", page.path, MAX_DIMENSION);
    if (pages->count == pages->capacity) {
        struct page *list = realloc(pages->list, (size_t)(2 * pages->count + 16) * sizeof *list);
        if (!list)
            return FAIL(error, "%s: out of host memory for its list of pages", page.path);
        pages->list = list;
        pages->capacity = 2 * pages->count + 16;
    }
    pages->list[pages->count++] = page;
    return SARTRE_OK;
}

/* What follows `key` in a description that ImageJ could have written. */
static const char *imagej_value(TIFF *tiff, const char *key)
{
    const char *description = NULL;
    TIFFGetField(tiff, TIFFTAG_IMAGEDESCRIPTION, &description);
    const char *found =
        description && strncmp(description, "ImageJ=", 7) == 0 ? strstr(description, key) : NULL;
    return found ? found + strlen(key) : "";
}

/* What a file's pages share. Only a volume's calibration counts: a scan's counts are used raw. */
static struct page first_page(TIFF *tiff, const char *path)
{
    struct page page = {.path = path};
    if (strncmp(imagej_value(tiff, "\nvunit="), "1/mm\n", 5) == 0 &&
        strncmp(imagej_value(tiff, "\ncf="), "0\n", 2) == 0) {
        page.offset = strtod(imagej_value(tiff, "\nc0="), NULL);
        page.step = strtod(imagej_value(tiff, "\nc1="), NULL);
    }
    return page;
}

static sartre_status add_directory(TIFF *tiff, struct page page, struct pages *pages,
                                   struct error *error)
{
    const char *path = page.path;
    struct format format;
    TRY(read_format(tiff, path, &format, error));
    if (pages->count == 0) {
        float resolution = 0;
        TIFFGetField(tiff, TIFFTAG_XRESOLUTION, &resolution);
        pages->width = (int)format.width;
        pages->height = (int)format.height;
        if (resolution > 0 && strncmp(imagej_value(tiff, "\nunit="), "mm", 2) == 0)
            pages->voxel = 1.0 / resolution;
    }
    if ((int)format.width != pages->width || (int)format.height != pages->height)
        return REFUSE(error, "%s: has a page of %u x %u pixels, but %s has %d x %d; all must match",
                      path, format.width, format.height, pages->list[0].path, pages->width,
                      pages->height);
    page.directory = TIFFCurrentDirOffset(tiff);
    return append(pages, page, error);
}

static sartre_status index_file(struct tiff_file *file, const char *path, struct pages *pages,
                                struct error *error)
{
    TIFF *tiff = file->tiff;
    const int first = pages->count;
    const long promised = strtol(imagej_value(tiff, "\nimages="), NULL, 10);
    struct page page = first_page(tiff, path);
    for (bool more = true; more;) {
        uint32_t kind = 0;
        TIFFGetField(tiff, TIFFTAG_SUBFILETYPE, &kind);
        if (!(kind & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)))
            TRY(add_directory(tiff, page, pages, error));
        more = !TIFFLastDirectory(tiff);
        if (more && !TIFFReadDirectory(tiff))
            return damaged(path, file, error);
    }
    if (pages->count == first)
        return REFUSE(error, "%s: holds only thumbnails; check the file", path);

    /* Past 4 GB, ImageJ writes one directory and the raw images one after another. */
    uint16_t compression = COMPRESSION_NONE;
    TIFFGetField(tiff, TIFFTAG_COMPRESSION, &compression);
    if (pages->count > first + 1 || promised <= 1 || compression != COMPRESSION_NONE)
        return SARTRE_OK;
    const double end = (double)TIFFGetStrileOffset(tiff, 0) +
                       (double)promised * (double)TIFFScanlineSize(tiff) * pages->height;
    const double size = (double)TIFFGetSizeProc(tiff)(TIFFClientdata(tiff));
    if (end > size)
        return REFUSE(error, "%s: is cut short of the %ld images it describes; check the file",
                      path, promised);
    page = pages->list[first];
    for (page.following = 1; page.following < promised; page.following++)
        TRY(append(pages, page, error));
    return SARTRE_OK;
}

sartre_status tiff_index(const char *path, struct pages *pages, struct error *error)
{
    struct tiff_file file;
    TRY(open_file(&file, path, error));
    const sartre_status status = index_file(&file, path, pages, error);
    tiff_file_close(&file);
    return status;
}

sartre_status tiff_read_settings(const char *path, char **settings, struct error *error)
{
    struct tiff_file file;
    TRY(open_file(&file, path, error));
    const char *line = imagej_value(file.tiff, "\nsartre=");
    const size_t length = strcspn(line, "\n");
    *settings = length > 0 ? strndup(line, length) : NULL;
    tiff_file_close(&file);
    if (length == 0)
        return REFUSE(
            error, "%s: records no settings; name a volume as 'sartre reconstruct' wrote it", path);
    return *settings ? SARTRE_OK : FAIL(error, "%s: out of host memory for its settings", path);
}

void pages_free(struct pages *pages)
{
    free(pages->list);
    *pages = (struct pages){0};
}

/* A page is read in blocks: tiles, strips, or the single rows of a raw image. */
struct reading {
    struct tiff_file file;
    const struct page *page;
    struct format format;
    uint32_t block_width, block_height;
    int64_t row_bytes;
    char *block;
    float *channel;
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

static bool read_block(const struct reading *reading, uint32_t x, uint32_t y)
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

/* False if it is in colour. */
static bool convert_row(const struct reading *reading, const char *samples, int count,
                        float *values)
{
    const struct format *format = &reading->format;
    const int stride = format->planar == PLANARCONFIG_SEPARATE ? 1 : format->channels;
    format->read(samples, stride, count, values);
    for (int64_t channel = 1; format->photometric == PHOTOMETRIC_RGB && channel < 3; channel++) {
        format->read(samples + channel * format->bits / 8, stride, count, reading->channel);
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
    struct format *format = &reading->format;
    TRY(open_file(&reading->file, page->path, error));
    TIFF *tiff = reading->file.tiff;
    if (TIFFCurrentDirOffset(tiff) != page->directory &&
        !TIFFSetSubDirectory(tiff, page->directory))
        return damaged(page->path, &reading->file, error);
    TRY(read_format(tiff, page->path, format, error));
    if ((int)format->width != width || (int)format->height < rows.end)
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
        return damaged(page->path, &reading->file, error);
    TRY(ALLOCATE(reading->block, reading->row_bytes * reading->block_height, error));
    return ALLOCATE(reading->channel, width, error);
}

static sartre_status read_rows(const struct reading *reading, struct span rows, float *values,
                               int64_t stride, struct error *error)
{
    const char *path = reading->page->path;
    const int width = (int)reading->format.width;
    const int across = (int)reading->block_width, down = (int)reading->block_height;
    for (int y = rows.first / down * down; y < rows.end; y += down)
        for (int x = 0; x < width; x += across) {
            if (!read_block(reading, (uint32_t)x, (uint32_t)y))
                return damaged(path, &reading->file, error);
            const struct span wanted = span_intersect(rows, (struct span){y, y + down});
            FOR_SPAN (row, wanted)
                if (!convert_row(reading, reading->block + (row - y) * reading->row_bytes,
                                 MIN(across, width - x), values + (row - rows.first) * stride + x))
                    return REFUSE(error, "%s: is a colour image; save it as grey", path);
        }
    return SARTRE_OK;
}

sartre_status tiff_read_page(const struct page *page, struct span rows, int width, float *values,
                             int64_t stride, struct error *error)
{
    struct reading reading = {.page = page};
    sartre_status status = prepare(&reading, rows, width, error);
    if (status == SARTRE_OK)
        status = read_rows(&reading, rows, values, stride, error);
    free(reading.block);
    free(reading.channel);
    tiff_file_close(&reading.file);
    return status;
}
