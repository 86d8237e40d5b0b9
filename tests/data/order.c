/* Order statistics, against a plain sort. */
#include "data/prep/order.h"
#include "data/metrics/summary.h"
#include "tests/suites.h"

START_TEST(order_statistics_agree_with_sorting)
{
    struct dice dice = {1};
    for (int count = 1; count < 600; count += 1 + count / 70) {
        float values[600];
        double sorted[600], sum = 0;
        for (int i = 0; i < count; i++)
            sorted[i] = values[i] = (float)random_int(&dice, 0, count % 2 ? 3 : 1000);
        if (count % 3 == 0 && count > 8)
            sorted[count % 5] = values[count % 5] = count % 4 ? 1e30F : -INFINITY;
        summarize(sorted, count);
        const struct span half = {count / 4, count - count / 4};
        FOR_SPAN (i, half)
            sum += sorted[i];
        ck_assert(count > MAX_MEDIAN_WINDOW ||
                  order_median_in(values, count, (struct span){-3, 999}) == sorted[count / 2]);
        const struct middle_half found = order_middle_half(values, count);
        ck_assert(found.low == sorted[half.first] && found.high == sorted[half.end - 1]);
        ck_assert_double_eq_tol(found.mean, sum / span_count(half), 1e-3);
        ck_assert(order_median(values, count) == sorted[count / 2]);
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
