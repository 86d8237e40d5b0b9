/* Angles in tables that have other columns, the headings of angles and shifts, and ranges that
 * include their end. */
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

/* Each heading, and the degrees in one of its units. */
static const struct {
    const char *heading;
    double degrees;
} units[] = {
    {"angle (mdeg)", 1e-3},
    {"# Millidegrees", 1e-3},
    {"rotMDeg", 1e-3},
    {"theta [m\u00B0]", 1e-3},
    {"angle\r\nmilli-degrees", 1e-3},
    {"Scan 7\n\nangle_mrad", 0.18 / M_PI},
    {"angle / \u00B5rad", 180e-6 / M_PI},
    {"angleRad", 180 / M_PI},
    {"stage angle (mdeg)", 1e-3},
    {"# angles after np.rad2deg", 1},
    {"# angles, rad -> deg", 1},
    {"# theta_rad * 180 / pi", 1},
    {"# rotation angles, Rad Lab", 1},
    {"# Angle (deg)\n# rotation stage wobble in urad below", 1},
    {"# angles, converted from radians", 1},
    {"# angles in degrees (the stage gives mrad)", 1},
    {"# angles at steps of 524 mrad", 1},
    {"# rotation step (mrad): 524", 1},
    {"# Bio-Rad gel", 1},
};

START_TEST(a_unit_holds_for_one_column_too)
{
    for (int numbered = 0; numbered < 2; numbered++) {
        char text[512];
        char *end = text + sprintf(text, "%s\n", units[_i].heading);
        for (int view = 0; view < VIEWS; view++) {
            end += numbered ? sprintf(end, "%d\t", view) : 0;
            end += sprintf(end, "%.9f\n", 20 * view / units[_i].degrees);
        }
        OK(open_with(text, "t.csv"));
        expect_angles(0, 20);
    }
}
END_TEST

START_TEST(millidegrees_are_never_degrees)
{
    REFUSED(open_with("0 36000 72000 108000 144000 180000", "t.csv"), "whole turns apart");
    for (setup.unit = UNIT_UNSTATED; setup.unit <= UNIT_DEGREES; setup.unit++) {
        OK(open_with("n,mdeg\n1,0\n2,36000\n3,72000\n4,108000\n5,144000\n6,180000\n", "t.csv"));
        expect_angles(0, 36);
    }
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

static sartre_status read_shifts(const char *heading, double *first)
{
    char text[256];
    struct table shifts = {0};
    snprintf(text, sizeof text, "%s\n3,5\n4,6\n", heading);
    write_text("s.csv", text);
    const sartre_status status = view_file_read(
        "s.csv", SHIFT_NUMBERS, (struct view_counts){{2}, .count = 1}, &shifts, ERROR);
    *first = status == SARTRE_OK ? shifts.values[0] : NAN;
    table_free(&shifts);
    return status;
}

START_TEST(a_heading_says_which_shift_comes_first)
{
    static const char *const names[][2] = {{"col", "row"},
                                           {"shiftX", "shiftY"},
                                           {"tx", "ty"},
                                           {"dx", "dz"},
                                           {"dy", "dz"},
                                           {"XCorr", "YCorr"},
                                           {"DELTAU", "DELTAV"},
                                           {"col (x)", "row (y)"},
                                           {"x (col)", "z (row)"},
                                           {"dx_px", "dy_px"},
                                           {"\u0394x [px]", "\u0394y [px]"},
                                           {"hshift", "vshift"}};
    static const char *const titles[] = {
        "", "# X-ray drift, 12 rows x 96 columns\n", "# shifts for a pixel size of 0.05 mm\n",
        "# distances in mm: sod 70\r\n", "# shifts, converted from mm to pixels\n"};
    double first;
    for (int i = 0; i < 2 * COUNT(names) * COUNT(titles); i++) {
        const char *const *pair = names[i / 2 % COUNT(names)];
        char heading[128];
        snprintf(heading, sizeof heading, "%s%s,%s", titles[i / 2 / COUNT(names)], pair[i % 2],
                 pair[1 - i % 2]);
        OK(read_shifts(heading, &first));
        ck_assert_msg(first == (i % 2 ? 5 : 3), "%s", heading);
    }
    static const char *const plain[] = {"# one row a view, two columns",
                                        "# 12 rows x 96 columns",
                                        "# x in column 1, y in column 2",
                                        "row,dx,dy",
                                        "# x and y drift of the X-ray source",
                                        "# x and y shifts of the CT scan",
                                        "# x_sh y_sh",
                                        "# dx dy\n# (c) 2026 lab",
                                        "# cm_x cm_y",
                                        "# x y shifts, measured by M. Smith"};
    for (int i = 0; i < COUNT(plain); i++) {
        OK(read_shifts(plain[i], &first));
        ck_assert_msg(first == 3, "%s", plain[i]);
    }
}
END_TEST

START_TEST(shifts_in_a_unit_of_length_are_refused)
{
    static const char *const headings[] = {"dx (mm),dy (mm)",
                                           "x_um,y_um",
                                           "u [\u00B5m];v [\u00B5m]",
                                           "dx,dy\nmm,mm",
                                           "x/m y/m",
                                           "shiftXMicrons,shiftYMicrons",
                                           "# shifts in millimetres, pixel size 0.05\ndx,dy"};
    for (int i = 0; i < COUNT(headings); i++)
        REFUSED(read_shifts(headings[i], &(double){0}), "in detector pixels");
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
    tcase_add_loop_test(tests, a_unit_holds_for_one_column_too, 0, COUNT(units));
    tcase_add_test(tests, millidegrees_are_never_degrees);
    tcase_add_test(tests, a_doubtful_column_must_be_named);
    tcase_add_test(tests, a_heading_says_which_shift_comes_first);
    tcase_add_test(tests, shifts_in_a_unit_of_length_are_refused);
    tcase_add_test(tests, a_range_may_include_its_end);
    return suite;
}
