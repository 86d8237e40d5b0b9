/* No output costs the user another file, or any of its own values unsaid. */
#include "tests/cli/shell.h"
#include "tests/suites.h"

#include <stdio.h>

#define STATED " --layout projections --range 0:180 --center 7.5 --pixel 1 --algorithm fbp "
#define RUN "sartre reconstruct" STATED

static void make_scan(void)
{
    shell(0, "sartre phantom --size 16x16x6 --views 12 --projections v/ && "
             "sartre phantom --size 16x16x6 --views 12 --projections p.tif");
}

static const struct {
    const char *output, *appears, *other, *kept, *check;
} intruders[] = {
    {"o.tif", "echo other >o.tif", "o.tif", "/o.new.tif", "cmp o.new.tif right.tif"},
    {"o.tif", "mkdir o.tif; echo other >o.tif/x", "o.tif/x", "/o.new.tif",
     "cmp o.new.tif right.tif"},
    {"o.tif", "echo other >r.json", "r.json", "/r.new.json",
     "cmp o.tif right.tif && grep -q grid r.new.json"},
    {"f/", "mkdir f; echo other >f/slice_0099.tif", "f/slice_0099.tif", "/f/new",
     "diff -r f/new right"},
    {"f/", "echo other >f", "f", "/f.new", "diff -r f.new right"},
};

static int intrude(void *line, const sartre_progress *progress)
{
    if (progress->stage == SARTRE_STARTED)
        shell(0, "%s", (const char *)line);
    return 0;
}

START_TEST(what_appears_during_the_run_stays_and_so_does_the_result)
{
    make_scan();
    shell(0, RUN "p.tif -o right.tif && " RUN "p.tif -o right/");
    const char *settings[][2] = {{"input", "p.tif"},   {"layout", "projections"},
                                 {"range", "0:180"},   {"center", "7.5"},
                                 {"pixel", "1"},       {"algorithm", "fbp"},
                                 {"report", "r.json"}, {"output", intruders[_i].output}};
    sartre_job *job = sartre_create();
    for (int i = 0; i < COUNT(settings); i++)
        ck_assert_int_eq(sartre_set(job, settings[i][0], settings[i][1]), SARTRE_OK);
    sartre_on_progress(job, intrude, (void *)intruders[_i].appears);
    ck_assert_int_eq(sartre_reconstruct_files(job), SARTRE_FAILED);
    expect_words(sartre_error(job), intruders[_i].kept);
    sartre_destroy(job);
    shell(0, "test $(cat %s) = other && %s && test -z \"$(find . -name '.*sartre*')\"",
          intruders[_i].other, intruders[_i].check);
}
END_TEST

#define TWICE "two outputs"
#define REREAD "would be read"

static const struct {
    const char *prepare, *line, *words;
} harms[] = {
    {"ln -s p.tif l.tif", RUN "l.tif -o p.tif", "an input"},
    {"ln p.tif l.tif", RUN "p.tif -o l.tif", "an input"},
    {"mkdir f; ln -s ../p.tif f/slice_0009.tif", RUN "p.tif -o f/", "an input"},
    {"echo 'bin = 1' >j.ini; ln -s j.ini l", RUN "p.tif -o o.tif --config l --trace j.ini",
     "an input"},
    {"mkdir c; echo 'bin = 1' >c/checkpoint.sartre.part",
     RUN "p.tif -o o.tif --checkpoint c --config c/checkpoint.sartre.part", "an input"},
    {"true", RUN "p.tif -o f/ --report f/slice_0002.tif", TWICE},
    {"true", RUN "p.tif -o o.tif --report v/../o.tif", TWICE},
    {"ln -s . here", RUN "p.tif -o o.tif --preview here/o.tif", TWICE},
    {"ln -s o.tif r.json", RUN "p.tif -o o.tif --report r.json", TWICE},
    {"ln -s f/slice_0001.tif r.json", RUN "p.tif -o f/ --report r.json", TWICE},
    {"touch o.tif; ln o.tif r.json", RUN "p.tif -o o.tif --report r.json", TWICE},
    {"true", "sartre phantom --size 8 -o x.tif --projections x.tif/", TWICE},
    {"true", "sartre metrics p.tif p.tif --csv m --report ./m", TWICE},
    {"mkdir c", RUN "p.tif -o o.tif --checkpoint c --report c/checkpoint.sartre", "--checkpoint"},
    {"mkdir c", RUN "p.tif -o o.tif --checkpoint ./c/ --trace c/checkpoint-0-3.sartre.part",
     "--checkpoint"},
    {"true", RUN "p.tif -o o.tif --checkpoint o.tif", "--checkpoint"},
    {"true", RUN "v -o v/", REREAD},
    {"ln -s v w", RUN "v/ -o w", REREAD},
    {"true", RUN "'v/*.tif' -o v/", REREAD},
    {"true", RUN "v/*.tif -o v/", REREAD},
    {"true", RUN "'v/*.tif' -o v/volume.tif", REREAD},
    {"true", RUN "'*/*_000?.tif' -o new/", REREAD},
    {"true", RUN "'v/*' -o v/slices/", REREAD},
    {"true", RUN "'v/*' -o o.tif --report v/r.json", REREAD},
    {"true", RUN "v -o v/view_0012.tif", REREAD},
    {"true", RUN "v/view_*.tif -o v/view_99.tif", REREAD},
    {"mkdir one; cp p.tif one", RUN "one -o one/volume.tif", REREAD},
    {"mkdir flats; cp v/view_0000.tif flats", RUN "v --flats flats -o flats/", REREAD},
    {"sartre phantom --size 8 -o t/", "sartre project t -o t/", REREAD},
};

#define LISTING "find . -printf '%%p %%y\\n' -type f -exec cksum {} + | sort"

START_TEST(an_output_that_would_harm_is_refused_even_with_force)
{
    make_scan();
    for (int i = 0; i < COUNT(harms); i++) {
        shell(0,
              "rm -rf case && mkdir case && cp -r v p.tif case && cd case && %s && " LISTING
              " >../before",
              harms[i].prepare);
        expect_words(shell(2, "cd case && %s --force", harms[i].line), harms[i].words);
        shell(0, "cd case && " LISTING " | diff - ../before");
    }
}
END_TEST

START_TEST(a_link_to_nowhere_is_not_replaced_without_force)
{
    expect_words(shell(2, "ln -s nowhere t.tif && sartre phantom --size 8 -o t.tif"), "--force");
    shell(0, "test -L t.tif");
}
END_TEST

START_TEST(outputs_beside_the_views_are_fine_where_they_are_not_read)
{
    static const char *const lines[] = {
        "v -o v/volume.tif --report v/r.json --preview v/view_0012.png",
        "v -o v/slices/",
        "'v/view_*.tif' -o v/",
        "v/view_*.tif -o v/volume2.tif",
        "p.tif -o ./",
        "p.tif -o p2.tif",
        "p.tif -o c/ --checkpoint c --report c/checkpoint.json"};
    make_scan();
    shell(0, RUN "p.tif -o right.tif");
    for (int i = 0; i < COUNT(lines); i++)
        shell(0, RUN "%s && " RUN "%s --force", lines[i], lines[i]);
    shell(0,
          "for got in v/volume.tif v/slices 'v/slice_*.tif' v/volume2.tif 'slice_*.tif' p2.tif c; "
          "do sartre metrics \"$got\" right.tif --max-error 1e-9 || exit; done");
}
END_TEST

START_TEST(replacing_says_how_many_slices_went_and_keeps_the_folder)
{
    shell(0, "sartre phantom --size 8x8x5 -o f/ && chmod 750 f && touch f/notes");
    expect_words(shell(0, "cd f && sartre phantom --size 8x8x2 -o ./ --force && test -f notes"),
                 "in place of 5 old slices");
    shell(0, "test $(stat -c %%a f) = 750");
    ck_assert(count_entries("f") == 3 && count_entries(".") == 1);
}
END_TEST

static const char *const ways[][2] = {
    {"", "-o o.tif"},
    {"", "-o f/"},
    {"", "-o o.tif --host-memory 1M"},
#ifdef HAVE_MPI
    {MPIRUN "-n 2", "-o o.tif"},
#endif
};

START_TEST(clipping_to_16_bits_is_counted)
{
    shell(0, "sartre phantom --size 16x16x200 --views 12 --projections p.tif");
    shell(0, "%s " RUN "p.tif -o floats.tif", ways[_i][0]);
    struct image floats = load_tiff("floats.tif");
    int below = 0, above = 0;
    for (int64_t i = 0; i < image_count(&floats); i++) {
        below += floats.values[i] < 0;
        above += floats.values[i] > 0.25;
    }
    image_free(&floats);
    ck_assert(below > 0 && above > 0);
    char words[64];
    snprintf(words, sizeof words, "%d below and %d above", below, above);
    expect_words(shell(0, "%s " RUN "p.tif %s --bits 16 --window 0:0.25 --quiet --report r.json",
                       ways[_i][0], ways[_i][1]),
                 words);
    ck_assert_double_eq(report_number("r.json", "clipped_voxels"), below + above);
    ck_assert_int_eq(report_number("r.json", "chunks") > 1, _i == 2);
}
END_TEST

START_TEST(what_fits_16_bits_is_not_said_to_be_clipped)
{
    static const char *const options[] = {"--bits 16", "--window 0:0.1",
                                          "--bits 16 --window 0:0.1 --min 0 --max 0.1"};
    make_scan();
    ck_assert_str_eq(shell(0, RUN "p.tif %s -o o.tif --report r.json --quiet", options[_i]), "");
    ck_assert_double_eq(report_number("r.json", "clipped_voxels"), 0);
}
END_TEST

Suite *outputs_suite(void)
{
    Suite *suite;
    TCase *tests = new_case(&suite, "outputs");
    tcase_add_loop_test(tests, what_appears_during_the_run_stays_and_so_does_the_result, 0,
                        COUNT(intruders));
    tcase_add_test(tests, an_output_that_would_harm_is_refused_even_with_force);
    tcase_add_test(tests, a_link_to_nowhere_is_not_replaced_without_force);
    tcase_add_test(tests, outputs_beside_the_views_are_fine_where_they_are_not_read);
    tcase_add_test(tests, replacing_says_how_many_slices_went_and_keeps_the_folder);
    tcase_add_loop_test(tests, clipping_to_16_bits_is_counted, 0, COUNT(ways));
    tcase_add_loop_test(tests, what_fits_16_bits_is_not_said_to_be_clipped, 0, 3);
    return suite;
}
