#include "data/io/stack.h"
#include "data/io/tiff_write.h"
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

static sartre_status read_stack(const char *path, struct span rows, struct image *image)
{
    struct stack stack = {0};
    const struct paths inputs = {(char *[]){(char *)path}, 1};
    sartre_status status = stack_open(&stack, &inputs, &(struct paths){0}, NULL, ERROR);
    if (status == SARTRE_OK)
        status = stack_read(&stack, LAYOUT_PROJECTIONS, rows, image, ERROR);
    stack_close(&stack);
    return status;
}

static void expect_stack(const char *path, const struct image *expected)
{
    const struct span rows = {3, expected->rows};
    struct image got = {0};
    OK(read_stack(path, rows, &got));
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
    const struct span row = {0, 1};
    save_styled(
        "colour.tif", &image,
        (struct tiff_style){.format = SAMPLEFORMAT_UINT, .bits = 8, .channels = 3, .colour = true});
    REFUSED(read_stack("colour.tif", row, &got), "colour.tif: is a colour image");
    image_free(&got);
    save_styled("mask.tif", &image, (struct tiff_style){.format = SAMPLEFORMAT_UINT, .bits = 1});
    REFUSED(read_stack("mask.tif", row, &got), "1-bit");
    write_text("text.tif", "not an image");
    REFUSED(read_stack("text.tif", row, &got), "text.tif: not a TIFF");
    save_tiff("cut.tif", &image);
    ck_assert_int_eq(truncate("cut.tif", 8000), 0);
    REFUSED(read_stack("cut.tif", row, &got), "cut short");

    ck_assert_int_eq(mkdir("folder", 0777), 0);
    save_tiff("folder/p1.tif", &image);
    save_tiff("folder/p2.tif", &(struct image){5, 5, 1, image.values});
    REFUSED(read_stack("folder", row, &got), "folder/p2.tif: has a page of 5 x 5");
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
    struct tiff_writer writer;
    OK(tiff_begin(&writer, "a.tif", "a.tif", &image,
                  &(struct tiff_scale){.pixel = 0.0125, .spacing = 0.05}, ERROR));
    OK(tiff_append(&writer, &(struct image){37, 21, 1, image.values}, ERROR));
    OK(tiff_append(&writer, &(struct image){37, 21, 2, image_row(&image, 1, 0)}, ERROR));
    tiff_file_close(&writer.file);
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
    REFUSED(read_stack("a.tif", (struct span){0, 1}, &loaded), "cut short of the 3 images");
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
    return suite;
}
