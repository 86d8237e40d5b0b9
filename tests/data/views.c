#include "data/io/scan/views.h"
#include "tests/suites.h"

#include <time.h>

static sartre_status read_angles(const char *text, int count, struct table *table)
{
    struct scan_setup setup = scan_setup_default();
    setup.angles = "angles.txt";
    write_text(setup.angles, text);
    return views_read(&setup, (struct view_counts){{count}, .count = count > 0}, table, ERROR);
}

static const char *const spellings[] = {
    "0\n22.5\n-45\n400.25\n",
    "0\r\n22.5\r\n-45\r\n400.25",
    "0\r22.5\r-45\r400.25\r",
    "\uFEFF0\n\n 22.5 \n-45\t\n400.25\n\n\n",
    "# scan 7\n0 # first\n22.5\n// note\n-45\n400.25\n",
    "Scan of 3 May\nangle (deg)\n0\n22.5\n-45\n400.25\n",
    "0,22.5,-45,400.25",
    "[0.0, 2.25e1,\n -45., +400.25]",
    "0;22,5;-45;400,25\n",
    "0,0\n22,5\n-45,0\n400,25\n",
    "\"0\";\n\"22,5\";\n\"\u221245\";\n\"400,25\";\n",
    "0\u00B0\n22.5deg\n-45 deg\n400.25\u00A0\n",
    ",angle\n0,0.0\n1,22.5\n2,-45.0\n3,400.25\n",
    "view;angle\n1;0\n2;22,5\n3;-45\n4;400,25\n",
};

START_TEST(angles_read_the_same_however_they_are_saved)
{
    static const double expected[] = {0, 22.5, -45, 400.25};
    for (int known = 0; known <= COUNT(expected); known += COUNT(expected)) {
        struct table table = {0};
        OK(read_angles(spellings[_i], known, &table));
        ck_assert_int_eq(table.lines, COUNT(expected));
        for (int i = 0; i < COUNT(expected); i++)
            ck_assert_double_eq(table.values[i], expected[i]);
        table_free(&table);
    }
}
END_TEST

START_TEST(doubtful_angles_are_refused_with_the_cause)
{
    struct table table = {0};
    REFUSED(read_angles("0\n10\n2O\n30\n", 4, &table), "angles.txt, line 3: '2O'");
    REFUSED(read_angles("0\nnan\n20\n30\n", 4, &table), "line 2");
    REFUSED(read_angles("0\n10\n20\n", 4, &table), "has 3 angles, but there are 4 views");
    REFUSED(read_angles("0,0\n1,2\n2,4\n3,6\n", 4, &table), "ambiguous");
    REFUSED(read_angles("0*\n10\n20\n", 0, &table), "line 1: '0*'");
    REFUSED(read_angles("0\n(10)\n20\n", 3, &table), "line 2: '(10)'");
    REFUSED(read_angles("n/a\n10\n20\n", 3, &table), "heading in line 1");
    REFUSED(read_angles("", 4, &table), "no line of numbers");
}
END_TEST

/* The files have the largest size that a text may have. */
START_TEST(a_table_far_longer_than_the_scan_is_refused_at_once)
{
    static const char *const lines[] = {"1\n", "1,5;", "1 ", "a\n"};
    const size_t size = 64 << 20, length = strlen(lines[_i]);
    char *text = calloc(size + 1, 1);
    ck_assert_ptr_nonnull(text);
    for (size_t at = 0; at < size; at += length)
        memcpy(text + at, lines[_i], length);
    struct table table = {0};
    const clock_t start = clock();
    REFUSED(read_angles(text, 90, &table), "far more than the views need");
    BELOW((double)(clock() - start) / CLOCKS_PER_SEC, 2);
    free(text);
}
END_TEST

START_TEST(small_angles_need_their_unit)
{
    struct scan_setup setup = scan_setup_default();
    setup.angles = "angles.txt";
    const struct table table = {(double[]){0, M_PI / 2}, 2, 2, 1, 0};
    struct geometry geometry;
    struct orbit orbit;
    REFUSED(views_to_geometry(&setup, &table, 4, 1, 2, &geometry, &orbit, ERROR), "like radians");
    geometry_free(&geometry);
    setup.unit = UNIT_RADIANS;
    OK(views_to_geometry(&setup, &table, 4, 1, 2, &geometry, &orbit, ERROR));
    ck_assert_double_eq_tol(geometry.views[1].u.y, 1, 1e-12);
    geometry_free(&geometry);
}
END_TEST

START_TEST(random_text_is_read_or_refused)
{
    static const char alphabet[] = "0123456789,,,..;; \t\n\n\r-e#\"x\xC2\xA0";
    struct dice dice = {11};
    int accepted = 0;
    for (int trial = 0; trial < 2000; trial++) {
        char text[24] = "";
        for (int i = random_int(&dice, 0, 22); i >= 0; i--)
            text[i] = alphabet[random_int(&dice, 0, COUNT(alphabet) - 2)];
        struct table table = {0};
        const sartre_status status = read_angles(text, 3, &table);
        ck_assert(status == SARTRE_BAD_INPUT || (status == SARTRE_OK && table.count == 3));
        accepted += status == SARTRE_OK;
        table_free(&table);
    }
    ck_assert_int_gt(accepted, 20);
}
END_TEST

Suite *views_suite(void)
{
    Suite *suite;
    TCase *tests = new_case(&suite, "views");
    tcase_add_loop_test(tests, angles_read_the_same_however_they_are_saved, 0, COUNT(spellings));
    tcase_add_test(tests, doubtful_angles_are_refused_with_the_cause);
    tcase_add_loop_test(tests, a_table_far_longer_than_the_scan_is_refused_at_once, 0, 4);
    tcase_add_test(tests, small_angles_need_their_unit);
    tcase_add_test(tests, random_text_is_read_or_refused);
    return suite;
}
