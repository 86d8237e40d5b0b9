/* The tags and descriptions that say what a TIFF's pages mean. */
#include "tests/data/opening.h"
#include "tests/files.h"
#include "tests/suites.h"

#include <sys/stat.h>
#include <time.h>

/* The image "1 2 3 / 4 5 6" as each Orientation stores it, worked out from the TIFF standard. */
START_TEST(each_orientation_gives_the_upright_image)
{
    static float stored[][6] = {{1, 2, 3, 4, 5, 6}, {3, 2, 1, 6, 5, 4}, {6, 5, 4, 3, 2, 1},
                                {4, 5, 6, 1, 2, 3}, {1, 4, 2, 5, 3, 6}, {3, 6, 2, 5, 1, 4},
                                {6, 3, 5, 2, 4, 1}, {4, 1, 5, 2, 6, 3}};
    const struct image image = {_i < 4 ? 3 : 2, _i < 4 ? 2 : 3, 1, stored[_i]};
    save_styled("a.tif", &image, (struct tiff_style){.orientation = _i + 1});
    for (size_t first = 0; first < 2; first++) {
        struct image got = {0};
        OK(read_pages("a.tif", (int)first, &got));
        ck_assert(got.columns == 3 && got.rows == 2 - (int)first);
        ck_assert_mem_eq(got.values, stored[0] + 3 * first, (2 - first) * sizeof(float[3]));
        image_free(&got);
    }
}
END_TEST

START_TEST(the_first_pages_orientation_holds_for_pages_with_none)
{
    static const int tags[] = {ORIENTATION_TOPRIGHT, 0, ORIENTATION_TOPLEFT};
    TIFF *tiff = TIFFOpen("a.tif", "w");
    for (int page = 0; page < COUNT(tags); page++) {
        TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, 2);
        TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, 1);
        TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, 8);
        TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
        if (tags[page])
            TIFFSetField(tiff, TIFFTAG_ORIENTATION, tags[page]);
        ck_assert(TIFFWriteScanline(tiff, (uint8_t[]){1, 2}, 0, 0) > 0 && TIFFWriteDirectory(tiff));
    }
    TIFFClose(tiff);
    static const float upright[] = {2, 1, 2, 1, 1, 2};
    struct image got = {0};
    OK(read_pages("a.tif", 0, &got));
    for (int i = 0; i < COUNT(upright); i++)
        ck_assert_float_eq(got.values[i], upright[i]);
    image_free(&got);
}
END_TEST

/* libtiff's own viewer turns the first four upright. The others are those transposed. */
START_TEST(turned_tiles_and_strips_agree_with_libtiff)
{
    enum { WIDE = 37, HIGH = 21, SKIPPED = 17 };
    static float values[WIDE * HIGH], transposed[WIDE * HIGH];
    static uint32_t shown[WIDE * HIGH];
    for (int i = 0; i < WIDE * HIGH; i++)
        values[i] = transposed[i % WIDE * HIGH + i / WIDE] = (float)(i * 7 % 251);
    struct tiff_style style = {.format = SAMPLEFORMAT_UINT, .bits = 8, .orientation = _i % 4 + 1};
    save_styled("a.tif", &(struct image){WIDE, HIGH, 1, values}, style);
    TIFF *tiff = TIFFOpen("a.tif", "r");
    ck_assert(TIFFReadRGBAImageOriented(tiff, WIDE, HIGH, shown, ORIENTATION_TOPLEFT, 1));
    TIFFClose(tiff);
    style.tile = _i < 4 ? 0 : 16;
    save_styled("a.tif", &(struct image){WIDE, HIGH, 1, values}, style);
    style.orientation = _i % 4 + 5;
    save_styled("b.tif", &(struct image){HIGH, WIDE, 1, transposed}, style);
    for (int file = 0; file < 2; file++) {
        struct image got = {0};
        OK(read_pages(file ? "b.tif" : "a.tif", SKIPPED, &got));
        ck_assert(got.columns == WIDE && got.rows == HIGH - SKIPPED);
        for (int i = 0; i < got.rows * WIDE; i++)
            ck_assert_float_eq(got.values[i], (float)TIFFGetR(shown[SKIPPED * WIDE + i]));
        image_free(&got);
    }
}
END_TEST

START_TEST(integers_whose_least_is_white_count_down)
{
    static const struct {
        int format, bits;
        float of_3;
    } cases[] = {{SAMPLEFORMAT_UINT, 8, 252},
                 {SAMPLEFORMAT_UINT, 12, 4092},
                 {SAMPLEFORMAT_UINT, 16, 65532},
                 {SAMPLEFORMAT_IEEEFP, 32, 3}};
    save_styled("a.tif", &(struct image){1, 1, 1, (float[]){3}},
                (struct tiff_style){
                    .format = cases[_i].format, .bits = cases[_i].bits, .white_is_zero = true});
    struct image got = {0};
    OK(read_pages("a.tif", 0, &got));
    ck_assert_float_eq(got.values[0], cases[_i].of_3);
    image_free(&got);
    OK(open_scan("a.tif"));
    ck_assert_int_eq(strstr(said, "MinIsWhite") != NULL, cases[_i].of_3 != 3);
}
END_TEST

static const struct {
    const char *description, *refusal;
    int pages;
} stacks[] = {
    {"ImageJ=1\nimages=12\nchannels=2\nslices=6\n", "has 2 channels", 12},
    {"ImageJ=1\nimages=12\nchannels=3\nframes=4\n", "has 3 channels", 12},
    {"ImageJ=1\nimages=12\nslices=6\nframes=2\n", "two axes, 6 by 2", 12},
    {"ImageJ=1\nimages=2\nchannels=2\n", "or add --layout sinograms", 2},
    {"ImageJ=1\nimages=12\nchannels=12\n", NULL, 12}, /* a plain stack by tifffile */
    {"ImageJ=1\nimages=12\nframes=12\n", NULL, 12},
    {"<OME><Pixels SizeC='2' SizeT=\"6\" SizeZ=\"1\"/></OME>", "has 2 channels", 12},
    {"<OME><Pixels SizeC='2' SizeT=\"6\" SizeZ=\"1\"/></OME>", NULL, 6}, /* one channel's file */
    {"{\"shape\": [6, 2, 5, 8], \"axes\": \"ZCYX\"}", "has 2 channels", 12},
    {"{\"shape\": [6, 2, 5, 8]}", "two axes, 6 by 2", 12},
    {"{\"shape\": [1, 12, 5, 8, 1]}", NULL, 12},
};

START_TEST(channels_and_repeats_are_never_views)
{
    static float values[12 * ROWS * COLUMNS];
    save_styled("a.tif", &(struct image){COLUMNS, ROWS, stacks[_i].pages, values},
                (struct tiff_style){.description = stacks[_i].description});
    source.layout = LAYOUT_PROJECTIONS;
    if (stacks[_i].refusal) {
        REFUSED(open_scan("a.tif"), stacks[_i].refusal);
    } else {
        OK(open_scan("a.tif"));
        ck_assert_int_eq(scan.geometry.view_count, stacks[_i].pages);
    }
}
END_TEST

START_TEST(channels_within_a_page_or_a_views_file_are_refused)
{
    save_styled("a.tif", &counts, (struct tiff_style){.channels = 2, .no_alpha = true});
    REFUSED(open_scan("a.tif"), "has 2 channels a page");
    ck_assert_int_eq(mkdir("s", 0777), 0);
    const struct image pair = {COLUMNS, ROWS, 2, counts.values};
    const struct tiff_style style = {.description = "ImageJ=1\nimages=2\nchannels=2\n"};
    save_styled("s/1.tif", &pair, style);
    source.layout = LAYOUT_SINOGRAMS;
    OK(open_scan("s"));
    ck_assert_int_eq(scan.detector_rows, 2);
    save_styled("s/2.tif", &pair, style);
    REFUSED(open_scan("s"), "has 2 channels");
}
END_TEST

START_TEST(a_truncated_stack_gives_every_page)
{
    TIFF *tiff = TIFFOpen("a.tif", "w");
    TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, 2);
    TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, 1);
    TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, 8);
    TIFFSetField(tiff, TIFFTAG_IMAGEDESCRIPTION, "{\"shape\": [3, 1, 2], \"truncated\": true}");
    ck_assert_int_eq(TIFFWriteRawStrip(tiff, 0, (uint8_t[]){1, 2, 3, 4, 5, 6}, 6), 6);
    TIFFClose(tiff);
    struct image got = {0};
    OK(read_pages("a.tif", 0, &got));
    ck_assert_int_eq(got.pages, 3);
    for (int i = 0; i < 6; i++)
        ck_assert_float_eq(got.values[i], (float)(i + 1));
    image_free(&got);
}
END_TEST

/* As in OME-TIFF, the first page's description grows with the number of pages. */
static double seconds_to_read(int pages)
{
    char *description = calloc((size_t)pages + 1, 200);
    ck_assert_ptr_nonnull(description);
    memset(description, ' ', (size_t)pages * 200);
    TIFF *tiff = TIFFOpen("a.tif", "w");
    TIFFSetField(tiff, TIFFTAG_IMAGEDESCRIPTION, description);
    for (int page = 0; page < pages; page++) {
        TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, 1);
        TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, 1);
        TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, 16);
        ck_assert(TIFFWriteScanline(tiff, &(uint16_t){(uint16_t)page}, 0, 0) > 0 &&
                  TIFFWriteDirectory(tiff));
    }
    TIFFClose(tiff);
    free(description);
    struct image got = {0};
    const clock_t start = clock();
    OK(read_pages("a.tif", 0, &got));
    const double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
    ck_assert_float_eq(got.values[pages - 1], (float)(pages - 1));
    image_free(&got);
    return seconds;
}

/* Quadratic time would give 256. */
START_TEST(reading_is_linear_in_the_pages)
{
    const double few = seconds_to_read(250);
    BELOW(seconds_to_read(4000) / few, 64);
}
END_TEST

Suite *tiff_tags_suite(void)
{
    Suite *suite;
    TCase *tests = new_scan_case(&suite, "tiff_tags");
    tcase_add_loop_test(tests, each_orientation_gives_the_upright_image, 0, 8);
    tcase_add_test(tests, the_first_pages_orientation_holds_for_pages_with_none);
    tcase_add_loop_test(tests, turned_tiles_and_strips_agree_with_libtiff, 0, 8);
    tcase_add_loop_test(tests, integers_whose_least_is_white_count_down, 0, 4);
    tcase_add_loop_test(tests, channels_and_repeats_are_never_views, 0, COUNT(stacks));
    tcase_add_test(tests, channels_within_a_page_or_a_views_file_are_refused);
    tcase_add_test(tests, a_truncated_stack_gives_every_page);
    tcase_add_test(tests, reading_is_linear_in_the_pages);
    return suite;
}
