/* Order statistics, against a plain sort. */
#include "data/prep/order.h"
#include "data/metrics/summary.h"
#include "tests/suites.h"

START_TEST(order_statistics_agree_with_sorting)
{
    struct dice dice = {1};
    for (int count = 1; count < 70; count++) {
        float values[70];
        double sorted[70], sum = 0;
        for (int i = 0; i < count; i++)
            sorted[i] = values[i] = (float)random_int(&dice, 0, count % 2 ? 3 : 1000);
        summarize(sorted, count);
        const struct span half = {count / 4, count - count / 4};
        FOR_SPAN (i, half)
            sum += sorted[i];
        ck_assert(order_median_in(values, count, (struct span){-3, 99}) == sorted[count / 2]);
        const struct middle_half found = order_middle_half(values, count);
        ck_assert(found.low == sorted[half.first] && found.high == sorted[half.end - 1]);
        ck_assert_double_eq_tol(found.mean, sum / span_count(half), 1e-3);
    }
}
END_TEST

Suite *order_suite(void)
{
    Suite *suite;
    TCase *tests = new_case(&suite, "order");
    tcase_add_test(tests, order_statistics_agree_with_sorting);
    return suite;
}
