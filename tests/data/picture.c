#include "data/io/preview/canvas.h"
#include "tests/cli/shell.h"
#include "tests/suites.h"

#include <png.h>

/* The picture as libpng reads it, with greys from 0 to 255. */
static struct image greys_of(png_image *png)
{
    struct image greys;
    ck_assert_uint_eq(png->format, PNG_FORMAT_GRAY);
    OK(image_create(&greys, (int)png->width, (int)png->height, 1, ERROR));
    uint8_t *bytes = malloc((size_t)image_count(&greys));
    ck_assert(png_image_finish_read(png, NULL, bytes, 0, NULL));
    for (int64_t i = 0; i < image_count(&greys); i++)
        greys.values[i] = bytes[i];
    free(bytes);
    return greys;
}

static struct image decode(struct picture picture)
{
    png_image png = {.version = PNG_IMAGE_VERSION};
    ck_assert(png_image_begin_read_from_memory(&png, picture.bytes, picture.size));
    const struct image greys = greys_of(&png);
    free(picture.bytes);
    return greys;
}

static struct image load_png(const char *path)
{
    png_image png = {.version = PNG_IMAGE_VERSION};
    ck_assert(png_image_begin_read_from_file(&png, path));
    return greys_of(&png);
}

/* A scan whose rows follow +z, or -z. */
static struct page_writer cutter_for(struct sections *sections, double rise)
{
    struct view view = {.v = {0, 0, rise}};
    return sections_writer(sections, &(struct geometry){.view_count = 1, .views = &view});
}

static struct image preview_of(const struct image *volume, struct grey_window window)
{
    struct sections sections = {0};
    struct picture picture;
    const struct page_writer cutter = cutter_for(&sections, 1);
    OK(writer_take(&cutter, volume, ERROR));
    const struct grid grid = {volume->columns, volume->rows, volume->pages, 1, 1};
    OK(picture_create(&picture, &(struct panel_row){&sections, window}, 1, &grid, false, ERROR));
    sections_free(&sections);
    return decode(picture);
}

/* Counted from the first panel's corner, in a picture whose digits are `type` high. */
static float grey_at(const struct image *greys, int type, int x, int y)
{
    return image_row(greys, 0, 3 * type + y)[type + x];
}

static int bar_length(const struct image *greys, int type)
{
    int length = 0;
    while (image_row(greys, 0, greys->rows - type - type / 2)[type + length] == BLACK)
        length++;
    return length;
}

/* A voxel's value is its place in memory, and it is 64 pixels wide. */
START_TEST(slices_that_stream_past_stand_as_the_views_do)
{
    float values[4][6][8];
    for (int i = 0; i < 4 * 6 * 8; i++)
        values[i / 48][i / 8 % 6][i % 8] = (float)i;
    struct sections sections = {0};
    const struct page_writer writer = cutter_for(&sections, _i ? -1 : 1);
    OK(writer.begin(writer.context, (struct image){8, 6, 4, NULL}, (struct statistics){0}, ERROR));
    OK(writer.put(writer.context, 0, &(struct image){8, 6, 1, values[0][0]}, ERROR));
    OK(writer.put(writer.context, 1, &(struct image){8, 6, 3, values[1][0]}, ERROR));
    const struct panel_row rows[] = {{&sections, {0, 255}}, {&sections, {100, 105}}};
    struct picture picture;
    OK(picture_create(&picture, rows, 2, &(struct grid){8, 6, 4, 0.1, 0.1}, false, ERROR));
    struct image greys = decode(picture);
    enum {
        TYPE = 16,
        XZ = 512 + TYPE,
        YZ = 2 * XZ,
        STRIP = YZ + 384 + TYPE + 8,
        SECOND = 384 + 3 * TYPE
    };
    const int top = _i ? 3 : 0, bottom = 3 - top;
    ck_assert_float_eq(grey_at(&greys, TYPE, 63, 63), values[2][0][0]);
    ck_assert_float_eq(grey_at(&greys, TYPE, 64, 383), values[2][5][1]);
    ck_assert_float_eq(grey_at(&greys, TYPE, XZ, 0), values[top][3][0]);
    ck_assert_float_eq(grey_at(&greys, TYPE, XZ + 511, 255), values[bottom][3][7]);
    ck_assert_float_eq(grey_at(&greys, TYPE, YZ, 0), values[top][5][4]);
    ck_assert_float_eq(grey_at(&greys, TYPE, YZ + 383, 255), values[bottom][0][4]);
    ck_assert_float_eq(grey_at(&greys, TYPE, 0, SECOND), 0);
    ck_assert_float_eq(grey_at(&greys, TYPE, 5 * 64, SECOND), 51);
    ck_assert_float_eq(grey_at(&greys, TYPE, 0, SECOND + 64 * 2), 255);
    ck_assert_int_eq(bar_length(&greys, TYPE), 128); /* 200 um */
    /* Each tick stands beside the grey that its value has in the slices. */
    int ticks = 0;
    for (int y = 383; y >= 0; y--)
        if (grey_at(&greys, TYPE, STRIP + 14, y) == BLACK)
            ck_assert_float_eq_tol(grey_at(&greys, TYPE, STRIP, y), 50.0F * (float)ticks++, 1.5F);
    ck_assert_int_eq(ticks, 6);
    image_free(&greys);
    sections_free(&sections);
}
END_TEST

START_TEST(a_slice_keeps_2048_voxels_and_a_larger_one_is_averaged)
{
    struct image slice;
    OK(image_create(&slice, _i ? 4096 : 2048, 100, 1, ERROR));
    for (int i = 0; i < image_count(&slice); i++)
        slice.values[i] = i % 2 ? 3 : 1;
    slice.values[0] = 1e6F; /* the window ignores outliers */
    slice.values[2] = NAN;
    struct image greys = preview_of(&slice, (struct grey_window){0});
    ck_assert(grey_at(&greys, 64, 0, 0) == 255 && grey_at(&greys, 64, _i ? 1 : 2, 0) == 0);
    for (int x = 0; x < 2048; x++)
        ck_assert_float_eq(grey_at(&greys, 64, x, 49), _i ? 128 : x % 2 ? 255 : 0);
    ck_assert_int_eq(bar_length(&greys, 64), 500); /* 500 mm, or 1000 mm */
    image_free(&greys);
    image_free(&slice);
}
END_TEST

START_TEST(a_thin_volume_has_no_side_views)
{
    struct image volume;
    OK(image_create(&volume, 256, 256, _i ? 8 : 7, ERROR));
    struct image greys = preview_of(&volume, (struct grey_window){0, 1});
    ck_assert_int_eq(greys.columns / 512, _i ? 3 : 1);
    image_free(&greys);
    image_free(&volume);
}
END_TEST

/* Nothing may touch the picture's right edge, where a label would be cut. */
START_TEST(any_shape_and_window_has_room_for_its_labels)
{
    struct dice dice = {(uint64_t)_i};
    int sides[3];
    for (int i = 0; i < COUNT(sides); i++)
        sides[i] = random_int(&dice, 1, i == _i % 4 ? 700 : 4);
    struct image volume;
    OK(image_create(&volume, sides[0], sides[1], sides[2], ERROR));
    const double size = pow(10, random_between(&dice, -12, 12));
    random_fill(&volume, 1, _i % 3 ? -size : size, size);
    struct image greys = preview_of(&volume, (struct grey_window){0});
    for (int y = 0; y < greys.rows; y++)
        ck_assert_float_eq(image_row(&greys, 0, y)[greys.columns - 8], WHITE);
    image_free(&greys);
    image_free(&volume);
}
END_TEST

START_TEST(the_scales_say_what_they_measure)
{
    const struct canvas canvas = {.type = 16};
    struct dice dice = {1};
    for (int trial = 0; trial < 1000; trial++) {
        const double size = pow(10, random_between(&dice, -9, 9));
        const float low = (float)(size * random_between(&dice, -3, 3));
        const float high = (float)(low + size * random_between(&dice, 0.01, 3));
        const struct grey_scale scale =
            grey_scale_of(&canvas, (struct grey_window){low, high}, false);
        ck_assert(scale.count >= 2 && scale.count <= 8);
        for (int i = 0; i < scale.count; i++) {
            const double part = (strtod(scale.ticks[i].label, NULL) - low) / ((double)high - low);
            ck_assert(fabs(part - scale.ticks[i].part) < 1e-5 && fabs(part - 0.5) < 0.5 + 1e-5);
        }
        const struct scale_bar bar = scale_bar_within(&canvas, 200, size, false);
        char *unit;
        double length = strtod(bar.label, &unit);
        length *= strcmp(unit, " um") == 0 ? 1e-3 : 1;
        ck_assert(fabs(length / size - bar.length) <= 0.5 && bar.length >= 80 && bar.length <= 200);
    }
    const struct grey_scale scale = grey_scale_of(&canvas, (struct grey_window){0, 0.3F}, true);
    ck_assert(scale.count == 4 && strcmp(scale.ticks[3].label, "0.3") == 0);
    ck_assert_str_eq(scale.unit, "1/pixel");
}
END_TEST

START_TEST(each_letter_of_the_labels_has_a_shape_of_its_own)
{
    static const char letters[] = " 0123456789.-+/ceilmnprstuxyz";
    static uint8_t greys[COUNT(letters) - 1][32 * 32];
    memset(greys, WHITE, sizeof greys);
    for (int i = 0; i < COUNT(greys); i++) {
        canvas_write(&(struct canvas){32, 32, greys[i], 16}, 4, 4, (char[]){letters[i], 0});
        for (int j = 0; j < i; j++)
            ck_assert_mem_ne(greys[i], greys[j], sizeof *greys);
    }
}
END_TEST

/* Five slices of 64 voxels make rows of three, each 256 pixels wide. */
START_TEST(a_contact_sheet_has_each_slice_under_its_centre)
{
    enum { TYPE = 12, SIDE = 256 };
    shell(
        0,
        "sartre phantom --size 64x64x1 --views 20 --projections s.tif && sartre reconstruct s.tif "
        "--kernels portable --center-sweep 31.3:31.7:0.1 --window 0:1 -o v.tif --preview v.png");
    struct image greys = load_png("v.png"), slices = load_tiff("v.tif");
    const char *const titles[] = {"centre 31.3", "centre 31.4", "centre 31.5", "centre 31.6",
                                  "centre 31.7"};
    ck_assert_int_eq(slices.pages, COUNT(titles));
    for (int page = 0; page < slices.pages; page++) {
        const int left = page % 3 * (SIDE + TYPE), top = page / 3 * (SIDE + 3 * TYPE);
        uint8_t title[2 * TYPE * SIDE];
        memset(title, WHITE, sizeof title);
        canvas_write(&(struct canvas){SIDE, 2 * TYPE, title, TYPE}, 0, 0, titles[page]);
        int wrong = 0;
        for (int y = -2 * TYPE; y < SIDE; y++)
            for (int x = 0; x < SIDE; x++) {
                const double wanted =
                    y < 0 ? title[(y + 2 * TYPE) * SIDE + x]
                          : 255 * fmin(fmax(image_row(&slices, page, y / 4)[x / 4], 0), 1);
                wrong += fabs(grey_at(&greys, TYPE, left + x, top + y) - wanted) > 1;
            }
        ck_assert_int_eq(wrong, 0);
    }
    shell(0,
          "sartre reconstruct s.tif --kernels portable --center-sweep 31.3:31.7:0.1 --window 0:1 "
          "--preview alone.png && cmp alone.png v.png");
    image_free(&greys);
    image_free(&slices);
}
END_TEST

Suite *picture_suite(void)
{
    Suite *suite;
    TCase *tests = new_case(&suite, "picture");
    tcase_add_loop_test(tests, slices_that_stream_past_stand_as_the_views_do, 0, 2);
    tcase_add_loop_test(tests, a_slice_keeps_2048_voxels_and_a_larger_one_is_averaged, 0, 2);
    tcase_add_loop_test(tests, a_thin_volume_has_no_side_views, 0, 2);
    tcase_add_loop_test(tests, any_shape_and_window_has_room_for_its_labels, 0, 24);
    tcase_add_test(tests, the_scales_say_what_they_measure);
    tcase_add_test(tests, each_letter_of_the_labels_has_a_shape_of_its_own);
    tcase_add_test(tests, a_contact_sheet_has_each_slice_under_its_centre);
    return suite;
}
