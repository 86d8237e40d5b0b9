/* Faults of a scan that the default run mends. Each is judged against the scan without it. */
#include "data/phantom/noise.h"
#include "tests/cli/shell.h"
#include "tests/suites.h"

#include <stdio.h>

enum { COLUMNS = 64, ROWS = 4, VIEWS = 90, OPEN = 20000, DARK = 100 };

#define JOB "sartre reconstruct views.tif --flats flat.tif --darks dark.tif --force "

struct disc {
    double x, y, radius, attenuation;
};

static const struct disc SAMPLE[] = {
    {3, -2, 20, 0.008}, {9, 4, 5, 0.01}, {-6, -8, 3, 0.01}, {.radius = 0}};

static struct image views, flat, dark;

/* A half turn about column 33, in counts. */
static void expose(const struct disc *discs)
{
    OK(image_create(&views, COLUMNS, ROWS, VIEWS, ERROR));
    for (int64_t i = 0; i < image_count(&views); i++) {
        const int view = (int)(i / COLUMNS / ROWS);
        const double angle = view * M_PI / VIEWS;
        for (const struct disc *disc = discs; disc->radius > 0; disc++) {
            const double off =
                (int)(i % COLUMNS) - 33 - disc->x * cos(angle) - disc->y * sin(angle);
            views.values[i] +=
                (float)(2 * disc->attenuation * sqrt(fmax(pow(disc->radius, 2) - off * off, 0)));
        }
    }
    OK(noise_add(&views, OPEN, 1, ERROR));
    for (int64_t i = 0; i < image_count(&views); i++)
        views.values[i] = DARK + OPEN * expf(-views.values[i]);
    OK(image_create(&flat, COLUMNS, ROWS, 1, ERROR));
    OK(image_create(&dark, COLUMNS, ROWS, 1, ERROR));
    for (int i = 0; i < COLUMNS * ROWS; i++)
        flat.values[i] = DARK + OPEN, dark.values[i] = DARK;
}

static void save_scan(void)
{
    save_tiff("views.tif", &views);
    save_tiff("flat.tif", &flat);
    save_tiff("dark.tif", &dark);
}

static void expose_sample(void)
{
    expose(SAMPLE);
    save_scan();
    shell(0, JOB "--mend off -o sound.tif");
}

static void free_scan(void)
{
    image_free(&views);
    image_free(&flat);
    image_free(&dark);
}

/* With a detector's read noise. */
static void fill_views(struct span which, double level)
{
    struct image run = {COLUMNS, ROWS, span_count(which), image_row(&views, which.first, 0)};
    random_fill(&run, 2, level - 4, level + 4);
}

static void expect_mended(const char *words, double within)
{
    save_scan();
    expect_words(shell(0, JOB "-o mended.tif"), words);
    BELOW(file_error("mended.tif", "sound.tif"), within);
    shell(0, JOB "--mend off --range 0:180 --center 33 -o kept.tif");
    BELOW(2 * within, file_error("kept.tif", "sound.tif"));
}

START_TEST(a_sound_scan_stays_as_it_is)
{
    shell(0, JOB "-o mended.tif");
    ck_assert(file_error("mended.tif", "sound.tif") == 0);
}
END_TEST

START_TEST(views_that_outshine_the_flats_are_scaled_down)
{
    for (int64_t i = 0; i < image_count(&views); i++) {
        const int view = (int)(i / COLUMNS / ROWS);
        const float gain = _i ? 1 + 0.2F * (float)view / VIEWS : 1.05F;
        views.values[i] = DARK + gain * (views.values[i] - DARK);
    }
    expect_mended("brighter than the flats", 0.03);
}
END_TEST

START_TEST(a_beam_that_has_moved_sideways_is_not_taken_for_a_brighter_one)
{
    for (int64_t i = 0; i < image_count(&views); i++)
        views.values[i] *= 0.95F + 0.1F * (float)(i % COLUMNS) / COLUMNS;
    save_scan();
    ck_assert_ptr_null(strstr(shell(0, JOB "--range 0:180 --center 33 -o v.tif"), "brighter"));
}
END_TEST

/* Those at the ends are the half turn's only opposite views. */
START_TEST(dark_views_are_left_out)
{
    static const struct span runs[] = {{37, 38}, {0, 1}, {1, 2}, {89, 90}, {50, 52}};
    fill_views(runs[_i], DARK);
    expect_mended("blank view", 0.05);
}
END_TEST

START_TEST(open_beam_views_are_left_out_whichever_rows_are_read)
{
    fill_views((struct span){41, 43}, DARK + OPEN);
    expect_mended("view 42, view 43", 0.02);
    shell(0, JOB "--rows 3:4 -o last.tif");
    struct image all = load_tiff("mended.tif"), last = load_tiff("last.tif");
    BELOW(relative_error(&last, &(struct image){COLUMNS, COLUMNS, 1, image_row(&all, 3, 0)}), 1e-5);
    image_free(&all);
    image_free(&last);
}
END_TEST

START_TEST(open_beam_views_at_an_end_need_an_angle_each)
{
    fill_views(_i ? (struct span){VIEWS - 2, VIEWS} : (struct span){0, 2}, DARK + OPEN);
    save_scan();
    const char *words = _i ? "2 images at the end" : "2 images at the start";
    expect_words(shell(2, JOB "-o v.tif"), words);
    expect_words(shell(2, "sartre info views.tif --white auto"), words);
    shell(0, "seq 0 2 178 > angles.txt && " JOB "--angles angles.txt -o v.tif");
    BELOW(file_error("v.tif", "sound.tif"), 0.05);
}
END_TEST

/* A rod between rows of air looks like sinograms with flats, unless the views show a turning. */
START_TEST(blank_ends_do_not_turn_the_layout)
{
    fill_views((struct span){0, 5}, DARK + OPEN);
    fill_views((struct span){VIEWS - 4, VIEWS}, DARK + OPEN);
    save_scan();
    expect_words(shell(2, "sartre info views.tif --white auto"), "each page is a view");
}
END_TEST

START_TEST(a_dead_column_is_left_out)
{
    struct dice dice = {3};
    for (int64_t i = 40; i < image_count(&views); i += COLUMNS)
        views.values[i] = (float)random_between(&dice, DARK - 4, DARK + 4);
    for (int row = 0; row < ROWS; row++)
        image_row(&flat, 0, row)[40] = DARK + 1;
    expect_mended("left out 360 rays", 0.03);
}
END_TEST

START_TEST(a_masked_column_spoils_no_other)
{
    for (int64_t i = 3; i < image_count(&views); i += COLUMNS)
        views.values[i] = flat.values[i % image_count(&flat)] = (float)UINT32_MAX;
    save_scan();
    ck_assert_ptr_null(strstr(shell(0, JOB "-o v.tif"), "left out"));
    BELOW(file_error("v.tif", "sound.tif"), 0.01);
}
END_TEST

START_TEST(an_object_that_is_lighter_than_its_liquid_is_not_air)
{
    free_scan();
    expose((const struct disc[]){{2, 1, 20, -0.004}, {.radius = 0}});
    save_scan();
    shell(0, JOB "--range 0:180 --center 33 --min none -o v.tif");
    shell(0, JOB "--range 0:180 --center 33 --min none --mend off -o kept.tif");
    ck_assert(file_error("v.tif", "kept.tif") == 0);
}
END_TEST

START_TEST(saturated_flats_are_reported)
{
    for (int i = 0; i < COLUMNS * ROWS; i++)
        flat.values[i] = i % 2 ? 16383 : 16000;
    save_scan();
    expect_words(shell(0, JOB "-o v.tif"), "50% of the flats' pixels");
}
END_TEST

START_TEST(a_record_that_does_not_mention_mending_is_repeated_without)
{
    fill_views((struct span){37, 38}, DARK);
    save_scan();
    shell(0, JOB "--mend off -o kept.tif --report kept.json");
    shell(
        0,
        "grep -v '\"mend\"' kept.json > old.json && sartre reconstruct --config old.json -o v.tif");
    ck_assert(file_error("v.tif", "kept.tif") == 0);
}
END_TEST

START_TEST(a_record_is_repeated_whatever_the_numbers_of_its_files)
{
    shell(0, "mkdir s");
    for (int view = 0; view < VIEWS; view++) {
        char path[32];
        snprintf(path, sizeof path, "s/p%d_%03d.tif", _i ? view / 45 : 0,
                 _i ? view % 45 : view + (view > 9));
        save_page(path, &views, view);
    }
    const char *job = "sartre reconstruct s --flats flat.tif --darks dark.tif -o v.tif";
    expect_words(shell(2, "%s", job), _i ? "2 series" : "a gap");
    shell(0, "%s --views 90 --report r.json", job);
    shell(0, "grep -v '\"views\": \"' r.json > old.json && HOME=$PWD sartre reconstruct --config "
             "old.json --output=~/again.tif");
    ck_assert(file_error("again.tif", "v.tif") == 0);
}
END_TEST

/* A pin that leaves the field, and an opaque one, whose rays are lost. */
START_TEST(views_that_rightly_show_nothing_are_kept)
{
    static const struct disc pins[][2] = {{{-37, 0, 3, 0.2}}, {{5, 0, 3, 100}}};
    free_scan();
    expose(pins[_i]);
    save_scan();
    ck_assert_ptr_null(strstr(shell(0, JOB "--range 0:180 --center 33 -o v.tif"), "blank"));
}
END_TEST

Suite *mending_suite(void)
{
    Suite *suite;
    TCase *tests = new_case(&suite, "mending");
    tcase_add_checked_fixture(tests, expose_sample, free_scan);
    tcase_add_test(tests, a_sound_scan_stays_as_it_is);
    tcase_add_loop_test(tests, views_that_outshine_the_flats_are_scaled_down, 0, 2);
    tcase_add_test(tests, a_beam_that_has_moved_sideways_is_not_taken_for_a_brighter_one);
    tcase_add_loop_test(tests, dark_views_are_left_out, 0, 5);
    tcase_add_test(tests, open_beam_views_are_left_out_whichever_rows_are_read);
    tcase_add_loop_test(tests, open_beam_views_at_an_end_need_an_angle_each, 0, 2);
    tcase_add_test(tests, blank_ends_do_not_turn_the_layout);
    tcase_add_test(tests, a_dead_column_is_left_out);
    tcase_add_test(tests, a_masked_column_spoils_no_other);
    tcase_add_test(tests, an_object_that_is_lighter_than_its_liquid_is_not_air);
    tcase_add_test(tests, saturated_flats_are_reported);
    tcase_add_test(tests, a_record_that_does_not_mention_mending_is_repeated_without);
    tcase_add_loop_test(tests, a_record_is_repeated_whatever_the_numbers_of_its_files, 0, 2);
    tcase_add_loop_test(tests, views_that_rightly_show_nothing_are_kept, 0, 2);
    return suite;
}
