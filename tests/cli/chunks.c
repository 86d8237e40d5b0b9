/* Parallel and fan scans under --host-memory. The oracle is the same command with no cap. */
#include "tests/cli/shell.h"
#include "tests/suites.h"

#define PHANTOM "sartre phantom --quiet --phantom foam --size 24x24x60 --views 20 --photons 1e5"
#define JOB "sartre reconstruct p.tif --layout projections --kernels portable"
#define FAN "--beam fan --sod 80 --sdd 160 --pixel 2"

static const struct {
    const char *beam, *options;
} jobs[] = {
    {"", "--iterations 2 --bits 16 --window 0:0.02"},
    {FAN, "--algorithm sirt --iterations 4 --init fbp"},
    {"", "--algorithm art --iterations 1 --init truth.tif --rows 0:60"},
    {FAN, "--algorithm fbp --rows 3:58"},
    {"", "--iterations 2 --size 24x24x120"}, /* no row sees the first and the last chunk */
    {"", "--iterations 2 --bin 2 --size 10x10x24"},
    {FAN, "--iterations 2 --bin 2 --rows 0:59"}, /* a row is left over */
    {"", "--iterations 2 --voxel 2 --rows 0:57"},
};

START_TEST(chunks_give_the_volume_and_the_record_of_one_piece)
{
    const char *beam = jobs[_i].beam, *options = jobs[_i].options;
    shell(0, PHANTOM " %s --projections p.tif -o truth.tif", beam);
    shell(0, JOB " %s %s -o a.tif --report a.json --preview a.png", beam, options);
    const char *said = shell(0, JOB " %s %s %s -o b.tif --report b.json --preview b.png", beam,
                             options, cap_for("a.json", 0.45));
    ck_assert_msg(!strstr(said, "overlap"), "%s", said);
    ck_assert_double_eq(report_number("a.json", "chunks"), 1);
    ck_assert_double_gt(report_number("b.json", "chunks"), 2);
    struct image whole, chunked;
    OK(read_pages("a.tif", 0, &whole));
    OK(read_pages("b.tif", 0, &chunked));
    BELOW(relative_error(&chunked, &whole), 1e-5);
    image_free(&whole);
    image_free(&chunked);
    shell(0, "cmp a.png b.png");
    ck_assert_double_eq(report_number("b.json", "iterations"),
                        report_number("a.json", "iterations"));
    if (report_number("a.json", "iterations") > 0)
        ck_assert_double_eq_tol(report_number("b.json", "iterations/0/residual"),
                                report_number("a.json", "iterations/0/residual"), 1e-5);
}
END_TEST

START_TEST(total_variation_leaves_no_seam)
{
    shell(0, PHANTOM " --size 24x24x120 --projections p.tif");
    shell(0, JOB " --tv auto --iterations 5 -o a.tif --report a.json");
    shell(0, JOB " --tv auto --iterations 5 %s -o b.tif --report b.json", cap_for("a.json", 0.5));
    ck_assert_double_gt(report_number("b.json", "chunks"), 2);
    BELOW(file_error("b.tif", "a.tif"), 1e-5);
}
END_TEST

/* The counts of p.tif's line integrals, as sinograms, and flats that differ in every pixel. */
static void save_counts(void)
{
    struct image views = load_tiff("p.tif"), sinograms, flats;
    OK(image_create(&sinograms, views.columns, views.pages, views.rows, ERROR));
    OK(image_create(&flats, views.columns, views.rows, 3, ERROR));
    random_fill(&flats, 1, 990, 1010);
    for (int view = 0; view < views.pages; view++)
        for (int row = 0; row < views.rows; row++)
            for (int column = 0; column < views.columns; column++)
                image_row(&sinograms, row, view)[column] =
                    1000 * expf(-image_row(&views, view, row)[column]);
    image_row(&sinograms, 70, 5)[3] = 0;
    save_styled("s.tif", &sinograms, (struct tiff_style){.compression = COMPRESSION_LZW});
    save_tiff("flats.tif", &flats);
    image_free(&views);
    image_free(&sinograms);
    image_free(&flats);
}

START_TEST(sinograms_are_corrected_and_examined_the_same_in_little_room)
{
    const char *options = _i ? "--white auto --remove-spots --air-columns 0:2 --center auto"
                             : "--flats flats.tif --remove-stripes --paganin 100 --energy 20 "
                               "--distance 50 --pixel 0.02";
    shell(0, PHANTOM " --size 24x24x300 --projections p.tif");
    save_counts();
    const char *job = "sartre reconstruct s.tif --layout sinograms --iterations 1 --size 16";
    shell(0, "%s %s -o a.tif --report a.json", job, options);
    shell(0, "%s %s %s -o b.tif --report b.json", job, options, cap_for("a.json", 0.55));
    ck_assert_double_gt(report_number("b.json", "chunks"), 1);
    ck_assert_double_eq(report_number("b.json", "dropped_rays"), 1);
    ck_assert_double_eq(report_number("b.json", "solved_size/0"),
                        report_number("a.json", "solved_size/0"));
    BELOW(file_error("b.tif", "a.tif"), 1e-5);
}
END_TEST

START_TEST(a_killed_run_goes_on_from_its_chunk_whatever_the_cap_is_then)
{
    shell(0, PHANTOM " --projections p.tif");
    shell(0, JOB " --iterations 40 -o a.tif --report a.json");
    const char *cap = cap_for("a.json", 0.45);
    const char *job = JOB " --iterations 40 --checkpoint c --checkpoint-every 1 -o b.tif";
    shell(0,
          "%s %s & until test $(ls c | grep -c 'sartre$') -gt 1; do sleep 0.01; done; "
          "kill -KILL $!; wait; rm -f b.tif",
          job, cap);
    expect_words(shell(2, "%s %s", job, cap), "add --resume");
    expect_words(shell(2, "%s --resume --relax 0.3", job), "another job");
    expect_words(shell(2, "%s --resume --rows 0:4", job), "another job");
    expect_words(shell(0, "%s --resume --report b.json", job), "after iteration 40");
    ck_assert_double_gt(report_number("b.json", "chunks"), 2);
    BELOW(file_error("b.tif", "a.tif"), 1e-5);
    shell(0, JOB " --iterations 40 %s -o unbroken.tif && cmp b.tif unbroken.tif", cap);

    shell(0, "touch c/checkpoint-0-1.sartre.mine && %s --force --iterations 1", job);
    ck_assert_int_eq(count_entries("c"), 2);
    shell(0, "%s --force --resume --iterations 2 --report b.json --host-memory 1G", job);
    ck_assert_double_eq(report_number("b.json", "chunks"), 1);
}
END_TEST

START_TEST(a_refused_run_leaves_the_checkpoints_and_says_what_they_need)
{
    shell(0, PHANTOM " --projections p.tif");
    shell(0, JOB " --iterations 1 -o a.tif --report a.json");
    const char *job = JOB " --iterations 2 --checkpoint c --force -o b.tif --report b.json";
    shell(0, "%s %s && cp -r c before", job, cap_for("a.json", 0.7));
    const double height = report_number("b.json", "chunk_slices");
    expect_words(shell(2, "%s %s --extend 300", job, cap_for("a.json", 0.7)), "host memory");
    expect_words(shell(2, "%s --exchange gsm --gsm-capacity 1 --devices 0,0", job), "GSM");
    expect_words(shell(2, "%s %s --resume", job, cap_for("a.json", 0.3)), "as it was saved");
    shell(0, "diff -r c before && test $(ls c | wc -l) = 2 && rm c/checkpoint-0-*");
    expect_words(shell(0, "%s %s --resume", job, cap_for("a.json", 0.7)), "after iteration 2");
    ck_assert_double_eq(report_number("b.json", "chunk_slices"), height);
}
END_TEST

START_TEST(an_interrupt_ends_a_later_chunk_at_its_next_iteration)
{
    shell(0, PHANTOM " --projections p.tif");
    shell(0, JOB " --iterations 1 -o a.tif --report a.json");
    const char *said = shell(1,
                             JOB " --iterations 500 --checkpoint c -o b.tif %s & "
                                 "until ls .sartre-*/whole; do sleep 0.01; done 2>/dev/null; "
                                 "flock -n c true && echo unlocked; kill $!; wait $!",
                             cap_for("a.json", 0.45));
    expect_words(said, "--resume goes on from whatever is saved in c");
    ck_assert(!strstr(said, "unlocked") && !strstr(said, "after iteration 500"));
    shell(0, "test ! -e b.tif");
}
END_TEST

#ifdef HAVE_MPI
/* Linux counts what a process has read, and a shell inherits that from its children. */
START_TEST(ranks_share_the_reading_of_sinograms)
{
    enum { COLUMNS = 256, VIEWS = 128, ROWS = 600 };
    struct image sinograms;
    OK(image_create(&sinograms, COLUMNS, VIEWS, ROWS, ERROR));
    random_fill(&sinograms, 1, 1, 1.1);
    save_tiff("s.tif", &sinograms);
    const char *job = "sartre reconstruct s.tif --layout sinograms --values attenuation --voxel 8 "
                      "--iterations 1 --remove-stripes";
    shell(0, "%s -o a.tif", job);
    const char *counts = shell(0,
                               MPIRUN "-n 3 sh -c '%s --quiet -o b.tif && sed -n \"s/rchar: //p\" "
                                      "/proc/$$/io' | sort -n | tail -n 1",
                               job);
    BELOW(strtod(counts, NULL), 0.8 * 4 * (double)image_count(&sinograms));
    BELOW(file_error("b.tif", "a.tif"), 1e-5);
    image_free(&sinograms);
}
END_TEST

START_TEST(ranks_share_each_chunk)
{
    shell(0, PHANTOM " --projections p.tif");
    shell(0, JOB " --iterations 2 -o a.tif --report a.json --preview a.png");
    shell(0,
          MPIRUN "-n 2 " JOB " --iterations 2 %s -o b.tif --report b.json --preview b.png "
                 "--checkpoint c",
          cap_for("a.json", 0.25));
    ck_assert_double_gt(report_number("b.json", "chunks"), 1);
    BELOW(file_error("b.tif", "a.tif"), 1e-5);
    shell(0, "cmp a.png b.png");
}
END_TEST
#endif

/* No ray of these files has a value, which shows only in their pixels. */
START_TEST(what_cannot_fit_is_refused_before_a_pixel_is_read)
{
    struct image views;
    OK(image_create(&views, 24, 60, 20, ERROR));
    random_fill(&views, 1, NAN, NAN);
    save_tiff("p.tif", &views);
    image_free(&views);
    expect_words(shell(2, JOB " -o a.tif"), "no ray has a usable value");
    expect_words(shell(2, JOB " -o a.tif --host-memory 10K"), "raise --host-memory");
    expect_words(shell(2, JOB " -o a.tif --device-memory 1K"), "raise --device-memory");
    expect_words(shell(2, JOB " -o a.tif --host-memory 1M --bits 16"), "--window");
    expect_words(shell(2, JOB " -o a.tif --host-memory 100K --beam cone --sod 200 --sdd 400"),
                 "even in chunks");
    ck_assert_int_eq(count_entries("."), 1);
}
END_TEST

START_TEST(the_memory_that_a_refusal_asks_for_suffices)
{
    const char *job = "p.tif --views 72 --beam cone --sod 72 --sdd 144 --pixel 2";
    shell(0, "sartre phantom --size 48x48x160 --detector 48x48 --projections %s", job);
    const char *more = (const char *[]){"", "--algorithm fbp", "--bin 2", "--rows 5:40"}[_i];
    const int checks = _i < 2 ? 1 : 2; /* the second is for margins, which the pixels decide */
    double mebibytes = 1;
    for (int check = 0; check <= checks; check++) {
        const char *needs = strstr(shell(check < checks ? 2 : 0,
                                         "sartre reconstruct %s %s -o a.tif --host-memory %.1fM",
                                         job, more, mebibytes),
                                   "needs ");
        mebibytes = needs ? strtod(needs + strlen("needs "), NULL) : 0;
    }
}
END_TEST

/* On a tilted detector, the filtered rows need more than the iteration does. */
START_TEST(the_plan_allows_for_a_start_by_fbp)
{
    const char *job = "p.tif --beam cone --sod 96 --sdd 192 --pixel 2 --views 45 --tilt 3";
    shell(0, "sartre phantom --size 32 --projections %s", job);
    const char *needs =
        strstr(shell(0, "sartre info %s --init zero --kernels portable --device-memory 1K", job),
               "the job needs ");
    ck_assert_ptr_nonnull(needs);
    char cap[64];
    snprintf(cap, sizeof cap, "--kernels portable --device-memory %.0fK",
             strtod(needs + strlen("the job needs "), NULL) + 2);
    ck_assert_ptr_null(
        strstr(shell(0, "sartre info %s %s --init zero", job, cap), "the job needs"));
    expect_words(shell(0, "sartre info %s %s", job, cap), "--init zero");
}
END_TEST

START_TEST(ten_times_the_rows_stay_under_the_cap)
{
    const char *job = "sartre reconstruct p.tif --algorithm sirt --iterations 1 --layout "
                      "projections --host-memory 400M --force -o v/ --report r.json";
    for (int rows = 64; rows <= 640; rows *= 10) {
        shell(0, "sartre phantom --size 256x256x%d --views 4 --force --projections p.tif", rows);
        shell(0, "%s && %s", job, job); /* the first may have to compile */
        BELOW(report_number("r.json", "host_peak_bytes"), 400 << 20);
    }
    ck_assert_double_gt(report_number("r.json", "chunks"), 2);
}
END_TEST

/* Apart from the rest, since a sanitizer's own memory would hide the program's. */
Suite *host_peak_suite(void)
{
    Suite *suite;
    tcase_add_test(new_case(&suite, "host_peak"), ten_times_the_rows_stay_under_the_cap);
    return suite;
}

Suite *chunks_suite(void)
{
    Suite *suite;
    TCase *tests = new_case(&suite, "chunks");
    tcase_add_loop_test(tests, chunks_give_the_volume_and_the_record_of_one_piece, 0, COUNT(jobs));
    tcase_add_test(tests, total_variation_leaves_no_seam);
    tcase_add_loop_test(tests, sinograms_are_corrected_and_examined_the_same_in_little_room, 0, 2);
    tcase_add_test(tests, a_killed_run_goes_on_from_its_chunk_whatever_the_cap_is_then);
    tcase_add_test(tests, a_refused_run_leaves_the_checkpoints_and_says_what_they_need);
    tcase_add_test(tests, an_interrupt_ends_a_later_chunk_at_its_next_iteration);
    tcase_add_test(tests, the_plan_allows_for_a_start_by_fbp);
    tcase_add_loop_test(tests, the_memory_that_a_refusal_asks_for_suffices, 0, 4);
    tcase_add_test(tests, what_cannot_fit_is_refused_before_a_pixel_is_read);
#ifdef HAVE_MPI
    tcase_add_test(tests, ranks_share_each_chunk);
    tcase_add_test(tests, ranks_share_the_reading_of_sinograms);
#endif
    return suite;
}
