#include "data/io/tiff/tiff.h"
#include "tests/files.h"
#include "tests/suites.h"

#include <sys/stat.h>
#include <unistd.h>

static struct image whole_numbers(int low, int high)
{
    struct image image;
    OK(image_create(&image, 37, 21, 3, ERROR));
    random_fill(&image, 1, low, high);
    for (int64_t i = 0; i < image_count(&image); i++)
        image.values[i] = floorf(image.values[i]);
    return image;
}

static void expect_stack(const char *path, const struct image *expected)
{
    const struct span rows = {3, expected->rows};
    struct image got = {0};
    OK(read_pages(path, rows.first, &got));
    ck_assert(got.pages == expected->pages && got.columns == expected->columns);
    for (int page = 0; page < got.pages; page++)
        ck_assert_mem_eq(image_row(&got, page, 0), image_row(expected, page, rows.first),
                         sizeof(float) * (size_t)(got.rows * got.columns));
    image_free(&got);
}

static const struct tiff_style styles[] = {
    {.format = SAMPLEFORMAT_UINT, .bits = 8},
    {.format = SAMPLEFORMAT_UINT, .bits = 12},
    {.format = SAMPLEFORMAT_UINT, .bits = 16, .mode = "wb"},
    {.format = SAMPLEFORMAT_UINT, .bits = 32, .compression = COMPRESSION_PACKBITS},
    {.format = SAMPLEFORMAT_INT, .bits = 8},
    {.format = SAMPLEFORMAT_INT, .bits = 16, .compression = COMPRESSION_LZW},
    {.format = SAMPLEFORMAT_INT, .bits = 32, .tile = 16},
    {.bits = 16},
    {.bits = 32, .mode = "w8b", .compression = COMPRESSION_ADOBE_DEFLATE, .tile = 32},
    {.bits = 64, .mode = "wb"},
    {.format = SAMPLEFORMAT_UINT, .bits = 8, .channels = 2},
    {.format = SAMPLEFORMAT_UINT, .bits = 8, .channels = 3},
    {.format = SAMPLEFORMAT_UINT, .bits = 16, .channels = 4},
    {.thumbnails = true},
};

START_TEST(every_kind_of_grey_tiff_gives_the_same_values)
{
    const bool is_signed = styles[_i].format == SAMPLEFORMAT_INT;
    struct image image = whole_numbers(is_signed ? -128 : 0, is_signed ? 128 : 256);
    save_styled("a.tif", &image, styles[_i]);
    expect_stack("a.tif", &image);
    image_free(&image);
}
END_TEST

START_TEST(unusable_files_are_refused_with_the_cause)
{
    struct image image = whole_numbers(0, 256), got = {0};
    save_styled(
        "colour.tif", &image,
        (struct tiff_style){.format = SAMPLEFORMAT_UINT, .bits = 8, .channels = 3, .colour = true});
    REFUSED(read_pages("colour.tif", 0, &got), "colour.tif: is a colour image");
    image_free(&got);
    save_styled("mask.tif", &image, (struct tiff_style){.format = SAMPLEFORMAT_UINT, .bits = 1});
    REFUSED(read_pages("mask.tif", 0, &got), "1-bit");
    write_text("text.tif", "not an image");
    REFUSED(read_pages("text.tif", 0, &got), "text.tif: not a TIFF");
    save_tiff("cut.tif", &image);
    ck_assert_int_eq(truncate("cut.tif", 8000), 0);
    REFUSED(read_pages("cut.tif", 0, &got), "cut short");

    ck_assert_int_eq(mkdir("folder", 0777), 0);
    save_tiff("folder/p1.tif", &image);
    save_tiff("folder/p2.tif", &(struct image){5, 5, 1, image.values});
    REFUSED(read_pages("folder", 0, &got), "folder/p2.tif: has a page of 5 x 5");
    image_free(&image);
}
END_TEST

START_TEST(folders_and_patterns_are_read_in_numeric_order)
{
    struct image image = whole_numbers(0, 256);
    ck_assert_int_eq(mkdir("sc\u00E4n 1", 0777), 0);
    save_page("sc\u00E4n 1/p_9.tif", &image, 0);
    save_page("sc\u00E4n 1/p_010.TIF", &image, 1);
    save_page("sc\u00E4n 1/p_11.tiff", &image, 2);
    save_page("sc\u00E4n 1/flat_1.tif", &image, 0);
    write_text("sc\u00E4n 1/._p_9.tif", "resource fork");
    write_text("sc\u00E4n 1/scan.log", "log");
    expect_stack("sc\u00E4n 1", &image);
    expect_stack("sc\u00E4n 1/p_*", &image);
    image_free(&image);
}
END_TEST

/* ImageJ finds the pages from the first directory alone, and saves its largest stacks so. */
START_TEST(a_written_stack_is_calibrated_and_needs_only_its_first_directory)
{
    struct image image = whole_numbers(0, 256);
    const struct volume_file file = {"a.tif", "a.tif", image, {.pixel = 0.0125, .spacing = 0.05}};
    OK(tiff_create(&file, ERROR));
    OK(tiff_write_pages(&file, 0, &(struct image){37, 21, 1, image.values}, ERROR));
    OK(tiff_write_pages(&file, 1, &(struct image){37, 21, 2, image_row(&image, 1, 0)}, ERROR));
    struct image loaded = load_tiff("a.tif");
    ck_assert_double_eq(relative_error(&loaded, &image), 0);

    TIFF *tiff = TIFFOpen("a.tif", "r+");
    const char *description = "";
    float resolution = 0;
    TIFFGetField(tiff, TIFFTAG_IMAGEDESCRIPTION, &description);
    TIFFGetField(tiff, TIFFTAG_YRESOLUTION, &resolution);
    ck_assert_ptr_nonnull(strstr(description, "\nimages=3\nslices=3\nunit=mm\nspacing=0.05\n"));
    ck_assert_float_eq(resolution, 80);
    ck_assert(TIFFUnlinkDirectory(tiff, 3) && TIFFUnlinkDirectory(tiff, 2));
    TIFFClose(tiff);
    expect_stack("a.tif", &image);
    image_free(&loaded);
    ck_assert_int_eq(truncate("a.tif", 8000), 0);
    REFUSED(read_pages("a.tif", 0, &loaded), "cut short of the 3 images");
    image_free(&image);
}
END_TEST

static void write_whole(const char *path, const struct image *image, struct metadata metadata)
{
    const struct volume_file file = {path, path, *image, metadata};
    OK(tiff_create(&file, ERROR));
    OK(tiff_write_pages(&file, 0, image, ERROR));
}

START_TEST(sixteen_bits_are_rounded_clamped_and_read_back_as_values)
{
    float values[] = {-9, -1, -0.76F, -0.74F, 100, 1e9F};
    const uint16_t levels[] = {0, 0, 0, 1, 202, 65535};
    write_whole(
        "a.tif", &(struct image){3, 1, 2, values},
        (struct metadata){.value_unit = "1/mm", .low = -1, .high = 32766.5, .sixteen_bits = true});
    TIFF *tiff = TIFFOpen("a.tif", "r");
    const char *description = "";
    TIFFGetField(tiff, TIFFTAG_IMAGEDESCRIPTION, &description);
    ck_assert_ptr_nonnull(strstr(description, "\ncf=0\nc0=-1\nc1=0.5\nvunit=1/mm\n"));
    uint16_t stored[COUNT(levels)];
    ck_assert(TIFFScanlineSize(tiff) == 6 && TIFFReadScanline(tiff, stored, 0, 0) == 1 &&
              TIFFReadDirectory(tiff) && TIFFReadScanline(tiff, stored + 3, 0, 0) == 1);
    TIFFClose(tiff);
    ck_assert_mem_eq(stored, levels, sizeof levels);
    struct image got = {0};
    OK(read_pages("a.tif", 0, &got));
    for (int i = 0; i < COUNT(levels); i++)
        ck_assert_double_eq(got.values[i], levels[i] / 2.0 - 1);
    image_free(&got);
}
END_TEST

START_TEST(settings_come_back_and_confuse_no_other_key)
{
    char line[6000], *settings = NULL;
    snprintf(line, sizeof line, "{\"input\": \"images=7\\nimages=8 %05000d\"}", 0);
    struct image image = whole_numbers(0, 256);
    image.pages = 1;
    write_whole("a.tif", &image, (struct metadata){.settings = line});
    OK(tiff_read_settings("a.tif", &settings, ERROR));
    ck_assert(strcmp(settings, line) == 0);
    expect_stack("a.tif", &image);
    TIFF *tiff = TIFFOpen("a.tif", "r");
    const char *description = "";
    TIFFGetField(tiff, TIFFTAG_IMAGEDESCRIPTION, &description);
    ck_assert(strstr(description, "images=") == strstr(description, "images=1\n")); /* ImageJ's */
    TIFFClose(tiff);
    free(settings);
    write_whole("b.tif", &image, (struct metadata){0});
    REFUSED(tiff_read_settings("b.tif", &settings, ERROR), "b.tif: records no settings");
    image_free(&image);
}
END_TEST

START_TEST(a_folder_of_stacks_gives_every_page)
{
    struct image image = whole_numbers(0, 256);
    ck_assert_int_eq(mkdir("folder", 0777), 0);
    save_tiff("folder/p_2.tif", &(struct image){image.columns, image.rows, 2, image.values});
    save_page("folder/p_10.tif", &image, 2);
    expect_stack("folder", &image);
    image_free(&image);
}
END_TEST

Suite *tiff_suite(void)
{
    Suite *suite;
    TCase *tests = new_case(&suite, "tiff");
    tcase_add_loop_test(tests, every_kind_of_grey_tiff_gives_the_same_values, 0, COUNT(styles));
    tcase_add_test(tests, unusable_files_are_refused_with_the_cause);
    tcase_add_test(tests, folders_and_patterns_are_read_in_numeric_order);
    tcase_add_test(tests, a_written_stack_is_calibrated_and_needs_only_its_first_directory);
    tcase_add_test(tests, sixteen_bits_are_rounded_clamped_and_read_back_as_values);
    tcase_add_test(tests, settings_come_back_and_confuse_no_other_key);
    tcase_add_test(tests, a_folder_of_stacks_gives_every_page);
    return suite;
}
