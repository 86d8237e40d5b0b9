/* PNG, FITS and raw images, and the streams of Zeiss files. The containers' libraries are not
 * instrumented, so the bytes become the contents of sound containers too. */
#include "data/io/scan/scan.h"
#include "tests/compound_files.h"
#include "tests/fuzz/harness.h"

#include <png.h>
#include <stdio.h>
#include <string.h>

enum { MOST_PIXELS = 1 << 16 };

static bool read_scan(const char *path, struct raw_layout raw)
{
    const struct scan_source source = {
        {(char *[]){(char *)path}, 1}, .raw = raw, .layout = LAYOUT_PROJECTIONS};
    const struct scan_setup setup = scan_setup_default();
    struct scan scan;
    bool read = accepted(scan_open(&scan, &source, &setup, NULL, ERROR));
    const struct page_reader *sequences[] = {&scan.views.stored, &scan.flats.stored};
    for (int i = 0; read && i < COUNT(sequences); i++) {
        static float values[MOST_PIXELS];
        const struct page_reader *pages = sequences[i];
        if (pages->pages > 0 && (int64_t)pages->rows * pages->columns <= MOST_PIXELS)
            read =
                accepted(pages->read(pages->context, pages->pages - 1,
                                     (struct span){pages->rows / 2, pages->rows}, values, ERROR));
    }
    scan_close(&scan);
    return read;
}

/* Each stream is a byte that gives its length, and then its contents. */
static bool read_zeiss(const uint8_t *bytes, size_t size)
{
    struct saved_stream streams[] = {
#define STREAM(in, called) {.folder = (in), .name = (called)}
#define INFO(called) STREAM("ImageInfo", called)
        INFO("ImageWidth"),
        INFO("ImageHeight"),
        INFO("DataType"),
        INFO("NoOfImages"),
        INFO("ImagesTaken"),
        INFO("XrayGeometry"),
        INFO("PixelSize"),
        INFO("Angles"),
        INFO("ExpTimes"),
        INFO("StoRADistance"),
        INFO("DtoRADistance"),
        STREAM("Alignment", "X-Shifts"),
        STREAM("ImageData1", "Image1"),
        STREAM("ImageData1", "Image2"),
        STREAM("ReferenceData", "Image"),
        STREAM("ReferenceData", "DataType"),
        STREAM("MultiReferenceData", "Image1")};
    for (size_t i = 0, at = 0; i < COUNT(streams) && at < size; i++) {
        streams[i].bytes = bytes + at + 1;
        streams[i].size = MIN((size_t)bytes[at], size - at - 1);
        at += 1 + streams[i].size;
    }
    REQUIRE(save_compound("a.txrm", streams, COUNT(streams)));
    return read_scan("a.txrm", (struct raw_layout){0});
}

static void seed_zeiss(void)
{
    const uint32_t wholes[] = {2, 2, 5, 2, 2, 1};
    const float pairs[][2] = {{5, 5}, {0, 90}, {1, 2}, {-40, -40}, {20, 20},
                              {0, 1}, {1, 2},  {3, 4}, {5, 6}};
    uint8_t bytes[256], *end = bytes;
    for (int i = 0; i < COUNT(wholes); i++)
        *end = 4, end = mempcpy(end + 1, &wholes[i], 4);
    for (int i = 0; i < COUNT(pairs); i++)
        *end = 8, end = mempcpy(end + 1, pairs[i], 8);
#ifdef HAVE_OLE
    REQUIRE(read_zeiss(bytes, (size_t)(end - bytes)));
#endif
    write_file("streams", bytes, (size_t)(end - bytes));
    seed_file("streams");
}

void fuzz_prepare(void)
{
    seed_zeiss();
    seed_text("3x2:uint16be:14\n0123456789ab");
    png_image picture = {
        .version = PNG_IMAGE_VERSION, .width = 3, .height = 2, .format = PNG_FORMAT_GA};
    REQUIRE(png_image_write_to_file(&picture, "seed.png", 0, "0123456789ab", 0, NULL));
    REQUIRE(read_scan("seed.png", (struct raw_layout){0}));
    seed_file("seed.png");
    seed_text("SIMPLE  = T\nBITPIX  = 16\nNAXIS   = 3\nNAXIS1  = 4\nNAXIS2  = 2\nNAXIS3  = 2\nEND");
}

/* Each line becomes a card of the header. */
static void read_fits(const char *text)
{
    char file[2 * 2880];
    memset(file, ' ', sizeof file);
    for (char *card = file; *text && card < file + 2880; card += 80, text += *text == '\n') {
        const size_t length = strcspn(text, "\n");
        memcpy(card, text, MIN(length, 80));
        text += length;
    }
    write_file("a.fits", file, sizeof file);
    read_scan("a.fits", (struct raw_layout){0});
}

void fuzz_one(const uint8_t *bytes, size_t size)
{
    char text[1024];
    snprintf(text, sizeof text, "%.*s", (int)MIN(size, sizeof text - 1), (const char *)bytes);
    if (strncmp(text, "SIMPLE", 6) == 0) {
        read_fits(text);
        return;
    }
    text[strcspn(text, "\n")] = 0;
    struct raw_layout raw;
    const bool is_raw = raw_layout_parse(text, &raw);
    if (is_raw || strncmp(text, "\x89PNG", 4) == 0) {
        write_file(is_raw ? "a.raw" : "a.png", bytes, size);
        read_scan(is_raw ? "a.raw" : "a.png", is_raw ? raw : (struct raw_layout){0});
    } else {
        read_zeiss(bytes, size);
    }
}
