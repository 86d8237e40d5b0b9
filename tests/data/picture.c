#include "data/io/preview/picture.h"
#include "tests/suites.h"

#include <png.h>

enum { GAP = 4, FOOTER = 18 };

/* The picture as libpng reads it, with greys from 0 to 255. */
static struct image read_back(const struct panel_row *rows, int count, struct grid grid)
{
    struct picture picture;
    struct image greys;
    png_image png = {.version = PNG_IMAGE_VERSION};
    OK(picture_create(&picture, rows, count, &grid, false, ERROR));
    ck_assert(png_image_begin_read_from_memory(&png, picture.bytes, picture.size));
    ck_assert_uint_eq(png.format, PNG_FORMAT_GRAY);
    OK(image_create(&greys, (int)png.width, (int)png.height, 1, ERROR));
    uint8_t *bytes = malloc((size_t)image_count(&greys));
    ck_assert(png_image_finish_read(&png, NULL, bytes, 0, NULL));
    for (int64_t i = 0; i < image_count(&greys); i++)
        greys.values[i] = bytes[i];
    free(bytes);
    free(picture.bytes);
    return greys;
}

static float grey_at(const struct image *greys, int x, int y)
{
    return image_row(greys, 0, GAP + y)[GAP + x];
}

static int bar_length(const struct image *greys)
{
    int length = 0;
    while (grey_at(greys, length, greys->rows - GAP - FOOTER + 7) == 255)
        length++;
    return length;
}

/* A voxel's value is its place in memory, and it is 32 pixels wide. */
START_TEST(slices_that_stream_past_are_shown_the_right_way_up)
{
    float values[4][6][8];
    for (int i = 0; i < 4 * 6 * 8; i++)
        values[i / 48][i / 8 % 6][i % 8] = (float)i;
    struct sections sections = {0};
    const struct page_writer writer = sections_writer(&sections);
    OK(writer.begin(writer.context, (struct image){8, 6, 4, NULL}, (struct statistics){0}, ERROR));
    OK(writer.put(writer.context, 0, &(struct image){8, 6, 1, values[0][0]}, ERROR));
    OK(writer.put(writer.context, 1, &(struct image){8, 6, 3, values[1][0]}, ERROR));
    const struct panel_row rows[] = {{&sections, 0, 255}, {&sections, 100, 105}};
    struct image greys = read_back(rows, 2, (struct grid){8, 6, 4, 0.1, 0.1});
    const int xz = 256 + GAP, yz = 2 * xz, second = 192 + GAP;
    ck_assert_int_eq(greys.columns, GAP + yz + 192 + GAP);
    ck_assert_int_eq(greys.rows, GAP + 2 * second + FOOTER);
    ck_assert_float_eq(grey_at(&greys, 31, 31), values[2][0][0]);
    ck_assert_float_eq(grey_at(&greys, 32, 191), values[2][5][1]);
    ck_assert_float_eq(grey_at(&greys, xz, 0), values[3][3][0]);
    ck_assert_float_eq(grey_at(&greys, xz + 255, 127), values[0][3][7]);
    ck_assert_float_eq(grey_at(&greys, yz, 0), values[3][5][4]);
    ck_assert_float_eq(grey_at(&greys, yz + 191, 127), values[0][0][4]);
    ck_assert_float_eq(grey_at(&greys, 0, second), 0);
    ck_assert_float_eq(grey_at(&greys, 5 * 32, second), 51);
    ck_assert_float_eq(grey_at(&greys, 0, second + 32 * 2), 255);
    ck_assert_int_eq(bar_length(&greys), 64); /* 200 um */
    image_free(&greys);
    sections_free(&sections);
}
END_TEST

START_TEST(a_large_slice_is_averaged_in_a_window_that_ignores_outliers)
{
    struct image slice;
    struct sections sections = {0};
    OK(image_create(&slice, 1024, 100, 1, ERROR));
    for (int i = 0; i < 1024 * 100; i++)
        slice.values[i] = i % 2 ? 3 : 1;
    slice.values[0] = 1e6F;
    slice.values[2] = NAN;
    const struct page_writer cutter = sections_writer(&sections);
    OK(writer_take(&cutter, &slice, ERROR));
    struct image greys =
        read_back(&(struct panel_row){&sections, 0, 0}, 1, (struct grid){1024, 100, 1, 1, 1});
    ck_assert(greys.columns == 512 + 2 * GAP && greys.rows == 50 + 2 * GAP + FOOTER);
    ck_assert(grey_at(&greys, 0, 0) == 255 && grey_at(&greys, 1, 0) == 0);
    ck_assert_float_eq(grey_at(&greys, 511, 49), 128);
    ck_assert_int_eq(bar_length(&greys), 100); /* 200 mm */
    image_free(&greys);
    image_free(&slice);
    sections_free(&sections);
}
END_TEST

START_TEST(a_thin_volume_has_no_side_views)
{
    struct image volume;
    struct sections sections = {0};
    OK(image_create(&volume, 256, 256, 7, ERROR));
    const struct page_writer cutter = sections_writer(&sections);
    OK(writer_take(&cutter, &volume, ERROR));
    struct image greys =
        read_back(&(struct panel_row){&sections, 0, 1}, 1, (struct grid){256, 256, 7, 1, 1});
    ck_assert_int_eq(greys.columns, 256 + 2 * GAP);
    image_free(&greys);
    image_free(&volume);
    sections_free(&sections);
}
END_TEST

Suite *picture_suite(void)
{
    Suite *suite;
    TCase *tests = new_case(&suite, "picture");
    tcase_add_test(tests, slices_that_stream_past_are_shown_the_right_way_up);
    tcase_add_test(tests, a_large_slice_is_averaged_in_a_window_that_ignores_outliers);
    tcase_add_test(tests, a_thin_volume_has_no_side_views);
    return suite;
}
