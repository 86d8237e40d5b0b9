#include "tests/files.h"

#include "data/io/sequence.h"

#include <dirent.h>

/* For whole numbers from 0 to 2047 only. */
static uint16_t to_half(float value)
{
    int exponent;
    const float mantissa = frexpf(value, &exponent);
    return (uint16_t)(value == 0 ? 0 : (exponent + 14) << 10 | ((int)(mantissa * 2048) & 1023));
}

static void put_sample(void *samples, int index, float value, struct tiff_style style)
{
    const bool real = style.format == SAMPLEFORMAT_IEEEFP;
    if (style.bits == 64)
        ((double *)samples)[index] = value;
    else if (style.bits == 32 && real)
        ((float *)samples)[index] = value;
    else if (style.bits == 32)
        ((int32_t *)samples)[index] = (int32_t)value;
    else if (style.bits == 16)
        ((uint16_t *)samples)[index] = (uint16_t)(real ? to_half(value) : (int)value);
    else
        for (int bit = 0, at = index * style.bits; bit < style.bits; bit++, at++)
            ((uint8_t *)samples)[at / 8] |=
                (uint8_t)(((int)value >> (style.bits - 1 - bit) & 1) << (7 - at % 8));
}

static void put_block(TIFF *tiff, const struct image *image, int page, int left, int top,
                      struct tiff_style style)
{
    const int width = style.tile ? style.tile : image->columns,
              height = style.tile ? style.tile : 1;
    const int64_t row_bytes = divide_up(width * style.channels * style.bits, 8);
    char *block;
    OK(ALLOCATE(block, row_bytes * height, ERROR));
    for (int y = 0; y < MIN(height, image->rows - top); y++)
        for (int i = 0; i < MIN(width, image->columns - left) * style.channels; i++) {
            const int channel = i % style.channels;
            const bool alpha = style.channels % 2 == 0 && channel == style.channels - 1;
            const float value = image_row(image, page, top + y)[left + i / style.channels];
            put_sample(block + y * row_bytes, i, alpha || (style.colour && channel) ? 1 : value,
                       style);
        }
    ck_assert((style.tile ? TIFFWriteTile(tiff, block, (uint32_t)left, (uint32_t)top, 0, 0)
                          : TIFFWriteScanline(tiff, block, (uint32_t)top, 0)) > 0);
    free(block);
}

static void put_page(TIFF *tiff, const struct image *image, int page, struct tiff_style style)
{
    TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, image->columns);
    TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, image->rows);
    TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, style.bits);
    TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT, style.format);
    TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, style.channels);
    TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
    TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC,
                 style.channels > 2    ? PHOTOMETRIC_RGB
                 : style.white_is_zero ? PHOTOMETRIC_MINISWHITE
                                       : PHOTOMETRIC_MINISBLACK);
    if (style.channels % 2 == 0 && !style.no_alpha)
        TIFFSetField(tiff, TIFFTAG_EXTRASAMPLES, 1, (uint16_t[]){EXTRASAMPLE_UNASSALPHA});
    if (style.orientation)
        TIFFSetField(tiff, TIFFTAG_ORIENTATION, style.orientation);
    if (style.compression)
        TIFFSetField(tiff, TIFFTAG_COMPRESSION, style.compression);
    if (style.description)
        TIFFSetField(tiff, TIFFTAG_IMAGEDESCRIPTION, style.description);
    TIFFSetField(tiff, style.tile ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP,
                 style.tile ? style.tile : 5);
    if (style.tile)
        TIFFSetField(tiff, TIFFTAG_TILEWIDTH, style.tile);
    for (int top = 0; top < image->rows; top += MAX(style.tile, 1))
        for (int left = 0; left < image->columns; left += style.tile ? style.tile : image->columns)
            put_block(tiff, image, page, left, top, style);
    ck_assert(TIFFWriteDirectory(tiff));
}

void save_styled(const char *path, const struct image *image, struct tiff_style style)
{
    style.format = style.format ? style.format : SAMPLEFORMAT_IEEEFP;
    style.bits = style.bits ? style.bits : 32;
    style.channels = MAX(style.channels, 1);
    TIFF *tiff = TIFFOpen(path, style.mode ? style.mode : "wl");
    ck_assert_ptr_nonnull(tiff);
    for (int page = 0; page < image->pages; page++) {
        put_page(tiff, image, page, style);
        if (style.thumbnails) {
            TIFFSetField(tiff, TIFFTAG_SUBFILETYPE, FILETYPE_REDUCEDIMAGE);
            put_page(tiff, &(struct image){2, 2, 1, image->values}, 0, style);
        }
    }
    TIFFClose(tiff);
}

void save_tiff(const char *path, const struct image *image)
{
    save_styled(path, image, (struct tiff_style){0});
}

void save_page(const char *path, const struct image *image, int page)
{
    save_tiff(path, &(struct image){image->columns, image->rows, 1, image_row(image, page, 0)});
}

struct image load_tiff(const char *path)
{
    TIFFSetWarningHandler(NULL);
    TIFF *tiff = TIFFOpen(path, "r");
    ck_assert_msg(tiff, "%s is missing", path);
    uint32_t width = 0, height = 0;
    TIFFGetField(tiff, TIFFTAG_IMAGEWIDTH, &width);
    TIFFGetField(tiff, TIFFTAG_IMAGELENGTH, &height);
    struct image image;
    OK(image_create(&image, (int)width, (int)height, (int)TIFFNumberOfDirectories(tiff), ERROR));
    for (int page = 0; page < image.pages; page++, TIFFReadDirectory(tiff)) {
        ck_assert_int_eq(TIFFScanlineSize(tiff), INT64_C(4) * width);
        for (int row = 0; row < image.rows; row++)
            if (TIFFReadScanline(tiff, image_row(&image, page, row), (uint32_t)row, 0) != 1)
                ck_abort_msg("%s cannot be read", path);
    }
    TIFFClose(tiff);
    return image;
}

sartre_status read_pages(const char *path, int first_row, struct image *image)
{
    struct sequence sequence = {0};
    const struct paths inputs = {(char *[]){(char *)path}, 1};
    sartre_status status = sequence_open(&sequence, &inputs, &(struct paths){0}, NULL, ERROR);
    if (status == SARTRE_OK)
        status = sequence_read(&sequence, LAYOUT_PROJECTIONS,
                               (struct span){first_row, sequence.stored.rows}, image, ERROR);
    sequence_close(&sequence);
    return status;
}

bool paths_hold(const struct paths *paths, const char *path)
{
    for (int i = 0; i < paths->count; i++)
        if (same_file(paths->list[i], path))
            return true;
    return false;
}

int count_entries(const char *folder)
{
    DIR *directory = opendir(folder);
    ck_assert_ptr_nonnull(directory);
    int count = -2;
    while (readdir(directory))
        count++;
    closedir(directory);
    return count;
}
