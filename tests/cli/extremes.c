/* Scans at the edges of what is usual. Most are of a rod of 1/mm. */
#include "tests/cli/shell.h"
#include "tests/suites.h"

static void scan_rod(const char *shape, const char *scan)
{
    write_text("rod.txt", shape);
    shell(0, "sartre phantom --phantom rod.txt %s --projections s.tif", scan);
}

/* Of the middle slice, within this much of its half-width from the axis. */
static struct statistics core_of(const char *path, double radius)
{
    struct image volume = load_tiff(path);
    struct statistics core = {0};
    for (int y = 0; y < volume.rows; y++)
        for (int x = 0; x < volume.columns; x++) {
            const float value = image_row(&volume, volume.pages / 2, y)[x];
            if (hypot(2 * x + 1 - volume.columns, 2 * y + 1 - volume.rows) <
                radius * volume.columns)
                core = statistics_merge(core, (struct statistics){value, value, 1});
        }
    image_free(&volume);
    return core;
}

START_TEST(any_number_of_views_works)
{
    const int views = (int[]){1, 1025, 20000}[_i];
    char scan[64];
    snprintf(scan, sizeof scan, "--size %dx%dx1 --views %d", 24 + _i % 2, 24 + _i % 2, views);
    scan_rod("1 0.8 0.8 100 0 0 0\n", scan);
    for (int filtered = 0; filtered < 2; filtered++) {
        shell(0, "sartre reconstruct s.tif --algorithm %s -o v.tif --force",
              filtered ? "fbp" : "os-sart");
        const struct statistics core = core_of("v.tif", 0.5);
        BELOW(fmaxf(1 - core.low, core.high - 1), views > 1 ? 0.05 : 0.5);
    }
}
END_TEST

START_TEST(a_voxel_from_half_to_four_pixels_keeps_the_value_and_has_no_moire)
{
    scan_rod("1 0.8 0.8 100 0 0 0\n", "--size 128x128x1 --views 240");
    const double voxel = (double[]){0.5, 0.7, 1.4, 2.5, 4}[_i];
    shell(0, "sartre reconstruct s.tif --voxel %g --size %d -o v.tif", voxel, (int)(128 / voxel));
    const struct statistics core = core_of("v.tif", 0.5);
    BELOW(fmaxf(1 - core.low, core.high - 1), 0.02);
}
END_TEST

/* The detector is far wider than the grid, so noisy rays clip its corners at every depth. */
START_TEST(rays_that_graze_the_grid_leave_no_streaks)
{
    scan_rod("1 0.3 0.3 100 0 0 0\n", "--size 40x40x1 --detector 71x1 --views 90 --photons 1e4");
    shell(0, "sartre reconstruct s.tif --size 40 --extend none --min none --algorithm %s -o v.tif",
          (const char *[]){"os-sart", "sart", "art"}[_i]);
    struct image volume = load_tiff("v.tif");
    for (int y = 0; y < 40; y++)
        for (int x = 0; x < 40; x++)
            if (hypot(x - 19.5, y - 19.5) > 18)
                BELOW(fabsf(image_row(&volume, 0, y)[x]), 0.1);
    image_free(&volume);
}
END_TEST

/* How far the slices of b.tif that lie `reach` or more from one are from those of a.tif, at worst.
 */
static double harm_beyond(int slice, int reach)
{
    struct image clean = load_tiff("a.tif"), harmed = load_tiff("b.tif");
    double worst = 0;
    for (int z = 0; z < clean.pages; z++)
        if (abs(z - slice) >= reach)
            worst = fmax(
                worst, relative_error(
                           &(struct image){clean.columns, clean.rows, 1, image_row(&harmed, z, 0)},
                           &(struct image){clean.columns, clean.rows, 1, image_row(&clean, z, 0)}));
    image_free(&clean);
    image_free(&harmed);
    return worst;
}

/* The kernels of a GPU scale their half floats for the largest ray. View 0 is among those that are
 * sampled, and view 7 is not. */
START_TEST(one_absurd_pixel_spoils_no_other_slice)
{
    const bool is_cone = _i & 1, filtered = _i & 2;
    const char *beam =
        is_cone ? "--views 48 --beam cone --sod 96 --sdd 192 --pixel 2" : "--views 48";
    char scan[128];
    snprintf(scan, sizeof scan, "--size 32x32x16 %s", beam);
    scan_rod("1 0.6 0.4 100 0.1 0 0\n", scan);
    struct image views = load_tiff("s.tif");
    image_row(&views, is_cone == filtered ? 0 : 7, 8)[13] = 1e9F;
    save_tiff("hit.tif", &views);
    image_free(&views);
    const char *algorithm = filtered ? "--algorithm fbp" : "";
    shell(0, "sartre reconstruct s.tif %s %s --kernels no-ptx -o a.tif", beam, algorithm);
    expect_words(
        shell(0, "sartre reconstruct hit.tif %s %s --kernels no-ptx -o b.tif", beam, algorithm),
        "left out 1 rays");
    BELOW(harm_beyond(8, is_cone ? 3 : 1), 1e-4);
    BELOW(harm_beyond(8, 0), 0.02); /* its own slice lacks a ray, which costs up to 1% */
}
END_TEST

Suite *extremes_suite(void)
{
    Suite *suite;
    TCase *tests = new_case(&suite, "extremes");
    tcase_add_loop_test(tests, any_number_of_views_works, 0, 3);
    tcase_add_loop_test(tests, a_voxel_from_half_to_four_pixels_keeps_the_value_and_has_no_moire, 0,
                        5);
    tcase_add_loop_test(tests, rays_that_graze_the_grid_leave_no_streaks, 0, 3);
    tcase_add_loop_test(tests, one_absurd_pixel_spoils_no_other_slice, 0, 4);
    return suite;
}
