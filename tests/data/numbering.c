/* Which number in the files' names counts the views, and what follows from that. */
#include "data/io/inputs.h"
#include "tests/data/opening.h"
#include "tests/files.h"
#include "tests/suites.h"

#include <stdio.h>
#include <sys/stat.h>

enum { FILES = 360 };

/* A number in a name: file i has (first + i * step) modulo `period`, if that is not 0. */
struct term {
    double first, step, period;
    enum { PLAIN, WHOLE, HUNDREDTHS, CLOCK, HOUR, MINUTE, SECOND, JITTERING } form;
};

static double term_at(struct term term, int i)
{
    double value = term.first + i * term.step;
    value = term.period > 0 ? fmod(value, term.period) : value;
    const double hour = fmod(floor(value / 3600), 24), minute = fmod(floor(value / 60), 60);
    const double second = fmod(floor(value), 60);
    const double forms[] = {value,
                            floor(value + 1e-9),
                            fmod(round(100 * value), 100),
                            10000 * hour + 100 * minute + second,
                            hour,
                            minute,
                            second,
                            value + 0.001 * (i * i % 7)};
    return forms[term.form];
}

// clang-format off
#define COUNTER {0, 1, 0, PLAIN}
#define STEPS(step, form) {0, step, 0, form}
#define FROM(first, step, form) {first, step, 0, form}
#define TIME(first, step) FROM(first, step, HOUR), FROM(first, step, MINUTE), FROM(first, step, SECOND)
#define HALVES {1, 2.0 / FILES, 0, WHOLE}
#define TWICE(step, form) {0, step, (step) * FILES / 2.0, form}
enum { NOON = 43200, LATE = 85200 };

static const struct naming {
    const char *format;
    struct term terms[4];
    bool shows_gaps;
    int series; /* if there are several */
} namings[] = {
    {"p_%.0f", {COUNTER}, true, 0},
    {"p_%06.0f_100ms", {STEPS(10, PLAIN)}, true, 0},
    {"p_%04.0f_%06.2f", {COUNTER, STEPS(1, PLAIN)}, true, 0},
    {"p_%04.0f_%06.2f", {COUNTER, TWICE(0.5, PLAIN)}, true, 0},
    {"p_%03.0f_%02.0f_%04.0f", {STEPS(0.52, WHOLE), STEPS(0.52, HUNDREDTHS), COUNTER}, true, 0},
    /* A later number never overrides an earlier one: it may be an angle, or a count that wraps. */
    {"t%06.0f_%03.0f", {FROM(371, 653, PLAIN), {0, 7, FILES, PLAIN}}, false, 0},
    {"%.0f_%04.0f", {FROM(100.9, 1 / 500.0, WHOLE), {9950, 1, 10000, PLAIN}}, false, 0},
    {"i_%06.0f_%03.0f", {FROM(NOON, 17, CLOCK), {270, 1, 360, PLAIN}}, false, 0},
    {"i_%06.0f_%.0f", {FROM(NOON, 0.2001, CLOCK), {0, 1, 5, PLAIN}}, false, 0},
    {"p_%03.0f_%02.0f", {STEPS(0.5, WHOLE), {0, 30, 60, PLAIN}}, false, 0},
    {"part%.0f_%04.0f", {HALVES, COUNTER}, true, 0},
    /* Angles alone, or in front of a count of interlaced views. */
    {"p_%06.2f_%04.0f", {STEPS(1 / 3.0, PLAIN), {0, 7, FILES, PLAIN}}, false, 0},
    {"p_%06.2f", {STEPS(0.5, PLAIN)}, true, 0},
    {"p_%06.2f", {STEPS(1.2, PLAIN)}, true, 0},
    {"p_%05.1f", {STEPS(0.12, PLAIN)}, true, 0},
    {"p_%g", {FROM(0.02, 0.04, PLAIN)}, true, 0},
    {"p_%.3f", {STEPS(1, JITTERING)}, false, 0},
    {"p_%.4f", {STEPS(M_PI / FILES, PLAIN)}, false, 0},
    {"p_%03.0fp%02.0f", {STEPS(1.2, WHOLE), STEPS(1.2, HUNDREDTHS)}, true, 0},
    {"p_%03.0f_%02.0f", {STEPS(0.25, WHOLE), STEPS(0.25, HUNDREDTHS)}, false, 0},
    /* Dates and times. */
    {"i_%06.0f_%04.0f", {FROM(LATE, 17, CLOCK), COUNTER}, true, 0},
    {"i_%06.0f_%04.0f", {FROM(LATE + 1000, 1, CLOCK), COUNTER}, true, 0},
    {"i_%06.0f_%04.0f", {FROM(NOON, 17, CLOCK), {9900, 1, 10000, PLAIN}}, false, 0},
    {"i_%06.0f_%03.0f", {FROM(NOON, 17, CLOCK), FROM(359, -1, PLAIN)}, false, 0},
    {"i_%06.0f_%03.0f", {FROM(NOON, 17, CLOCK), {0, 7, 360, PLAIN}}, false, 0},
    {"i_%06.0f", {FROM(NOON, 10, CLOCK)}, false, 0},
    {"i_%06.0f", {FROM(LATE, 17, CLOCK)}, false, 0},
    {"i_%06.0f_%02.0f", {FROM(NOON, 0.07, CLOCK), STEPS(0.07, HUNDREDTHS)}, false, 0},
    {"i_%.0f", {FROM(1.7e9, 1.2, WHOLE)}, false, 0},
    {"2024-01-31_%02.0f-%02.0f-%02.0f", {TIME(NOON, 1)}, false, 0},
    {"%02.0f%02.0f_%02.0f", {TIME(NOON, 17)}, false, 0},
    {"%02.0fh%02.0fm%02.0fs", {TIME(LATE, 17)}, false, 0},
    {"%02.0f.%02.0f.%02.0f_%04.0f", {TIME(LATE, 17), COUNTER}, true, 0},
    {"%.0f_%06.0f", {FROM(20240130 + LATE / 86400.0, 17 / 86400.0, WHOLE), FROM(LATE, 17, CLOCK)}, false, 0},
    /* Several series. */
    {"scan%.0f_%04.0f", {HALVES, TWICE(1, PLAIN)}, true, 2},
    {"scan%.0f.%.0f", {HALVES, TWICE(1, PLAIN)}, true, 2},
    {"scan%.0f_%07.3f", {HALVES, TWICE(1, JITTERING)}, false, 2},
    {"scan%.0f_%03.0f", {STEPS(0.01, WHOLE), STEPS(0.01, HUNDREDTHS)}, true, 4},
    {"s_%.0f00ms_%04.0f", {FROM(1, 1 / 355.0, WHOLE), {0, 1, 355, PLAIN}}, true, 2},
    {"s_1%.0f0000_%04.0f", {HALVES, TWICE(1, PLAIN)}, true, 2},
    {"i_%06.0f_%04.0f", {FROM(NOON, 10, CLOCK), TWICE(1, PLAIN)}, true, 2},
};
// clang-format on

/* Sorts the names, less those that are `missing`, and expects the order in which they were made. */
static struct numbering sort_names(const struct naming *naming, struct span missing)
{
    struct paths made = {0}, files = {0};
    for (int i = 0; i < FILES; i++) {
        const struct term *terms = naming->terms;
        char name[64];
        snprintf(name, sizeof name, naming->format, term_at(terms[0], i), term_at(terms[1], i),
                 term_at(terms[2], i), term_at(terms[3], i));
        if (!span_holds(missing, i))
            OK(paths_add(&made, ERROR, "run7/%s.tif", name));
    }
    for (int i = made.count - 1; i >= 0; i--)
        OK(paths_add(&files, ERROR, "%s", made.list[i]));
    struct numbering numbering;
    OK(inputs_sort(&files, 0, &numbering, ERROR));
    for (int i = 0; i < made.count; i++)
        ck_assert_str_eq(files.list[i], made.list[i]);
    paths_free(&made);
    paths_free(&files);
    return numbering;
}

START_TEST(names_give_the_order_the_gaps_and_the_series)
{
    const struct naming *naming = &namings[_i];
    const struct numbering whole = sort_names(naming, (struct span){0});
    ck_assert_int_eq(whole.gap, 0);
    ck_assert_int_eq(whole.starts.count, naming->series);
    const struct numbering holed = sort_names(naming, (struct span){20, 30});
    ck_assert(holed.gap == 20 || (holed.gap == 0 && !naming->shows_gaps));
}
END_TEST

START_TEST(a_short_count_beside_two_digits_is_no_time)
{
    struct numbering numbering;
    char *names[] = {"s01_07.tif", "s01_08.tif", "s01_09.tif", "s01_12.tif", "s01_13.tif"};
    OK(inputs_sort(&(struct paths){names, COUNT(names)}, 0, &numbering, ERROR));
    ck_assert_int_eq(numbering.gap, 3);
}
END_TEST

START_TEST(two_series_in_a_folder_are_one_scan_only_if_the_user_says_so)
{
    save_series("scan1_", 0, VIEWS);
    save_series("scan2_", 0, VIEWS);
    source.layout = LAYOUT_PROJECTIONS;
    REFUSED(open_scan("s"), "2 series (scan1_0000.tif, scan2_0000.tif)");
    REFUSED(open_scan("s/*.tif"), "--views 12");
    OK(open_scan("s/scan2_*"));
    setup.range[0] = 0, setup.range[1] = 360;
    REFUSED(open_scan("s"), "2 series");
    setup.range[1] = 720;
    OK(open_scan("s"));

    setup = scan_setup_default();
    setup.view_count = 2 * VIEWS;
    OK(open_scan("s"));
    setup.view_count = 0, setup.angles = "a.txt";
    write_text("a.txt", "0 30 60 90 120 150 15 45 75 105 135 165");
    OK(open_scan("s"));
    setup.angles = NULL;
    scan_close(&scan);
    static char *patterns[] = {"s/scan1_*", "s/scan2_*"};
    source.inputs = (struct paths){patterns, COUNT(patterns)};
    OK(scan_open(&scan, &source, &setup, NULL, ERROR));
    ck_assert_int_eq(scan.geometry.view_count, 12);
}
END_TEST

START_TEST(flats_are_placed_by_the_counter)
{
    mkdir("s", 0777);
    for (int view = 0; view < VIEWS; view++) {
        char name[64];
        snprintf(name, sizeof name, "s/p_%d_%d.0.tif", view + 1, 30 * view);
        save_page(name, &counts, view);
    }
    save_level("s/p_0_0.0.tif", FLAT);
    save_level("s/p_7_0.0.tif", FLAT - 400);
    source.flats = (struct paths){(char *[]){"s/p_[07]_*"}, 1};
    OK(open_scan("s"));
    expect_drift(FLAT, FLAT - 400, 0);
}
END_TEST

Suite *numbering_suite(void)
{
    Suite *suite;
    TCase *tests = new_scan_case(&suite, "numbering");
    tcase_add_loop_test(tests, names_give_the_order_the_gaps_and_the_series, 0, COUNT(namings));
    tcase_add_test(tests, a_short_count_beside_two_digits_is_no_time);
    tcase_add_test(tests, two_series_in_a_folder_are_one_scan_only_if_the_user_says_so);
    tcase_add_test(tests, flats_are_placed_by_the_counter);
    return suite;
}
