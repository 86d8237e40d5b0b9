/* Scans whose rays cross several slices, under --host-memory. The oracle is the same command with
 * no cap. The object is taller than the detector, so that the ends have margins. */
#include "tests/cli/shell.h"
#include "tests/suites.h"

#include <stdio.h>

#define PHANTOM                                                                                    \
    "sartre phantom --quiet --phantom textured --size 22x22x300 --photons 1e5 --projections "      \
    "p.tif "
#define JOB "sartre reconstruct p.tif --layout projections --kernels portable --force "
#define CONE "--beam cone --sod 300 --sdd 600 --pixel 2 --views 24"
#define VECTORS "--beam cone --vectors v.txt"

/* The cone of CONE, with this rise in each of its turns, and the detector leaning to the source. */
static void save_vectors(int turns, double rise, double lean)
{
    FILE *file = fopen("v.txt", "w");
    for (int i = 0; i < 24 * turns; i++) {
        const double c = cos(i * 15 * DEGREE), s = sin(i * 15 * DEGREE);
        const double z = rise * (i / 24.0 - turns / 2.0), forward = 2 * sin(lean * DEGREE);
        fprintf(file, "%f %f %f  %f %f %f  %f %f 0  %f %f %f\n", 300 * s, -300 * c, z, -300 * s,
                300 * c, z, 2 * c, 2 * s, forward * s, -forward * c, 2 * cos(lean * DEGREE));
    }
    fclose(file);
}

/* The largest relative error of any one slice. */
static double worst_slice(const char *path, const char *reference)
{
    struct image found = load_tiff(path), wanted = load_tiff(reference);
    ck_assert_int_eq(found.pages, wanted.pages);
    double worst = 0;
    for (int z = 0; z < found.pages; z++) {
        const struct image a = {found.columns, found.rows, 1, image_row(&found, z, 0)};
        const struct image b = {wanted.columns, wanted.rows, 1, image_row(&wanted, z, 0)};
        worst = fmax(worst, relative_error(&a, &b));
    }
    image_free(&found);
    image_free(&wanted);
    return worst;
}

static const struct {
    const char *scan, *options;
    bool is_helix;
    double limit;
} jobs[] = {
    {CONE " --tilt 3", "--algorithm fbp", false, 1e-6},
    {VECTORS, "--algorithm fbp", false, 1e-6},
    {CONE " --tilt 3", "", false, 2e-3},
    {"--tilt 2 --views 24", "--init zero --rows 10:230", false, 2e-3},
    {CONE, "--algorithm fista --ray-weights counts --iterations 2", false, 2e-3},
    {VECTORS, "--iterations 2", true, 2e-3},
};

START_TEST(every_slice_is_that_of_one_piece)
{
    const char *scan = jobs[_i].scan, *options = jobs[_i].options;
    const bool is_helix = jobs[_i].is_helix;
    save_vectors(is_helix ? 14 : 1, is_helix ? 16 : 0, is_helix ? 0 : 6);
    shell(0, PHANTOM "%s --detector 24x%d", scan, is_helix ? 24 : 240);
    shell(0, JOB "%s %s -o a.tif --report a.json", scan, options);
    const char *cap = cap_for("a.json", 0.5);
    shell(0, JOB "%s %s %s -o b.tif --report b.json", scan, options, cap);
    ck_assert_double_eq(report_number("a.json", "chunks"), 1);
    ck_assert_double_gt(report_number("b.json", "chunks"), 2);
    BELOW(report_number("b.json", "host_planned_bytes"),
          0.5 * report_number("a.json", "host_planned_bytes"));
    BELOW(worst_slice("b.tif", "a.tif"), jobs[_i].limit);
}
END_TEST

START_TEST(checkpoints_of_chunks_resume_and_start_a_run_with_their_margins)
{
    shell(0, PHANTOM CONE " --detector 24x240");
    shell(0, JOB CONE " --iterations 1 --checkpoint whole -o a.tif --report a.json");
    ck_assert_double_gt(report_number("a.json", "solved_size/2"), 240);
    const char *cap = cap_for("a.json", 0.5);
    shell(0, JOB CONE " --iterations 1 --checkpoint c -o b.tif %s", cap);
    shell(0, JOB CONE " --iterations 1 --init whole -o a.tif");
    shell(0, JOB CONE " --iterations 1 --init c -o b.tif %s", cap);
    BELOW(worst_slice("b.tif", "a.tif"), 2e-3);

    expect_words(shell(0, JOB CONE " --iterations 2 --checkpoint c --resume -o b.tif"),
                 "after iteration 1");
    shell(0, JOB CONE " --iterations 2 -o a.tif %s && cmp a.tif b.tif", cap);
}
END_TEST

/* Chunks would change iterations with momentum, but not FBP. */
START_TEST(only_fbp_prefers_chunks_to_streaming)
{
    const char *job = "sartre info p.tif --layout projections --force --report r.json " CONE;
    shell(0, PHANTOM CONE " --detector 24x240");
    for (int iterates = 0; iterates < 2; iterates++) {
        const char *algorithm = iterates ? "os-sart --momentum on" : "fbp";
        shell(0, "%s --algorithm %s", job, algorithm);
        shell(0, "%s --algorithm %s --device-memory %.0f", job, algorithm,
              0.6 * report_number("r.json", "devices/0/planned_bytes"));
        ck_assert_int_eq(report_number("r.json", "chunks") == 1, iterates);
        ck_assert(iterates || report_number("r.json", "chunk_slices") == 128); /* whole tiles */
    }
}
END_TEST

#ifdef HAVE_MPI
START_TEST(ranks_share_each_chunk)
{
    shell(0, PHANTOM CONE " --detector 24x240");
    shell(0, JOB CONE " --iterations 1 -o a.tif --report a.json");
    shell(0, MPIRUN "-n 2 " JOB CONE " --iterations 1 %s -o b.tif --report b.json",
          cap_for("a.json", 0.35));
    ck_assert_double_gt(report_number("b.json", "chunks"), 1);
    BELOW(worst_slice("b.tif", "a.tif"), 2e-3);
}
END_TEST
#endif

Suite *cone_chunks_suite(void)
{
    Suite *suite;
    TCase *tests = new_case(&suite, "cone_chunks");
    tcase_add_loop_test(tests, every_slice_is_that_of_one_piece, 0, COUNT(jobs));
    tcase_add_test(tests, checkpoints_of_chunks_resume_and_start_a_run_with_their_margins);
    tcase_add_test(tests, only_fbp_prefers_chunks_to_streaming);
#ifdef HAVE_MPI
    tcase_add_test(tests, ranks_share_each_chunk);
#endif
    return suite;
}
