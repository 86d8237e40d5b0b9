/* Angles in tables that have other columns, and ranges that include their end. */
#include "tests/data/opening.h"
#include "tests/suites.h"

#include <stdio.h>

static sartre_status open_with(const char *text, const char *angles)
{
    save_series("p_", 8, VIEWS);
    write_text("t.csv", text);
    source.layout = LAYOUT_PROJECTIONS;
    setup.angles = angles;
    return open_scan("s");
}

/* Each has the angles 0.5, 60.5 and so on. */
static const struct {
    const char *heading, *line;
} tables[] = {
    {"file,angle,time\n", "p_%04d.tif,%d.5,12:00:%02d\n"},
    {"", "p_%04d.tif %d.5 2024-05-01T12:00:%02d\n"},
    {"", "view %d.tif,%d.5,17000000%02d\r"},
    {"\uFEFFScan of 3 May 2024\r\n\r\nNr;Winkel [\u00B0];Zeit\r\n", "%d;%d,5;%d,25\r\n"},
    {"# image  theta (deg)  current\n", "  %d   %d.5  3%02d  # fine\n"},
    {"scanner 2.8\nImgNr\tRotPos\tTime\n", "%d\t%d.500\t2021-07-23 12:28:%02d\n"},
    {"\"Name\",\"Rotation\",\"Dose\",\n", "\"a, b %d\",\"%d,5\",\"%d\",\n,,,\n"},
    {"", "%d | %d.5 deg | %d\n"},
    {"file,stage,Temp (\u00B0C)\n", "a%d,%d.5,%d\n"},
    {"file,angle,T [degC]\n", "a%d,%d.5,%d\n"},
    {"file,stage,tilt angle\n", "a%d,%d.5,0.0%02d\n"},
    {"n,radiograph angle,dose\n", "%d,%d.5,%d\n"},
    {"Nr;Winkel;Zeit\n-;Grad;s\n", "%d;%d,5;%d\n"},
};

START_TEST(the_column_of_angles_is_found)
{
    char text[1024];
    char *end = stpcpy(text, tables[_i].heading);
    for (int view = 0; view < VIEWS; view++)
        end += sprintf(end, tables[_i].line, view + 8, 60 * view, view * view);
    OK(open_with(text, "t.csv"));
    expect_angles(0.5, 60);
}
END_TEST

START_TEST(angles_that_look_like_a_count_are_told_by_their_heading)
{
    setup.unit = UNIT_DEGREES;
    OK(open_with("angle,time\n0,0\n1,15\n2,30\n3,45\n4,60\n5,75\n", "t.csv"));
    expect_angles(0, 1);
    OK(open_with("Angle, as read\n0,5\n1,5\n2,5\n3,5\n4,5\n5,5\n", "t.csv"));
    expect_angles(0.5, 1);
}
END_TEST

START_TEST(lines_are_matched_with_the_files_that_they_name)
{
#define SOME                                                                                       \
    "file,theta "                                                                                  \
    "(rad)\nflat.tif,\nC:\\s\\p_0013.tif,2.5\np_0008.tif,0\np_0010.tif,1\nP_0009.TIF,0.5\n"
    OK(open_with(SOME "p_0011,1.5\np_0012.tif,2\n", "t.csv"));
    for (int view = 0; view < VIEWS; view++)
        ck_assert_double_eq_tol(scan.angles[view], view * 90 / M_PI, 1e-4);
    REFUSED(open_with(SOME "p_0011.tif,1.5\n", "t.csv"), "but not s/p_0012.tif");
    REFUSED(open_with(SOME "p_0011.tif,x\n", "t.csv"), "line 7: has 'x' and no angle");
    REFUSED(open_with("p_0008.tif NaN\np_0009.tif 30\np_0010.tif 60\n", "t.csv"),
            "line 1: has 'NaN'");
    REFUSED(open_with(SOME "p_0010.tif,3\n", "t.csv"), "second angle");
}
END_TEST

START_TEST(a_heading_may_give_the_unit)
{
    static const char *const texts[] = {
        "n,angle (mrad)\n1,0\n2,500\n3,1000\n4,1500\n5,2000\n6,2500\n",
        "n,angle\n,radians\n1,0\n2,0.5\n3,1\n4,1.5\n5,2\n6,2.5\n"};
    OK(open_with(texts[_i], "t.csv"));
    for (int view = 0; view < VIEWS; view++)
        ck_assert_double_eq_tol(scan.angles[view], view * 90 / M_PI, 1e-4);
}
END_TEST

START_TEST(a_doubtful_column_must_be_named)
{
    static const char text[] = "set angle;read angle\n0;1\n30;31\n60;61\n90;91\n120;121\n150;151\n";
    REFUSED(open_with(text, "t.csv"), "1 (set angle, 0 to 150), 2 (read angle, 1 to 151)");
    OK(open_with(text, "t.csv::Read Angle"));
    expect_angles(1, 30);
    OK(open_with(text, "t.csv::1"));
    expect_angles(0, 30);
    REFUSED(open_with(text, "t.csv::3"), "cannot tell which column");
    REFUSED(open_with("a 1\nb 2\nc 3\nd 4\ne 5\nf 6\n", "t.csv"), "cannot tell which column");
    REFUSED(open_with("name angle\na 1\nb 20\n", "t.csv"), "has 2 angles, but there are 6");
}
END_TEST

START_TEST(a_range_may_include_its_end)
{
    setup.endpoint = true;
    REFUSED(open_with("", NULL), "add --range");
    setup.range[0] = 10, setup.range[1] = -170;
    OK(open_with("", NULL));
    expect_angles(10, -36);
}
END_TEST

Suite *angle_tables_suite(void)
{
    Suite *suite;
    TCase *tests = new_scan_case(&suite, "angle_tables");
    tcase_add_loop_test(tests, the_column_of_angles_is_found, 0, COUNT(tables));
    tcase_add_test(tests, angles_that_look_like_a_count_are_told_by_their_heading);
    tcase_add_test(tests, lines_are_matched_with_the_files_that_they_name);
    tcase_add_loop_test(tests, a_heading_may_give_the_unit, 0, 2);
    tcase_add_test(tests, a_doubtful_column_must_be_named);
    tcase_add_test(tests, a_range_may_include_its_end);
    return suite;
}
