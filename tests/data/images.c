/* PNG, FITS and raw images, and files of formats that Sartre does not read. */
#include "tests/data/opening.h"
#include "tests/files.h"
#include "tests/suites.h"

#include <png.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static void put_sample(FILE *file, uint32_t bits, int bytes, bool big_endian)
{
    for (int i = 0; i < bytes; i++)
        fputc((int)(bits >> 8 * (big_endian ? bytes - 1 - i : i) & 255), file);
}

static void put_pages(FILE *file, struct span pages, int bytes, bool big_endian, int zero)
{
    for (int i = pages.first * ROWS * COLUMNS; i < pages.end * ROWS * COLUMNS; i++) {
        uint32_t bits = (uint32_t)((int)counts.values[i] - zero);
        if (bytes == 4)
            memcpy(&bits, &counts.values[i], sizeof bits);
        put_sample(file, bits, bytes, big_endian);
    }
}

static void save_png(const char *path, int view, int type, int interlace, int tint)
{
    const int channels = type == PNG_COLOR_TYPE_GRAY ? 1 : type == PNG_COLOR_TYPE_GA ? 2 : 3;
    uint8_t bytes[ROWS][COLUMNS * 6], *rows[ROWS];
    for (int row = 0; row < ROWS; row++) {
        uint8_t *at = rows[row] = bytes[row];
        for (int i = 0; i < COLUMNS * channels; i++) {
            const int level =
                (int)image_row(&counts, view, row)[i / channels] + tint * (i % channels);
            *at++ = (uint8_t)(level >> 8), *at++ = (uint8_t)level;
        }
    }
    FILE *file = fopen(path, "wb");
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(png);
    png_init_io(png, file);
    png_set_IHDR(png, info, COLUMNS, ROWS, 16, type, interlace, 0, 0);
    png_set_gAMA(png, info, 0.45);
    png_set_rows(png, info, rows);
    png_write_png(png, info, 0, NULL);
    png_destroy_write_struct(&png, &info);
    fclose(file);
}

static void expect_scan(const char *input, const char *format)
{
    source.layout = LAYOUT_PROJECTIONS, source.white = FLAT;
    for (int first = 0; first < 3; first += 2) {
        source.crop.rows = (struct span){first, ROWS - first / 2};
        OK(open_scan(input));
        ck_assert_str_eq(scan.format, format);
        expect_integrals(FLAT, 0);
    }
}

static const char *numbered(int view, const char *suffix)
{
    static char name[64];
    mkdir("s", 0777);
    snprintf(name, sizeof name, "s/p_%d.%s", view + 8, suffix);
    return name;
}

START_TEST(pngs_give_their_levels)
{
    static const int types[] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GA, PNG_COLOR_TYPE_RGB};
    for (int view = 0; view < VIEWS; view++)
        save_png(numbered(view, "png"), view, types[view % 3], view % 2, view % 3 == 1);
    expect_scan("s", "PNG");
    png_image shallow = {.version = PNG_IMAGE_VERSION, .width = COLUMNS, .height = ROWS};
    ck_assert(png_image_write_to_file(&shallow, numbered(3, "png"), 0, (uint8_t[ROWS * COLUMNS]){0},
                                      0, NULL));
    REFUSED(open_scan("s"), "p_11.png: has 8-bit samples");
    save_png(numbered(3, "png"), 3, types[0], 0, 0);
    save_png("colour.png", 0, PNG_COLOR_TYPE_RGB, 0, 1);
    struct image image = {0};
    REFUSED(read_pages("colour.png", 0, &image), "colour");
    image_free(&image);
}
END_TEST

START_TEST(pictures_beside_a_scan_are_not_the_scan)
{
    for (int view = 0; view < VIEWS; view++)
        save_png(numbered(view, "png"), 0, PNG_COLOR_TYPE_RGB, 0, 1);
    save_png("s/flat.png", 0, PNG_COLOR_TYPE_RGB, 0, 1);
    save_tiff("s/scan.tif", &counts);
    expect_scan("s", "TIFF");
    ck_assert_str_eq(said, "");
}
END_TEST

static void put_header(FILE *file, const char *const *cards)
{
    int count = 0;
    for (; cards[count]; count += 2)
        fprintf(file, cards[count + 1][0] == '\'' ? "%-8s= %-20s%50s" : "%-8s= %20s%50s",
                cards[count], cards[count + 1], "");
    fprintf(file, "%-*s", 2880 - 40 * count, "END");
}

#define HEADER(file, ...) put_header(file, (const char *[]){__VA_ARGS__, NULL})

static void end_fits(FILE *file)
{
    while (ftell(file) % 2880 != 0)
        fputc(0, file);
    fclose(file);
}

/* Cameras store unsigned counts as signed ones, less 32768. */
START_TEST(fits_images_and_cubes_give_their_scaled_values)
{
    for (int view = 0; view < VIEWS; view++) {
        FILE *file = fopen(numbered(view, "fits"), "wb");
        HEADER(file, "SIMPLE", "T", "BITPIX", "16", "NAXIS", "2", "NAXIS1", "8", "NAXIS2", "5",
               "BZERO", "32768");
        put_pages(file, (struct span){view, view + 1}, 2, true, 32768);
        end_fits(file);
    }
    FILE *file = fopen("cube[1].fit", "wb");
    HEADER(file, "SIMPLE", "T", "BITPIX", "8", "NAXIS", "0");
    HEADER(file, "XTENSION", "'IMAGE   '", "BITPIX", "-32", "NAXIS", "3", "NAXIS1", "8", "NAXIS2",
           "5", "NAXIS3", "6", "PCOUNT", "0", "GCOUNT", "1");
    put_pages(file, (struct span){0, VIEWS}, 4, true, 0);
    end_fits(file);
#ifdef HAVE_FITS
    expect_scan("s", "FITS");
    expect_scan("cube[1].fit", "FITS");
    ck_assert_int_eq(truncate("s/p_9.fits", 1000), 0);
    REFUSED(open_scan("s"), "p_9.fits: has no FITS image, or is damaged");
#else
    REFUSED(open_scan("s"), "libcfitsio-dev");
#endif
}
END_TEST

START_TEST(raw_files_are_read_as_stated)
{
    for (int view = 0; view < VIEWS; view += 2) {
        FILE *file = fopen(numbered(view, "raw"), "wb");
        put_pages(file, (struct span){view, view + 2}, 2, false, 0);
        fclose(file);
    }
    FILE *file = fopen("stack.img", "wb");
    fputs("header:", file);
    put_pages(file, (struct span){0, VIEWS}, 4, true, 0);
    fclose(file);
    REFUSED(open_scan("s"), "add --raw");
    ck_assert(raw_layout_parse("8x5:uint16", &source.raw));
    expect_scan("s", "raw");
    REFUSED(open_scan("stack.img"), "has 967 bytes");
    ck_assert(raw_layout_parse("8X5:Float32BE:7", &source.raw));
    expect_scan("stack.img", "raw");

    static const char *const wrong[] = {"8x5",        "8:uint16",       "0x5:uint8",
                                        "8x5:uint12", "8x5:float8",     "8x5:uint16:-1",
                                        "8x5:int16x", "8x5000000:int8", ""};
    for (int i = 0; i < COUNT(wrong); i++)
        ck_assert_msg(!raw_layout_parse(wrong[i], &source.raw), "%s", wrong[i]);
}
END_TEST

START_TEST(a_file_of_another_format_is_not_called_damaged)
{
    static const char *const files[][3] = {
        {"a.jpg", "\xFF\xD8\xFF\xE0", "is a JPEG image, which Sartre does not read"},
        {"a.tif", "\x93NUMPY", "is a NumPy array"},
        {"a.png", "\xFF\xD8\xFF\xE0", "is a JPEG image"},
        {"a.dat", "\x89HDF\r\n", "end its name with .h5"},
        {"a.his", "IM@", "is not of a format that Sartre reads"},
        {"a.txt", "0 10 20", "is text, but"}};
    write_text(files[_i][0], files[_i][1]);
    REFUSED(open_scan(files[_i][0]), files[_i][2]);
    ck_assert_ptr_null(strstr(test_error.message, "damaged"));
}
END_TEST

Suite *images_suite(void)
{
    Suite *suite;
    TCase *tests = new_scan_case(&suite, "images");
    tcase_add_test(tests, pngs_give_their_levels);
    tcase_add_test(tests, pictures_beside_a_scan_are_not_the_scan);
    tcase_add_test(tests, fits_images_and_cubes_give_their_scaled_values);
    tcase_add_test(tests, raw_files_are_read_as_stated);
    tcase_add_loop_test(tests, a_file_of_another_format_is_not_called_damaged, 0, 6);
    return suite;
}
