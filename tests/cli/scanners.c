/* Other programs' files, from the command line. Real ones are read if SARTRE_TIFFS names them. */
#include "data/io/scan/scan.h"
#include "tests/cli/shell.h"
#include "tests/suites.h"

#include <limits.h>

#define RUN "sartre reconstruct --iterations 1 --kernels portable --quiet "

static void expect_one_line(const char *printed, const char *words)
{
    ck_assert_msg(strstr(printed, words) && strchr(printed, '\n')[1] == 0, "printed: %.900s",
                  printed);
}

START_TEST(a_scanners_folder_gives_the_volume_that_options_give)
{
    struct image views;
    OK(image_create(&views, 12, 4, 8, ERROR));
    random_fill(&views, 1, 100, 1000);
    shell(0, "mkdir s");
    for (int view = 0; view < views.pages; view++) {
        char name[32];
        snprintf(name, sizeof name, "s/a_%04d.tif", view + 1);
        save_page(name, &views, view);
    }
    write_text("s/a.xtekct", "[XTekCT]\nName=a\nSrcToObject=50\nSrcToDetector=100\nProjections=8\n"
                             "DetectorPixelSizeX=2\nAngularStep=45\nWhiteLevel=1000\n");
    expect_one_line(shell(0, RUN "s --center 5 --range 0:360 -o a.tif"), "using s/a.xtekct");
    shell(0, RUN "s --center 5 --views 8 --beam cone --sod 50 --sdd 100 --pixel 2 --white 1000 "
                 "-o b.tif");
    ck_assert_double_eq(file_error("a.tif", "b.tif"), 0);
    expect_one_line(shell(2, RUN "s/a.xtekct -o c.tif --report s/a.xtekct --force"), "an input");
    write_text("t.csv", "n,a\n0,0\n1,45\n2,90\n3,135\n4,180\n5,225\n6,270\n7,315\n");
    expect_one_line(shell(2, RUN "s/a.xtekct --angles t.csv::a -o c.tif --report t.csv --force"),
                    "an input");
    expect_one_line(shell(2, RUN "s/a.xtekct a.tif -o c.tif"), "the only input");
    image_free(&views);
}
END_TEST

#ifdef HAVE_HDF5
#include "tests/hdf5_files.h"

/* Only a read meets the damage, and that happens in other threads than the one that opened it. */
START_TEST(damaged_hdf5_gets_one_line)
{
    struct image views;
    OK(image_create(&views, 64, 64, 8, ERROR));
    random_fill(&views, 1, 100, 1000);
    save_frames("a.h5", "exchange/data", &views, (hsize_t[]){1, 64, 64}, H5Z_FILTER_DEFLATE);
    shell(0, "dd if=/dev/zero of=a.h5 bs=1000 seek=20 count=20 conv=notrunc; echo text >b.h5");
    expect_one_line(shell(2, RUN "a.h5 --range 0:180 -o a.tif"), "cannot read exchange/data");
    expect_one_line(shell(2, RUN "b.h5 -o a.tif"), "b.h5: cannot read it as HDF5");
    image_free(&views);
}
END_TEST
#endif

/* 2 x 1 bytes, with a private tag, and with no Compression, Photometric or RowsPerStrip. */
START_TEST(a_bare_tiff_is_read_in_silence)
{
    static const uint16_t tags[][2] = {{256, 2}, {257, 1}, {258, 8},
                                       {273, 8}, {279, 2}, {65000, 7}};
    FILE *file = fopen("bare.tif", "wb");
    ck_assert_ptr_nonnull(file);
    fwrite("II*\0\x0A\0\0\0\x03\x09\x06\0", 1, 12, file);
    for (int i = 0; i < COUNT(tags); i++)
        fwrite((uint8_t[12]){(uint8_t)tags[i][0], (uint8_t)(tags[i][0] >> 8), TIFF_SHORT, 0, 1, 0,
                             0, 0, (uint8_t)tags[i][1]},
               1, 12, file);
    fwrite("\0\0\0", 1, 4, file);
    fclose(file);
    save_tiff("plain.tif", &(struct image){2, 1, 1, (float[]){3, 9}});
    ck_assert_str_eq(shell(0, "sartre metrics bare.tif plain.tif --max-rmse 1e-9 >scores"), "");
}
END_TEST

/* Each sum is of every value times its place from 1, by tifffile; the first, by Python's zlib. */
static const struct {
    const char *name, *refusal;
    double sum;
} real_files[] = {
    {"deflate-last-strip-extra-data.tiff", NULL, 4767087001480},
    {"minisblack-1c-16b.tiff", NULL, 8400633649203},
    {"minisblack-1c-8b.tiff", NULL, 32547582670},
    {"minisblack-2c-8b-alpha.tiff", NULL, 495735171},
    {"test_float64_predictor2_be_lzw.tif", NULL, 10212473},
    {"test_float64_predictor2_le_lzw.tif", NULL, 10212473},
    {"tiff_with_subifd_chain.tif", NULL, 30236627435520},
    {"miniswhite-1c-1b.tiff", "1-bit", 0},
    {"palette-1c-8b.tiff", "colour", 0},
    {"rgb-3c-8b.tiff", "colour", 0},
    {"nikon.xtekct", "such as SNO20160626_R20_00_025Cu_0001.tif", 0},
};

START_TEST(a_real_file_is_read_or_refused)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", getenv("SARTRE_TIFFS"), real_files[_i].name);
    if (real_files[_i].refusal) {
        expect_one_line(shell(2, RUN "'%s' -o a.tif", path), real_files[_i].refusal);
        return;
    }
    struct image image = {0};
    OK(read_pages(path, 0, &image));
    double sum = 0;
    for (int64_t i = 0; i < image_count(&image); i++)
        sum += (double)image.values[i] * (double)(i + 1);
    ck_assert_double_eq(sum, real_files[_i].sum);
    ck_assert_str_eq(shell(0, "sartre metrics '%s' '%s' >scores", path, path), "");
    image_free(&image);
}
END_TEST

/* Each sum is of every value of the views times its place from 1, by olefile or h5py. */
static const struct {
    const char *name;
    int views, flats;
    double pixel, last_angle;
    int64_t sum;
} real_scans[] = {
    {"zeiss/txrm_test_chip_tomo.txrm", 7, 0, 0.00015578948, 44.9859, 8948326120423},
    {"nexus-diad/k11-18014.nxs", 3001, 100, 1, 269.9946, 56621308424698986},
    {"data-exchange/meta_mock.h5", 11, 5, 0.00118064, 163.6364, 0},
};

START_TEST(a_real_scan_file_is_read)
{
    struct long_path path = path_join(getenv("SARTRE_FORMATS"), real_scans[_i].name);
    const struct scan_setup setup = scan_setup_default();
    struct scan scan;
    struct image views = {0};
    OK(scan_open(&scan, &(struct scan_source){.inputs = {(char *[]){path.text}, 1}}, &setup, NULL,
                 ERROR));
    OK(reader_load(&scan.views.stored, &views, ERROR));
    int64_t sum = 0;
    for (int64_t i = 0; i < image_count(&views); i++)
        sum += (int64_t)views.values[i] * (i + 1);
    ck_assert_int_eq(sum, real_scans[_i].sum);
    ck_assert(views.pages == real_scans[_i].views && scan.flat_count == real_scans[_i].flats);
    ck_assert_int_eq(scan.geometry.beam, BEAM_PARALLEL);
    ck_assert_double_eq_tol(scan.orbit.pixel / real_scans[_i].pixel, 1, 1e-5);
    ck_assert_double_eq_tol(scan.angles[views.pages - 1], real_scans[_i].last_angle, 1e-4);
    image_free(&views);
    scan_close(&scan);
}
END_TEST

Suite *scanners_suite(void)
{
    Suite *suite;
    TCase *tests = new_case(&suite, "scanners");
    tcase_add_test(tests, a_scanners_folder_gives_the_volume_that_options_give);
#ifdef HAVE_HDF5
    tcase_add_test(tests, damaged_hdf5_gets_one_line);
#endif
    tcase_add_test(tests, a_bare_tiff_is_read_in_silence);
    if (getenv("SARTRE_TIFFS"))
        tcase_add_loop_test(tests, a_real_file_is_read_or_refused, 0, COUNT(real_files));
    if (getenv("SARTRE_FORMATS"))
        tcase_add_loop_test(tests, a_real_scan_file_is_read, 0, COUNT(real_scans));
    return suite;
}
