/* --metal, on rods whose rays are worked out from their chords. The right volume is that of the
 * same body with no rods. */
#include "data/prep/metal/census.h"
#include "data/prep/metal/trace.h"
#include "tests/cli/shell.h"
#include "tests/data/correcting.h"
#include "tests/data/discs.h"
#include "tests/suites.h"

enum { WIDTH = 64, VIEWS = 96 };

/* A ring of bone round soft matter with a hole. Plain interpolation would streak from their edges.
 */
static const struct disc head[] = {
    {0, 0, 29, 0.05}, {0, 0, 26, -0.03}, {0, 13, 6, -0.02}, {.radius = 0}};
static const struct disc rods[] = {{-12, -3, 2.5, 0.8}, {11, -3, 2.5, 0.8}, {.radius = 0}};

static const char *const beams[] = {"--pixel 1", "--beam fan --sod 192 --sdd 384 --pixel 2",
                                    "--beam cone --sod 192 --sdd 384 --pixel 2"};

/* Writes body.tif, and rods.tif, in which only the rods harden the beam. Returns their options. */
static const char *save_scans(enum beam beam, int rows)
{
    static char words[160];
    struct geometry geometry = discs_geometry(beam, (struct image){WIDTH, rows, VIEWS, NULL}, 0);
    struct image scan = discs_scan(head, &geometry), metal = discs_scan(rods, &geometry);
    save_tiff("body.tif", &scan);
    for (int64_t i = 0; i < image_count(&scan); i++)
        scan.values[i] += (float)two_energies(metal.values[i]);
    save_tiff("rods.tif", &scan);
    image_free(&scan);
    image_free(&metal);
    geometry_free(&geometry);
    snprintf(words, sizeof words, "%s --layout projections --center 31.5 --range 0:%d", beams[beam],
             beam == BEAM_PARALLEL ? 180 : 360);
    return words;
}

struct outcome {
    double streaks; /* the RMS difference from right.tif, in the soft matter away from the rods */
    double metal;   /* the mean in the rods' middles */
};

static struct outcome outcome_of(const char *path)
{
    struct image got = load_tiff(path), right = load_tiff("right.tif");
    double squares = 0, soft = 0, sum = 0, cores = 0;
    for (int64_t i = 0; i < image_count(&got); i++) {
        const int column = (int)(i % WIDTH), row = (int)(i / WIDTH % WIDTH);
        const double x = column - 31.5, y = 31.5 - row;
        const double gap =
            fmin(hypot(x - rods[0].x, y - rods[0].y), hypot(x - rods[1].x, y - rods[1].y));
        if (gap > 4.5 && hypot(x, y) < 24)
            squares += pow(got.values[i] - right.values[i], 2), soft++;
        if (gap < 1.7)
            sum += got.values[i], cores++;
    }
    image_free(&got);
    image_free(&right);
    return (struct outcome){sqrt(squares / soft), sum / cores};
}

/* A fan goes by the default algorithm, and a cone by FDK. */
START_TEST(most_of_the_streaks_go_and_the_metal_stays)
{
    const char *scan = save_scans((enum beam)_i, _i == BEAM_CONE ? 4 : 1),
               *method = _i == BEAM_CONE ? "--algorithm fbp" : "";
    shell(0,
          "r='sartre reconstruct %s %s' && $r body.tif -o right.tif && $r rods.tif -o plain.tif && "
          "$r rods.tif --metal auto -o mended.tif --report r.json && grep -q '\"metal\": \"0[.]' "
          "r.json",
          scan, method);
    const struct outcome plain = outcome_of("plain.tif"), mended = outcome_of("mended.tif");
    BELOW(mended.streaks, 0.3 * plain.streaks);
    ck_assert_double_gt(plain.metal, 0.4);
    ck_assert_double_eq_tol(mended.metal / plain.metal, 1, 0.1);
    ck_assert_double_gt(report_number("r.json", "metal_voxels"), 2 * M_PI * 2.5 * 2.5);
}
END_TEST

/* The rods' edges stand far above this noise, but those of the body do not. */
START_TEST(the_default_smooths_as_if_there_were_no_metal)
{
    const char *scan = save_scans(BEAM_FAN, 1), *paths[] = {"body.tif", "rods.tif"};
    for (int file = 0; file < COUNT(paths); file++) {
        struct image rays = load_tiff(paths[file]);
        struct dice dice = {3};
        for (int64_t i = 0; i < image_count(&rays); i++)
            rays.values[i] += (float)(0.25 * random_normal(&dice));
        save_tiff(paths[file], &rays);
        image_free(&rays);
    }
    shell(0,
          "sartre info body.tif %s --report body.json && "
          "sartre reconstruct rods.tif %s --metal auto -o mended.tif --report rods.json",
          scan, scan);
    const double cutoff = report_number("body.json", "cutoff");
    BELOW(cutoff, 0.85);
    ck_assert_double_eq_tol(report_number("rods.json", "cutoff"), cutoff, 0.11);
}
END_TEST

/* The rods harden the beam, but the body does not, and so needs no curve. */
START_TEST(a_scan_without_metal_is_unchanged_and_metal_is_not_taken_for_cupping)
{
    char job[256];
    snprintf(job, sizeof job, "%s --algorithm fbp", save_scans(BEAM_PARALLEL, 1));
    expect_words(
        shell(0, "r='sartre reconstruct body.tif %s' && $r -o a.tif && $r --metal auto -o b.tif",
              job),
        "found no metal");
    ck_assert(file_error("b.tif", "a.tif") == 0);
    expect_words(shell(0, "sartre info rods.tif %s --hardening auto", job), "fitted --hardening");
    expect_words(shell(0, "sartre info rods.tif %s --hardening auto --metal auto", job),
                 "no clear beam hardening");
    expect_words(shell(2, "sartre info rods.tif --metal -1"), "positive attenuation");
}
END_TEST

START_TEST(noise_is_not_metal_and_a_low_threshold_is_refused)
{
    struct image slice = blank(64, 64, 1);
    struct dice dice = {3};
    for (int i = 0; i < 64 * 64; i++)
        slice.values[i] = (float)(1 + 3 * random_normal(&dice));
    image_row(&slice, 0, 20)[30] = 200;
    struct metal_voxels voxels = {.threshold = 4};
    const struct page_writer writer = metal_voxels_writer(&voxels);
    OK(writer_take(&writer, &slice, ERROR));
    ck_assert_int_ge(voxels.count, 5);
    for (int i = 0; i < voxels.count; i++)
        ck_assert_int_le(abs(voxels.list[i].x - 30) + abs(voxels.list[i].y - 20), 3);
    random_fill(&slice, 1, 5, 5.1);
    REFUSED(writer_take(&writer, &slice, ERROR), "give a higher value");
    free(voxels.list);
    image_free(&slice);
}
END_TEST

/* A pixel whose ray passes within 0.87 voxels of a voxel's middle overlaps its shadow. */
START_TEST(the_trace_is_the_shadow_of_the_voxels)
{
    struct geometry geometry = discs_geometry((enum beam)_i, (struct image){24, 12, 7, NULL}, 1.5);
    const struct grid grid = {20, 20, 12, 1, 1};
    struct metal_voxel list[27];
    for (int i = 0; i < COUNT(list); i++)
        list[i] = (struct metal_voxel){13 + i % 3, 4 + i / 3 % 3, 7 + i / 9, 1};
    struct metal_trace trace = {0};
    OK(metal_trace_create(&trace, &(struct metal_voxels){.list = list, COUNT(list)}, &geometry,
                          &grid, ERROR));
    int wrong = 0, marked = 0;
    for (int view = 0; view < geometry.view_count; view++)
        for (int row = 0; row < geometry.rows; row++) {
            bool marks[24] = {0};
            metal_trace_mark(&trace, view, (struct span){row, row + 1}, marks);
            for (int column = 0; column < geometry.columns; column++) {
                const struct ray ray = geometry_ray(&geometry, view, column, row);
                double miss = INFINITY;
                for (int i = 0; i < COUNT(list); i++) {
                    const vec3 offset = vec3_sub(
                        (vec3){list[i].x - 9.5, 9.5 - list[i].y, list[i].z - 5.5}, ray.origin);
                    miss = fmin(miss, vec3_length(vec3_cross(offset, ray.direction)) /
                                          vec3_length(ray.direction));
                }
                wrong += marks[column] ? miss > 1.7 : miss < 0.87;
                marked += marks[column];
            }
        }
    ck_assert_int_eq(wrong, 0);
    ck_assert_int_ge(marked, INT64_C(9) * geometry.view_count);
    metal_trace_free(&trace);
    geometry_free(&geometry);
}
END_TEST

START_TEST(the_threshold_passes_a_skull_and_stops_metal)
{
    /* The radius and value of a dense core, in matter of 1 with a radius of 50. */
    const struct {
        double radius, value;
        bool is_metal;
    } cores[] = {{16, 6, false}, {5, 3, false}, {5, 6, true}, {16, 12, true}};
    struct image slice = blank(128, 128, 1);
    struct dice dice = {3};
    for (int y = 0; y < 128; y++)
        for (int x = 0; x < 128; x++) {
            const double radius = hypot(x - 64, y - 64);
            image_row(&slice, 0, y)[x] =
                (float)((radius < cores[_i].radius ? cores[_i].value : radius < 50) +
                        0.1 * random_normal(&dice));
        }
    struct census census = {0};
    const struct page_writer writer = census_writer(&census);
    OK(writer_take(&writer, &slice, ERROR));
    const double threshold = census_threshold(&census);
    ck_assert_double_eq_tol(census_level(&census, threshold), 1, 0.03);
    ck_assert(cores[_i].is_metal ? threshold < 0.8 * cores[_i].value
                                 : threshold > 1.2 * cores[_i].value);
    image_free(&slice);
}
END_TEST

START_TEST(metal_is_pasted_into_the_middle_of_its_grid)
{
    struct metal_voxel list[] = {
        {2, 1, 0, 9}, {0, 1, 1, 9}, {1, 1, 1, 0.5F}, {2, 1, 1, 7}, {1, 2, 2, 3}};
    const struct metal_voxels voxels = {.list = list, COUNT(list), .shape = {4, 4, 4, NULL}};
    struct image got = {0};
    const struct page_writer keeper = writer_into(&got);
    const struct page_writer writer =
        metal_pasting_writer(&(struct metal_pasting){&voxels, {1, 1}, 5, &keeper});
    OK(writer_take(&writer, &(struct image){2, 2, 2, (float[]){1, 1, 1, 1, 1, 1, 1, 1}}, ERROR));
    ck_assert(
        largest_difference(&got, &(struct image){2, 2, 2, (float[]){1, 5, 1, 1, 1, 1, 3, 1}}) == 0);
    image_free(&got);
}
END_TEST

Suite *metal_suite(void)
{
    Suite *suite;
    TCase *tests = new_case(&suite, "metal");
    tcase_add_loop_test(tests, most_of_the_streaks_go_and_the_metal_stays, BEAM_FAN, BEAM_CONE + 1);
    tcase_add_test(tests, the_default_smooths_as_if_there_were_no_metal);
    tcase_add_test(tests, a_scan_without_metal_is_unchanged_and_metal_is_not_taken_for_cupping);
    tcase_add_test(tests, noise_is_not_metal_and_a_low_threshold_is_refused);
    tcase_add_loop_test(tests, the_trace_is_the_shadow_of_the_voxels, 0, 3);
    tcase_add_loop_test(tests, the_threshold_passes_a_skull_and_stops_metal, 0, 4);
    tcase_add_test(tests, metal_is_pasted_into_the_middle_of_its_grid);
    return suite;
}
