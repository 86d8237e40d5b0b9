/* Lists the pages of TIFFs, and reads what their descriptions say of them. */
#include "data/io/tiff/tiff.h"

#include <stdlib.h>
#include <string.h>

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

/* What all of a file's pages share. ImageJ's calibration is applied only if its unit is that of a
 * volume, since a scan's counts must be used raw. */
static struct page first_page(TIFF *tiff, const char *path)
{
    struct page page = {.path = path};
    TIFFGetField(tiff, TIFFTAG_ORIENTATION, &page.orientation);
    const char *unit = tiff_imagej_value(tiff, "\nvunit=");
    if ((strncmp(unit, "1/mm\n", 5) == 0 || strncmp(unit, "1/pixel\n", 8) == 0) &&
        strncmp(tiff_imagej_value(tiff, "\ncf="), "0\n", 2) == 0) {
        page.offset = strtod(tiff_imagej_value(tiff, "\nc0="), NULL);
        page.step = strtod(tiff_imagej_value(tiff, "\nc1="), NULL);
    }
    return page;
}

static sartre_status add_directory(TIFF *tiff, struct page page, struct pages *pages,
                                   struct error *error)
{
    const char *path = page.path;
    struct page_format format;
    TRY(tiff_read_format(tiff, &page, &format, error));
    if (pages->count == 0) {
        float resolution = 0;
        TIFFGetField(tiff, TIFFTAG_XRESOLUTION, &resolution);
        pages->width = format.columns;
        pages->height = format.rows;
        if (resolution > 0 && strncmp(tiff_imagej_value(tiff, "\nunit="), "mm", 2) == 0)
            pages->voxel = 1.0 / resolution;
        if (resolution > 0 && strncmp(tiff_imagej_value(tiff, "\nvunit="), "1/pixel\n", 8) == 0)
            pages->voxel_pixels = 1.0 / resolution;
    }
    if (format.columns != pages->width || format.rows != pages->height)
        return REFUSE(error, "%s: has a page of %d x %d pixels, but %s has %d x %d; all must match",
                      path, format.columns, format.rows, pages->list[0].path, pages->width,
                      pages->height);
    if (pages->count == 0 || pages->list[pages->count - 1].path != path) {
        const struct page_axes axes = tiff_read_axes(tiff, &format);
        if (axes.channels * axes.repeats > pages->axes.channels * pages->axes.repeats) {
            pages->axes = axes;
            pages->axes.path = path;
        }
    }
    if (format.is_integer && page.step == 0)
        TRY(sequence_check_depth(&pages->depths, path, format.bits, error));
    if (format.inverted && page.step == 0 && !pages->inverted)
        pages->inverted = path;
    page.directory = TIFFCurrentDirOffset(tiff);
    return append(pages, page, error);
}

static sartre_status index_file(struct tiff_file *file, const char *path, struct pages *pages,
                                struct error *error)
{
    TIFF *tiff = file->tiff;
    const int first = pages->count;
    const long promised = tiff_promised_pages(tiff);
    struct page page = first_page(tiff, path);
    for (bool more = true; more;) {
        uint32_t kind = 0;
        TIFFGetField(tiff, TIFFTAG_SUBFILETYPE, &kind);
        if (!(kind & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)))
            TRY(add_directory(tiff, page, pages, error));
        more = !TIFFLastDirectory(tiff);
        if (more && !TIFFReadDirectory(tiff))
            return tiff_damaged(path, file, error);
    }
    if (pages->count == first)
        return REFUSE(error, "%s: holds only thumbnails; check the file", path);

    /* ImageJ past 4 GB, and tifffile on request, write one directory and then the raw images. */
    uint16_t compression = COMPRESSION_NONE;
    TIFFGetField(tiff, TIFFTAG_COMPRESSION, &compression);
    if (pages->count > first + 1 || promised <= 1 || compression != COMPRESSION_NONE)
        return SARTRE_OK;
    uint32_t height = 0;
    TIFFGetField(tiff, TIFFTAG_IMAGELENGTH, &height);
    const double end = (double)TIFFGetStrileOffset(tiff, 0) +
                       (double)promised * (double)TIFFScanlineSize(tiff) * height;
    const double size = (double)TIFFGetSizeProc(tiff)(TIFFClientdata(tiff));
    if (end > size)
        return REFUSE(error, "%s: is cut short of the %ld images it describes; check the file",
                      path, promised);
    page = pages->list[first];
    for (page.following = 1; page.following < promised; page.following++)
        TRY(append(pages, page, error));
    return SARTRE_OK;
}

static void free_pages(void *context)
{
    struct pages *pages = context;
    free(pages->list);
    free(pages);
}

sartre_status tiff_open_images(struct sequence *sequence, enum page_use use,
                               const struct notes *notes, struct error *error)
{
    struct pages *pages;
    TRY(ALLOCATE(pages, 1, error));
    sequence->stored.context = pages;
    sequence->close = free_pages;
    pages->depths.use = use;
    for (int i = 0; i < sequence->files.count; i++) {
        struct tiff_file file;
        TRY(tiff_open_input(&file, sequence->files.list[i], 0, error));
        const sartre_status status = index_file(&file, sequence->files.list[i], pages, error);
        tiff_file_close(&file);
        TRY(status);
    }
    sequence->stored = (struct page_reader){pages->width, pages->height, pages->count,
                                            tiff_read_page, .context = pages};
    sequence->voxel = pages->voxel;
    sequence->voxel_pixels = pages->voxel_pixels;
    if (pages->inverted)
        warn(notes, "%s is MinIsWhite, so its values are counted down from the largest",
             pages->inverted);
    return tiff_check_axes(pages, use, error);
}

sartre_status tiff_read_settings(const char *path, char **settings, struct error *error)
{
    struct tiff_file file;
    TRY(tiff_open_input(&file, path, 0, error));
    const char *line = tiff_imagej_value(file.tiff, "\nsartre=");
    const size_t length = strcspn(line, "\n");
    *settings = length > 0 ? strndup(line, length) : NULL;
    tiff_file_close(&file);
    return settings_check_read(path, length > 0, *settings, error);
}
