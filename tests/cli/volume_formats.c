/* Every command that takes a TIFF volume takes the other formats too. The TIFF is the oracle. */
#include "tests/cli/shell.h"
#include "tests/suites.h"

#define PHANTOM "sartre phantom --quiet --phantom foam --size 24x24x60 --views 20 --photons 1e5"
#define JOB "sartre reconstruct p.tif --layout projections --kernels portable --iterations 2"
#define SAME " --max-error 1e-9"

static const char *const volumes[] = {
#ifdef HAVE_HDF5
    "v.h5",
#endif
#ifdef HAVE_BLOSC
    "v.zarr",
#endif
    NULL};

START_TEST(a_volume_is_written_in_any_way_and_read_by_every_command)
{
    const char *volume = volumes[_i];
    shell(0, PHANTOM " --projections p.tif && " JOB " -o v.tif --report r.json");
    shell(0, JOB " -o %s && sartre metrics %s v.tif" SAME, volume, volume);
    shell(0, "sartre reconstruct --config %s --kernels portable -o again-%s && diff -r %s again-%s",
          volume, volume, volume, volume);
    expect_words(shell(2, JOB " --init %s -o %s --force", volume, volume), "is an input too");
    for (int i = 0; i < 2; i++) { /* with --pixel, the values per pixel are converted */
        shell(0, JOB " --pixel 0.5 --init %s -o more%d.tif", i ? volume : "v.tif", i);
        shell(0, "sartre project %s --views 20 --kernels portable -o seen%d.tif",
              i ? volume : "v.tif", i);
    }
    shell(0, "sartre metrics more1.tif more0.tif" SAME " && cmp seen0.tif seen1.tif");

    const double cap = 0.45 * report_number("r.json", "host_planned_bytes");
    shell(0, JOB " --host-memory %.0f -o %s --force --report r.json", cap, volume);
    ck_assert_double_gt(report_number("r.json", "chunks"), 2);
    shell(0, "sartre metrics %s v.tif --max-error 1e-5", volume);
#ifdef HAVE_MPI
    shell(0, MPIRUN "-n 2 " JOB " --host-memory %.0f -o ranks-%s --report r.json --force", cap / 2,
          volume);
    ck_assert_double_gt(report_number("r.json", "chunks"), 1);
    shell(0, "sartre metrics ranks-%s v.tif --max-error 1e-5", volume);
#endif
    shell(0, PHANTOM " --projections p-%s && sartre metrics p-%s p.tif" SAME, volume, volume);
    shell(0,
          "sartre reconstruct p-%s --layout projections --kernels portable --iterations 2 -o w.tif "
          "&& "
          "sartre metrics w.tif v.tif" SAME,
          volume);
}
END_TEST

START_TEST(a_full_disk_leaves_the_old_volume)
{
    const char *volume = volumes[_i];
    shell(0, "sartre phantom --size 8 -o %s && cp -r %s old", volume, volume);
    for (int blocks = 0; blocks < 500; blocks = 2 * blocks + 1)
        expect_words(shell(1,
                           "trap '' XFSZ; ulimit -f %d; sartre phantom --phantom textured --size "
                           "128x128x40 --force -o %s",
                           blocks, volume),
                     "File too large");
    shell(0, "diff -r old %s", volume);
    ck_assert_int_eq(count_entries("."), 2);
}
END_TEST

Suite *volume_formats_suite(void)
{
    Suite *suite;
    TCase *tests = new_case(&suite, "volume_formats");
    tcase_add_loop_test(tests, a_volume_is_written_in_any_way_and_read_by_every_command, 0,
                        COUNT(volumes) - 1);
    tcase_add_loop_test(tests, a_full_disk_leaves_the_old_volume, 0, COUNT(volumes) - 1);
    return suite;
}
