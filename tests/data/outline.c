/* The oracles are the chords of cylinders. */
#include "data/prep/extent.h"

#include "tests/suites.h"

enum { COLUMNS = 256 };

struct rod {
    double radius, thickest; /* in columns, and as a line integral */
};

/* About the middle column, with a metal rod of 20 columns' radius inside. */
static struct span columns_of(struct rod body, double metal, double air, double noise, int seed)
{
    struct dice dice = {(uint64_t)seed};
    double means[COLUMNS], row = 0;
    for (int i = 0; i < COLUMNS; i++) {
        const double x = i - (COLUMNS - 1) / 2.0;
        double normal = -6;
        for (int j = 0; j < 12; j++)
            normal += random_between(&dice, 0, 1);
        means[i] = air + noise * normal + metal * sqrt(fmax(1 - pow(x / 20, 2), 0)) +
                   body.thickest * sqrt(fmax(1 - pow(x / body.radius, 2), 0));
        row += means[i] / COLUMNS;
    }
    means[7] = NAN;
    struct outline outline;
    OK(outline_find((struct profile){means, COLUMNS, 1}, (struct profile){&row, 1, COLUMNS},
                    &outline, ERROR));
    return outline.columns;
}

static void expect_radius(struct span columns, double radius, double tolerance)
{
    ck_assert_double_eq_tol(COLUMNS / 2.0 - columns.first, radius, tolerance);
    ck_assert_double_eq_tol(columns.end - COLUMNS / 2.0, radius, tolerance);
}

START_TEST(metal_does_not_hide_a_soft_body)
{
    expect_radius(columns_of((struct rod){100, 0.1}, 8, 0, _i ? 0.003 : 0, _i), 100, 3);
    expect_radius(columns_of((struct rod){190, 0.1}, 8, 0, _i ? 0.003 : 0, _i), 128, 0.1);
    expect_radius(columns_of((struct rod){160, 0.035}, 4, 0, 0.001, _i), 128, 0.1);
}
END_TEST

START_TEST(neither_noise_nor_the_level_of_air_is_an_object)
{
    expect_radius(columns_of((struct rod){80, 1}, 0, 0, 0.06, _i), 80, 5);
    expect_radius(columns_of((struct rod){80, 1}, 0, _i % 2 ? 0.02 : -0.05, 0.003, _i), 80, 3);
    ck_assert_int_eq(span_count(columns_of((struct rod){80, 0}, 0, 0, 0.06, _i)), 0);
}
END_TEST

Suite *outline_suite(void)
{
    Suite *suite;
    TCase *tests = new_case(&suite, "outline");
    tcase_add_loop_test(tests, metal_does_not_hide_a_soft_body, 0, 4);
    tcase_add_loop_test(tests, neither_noise_nor_the_level_of_air_is_an_object, 0, 10);
    return suite;
}
