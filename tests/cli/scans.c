/* Public measured scans against their known answers, with the default settings.
 * docs/testing.md says where they come from. */

#include "data/prep/order.h"
#include "tests/cli/shell.h"
#include "tests/suites.h"

#include <stdio.h>

#define DISCS "--beam fan --sod 410.66 --sdd 553.74 --pixel 0.2 --size 512"
#define FUSE                                                                                       \
    "projections.tif --white 16320 --beam cone --sod 70 --sdd 112 --pixel 0.088 --center 76.2"
#define DENDRITES "sinogram.tif --center 627.75 --algorithm fbp --filter hann --size 664 --voxel 1"

static struct image reconstruct_scan(const char *name, const char *arguments)
{
    shell(0,
          "ln -s \"$SARTRE_SCANS\"/%s/* . && sartre reconstruct --angles angles.txt %s -o got.tif",
          name, arguments);
    return load_tiff("got.tif");
}

static double correlation(const struct image *a, const struct image *b)
{
    double sum_a = 0, sum_b = 0, aa = 0, bb = 0, ab = 0;
    const double count = (double)image_count(a);
    for (int64_t i = 0; i < image_count(a); i++) {
        const double x = a->values[i], y = b->values[i];
        sum_a += x, sum_b += y, aa += x * x, bb += y * y, ab += x * y;
    }
    return (ab - sum_a * sum_b / count) /
           sqrt((aa - sum_a * sum_a / count) * (bb - sum_b * sum_b / count));
}

/* Of any sample format. */
static struct image load_published(const char *path)
{
    struct image image;
    OK(read_pages(path, 0, &image));
    return image;
}

START_TEST(discs_match_the_published_fbp)
{
    struct image got = reconstruct_scan("discs", "sinogram.tif " DISCS);
    struct image fbp = load_published("published_fbp.tif");
    struct image plastic = load_published("published_segmentation.tif");
    ck_assert_int_eq(image_count(&got), image_count(&fbp));
    double sum = 0, count = 0;
    for (int64_t i = 0; i < image_count(&got); i++)
        if (plastic.values[i] > 0)
            sum += got.values[i], count++;
    printf("discs: correlation %.4f, plastic %.5f/mm\n", correlation(&got, &fbp), sum / count);
    fflush(stdout);
    ck_assert_double_ge(correlation(&got, &fbp), 0.985);
    ck_assert_double_eq_tol(sum / count / 0.0327, 1, 0.03);
    image_free(&got);
    image_free(&fbp);
    image_free(&plastic);
}
END_TEST

START_TEST(total_variation_recovers_the_discs_from_every_16th_view)
{
    shell(0,
          "ln -s \"$SARTRE_SCANS\"/discs/* . && grep -v '^#' angles.txt | sed -n '1~16p' >few.txt");
    struct image sinogram = load_published("sinogram.tif");
    sinogram.rows = divide_up(sinogram.rows, 16);
    for (int view = 1; view < sinogram.rows; view++)
        memcpy(image_row(&sinogram, 0, view), image_row(&sinogram, 0, 16 * view),
               (size_t)sinogram.columns * sizeof(float));
    save_tiff("few.tif", &sinogram);
    shell(0, "sartre reconstruct few.tif --angles few.txt " DISCS
             " --tv auto --iterations 50 -o got.tif");
    struct image got = load_tiff("got.tif"), fbp = load_published("published_fbp.tif");
    printf("discs, 46 views: correlation %.4f\n", correlation(&got, &fbp));
    fflush(stdout);
    ck_assert_double_ge(correlation(&got, &fbp), 0.985);
    image_free(&sinogram);
    image_free(&got);
    image_free(&fbp);
}
END_TEST

START_TEST(the_tooth_keeps_its_mass)
{
    struct image got =
        reconstruct_scan("tooth", "projections.tif --flats flats.tif --darks darks.tif");
    ck_assert(got.columns == 640 && got.rows == 640 && got.pages == 2);
    double sum = 0;
    for (int i = 0; i < 640 * 640; i++)
        sum += got.values[i];
    printf("tooth: the first slice sums to %.1f\n", sum);
    fflush(stdout);
    ck_assert_double_eq_tol(sum / 289.4, 1, 0.03);
    image_free(&got);
}
END_TEST

/* The mean of a slice between two distances from the tube's axis. */
static double ring_mean(const struct image *volume, int slice, double inner, double outer)
{
    double sum = 0, count = 0;
    for (int row = 0; row < volume->rows; row++)
        for (int column = 0; column < volume->columns; column++) {
            const double distance = hypot(row - 75.5, column - 78);
            if (distance >= inner && distance < outer)
                sum += image_row(volume, slice, row)[column], count++;
        }
    return sum / count;
}

/* This scan has no published values: it must show air, a glass wall, and a thin dense wire. */
START_TEST(the_fuse_shows_its_tube_and_wire)
{
    struct image got = reconstruct_scan("fuse", FUSE);
    for (int slice = 180; slice <= 200; slice += 10) {
        const struct image page = {got.columns, got.rows, 1, image_row(&got, slice, 0)};
        const double wall = ring_mean(&got, slice, 11, 14), wire = image_statistics(&page).high;
        int wire_area = 0;
        for (int64_t i = 0; i < image_count(&page); i++)
            wire_area += page.values[i] > (wall + wire) / 2;
        printf("fuse: slice %d has a wall of %.2f/mm and a wire of %.2f/mm\n", slice, wall, wire);
        BELOW(ring_mean(&got, slice, 20, 40), 0.05 * wall);
        BELOW(ring_mean(&got, slice, 7, 9), 0.8 * wall);
        ck_assert(wire > 2 * wall && wire_area < 30);
    }
    fflush(stdout);
    image_free(&got);
}
END_TEST

START_TEST(the_fuse_keeps_its_tube_when_stripes_are_removed)
{
    struct image before = reconstruct_scan("fuse", FUSE " --algorithm fbp --rows 176:204");
    shell(0, "rm *");
    struct image after =
        reconstruct_scan("fuse", FUSE " --algorithm fbp --rows 176:204 --remove-stripes");
    for (int slice = 0; slice < before.pages; slice++)
        ck_assert_double_eq_tol(
            ring_mean(&after, slice, 11, 14) / ring_mean(&before, slice, 11, 14), 1, 0.02);
    image_free(&after);
    image_free(&before);
}
END_TEST

/* The RMS of the medians along half circles about the middle, less their trend with the radius. */
static double ring_strength(const struct image *slice)
{
    enum { FIRST = 8, RADII = 322, POINTS = 360, TREND_REACH = 30 };
    double squares = 0;
    for (int half = 0; half < 2; half++) {
        float medians[RADII], points[POINTS];
        for (int r = 0; r < RADII; r++) {
            for (int i = 0; i < POINTS; i++) {
                const double angle = M_PI * (half + (double)i / POINTS);
                const int row = (int)(slice->rows / 2.0 + (FIRST + r) * sin(angle));
                const int column = (int)(slice->columns / 2.0 + (FIRST + r) * cos(angle));
                points[i] = image_row(slice, 0, row)[column];
            }
            medians[r] = order_median(points, POINTS);
        }
        for (int r = 0; r < RADII; r++) {
            const struct span nearby = {r - TREND_REACH, r + TREND_REACH + 1};
            squares += pow(medians[r] - order_median_in(medians, RADII, nearby), 2);
        }
    }
    return sqrt(squares / (2 * RADII));
}

START_TEST(the_dendrites_lose_their_soft_rings)
{
    struct image before = reconstruct_scan("dendrites", DENDRITES);
    shell(0, "rm *");
    struct image after = reconstruct_scan("dendrites", DENDRITES " --remove-stripes");
    const double left = ring_strength(&after) / ring_strength(&before);
    printf("dendrites: %.2f of the rings is left\n", left);
    fflush(stdout);
    BELOW(left, 0.3);
    image_free(&after);
    image_free(&before);
}
END_TEST

#define FAN "--beam fan --sod 410.66 --sdd 553.74 --pixel 0.2"
#define CONE "--white auto --beam cone --sod 70 --sdd 112 --pixel 0.088"

/* Each with its angles, and then without them. */
START_TEST(the_geometry_is_found)
{
    static const struct {
        const char *name, *arguments;
        double center, tolerance;
        const char *range;
    } scans[] = {
        {"tooth", "projections.tif --flats flats.tif --darks darks.tif", 295.75, 0.5, "0 to 180"},
        {"discs", "sinogram.tif " FAN, 279.4, 0.5, "0 to 360"},
        {"fuse", "projections.tif " CONE, 76.2, 0.5, "they are negated"},
        {"rods", "sinogram.tif --white auto", 244.9, 0.5, "360 degrees, with a view at both ends"},
        {"dendrites", "sinogram.tif", 627.75, 1, "0 to 180 degrees, the end excluded"},
    };
    const int i = _i / 2;
    const char *said =
        shell(0, "ln -s \"$SARTRE_SCANS\"/%s/* . && sartre info %s %s --report r.json",
              scans[i].name, scans[i].arguments, _i % 2 ? "" : "--angles angles.txt");
    ck_assert_msg(scans[i].tolerance == 1 || !strstr(said, "warning"), "%s", said);
    ck_assert_msg(_i % 2 ? strstr(said, scans[i].range) != NULL : !strstr(said, "negated"), "%s",
                  said);
    printf("%s: centre %g\n", scans[i].name, report_number("r.json", "center"));
    fflush(stdout);
    ck_assert_double_eq_tol(report_number("r.json", "center"), scans[i].center, scans[i].tolerance);
}
END_TEST

START_TEST(the_tooth_is_the_same_from_hdf5)
{
    struct image got =
        reconstruct_scan("tooth", "projections.tif --flats flats.tif --darks darks.tif");
    shell(0, "sartre reconstruct tooth.h5 -o tooth.tif");
    ck_assert_double_eq(file_error("tooth.tif", "got.tif"), 0);
    image_free(&got);
}
END_TEST

Suite *scans_suite(void)
{
    Suite *suite;
    TCase *tests = new_case(&suite, "scans");
    tcase_set_timeout(tests, 1200);
    tcase_add_test(tests, discs_match_the_published_fbp);
    tcase_add_test(tests, total_variation_recovers_the_discs_from_every_16th_view);
    tcase_add_loop_test(tests, the_geometry_is_found, 0, 10);
    tcase_add_test(tests, the_tooth_is_the_same_from_hdf5);
    tcase_add_test(tests, the_tooth_keeps_its_mass);
    tcase_add_test(tests, the_fuse_shows_its_tube_and_wire);
    tcase_add_test(tests, the_fuse_keeps_its_tube_when_stripes_are_removed);
    tcase_add_test(tests, the_dendrites_lose_their_soft_rings);
    return suite;
}
