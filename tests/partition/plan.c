#include "tests/reference.h"
#include "tests/suites.h"

struct planned {
    struct scene scene;
    enum sync sync;
    struct view_matrices matrices;
    struct schedule schedule;
    struct plan plan;
};

static void plan_scene(struct planned *planned, int subsets, const struct share *shares,
                       int workers)
{
    OK(matrices_create(&planned->matrices, &planned->scene.geometry, &planned->scene.grid, ERROR));
    OK(schedule_create(&planned->schedule, &planned->scene.geometry, subsets, ERROR));
    OK(plan_create(&planned->plan, &planned->matrices, &planned->schedule, planned->sync,
                   ROUNDS_BY_SUBSET, shares, workers, ERROR));
    ck_assert_ptr_nonnull(planned->plan.slabs);
}

static void planned_free(struct planned *planned)
{
    plan_free(&planned->plan);
    schedule_free(&planned->schedule);
    matrices_free(&planned->matrices);
    scene_free(&planned->scene);
}

static void expect_shadow_in_band(struct planned *planned, const struct slab *slab)
{
    struct scene *scene = &planned->scene;
    const int64_t page = (int64_t)scene->truth.rows * scene->truth.columns;
    for (int64_t i = 0; i < image_count(&scene->truth); i++)
        scene->truth.values[i] = span_holds(slab->slices, (int)(i / page));
    struct image shadow = reference_project(&scene->geometry, &scene->grid, &scene->truth);
    for (int step = 0; step < shadow.pages; step++)
        for (int row = 0; row < shadow.rows; row++) {
            const struct image line = {shadow.columns, 1, 1,
                                       image_row(&shadow, planned->schedule.views[step], row)};
            for (int column = 0; column < line.columns; column++)
                if (fabsf(line.values[column]) > 1e-9 && !span_holds(slab->bands[step].rows, row))
                    ck_abort_msg("row %d of step %d is outside its band", row, step);
        }
    image_free(&shadow);
}

/* Returns how many values of one column of this row pass between different workers. */
static int expect_row_accounted_for(const struct plan *plan, int step, int row)
{
    int holders = 0, counters = 0, crossings = 0;
    for (int i = 0; i < plan->slab_count; i++) {
        const struct band *band = &plan->slabs[i].bands[step];
        holders += span_holds(band->rows, row);
        counters += span_holds(band->counted, row);
        for (int j = 0; j < plan->slab_count; j++)
            crossings += span_holds(band->rows, row) &&
                         plan->slabs[j].worker != plan->slabs[i].worker &&
                         span_holds(plan->slabs[j].bands[step].rows, row);
    }
    ck_assert_int_eq(counters, holders > 0);
    return crossings;
}

START_TEST(every_slice_has_one_owner_and_every_touched_row_is_in_its_band)
{
    struct dice dice = {(uint64_t)_i};
    struct share shares[16];
    const int workers = random_int(&dice, 1, 14), views = random_int(&dice, 1, 12);
    for (int i = 0; i < workers; i++)
        shares[i] = (struct share){random_between(&dice, 0.1, 3), .slabs = random_int(&dice, 1, 2)};
    const enum scene_kind kind = (enum scene_kind)(_i % SCENE_FULL_COUNT);
    struct planned planned = {.scene = scene_create(kind, random_int(&dice, 8, 18), views)};
    plan_scene(&planned, random_int(&dice, 1, views), shares, workers);

    const struct plan *plan = &planned.plan;
    int next = 0;
    for (int i = 0; i < plan->slab_count; i++) {
        const struct slab *slab = &plan->slabs[i];
        ck_assert(slab->slices.first == next && slab->slices.end > next);
        next = slab->slices.end;
        expect_shadow_in_band(&planned, slab);
    }
    ck_assert_int_eq(next, planned.scene.grid.nz);
    int64_t crossings = 0;
    for (int step = 0; step < views; step++)
        for (int row = 0; row < planned.matrices.rows; row++)
            crossings += expect_row_accounted_for(plan, step, row);
    ck_assert_int_eq(sharing_total_bytes(&plan->sharing), 4 * crossings * planned.matrices.columns);
    ck_assert(crossings == 0 || (kind != SCENE_PARALLEL && kind != SCENE_FAN));
    planned_free(&planned);
}
END_TEST

START_TEST(with_iteration_sync_bands_are_disjoint_and_slabs_hold_all_that_they_touch)
{
    struct planned planned = {.scene = scene_create((enum scene_kind)_i, 17, 7), SYNC_ITERATION};
    plan_scene(&planned, 2, (struct share[]){{1, .slabs = 1}, {2, .slabs = 2}, {0.5, .slabs = 1}},
               3);
    const struct plan *plan = &planned.plan;
    struct scene *scene = &planned.scene;
    const int64_t page = (int64_t)scene->truth.rows * scene->truth.columns;
    for (int slab = 0; slab < plan->slab_count; slab++) {
        for (int64_t i = 0; i < image_count(&scene->truth); i++)
            scene->truth.values[i] = !span_holds(plan->slabs[slab].slices, (int)(i / page));
        struct image rest = reference_project(&scene->geometry, &scene->grid, &scene->truth);
        for (int step = 0; step < rest.pages; step++)
            FOR_SPAN (row, plan->slabs[slab].bands[step].rows) {
                const struct image line = {rest.columns, 1, 1,
                                           image_row(&rest, planned.schedule.views[step], row)};
                BELOW(image_dot(&line, &line), 1e-18);
            }
        image_free(&rest);
    }
    for (int step = 0; step < planned.matrices.count; step++) {
        const struct span all = matrices_shadow(&planned.matrices, planned.schedule.views[step],
                                                (struct span){0, scene->grid.nz});
        FOR_SPAN (row, all) {
            int holders = 0;
            for (int slab = 0; slab < plan->slab_count; slab++)
                holders += span_holds(plan->slabs[slab].bands[step].rows, row);
            ck_assert_int_eq(holders, 1);
        }
    }
    planned_free(&planned);
}
END_TEST

START_TEST(weights_size_the_slabs)
{
    struct planned planned = {.scene = scene_create(SCENE_PARALLEL, 41, 4)};
    plan_scene(&planned, 1, (struct share[]){{1, .slabs = 1}, {3, .slabs = 1}}, 2);
    ck_assert_int_eq(planned.plan.slabs[0].slices.end, 10);
    planned_free(&planned);
}
END_TEST

/* The kernels take 64 slices at a time, so a slab of 130 would cost as much as one of 192. */
START_TEST(eight_slabs_of_1000_slices_have_two_runs_each)
{
    struct planned planned = {.scene.grid = {1000, 1000, 1000, 1, 1}};
    struct share shares[8];
    for (int i = 0; i < COUNT(shares); i++)
        shares[i] = (struct share){1, .slabs = 1};
    OK(geometry_standard(&planned.scene.geometry, BEAM_CONE, 1000, 64, ERROR));
    plan_scene(&planned, 8, shares, COUNT(shares));
    for (int i = 0; i < COUNT(shares); i++)
        ck_assert_int_le(span_count(planned.plan.slabs[i].slices), 128);
    planned_free(&planned);
}
END_TEST

/* Two slabs meet in the source's plane, where they share few rows. */
START_TEST(a_subset_goes_in_two_waves_if_many_rows_are_shared)
{
    static const struct {
        int workers, subsets, waves;
    } cases[] = {{8, 16, 2}, {8, 32, 1}, {2, 16, 1}};
    struct planned planned = {.scene.grid = {1000, 1000, 1000, 1, 1}};
    struct share shares[8];
    for (int i = 0; i < COUNT(shares); i++)
        shares[i] = (struct share){1, .slabs = 1};
    OK(geometry_standard(&planned.scene.geometry, BEAM_CONE, 1000, 64, ERROR));
    plan_scene(&planned, cases[_i].subsets, shares, cases[_i].workers);
    ck_assert_int_eq(planned.plan.waves, cases[_i].waves);
    for (int round = 0; round < planned.plan.sharing.round_count && _i == 0; round++) {
        const struct span steps = planned.plan.sharing.rounds[round];
        const int *views = planned.schedule.views + steps.first;
        ck_assert_int_eq(steps.first, round / 2 * 4 + round % 2 * 3);
        ck_assert_int_eq(span_count(steps), round % 2 ? 1 : 3);
        ck_assert(round % 2 || abs(views[0] - views[1]) == 32); /* they are opposite */
    }
    planned_free(&planned);
}
END_TEST

START_TEST(bands_follow_a_helix)
{
    struct planned planned = {.scene = scene_create(SCENE_HELIX, 36, 40)};
    plan_scene(&planned, 1, (struct share[]){{1, .slabs = 1}, {1, .slabs = 1}, {1, .slabs = 1}}, 3);
    int empty = 0;
    for (int step = 0; step < 40; step++)
        empty += span_count(planned.plan.slabs[0].bands[step].rows) == 0;
    ck_assert(empty > 8 && empty < 30);
    planned_free(&planned);
}
END_TEST

Suite *plan_suite(void)
{
    Suite *suite;
    TCase *tests = new_case(&suite, "plan");
    tcase_add_loop_test(tests, every_slice_has_one_owner_and_every_touched_row_is_in_its_band, 0,
                        6 * SCENE_FULL_COUNT);
    tcase_add_loop_test(tests,
                        with_iteration_sync_bands_are_disjoint_and_slabs_hold_all_that_they_touch,
                        0, SCENE_FULL_COUNT);
    tcase_add_test(tests, weights_size_the_slabs);
    tcase_add_test(tests, eight_slabs_of_1000_slices_have_two_runs_each);
    tcase_add_loop_test(tests, a_subset_goes_in_two_waves_if_many_rows_are_shared, 0, 3);
    tcase_add_test(tests, bands_follow_a_helix);
    return suite;
}
