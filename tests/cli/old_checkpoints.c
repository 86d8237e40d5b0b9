/* Checkpoints of format 1, as version 0.1.0 wrote them. */
#include "tests/cli/shell.h"
#include "tests/suites.h"

#define SHARED "--layout projections --direction given --extend 1 --kernels portable "
#define ORBIT "--sod 30 --sdd 60 --pixel 2 --range 0:360 --center 4.5 "
#define CONE "sartre reconstruct cone.tif " SHARED "--beam cone " ORBIT
#define FAN "sartre reconstruct fan.tif " SHARED "--beam fan " ORBIT
#define PARALLEL "sartre reconstruct parallel.tif " SHARED "--pixel 1 --range 0:180 --center 2.5 "
#define METHOD "--subsets 4 --relax 0.8 --tv 0.002 "
#define STANDING_STILL "--iterations 1 --relax 1e-9 "

static void copy_fixtures(void)
{
    shell(0, "cp -r \"$(dirname \"$(command -v run-tests)\")\"/fixtures/format1/* .");
}

START_TEST(it_resumes_when_its_settings_are_stated_and_is_saved_anew)
{
    const char *job = FAN METHOD "--momentum on --checkpoint fan --resume --force -o v.tif";
    expect_words(shell(0, "%s --iterations 4", job), "after iteration 3");
    expect_words(shell(0, "%s --iterations 6", job), "after iteration 4");
    BELOW(file_error("v.tif", "fan-six.tif"), 1e-5);
}
END_TEST

/* Version 0.1.0 discretised cones in another way, so its later iterations are not today's. */
START_TEST(a_cone_resumes_from_the_volume_that_was_saved)
{
    const char *job = CONE METHOD "--momentum on --checkpoint whole --resume --force";
    shell(0, CONE STANDING_STILL "--init whole/checkpoint.sartre -o saved.tif");
    expect_words(shell(0, "%s --iterations 3 -o v.tif", job), "after iteration 3");
    BELOW(file_error("v.tif", "saved.tif"), 1e-5);
    expect_words(shell(0, "%s --iterations 6 -o v.tif", job), "after iteration 3");
    BELOW(file_error("v.tif", "six.tif"), file_error("saved.tif", "six.tif"));
}
END_TEST

START_TEST(it_resumes_with_the_defaults_that_made_it)
{
    expect_words(shell(0, FAN "--checkpoint plain --resume -o v.tif"), "after iteration 3");
    BELOW(file_error("v.tif", "plain.tif"), 1e-5);
}
END_TEST

START_TEST(with_other_settings_it_can_be_the_start)
{
    shell(0, FAN METHOD "--momentum on --iterations 3 -o three.tif");
    expect_words(shell(2, FAN "--checkpoint fan --resume -o v.tif"), "--init");
    shell(0, FAN STANDING_STILL "--init fan/checkpoint.sartre -o v.tif");
    BELOW(file_error("v.tif", "three.tif"), 1e-5);
    expect_words(shell(2, FAN "--size 8 --init fan/checkpoint.sartre -o x.tif"), "another grid");
}
END_TEST

START_TEST(its_chunks_resume)
{
    expect_words(shell(0, PARALLEL METHOD "--iterations 2 --checkpoint chunks --resume -o v.tif"),
                 "checkpoint-18-24.sartre, after iteration 2");
    BELOW(file_error("v.tif", "two.tif"), 1e-5);
}
END_TEST

START_TEST(its_chunks_can_be_the_start_and_the_missing_ones_are_zeros)
{
    if (_i == 2)
        shell(0, "rm chunks/checkpoint-0-6.sartre");
    shell(0, PARALLEL STANDING_STILL "--init %s -o v.tif",
          _i ? "chunks" : "chunks/checkpoint-18-24.sartre");
    struct image got = load_tiff("v.tif"), expected = load_tiff("two.tif");
    for (int slice = 0; slice < expected.pages; slice++)
        if ((slice / 6 != 0 || _i == 2) && slice / 6 != 3)
            memset(image_row(&expected, slice, 0), 0, sizeof(float[6][6]));
    BELOW(relative_error(&got, &expected), 1e-5);
    image_free(&got);
    image_free(&expected);
}
END_TEST

Suite *old_checkpoints_suite(void)
{
    Suite *suite;
    TCase *tests = new_case(&suite, "old_checkpoints");
    tcase_add_checked_fixture(tests, copy_fixtures, NULL);
    tcase_add_test(tests, it_resumes_when_its_settings_are_stated_and_is_saved_anew);
    tcase_add_test(tests, a_cone_resumes_from_the_volume_that_was_saved);
    tcase_add_test(tests, it_resumes_with_the_defaults_that_made_it);
    tcase_add_test(tests, with_other_settings_it_can_be_the_start);
    tcase_add_test(tests, its_chunks_resume);
    tcase_add_loop_test(tests, its_chunks_can_be_the_start_and_the_missing_ones_are_zeros, 0, 3);
    return suite;
}
