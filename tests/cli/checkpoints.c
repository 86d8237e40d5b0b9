#include "tests/cli/shell.h"
#include "tests/suites.h"

#define SCAN "--beam cone --sod 60 --sdd 120 --pixel 2 --views 24"
#define JOB "reconstruct p.tif " SCAN " --kernels portable --momentum on --tv 0.002 --init fbp"

static void make_scan(int iterations)
{
    shell(0, "sartre phantom --size 20 " SCAN " --projections p.tif");
    shell(0, "sartre " JOB " --iterations %d -o plain.tif --report plain.json", iterations);
}

/* One device for each slab, by the index of the default one. */
#define THREE                                                                                      \
    "--devices $(sartre devices | awk '$2 == \"yes\" { print $1 \",\" $1 \",\" $1; exit }')"

START_TEST(a_run_goes_on_bit_for_bit_or_on_other_devices)
{
    make_scan(7);
    expect_words(shell(0, "sartre " JOB " --iterations 4 --checkpoint c --resume -o a.tif"),
                 "afresh");
    shell(0, "cp -r c copy");
    expect_words(shell(2, "flock c sartre " JOB " --checkpoint c --resume -o x.tif"), "in use");
    expect_words(shell(0, "sartre " JOB
                          " --iterations 7 --checkpoint copy --resume -o b.tif --report b.json"),
                 "after iteration 4");
    shell(0, "cmp b.tif plain.tif");
    ck_assert_double_eq(report_number("b.json", "iterations/2/residual"),
                        report_number("plain.json", "iterations/2/residual"));
    shell(0, "sartre " JOB
             " --iterations 6 --checkpoint c --checkpoint-every 1 --resume -o c.tif " THREE);
    shell(0, "sartre " JOB " --iterations 7 --checkpoint c --resume -o d.tif --device-memory 320K");
    BELOW(file_error("d.tif", "plain.tif"), 1e-5);
}
END_TEST

START_TEST(a_run_that_had_converged_goes_on_to_a_tighter_tolerance)
{
    shell(0, "sartre phantom --size 20 " SCAN " --projections p.tif");
    shell(0, "sartre " JOB " --tolerance 0.02 -o plain.tif --report plain.json");
    shell(0, "sartre " JOB " --tolerance 0.5 --checkpoint c -o a.tif --report a.json");
    ck_assert_double_lt(report_number("a.json", "iterations"),
                        report_number("plain.json", "iterations"));
    shell(0, "sartre " JOB
             " --tolerance 0.02 --checkpoint c --resume -o b.tif && cmp b.tif plain.tif");
}
END_TEST

/* A later version with other defaults is played by a run whose record of what was stated is edited:
 * it then looks as if --subsets 3 and --center 9.25 had been its own choice. */
START_TEST(a_run_resumes_with_the_settings_that_it_found)
{
    const char *job = "sartre reconstruct p.tif " SCAN " --kernels portable --tv auto";
    shell(0, "sartre phantom --size 20 " SCAN " --projections p.tif");
    shell(0, "%s --subsets 3 --center 9.25 --iterations 4 -o plain.tif", job);
    shell(0, "%s --subsets 3 --center 9.25 --iterations 2 --checkpoint c -o a.tif", job);
    struct checkpoint_file saved = {.path = "c/checkpoint.sartre"}, edited = saved;
    OK(checkpoint_open(&saved, ERROR));
    json_t *stated = json_object_get(json_object_get(saved.header, "settings"), "stated");
    ck_assert(json_object_del(stated, "subsets") == 0 && json_object_del(stated, "center") == 0);
    OK(checkpoint_begin(&edited, saved.shape, json_incref(saved.header), saved.data_bytes, ERROR));
    const struct section slices = {.floats = (int64_t)saved.shape.columns * saved.shape.rows};
    float page[4096];
    ck_assert_int_le(slices.floats, COUNT(page));
    for (int i = 0; section_after(slices, i).offset < saved.data_bytes; i++) {
        OK(checkpoint_get(&saved, slices, i, page, ERROR));
        OK(checkpoint_put(&edited, slices, i, page, ERROR));
    }
    OK(checkpoint_commit(&edited, true, ERROR));
    checkpoint_close(&saved);
    checkpoint_close(&edited);
    expect_words(shell(0, "%s --iterations 4 --checkpoint c --resume -o b.tif", job),
                 "after iteration 2");
    ck_assert_double_eq(file_error("b.tif", "plain.tif"), 0);
}
END_TEST

/* What a scan's file states is not taken from the checkpoint. */
START_TEST(a_scan_whose_header_or_size_has_changed_is_another_job)
{
    const char *job =
        "sartre reconstruct s.xtekct --checkpoint c --resume --force -o v.tif --report r.json";
    shell(0, "sartre phantom --size 20 " SCAN " --projections views/ && cd views && n=0 && "
             "for f in *.tif; do n=$((n + 1)); mv $f ../s_$(printf %%04d $n).tif; done");
    write_text("s.xtekct",
               "[XTekCT]\nName=s\nSrcToObject=60\nSrcToDetector=120\nDetectorPixelsX=20\n"
               "DetectorPixelsY=20\nDetectorPixelSizeX=2\nDetectorPixelSizeY=2\n"
               "Projections=24\nInitialAngle=0\nAngularStep=15\nWhiteLevel=60000\n");
    shell(0, "%s --values attenuation --iterations 1", job);
    expect_words(shell(0, "%s --values attenuation --iterations 2", job), "after iteration 1");
    ck_assert_double_eq(report_number("r.json", "center_found"), 9.5);
    shell(0, "sed -i s/SrcToObject=60/SrcToObject=50/ s.xtekct");
    expect_words(shell(2, "%s --values attenuation --iterations 3", job), "another job");

    job = "--layout projections --angle-unit rad --checkpoint d --resume --force -o v.tif";
    shell(0, "for n in 6 8; do sartre phantom --size 20x20x$n --projections $n.tif; done");
    shell(0, "sartre reconstruct 6.tif %s", job);
    expect_words(shell(0, "sartre reconstruct 6.tif %s", job), "resuming");
    expect_words(shell(2, "sartre reconstruct 8.tif %s", job), "another job");
}
END_TEST

/* The margins are part of the start, so that one more iteration is what the first run would do. */
START_TEST(a_checkpoint_can_be_the_start_of_another_job)
{
    const char *job = "sartre reconstruct p.tif " SCAN " --kernels portable --relax 0.7 --extend 3";
    shell(0, "sartre phantom --size 20 " SCAN " --projections p.tif");
    shell(0, "%s --iterations 3 -o plain.tif && %s --iterations 2 --checkpoint c -o a.tif", job,
          job);
    shell(0, "cp c/checkpoint.sartre kept && %s --iterations 1 --init kept -o b.tif", job);
    ck_assert_double_eq(file_error("b.tif", "plain.tif"), 0);
    expect_words(shell(2, "%s --init c --checkpoint c --force -o x.tif", job), "is an input too");
    shell(2, "%s --init c --report c/checkpoint.sartre --force -o x.tif", job);
    shell(0, "cmp kept c/checkpoint.sartre");
    expect_words(shell(2, "%s --init c --size 18 -o x.tif", job), "another grid");
}
END_TEST

/* Most of such a run is spent in saving, so most kills fall there. Each run is killed soon after it
 * has done an iteration, and is far from its end. */
START_TEST(a_killed_run_loses_nothing)
{
    shell(0, "sartre phantom --size 20 " SCAN " --projections p.tif");
    shell(0, "for delay in 0.05 0 0.003 0.01 0.017 0.023 0.031 0.04; do : >log; sartre " JOB
             " --iterations 1000000 --checkpoint c --checkpoint-every 1 --resume -o v.tif 2>log & "
             "until test -e c/checkpoint.sartre && grep -q ^iteration log || ! kill -0 $!; do "
             "sleep 0.01; done; sleep $delay; kill -KILL $!; wait $!; "
             "test $? = 137 || { cat log; exit 1; }; done; grep -q resuming log");
    const char *said = shell(2, "sartre " JOB " --iterations 1 --checkpoint c --resume -o v.tif");
    expect_words(said, "already at iteration ");
    const int total =
        5 + (int)strtol(strstr(said, "at iteration ") + strlen("at iteration "), NULL, 10);
    shell(0, "sartre " JOB " --iterations %d -o plain.tif", total);
    expect_words(shell(0,
                       "sartre " JOB " --iterations %d --checkpoint c --resume -o v.tif && "
                       "cmp v.tif plain.tif",
                       total),
                 "resuming");
}
END_TEST

START_TEST(an_interrupt_saves_and_stops)
{
    shell(0, "sartre phantom --size 20 " SCAN " --projections p.tif");
    expect_words(
        shell(1,
              "timeout 200 sartre " JOB " --iterations 1000000 --checkpoint c -o v.tif 2>log & "
              "until grep -q 'iteration 1/' log; do sleep 0.05; done; kill -%s $!; wait $!; "
              "status=$?; cat log; exit $status",
              _i ? "INT" : "TERM"),
        "--resume");
    shell(0, "test -f c/checkpoint.sartre -a ! -e v.tif -a ! -e c/checkpoint.sartre.part");
}
END_TEST

static const struct {
    const char *damage, *options, *words;
} mismatches[] = {
    {"true", "--resume --center 9", "other geometry"},
    {"true", "--resume --size 18", "other grid"},
    {"true", "--resume --relax 0.5", "other algorithm settings"},
    {"true", "--resume --hardening 1,1e-6", "other data"},
    {"true", "--resume --iterations 1", "already at iteration 2"},
    {"true", "", "add --resume"},
    {"truncate -s -1 $f", "--resume", "damaged"},
    {"truncate -s 0 $f", "--resume", "damaged"},
    {"printf x | dd of=$f bs=1 seek=25 conv=notrunc", "--resume", "damaged"},
    {"printf xyz | dd of=$f bs=1 seek=90 conv=notrunc", "--resume", "damaged"},
    {"printf xyz | dd of=$f bs=1 seek=150000 conv=notrunc", "--resume", "damaged"},
};

START_TEST(a_damaged_or_foreign_checkpoint_is_refused_and_left_alone)
{
    shell(0, "sartre phantom --size 20 " SCAN " --projections p.tif");
    shell(0, "sartre " JOB " --iterations 2 --checkpoint good --checkpoint-every 1 -o a.tif");
    for (int i = 0; i < COUNT(mismatches); i++) {
        shell(0, "rm -rf c && cp -r good c && f=c/checkpoint.sartre && %s && cp $f before",
              mismatches[i].damage);
        const char *said = shell(
            2, "sartre " JOB " --iterations 3 --checkpoint c --checkpoint-every 1 -o b.tif %s",
            mismatches[i].options);
        expect_words(said, mismatches[i].words);
        expect_words(said, "c/checkpoint.sartre");
        if (strcmp(mismatches[i].damage, "true") == 0 && mismatches[i].options[0])
            expect_words(said, "--init");
        shell(0, "cmp before c/checkpoint.sartre && test ! -e b.tif");
    }
}
END_TEST

/* The limit of 3 MB lets a volume of 1 MB and a driver's own files pass, but not the five such
 * arrays of its checkpoint. */
#define CRAMPED "sh -c 'ulimit -f 6000; exec \"$@\"' - "
#define LARGE_JOB "sartre " JOB " --size 64x64x64 --voxel 0.25 --extend none "

static const char *const launchers[] = {
    CRAMPED,
#ifdef HAVE_MPI
    "OMPI_MCA_btl=self,tcp " MPIRUN "-n 2 " CRAMPED,
#endif
};

START_TEST(a_full_disk_costs_neither_the_volume_nor_the_last_checkpoint)
{
    shell(0, "sartre phantom --size 20 " SCAN " --projections p.tif");
    shell(0, LARGE_JOB "--iterations 4 -o plain.tif");
    shell(0, LARGE_JOB "--iterations 2 --checkpoint c -o a.tif && cp -r c before");
    const char *said = shell(
        0, "%s " LARGE_JOB "--iterations 4 --checkpoint c --checkpoint-every 1 --resume -o b.tif",
        launchers[_i]);
    expect_words(said, "iteration 3 is not saved");
    expect_words(said, "File too large");
    ck_assert_ptr_null(strstr(said, "iteration 4 is not saved"));
    BELOW(file_error("b.tif", "plain.tif"), 1e-5);
    shell(0, "diff -r c before");
    expect_words(shell(2, LARGE_JOB "--checkpoint p.tif/c -o x.tif"), "cannot be written");
}
END_TEST

/* --force replaces the checkpoints of another job, but only by a whole one. */
START_TEST(checkpoints_of_chunks_stay_until_a_save_succeeds)
{
    shell(0, "sartre phantom --size 20 " SCAN " --projections p.tif");
    shell(0, "mkdir c && echo kept >c/checkpoint-0-4.sartre && cp -r c before");
    shell(0,
          CRAMPED LARGE_JOB " --iterations 2 --checkpoint c -o a.tif --force && diff -r c before");
    shell(0, LARGE_JOB "--iterations 2 --checkpoint c -o a.tif --force");
    ck_assert_str_eq(shell(0, "ls c"), "checkpoint.sartre\n");
}
END_TEST

Suite *checkpoints_suite(void)
{
    Suite *suite;
    TCase *tests = new_case(&suite, "checkpoints");
    tcase_add_test(tests, a_run_goes_on_bit_for_bit_or_on_other_devices);
    tcase_add_test(tests, a_run_that_had_converged_goes_on_to_a_tighter_tolerance);
    tcase_add_test(tests, a_run_resumes_with_the_settings_that_it_found);
    tcase_add_test(tests, a_checkpoint_can_be_the_start_of_another_job);
    tcase_add_test(tests, a_scan_whose_header_or_size_has_changed_is_another_job);
    tcase_add_test(tests, a_killed_run_loses_nothing);
    tcase_add_loop_test(tests, an_interrupt_saves_and_stops, 0, 2);
    tcase_add_test(tests, a_damaged_or_foreign_checkpoint_is_refused_and_left_alone);
    tcase_add_loop_test(tests, a_full_disk_costs_neither_the_volume_nor_the_last_checkpoint, 0,
                        COUNT(launchers));
    tcase_add_test(tests, checkpoints_of_chunks_stay_until_a_save_succeeds);
    return suite;
}
