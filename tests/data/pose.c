/* The tilt and the central row, from seeded random scans. Views are drawn only as they are read. */
#include "data/prep/consistency/pose.h"
#include "data/phantom/phantom.h"
#include "data/prep/consistency/consistency.h"
#include "tests/suites.h"

enum { COLUMNS = 128, ROWS = 512, MOST_VIEWS = 240, GRAINS = 24 };

struct specimen {
    struct ellipsoid parts[1 + GRAINS];
    struct grid grid;
    struct geometry geometry;
    struct drawing drawing;
    struct page_reader exact;
    double angles[MOST_VIEWS];
    int seed;
    struct turning scan; /* with nothing known of the pose */
};

/* Noise of 0.03 is that of 1,000 photons. Every 1,000th pixel is dead, and the beam drifts. */
static sartre_status read_noisy(const void *context, int view, struct span rows, float *values,
                                struct error *error)
{
    const struct specimen *specimen = context;
    TRY(specimen->exact.read(specimen->exact.context, view, rows, values, error));
    FOR_SPAN (row, rows) {
        struct dice dice = dice_seeded(specimen->seed, view * ROWS + row);
        const double drift = 0.02 * sin(view + row / 40.0);
        for (int i = 0; i < COLUMNS; i++, values++)
            *values += (row * COLUMNS + i) % 1000 == 0
                           ? NAN
                           : (float)(drift + random_between(&dice, -0.052, 0.052));
    }
    return SARTRE_OK;
}

/* A body off the axis, with grains in it. The specimen must not move. */
static void scan_specimen(struct specimen *specimen, int seed, enum beam beam, int views,
                          double range, struct orbit orbit)
{
    struct dice dice = dice_seeded(seed, -1);
    *specimen = (struct specimen){{{0.015, {0.7, 0.55, 0.9}, {0.1, -0.05, 0}, 30}},
                                  {COLUMNS, COLUMNS, ROWS, 1, 1},
                                  .seed = seed};
    for (int i = 1; i <= GRAINS; i++)
        specimen->parts[i] = (struct ellipsoid){0.03,
                                                {0.12, 0.1, 0.025},
                                                .centre = {random_between(&dice, -0.5, 0.5),
                                                           random_between(&dice, -0.5, 0.5),
                                                           random_between(&dice, -0.8, 0.8)}};
    for (int i = 0; i < views; i++)
        specimen->angles[i] = range * i / views;
    OK(geometry_create(&specimen->geometry, beam, COLUMNS, ROWS, views, ERROR));
    geometry_fill_orbit(&specimen->geometry, &orbit, specimen->angles);
    OK(phantom_reader(&specimen->drawing, (struct phantom){specimen->parts, .count = 1 + GRAINS},
                      &specimen->grid, &specimen->geometry, &specimen->exact, ERROR));
    orbit =
        (struct orbit){orbit.sod, orbit.sdd, orbit.pixel, (COLUMNS - 1) / 2.0, (ROWS - 1) / 2.0, 0};
    specimen->scan = (struct turning){
        {COLUMNS, ROWS, views, read_noisy, .context = specimen}, beam, orbit, specimen->angles};
}

static void specimen_free(struct specimen *specimen)
{
    drawing_free(&specimen->drawing);
    geometry_free(&specimen->geometry);
}

/* Every third scan has no tilt. */
START_TEST(the_mirror_gives_the_tilt_within_a_twentieth_of_a_degree)
{
    static const struct {
        enum beam beam;
        int views;
        double range;
    } kinds[] = {{BEAM_PARALLEL, 200, 180},
                 {BEAM_CONE, 48, 360},
                 {BEAM_PARALLEL, 121, -360},
                 {BEAM_PARALLEL, 90, 180}};
    const enum beam beam = kinds[_i % 4].beam;
    struct dice dice = dice_seeded(_i, 0);
    const double tilt = _i % 3 == 0 ? 0 : _i < 4 ? 3 : random_between(&dice, -3, 3);
    const double center = random_between(&dice, 58, 70);
    struct specimen specimen;
    scan_specimen(&specimen, _i, beam, kinds[_i % 4].views, kinds[_i % 4].range,
                  (struct orbit){800, 1600, beam == BEAM_CONE ? 2 : 1, center, 255.5, tilt});
    struct detector_pose pose = pose_assumed(&specimen.scan);
    OK(pose_by_mirror(&specimen.scan, false, &pose, ERROR));
    ck_assert_double_eq_tol(pose.tilt.value, tilt, 0.05);
    ck_assert_double_eq_tol(pose.center.value, center, 0.1);
    ck_assert(tilt_is_significant(pose.tilt, ROWS) == (tilt != 0));
    bool sideways;
    OK(views_lie_sideways(&specimen.scan, &sideways, ERROR));
    ck_assert(!sideways); /* though the beam drifts from row to row */
    specimen_free(&specimen);
}
END_TEST

/* The last scan turns against its angles. */
START_TEST(planes_give_the_central_row_and_the_tilt_of_a_short_scan)
{
    static const double rows[] = {290, 255.5, 60}, tilts[] = {-2, 0, 0.6};
    struct specimen specimen;
    scan_specimen(&specimen, _i, BEAM_CONE, 100, _i == 2 ? -200 : 200,
                  (struct orbit){400, 800, 2, 66, rows[_i], tilts[_i]});
    for (int i = 0; i < 100; i++)
        specimen.angles[i] = fabs(specimen.angles[i]);
    struct detector_pose pose = pose_assumed(&specimen.scan);
    OK(pose_by_mirror(&specimen.scan, false, &pose, ERROR));
    ck_assert(isinf(pose.tilt.error));
    OK(pose_by_planes(&specimen.scan, false, &pose, ERROR));
    ck_assert_double_eq_tol(pose.center_row.value, rows[_i], 2);
    ck_assert_double_eq_tol(pose.tilt.value, tilts[_i], 0.15);
    ck_assert(tilt_is_significant(pose.tilt, ROWS) == (tilts[_i] != 0));
    specimen_free(&specimen);
}
END_TEST

/* Nothing, a ball on the axis, and a rod that leans against the axis. */
START_TEST(plain_objects_feign_neither_a_tilt_nor_a_row)
{
    static const struct ellipsoid objects[] = {{0, {1, 1, 1}, .angle = 0},
                                               {0.02, {0.6, 0.6, 0.15}, .angle = 0},
                                               {0.02, {0.2, 0.2, 50}, {0.5, 0.3, 0}, 0}};
    const enum beam beam = _i % 2 ? BEAM_CONE : BEAM_PARALLEL;
    struct specimen specimen;
    scan_specimen(&specimen, _i, beam, 60, beam == BEAM_CONE ? 200 : 180,
                  (struct orbit){800, 1600, beam == BEAM_CONE ? 2 : 1, 63.5, 255.5, 0});
    drawing_free(&specimen.drawing);
    for (int i = 0; _i / 2 == 2 && i < 60; i++) { /* shearing the scan shears the rod */
        struct view *view = &specimen.geometry.views[i];
        vec3 *parts[] = {&view->source, &view->detector, &view->u, &view->v};
        for (int k = 0; k < 4; k++)
            parts[k]->y += 0.1 * parts[k]->z;
    }
    OK(phantom_reader(&specimen.drawing, (struct phantom){&objects[_i / 2], .count = 1},
                      &specimen.grid, &specimen.geometry, &specimen.exact, ERROR));
    struct detector_pose pose = pose_assumed(&specimen.scan);
    OK((beam == BEAM_CONE ? pose_by_planes : pose_by_mirror)(&specimen.scan, false, &pose, ERROR));
    ck_assert(!tilt_is_significant(pose.tilt, ROWS));
    ck_assert(!(pose.center_row.error < 5));
    specimen_free(&specimen);
}
END_TEST

Suite *pose_suite(void)
{
    Suite *suite;
    TCase *tests = new_case(&suite, "pose");
    tcase_add_loop_test(tests, the_mirror_gives_the_tilt_within_a_twentieth_of_a_degree, 0, 12);
    tcase_add_loop_test(tests, planes_give_the_central_row_and_the_tilt_of_a_short_scan, 0, 3);
    tcase_add_loop_test(tests, plain_objects_feign_neither_a_tilt_nor_a_row, 0, 6);
    return suite;
}
