/* TIFFs: their index, their settings, and some rows of their first and last pages. */
#include "data/io/tiff/tiff.h"
#include "data/image.h"
#include "tests/fuzz/harness.h"

#include <stdlib.h>
#include <tiffio.h>

enum { SIDE = 16, MOST_ROWS = 40 };

static const struct style {
    const char *mode;
    int format, bits, channels, compression;
    bool tiled;
    int pages;
} styles[] = {
    {"wl", SAMPLEFORMAT_IEEEFP, 32, 1, COMPRESSION_NONE, false, 2},
    {"wb", SAMPLEFORMAT_UINT, 16, 1, COMPRESSION_NONE, false, 1},
    {"w8", SAMPLEFORMAT_IEEEFP, 64, 1, COMPRESSION_ADOBE_DEFLATE, true, 1},
    {"wl", SAMPLEFORMAT_IEEEFP, 16, 2, COMPRESSION_LZW, false, 1},
    {"wl", SAMPLEFORMAT_UINT, 8, 3, COMPRESSION_PACKBITS, true, 2},
    {"wb", SAMPLEFORMAT_UINT, 12, 1, COMPRESSION_NONE, false, 1},
    {"wl", SAMPLEFORMAT_INT, 32, 1, COMPRESSION_NONE, true, 1},
};

/* The first promises a second image, which a file with one directory has as raw bytes. */
static const char *const descriptions[] = {
    "ImageJ=1\nimages=2\nslices=2\nunit=mm\ncf=0\nc0=1\nc1=2\nvunit=1/mm\nsartre={}\n",
    "{\"shape\": [2, 1, 3, 5], \"axes\": \"ZCYX\"}",
    "<OME><Pixels SizeC=\"1\" SizeZ=\"2\" SizeT=\"1\"/></OME>",
};

static void write_page(TIFF *tiff, const struct style *style)
{
    static char samples[SIDE * SIDE * 8];
    TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, 5);
    TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, 3);
    TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT, style->format);
    TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, style->bits);
    TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, style->channels);
    TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
    TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC,
                 style->channels > 2 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK);
    if (style->channels == 2)
        TIFFSetField(tiff, TIFFTAG_EXTRASAMPLES, 1, (uint16_t[]){EXTRASAMPLE_UNASSALPHA});
    TIFFSetField(tiff, TIFFTAG_ORIENTATION, (int)(style - styles) + 2);
    TIFFSetField(tiff, TIFFTAG_COMPRESSION, style->compression);
    TIFFSetField(tiff, TIFFTAG_XRESOLUTION, 2.0);
    TIFFSetField(tiff, TIFFTAG_IMAGEDESCRIPTION,
                 descriptions[style->channels > 1 ? style->channels - 1 : 0]);
    if (style->tiled) {
        TIFFSetField(tiff, TIFFTAG_TILEWIDTH, SIDE);
        TIFFSetField(tiff, TIFFTAG_TILELENGTH, SIDE);
        REQUIRE(TIFFWriteTile(tiff, samples, 0, 0, 0, 0) > 0);
    } else {
        TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, 2);
        for (uint32_t row = 0; row < 3; row++)
            REQUIRE(TIFFWriteScanline(tiff, samples, row, 0) > 0);
    }
    REQUIRE(TIFFWriteDirectory(tiff));
}

static bool read_page(const struct page_reader *reader, int index)
{
    const struct span rows = {MAX(reader->rows - MOST_ROWS, reader->rows / 3), reader->rows};
    float *values;
    REQUIRE(accepted(ALLOCATE(values, (int64_t)span_count(rows) * reader->columns, ERROR)));
    const bool read = accepted(reader->read(reader->context, index, rows, values, ERROR));
    free(values);
    return read;
}

static bool read_file(const char *path)
{
    char *settings = NULL;
    accepted(tiff_read_settings(path, &settings, ERROR));
    free(settings);
    struct sequence sequence = {0};
    REQUIRE(accepted(paths_add(&sequence.files, ERROR, "%s", path)));
    accepted(sequence_open_listed(&sequence, PAGES_VIEWS, NULL, ERROR));
    const struct page_reader *stored = &sequence.stored;
    bool read = stored->pages > 0; /* also if only its axes were refused */
    if (read) {
        REQUIRE(MAX(stored->columns, stored->rows) <= MAX_DIMENSION);
        read = read_page(stored, 0);
        read &= read_page(stored, stored->pages - 1);
    }
    sequence_close(&sequence);
    return read;
}

void fuzz_prepare(void)
{
    for (const struct style *style = styles; style < styles + COUNT(styles); style++) {
        TIFF *tiff = TIFFOpen("seed.tif", style->mode);
        REQUIRE(tiff);
        for (int page = 0; page < style->pages; page++)
            write_page(tiff, style);
        TIFFClose(tiff);
        REQUIRE(read_file("seed.tif"));
        seed_file("seed.tif");
    }
}

void fuzz_one(const uint8_t *bytes, size_t size)
{
    write_file("input.tif", bytes, size);
    read_file("input.tif");
}
