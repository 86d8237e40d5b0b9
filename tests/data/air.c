/* --air-columns */
#include "tests/data/correcting.h"
#include "tests/suites.h"

START_TEST(air_columns_undo_drift_and_add_no_streaks)
{
    const bool two = _i % 2;
    struct scene scene = scene_of(DISC, (struct image){80, _i / 2 ? 100 : 30, 6, NULL}, 1e4);
    struct image *truth = &scene.projections, drifting = copy_of(truth);
    for (int64_t i = 0; i < image_count(truth); i++) {
        const int view = (int)(i / truth->columns / truth->rows), column = (int)(i % 80);
        drifting.values[i] += (float)(0.1 * sin(view) + two * 0.001 * view * column);
        if (i % 83 == 0)
            drifting.values[i] = truth->values[i] = NAN;
    }
    struct image result =
        corrected(&drifting, (struct corrections){.air = {{0, 8}, {72 * two, 80 * two}}});
    BELOW(largest_difference(&result, truth), 0.003); /* a row's own mean would stray by 0.01 */
    image_free(&result);
    image_free(&drifting);
    scene_free(&scene);
}
END_TEST

START_TEST(a_view_with_no_air_borrows_and_a_scan_with_none_is_refused)
{
    struct image scan = {2, 1, 4, (float[]){NAN, 5, 1, 5, 2, 5, NAN, 5}};
    const struct corrections settings = {.air = {{0, 1}}};
    struct image result = corrected(&scan, settings);
    ck_assert(largest_difference(
                  &result, &(struct image){2, 1, 4, (float[]){NAN, 4, 0, 4, 0, 3, NAN, 3}}) == 0);
    scan.values[2] = scan.values[4] = NAN;
    struct geometry geometry = geometry_of(BEAM_PARALLEL, &scan, (struct orbit){.pixel = 1});
    struct corrector corrector = {0};
    struct page_reader reader = reader_of(&scan);
    REFUSED(corrector_open(&corrector, &settings, &geometry, &reader, ERROR), "no usable ray");
    corrector_close(&corrector);
    geometry_free(&geometry);
    image_free(&result);
}
END_TEST

Suite *air_suite(void)
{
    Suite *suite;
    TCase *tests = new_case(&suite, "air");
    tcase_add_loop_test(tests, air_columns_undo_drift_and_add_no_streaks, 0, 4);
    tcase_add_test(tests, a_view_with_no_air_borrows_and_a_scan_with_none_is_refused);
    return suite;
}
