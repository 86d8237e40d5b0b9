/* Runs under mpirun. */
#include "recon/job/outputs.h"
#include "tests/cli/shell.h"
#include "tests/suites.h"

#include <sched.h>
#include <unistd.h>

#define SCAN "--beam cone --sod 60 --sdd 120 --pixel 2 --views 24"
#define JOB "sartre reconstruct p.tif " SCAN " --kernels portable"

static void make_scan(void)
{
    shell(0, "sartre phantom --size 20 " SCAN " --projections p.tif");
}

/* These runs stop at their missing input, after the launcher has been checked. */
START_TEST(a_task_that_runs_alone_says_so)
{
    const char *said = shell(2, "SLURM_NTASKS=4 SLURM_STEP_NUM_TASKS=4 " JOB " -o v.tif");
    expect_words(said, "one of 4 tasks");
    expect_words(said, "srun --mpi");
    ck_assert_ptr_null(strstr(shell(2, "SLURM_NTASKS=4 " JOB " -o v.tif"), "warning"));
    said = shell(2, "SLURM_STEP_NUM_TASKS=4 OMPI_COMM_WORLD_SIZE=1 " JOB " -o v.tif");
    ck_assert_ptr_null(strstr(said, "alone"));
}
END_TEST

START_TEST(a_rank_on_one_core_says_so)
{
    const int cpu = sched_getcpu();
    const char *said = shell(2, "PMI_SIZE=1 taskset -c %d " JOB " -o v.tif", cpu);
    ck_assert_int_eq(strstr(said, "bound to one core") != NULL, sysconf(_SC_NPROCESSORS_ONLN) > 1);
    ck_assert_ptr_null(strstr(shell(2, "taskset -c %d " JOB " -o v.tif", cpu), "warning"));
}
END_TEST

START_TEST(only_neighbours_on_several_machines_take_turns_with_a_file)
{
    const struct {
        const char *path;
        int node_others, width, turns;
    } cases[] = {{"v.tif", 7, 20, 1},
                 {"v.tif", 3, 512, 2},
                 {"v.tif", 3, 20, 0},
                 {"v/", 3, 20, 1},
                 {"v.zarr", 7, 512, 0}};
    for (int i = 0; i < COUNT(cases); i++) {
        struct outputs outputs = {.ranks = {.others = 7, .node_others = cases[i].node_others}};
        output_name(&outputs.files[OUT_VOLUME], cases[i].path, "slice_", false);
        const struct grid grid = {cases[i].width, cases[i].width, 8, 1, 1};
        ck_assert_int_eq(outputs_turns(&outputs, &grid), cases[i].turns);
    }
}
END_TEST

#ifdef HAVE_MPI

static const char *const methods[] = {
    "--momentum on --tv 0.002 --init fbp --iterations 4", "--algorithm art --iterations 1",
    "--algorithm fbp --size 20x20x2", /* one rank is idle */
};

START_TEST(three_ranks_agree_with_one)
{
    make_scan();
    shell(0, JOB " %s -o one.tif --report one.json", methods[_i]);
    const char *said = shell(
        0, MPIRUN "-n 3 " JOB " %s -o three.tif --report r.json --preview three.png", methods[_i]);
    ck_assert_ptr_null(strstr(strstr(said, "scan    cone") + 1, "scan    cone"));
    BELOW(file_error("three.tif", "one.tif"), 1e-5);
    ck_assert_double_eq(report_number("r.json", "devices"), 3);
    ck_assert_double_gt(report_number("r.json", "devices/1/peak_bytes"), 0);
    ck_assert_double_eq(report_number("r.json", "exchange/bytes"),
                        report_number("r.json", "iterations") *
                            report_number("r.json", "exchange/planned_bytes_an_iteration"));
    ck_assert_int_eq(count_entries("."), 6);
}
END_TEST

START_TEST(ranks_write_a_folder_and_hand_a_checkpoint_on)
{
    make_scan();
    shell(0, JOB " --iterations 6 -o one/ --preview one.png");
    const char *saving =
        "--checkpoint c --checkpoint-every 2 --resume --force -o some/ --preview some.png";
    shell(0, MPIRUN "-n 3 " JOB " --iterations 2 %s", saving);
    expect_words(shell(0, JOB " --iterations 4 %s", saving), "after iteration 2");
    expect_words(shell(0, MPIRUN "-n 2 " JOB " --iterations 6 %s", saving), "after iteration 4");
    shell(0, "sartre metrics some/ one/ --max-error 1e-5");
    ck_assert_int_eq(count_entries("some"), 20);
    shell(0, "test $(($(wc -c <some.png) * 100 / $(wc -c <one.png))) -ge 99");
}
END_TEST

START_TEST(one_rank_that_fails_or_dies_ends_them_all)
{
    make_scan();
    const char *said = shell(2, MPIRUN "-n 2 " JOB " --subsets 99 -o v.tif");
    ck_assert_ptr_null(
        strstr(strstr(said, "more than the 24 views") + 1, "more than the 24 views"));
    expect_words(shell(2, MPIRUN "-n 1 " JOB " -o a.tif : -n 1 " JOB " -o b.tif"),
                 "different jobs");
    expect_words(shell(2, MPIRUN "-n 2 " JOB " -o p.tif"), "is an input too");
    shell(0, MPIRUN
          "-n 1 " JOB
          " --iterations 1000000 -o v.tif --checkpoint c --checkpoint-every 1 : -n 1 sh -c '" JOB
          " --iterations 1000000 -o v.tif --checkpoint c --checkpoint-every 1 & "
          "until test -f c/checkpoint.sartre; do sleep 0.05; done; kill -KILL $!; wait $!'; case "
          "$? in 0 | 124) exit 1 ;; esac");
    shell(0, "test ! -e v.tif && " JOB
             " --iterations 1000000 --tolerance 0.9 -o v.tif --checkpoint c --resume");
}
END_TEST

#else

START_TEST(a_launcher_is_refused)
{
    expect_words(shell(2, "PMI_RANK=0 " JOB " -o v.tif"), "without MPI");
}
END_TEST

#endif

Suite *ranks_suite(void)
{
    Suite *suite;
    TCase *tests = new_case(&suite, "ranks");
    tcase_add_test(tests, a_task_that_runs_alone_says_so);
    tcase_add_test(tests, a_rank_on_one_core_says_so);
    tcase_add_test(tests, only_neighbours_on_several_machines_take_turns_with_a_file);
#ifdef HAVE_MPI
    tcase_add_loop_test(tests, three_ranks_agree_with_one, 0, COUNT(methods));
    tcase_add_test(tests, ranks_write_a_folder_and_hand_a_checkpoint_on);
    tcase_add_test(tests, one_rank_that_fails_or_dies_ends_them_all);
#else
    tcase_add_test(tests, a_launcher_is_refused);
#endif
    return suite;
}
