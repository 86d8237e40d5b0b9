#include "data/prep/consistency/consistency.h"

#include "data/phantom/noise.h"
#include "tests/data/turnings.h"
#include "tests/suites.h"

static struct recipe evenly(struct dice *dice, enum beam beam)
{
    struct recipe recipe = random_recipe(dice, beam);
    recipe.order = random_int(dice, 0, 1) ? RISING : FALLING;
    recipe.views = random_int(dice, 60, 200);
    recipe.shape = GRAINY;
    return recipe;
}

static struct ranging find_in(const struct recipe *recipe, struct dice *dice)
{
    struct trial trial;
    struct ranging found;
    trial_create(&trial, recipe, dice);
    trial.scan.angles = NULL;
    struct bands bands;
    OK(bands_choose(&trial.scan, &bands, ERROR));
    OK(range_find(&trial.scan, &bands, &found, ERROR));
    image_free(&trial.projections);
    return found;
}

/* Parallel half turns, and full turns of each beam; with and without the last view. */
START_TEST(half_and_full_turns_are_told_apart)
{
    struct dice dice = {(uint64_t)_i};
    const int kind = _i % 4, repeats = _i / 4 % 2;
    struct recipe recipe = evenly(&dice, (enum beam)MAX(kind - 1, 0));
    const double turn = kind == 0 ? 180 : 360;
    recipe.range = turn * recipe.views / (recipe.views - repeats);
    recipe.width = _i / 8 == 1 ? 1.3 : recipe.width;
    if (_i / 8 == 2 && turn == 360)
        place_axis(&recipe, &dice, 0.15, 0.3);
    const struct ranging found = find_in(&recipe, &dice);
    ck_assert_int_eq(found.verdict, DATA_DECIDES);
    ck_assert_double_eq_tol(ranging_end(&found, recipe.views), recipe.range, 1e-9);
}
END_TEST

/* The head is nearly its own mirror image, and the oval is its own after a half turn. */
START_TEST(symmetric_objects_keep_their_turn)
{
    struct dice dice = {(uint64_t)_i};
    struct recipe recipe = evenly(&dice, BEAM_PARALLEL);
    recipe.shape = _i < 4 ? HEAD : OVAL;
    recipe.width = 0.75;
    recipe.range = _i % 2 ? 180 : 360;
    ck_assert_double_eq(find_in(&recipe, &dice).turn, recipe.range);
}
END_TEST

/* Only the moments tell this from a square's half turn, and they must not mind the source's drift.
 */
START_TEST(an_oval_keeps_its_full_turn_under_a_drifting_source)
{
    struct dice dice = {(uint64_t)_i};
    struct recipe recipe = evenly(&dice, BEAM_PARALLEL);
    recipe.shape = OVAL;
    recipe.width = 0.7;
    struct trial trial;
    trial_create(&trial, &recipe, &dice);
    const double top = image_statistics(&trial.projections).high;
    for (int64_t i = 0; i < image_count(&trial.projections); i++) {
        const int64_t view = i / recipe.columns / recipe.rows;
        trial.projections.values[i] += (float)(0.08 * top * (double)view / recipe.views);
    }
    struct bands bands;
    struct ranging found;
    OK(bands_choose(&trial.scan, &bands, ERROR));
    OK(range_find(&trial.scan, &bands, &found, ERROR));
    ck_assert_double_eq(found.turn, 360);
    image_free(&trial.projections);
}
END_TEST

START_TEST(other_ranges_are_refused)
{
    static const double ranges[] = {120, 150, 205, 240, 300, 340, 385, 720};
    struct dice dice = {(uint64_t)_i};
    struct recipe recipe = evenly(&dice, (enum beam)(_i / COUNT(ranges)));
    recipe.range = ranges[_i % COUNT(ranges)];
    const struct ranging found = find_in(&recipe, &dice);
    ck_assert_msg(found.verdict == DATA_CONTRADICTS, "%g taken for %g", recipe.range, found.turn);
    ck_assert(isnan(found.estimate) || fabs(found.estimate / recipe.range - 1) < 0.08);
}
END_TEST

/* A round object, heavy noise, and few views. */
START_TEST(what_says_nothing_keeps_the_plain_turn)
{
    struct dice dice = {(uint64_t)_i};
    struct recipe recipe = evenly(&dice, (enum beam)(_i % 3));
    recipe.range = recipe.beam == BEAM_PARALLEL ? 180 : 360;
    recipe.shape = _i / 3 < 2 ? ROUND : GRAINY;
    recipe.photons = (double[]){0, 1e4, 3, 1e4}[_i / 3];
    recipe.views = _i / 3 == 3 ? 8 : recipe.views;
    const struct ranging found = find_in(&recipe, &dice);
    ck_assert_int_ne(found.verdict, DATA_CONTRADICTS);
    ck_assert_double_eq(ranging_end(&found, recipe.views), recipe.range);
}
END_TEST

/* Appends copies of the views at these angles, and then adds the noise. */
static void add_returns(struct trial *trial, const struct recipe *recipe, const double *angles,
                        int count)
{
    struct image scan = trial->projections, *longer = &trial->projections;
    const size_t bytes = sizeof(float) * (size_t)(scan.columns * scan.rows);
    OK(image_create(longer, scan.columns, scan.rows, scan.pages + count, ERROR));
    for (int i = 0; i < longer->pages; i++) {
        const int from =
            i < scan.pages ? i : (int)lround(angles[i - scan.pages] / recipe->range * scan.pages);
        memcpy(image_row(longer, i, 0), image_row(&scan, from, 0), bytes);
    }
    OK(noise_add(longer, 1e4, 1, ERROR));
    image_free(&scan);
    trial->scan.projections = reader_of(longer);
}

static int returns_in(struct trial *trial)
{
    struct bands bands;
    int count;
    trial->scan.angles = NULL;
    OK(bands_choose(&trial->scan, &bands, ERROR));
    OK(returns_find(&trial->scan, &bands, &count, ERROR));
    image_free(&trial->projections);
    return count;
}

START_TEST(return_views_are_counted)
{
    static const struct {
        double turn, angles[4];
        int count, returns;
    } ends[] = {{180, {0}, 1, 1},      {180, {90, 0}, 2, 2},           {180, {0, 0, 0}, 3, 3},
                {360, {180, 0}, 2, 2}, {360, {270, 180, 90, 0}, 4, 4}, {360, {0}, 1, 0}};
    struct dice dice = {(uint64_t)_i};
    const int kind = _i % COUNT(ends);
    struct recipe recipe = evenly(&dice, (enum beam)(_i / COUNT(ends)));
    recipe.range = ends[kind].turn;
    recipe.views *= 1 + _i % 4;
    recipe.photons = 0;
    struct trial trial;
    trial_create(&trial, &recipe, &dice);
    add_returns(&trial, &recipe, ends[kind].angles, ends[kind].count);
    ck_assert_int_eq(returns_in(&trial), ends[kind].returns);
}
END_TEST

/* One of the last three views is blank, or noise. */
START_TEST(a_spoilt_view_is_no_return)
{
    struct dice dice = {(uint64_t)_i};
    struct recipe recipe = evenly(&dice, BEAM_PARALLEL);
    recipe.range = (_i / 6 ? 360.0 : 180.0) * recipe.views / (recipe.views - 1);
    struct trial trial;
    trial_create(&trial, &recipe, &dice);
    struct image view = {recipe.columns, recipe.rows, 1,
                         image_row(&trial.projections, recipe.views - 1 - _i % 3, 0)};
    random_fill(&view, 1, 0, (float)(_i / 3 % 2));
    ck_assert_int_eq(returns_in(&trial), 0);
}
END_TEST

/* The range that the views show if their angles are stated `factor` times too large, or 0. */
static double rival_in(struct trial *trial, double factor)
{
    struct bands bands;
    struct backing stated;
    struct ranging shown;
    for (int i = 0; i < trial->projections.pages; i++)
        trial->angles[i] *= factor;
    OK(bands_choose(&trial->scan, &bands, ERROR));
    OK(backing_of(&trial->scan, &bands, &stated, ERROR));
    OK(range_rival(&trial->scan, &bands, &stated, &shown, ERROR));
    return shown.verdict == DATA_SILENT    ? 0
           : shown.verdict == DATA_DECIDES ? shown.turn
                                           : shown.estimate;
}

START_TEST(wrong_angles_have_a_rival)
{
    static const struct {
        enum beam beam;
        double range, stated;
    } scans[] = {{BEAM_PARALLEL, 180, 360}, {BEAM_PARALLEL, 360, 180}, {BEAM_PARALLEL, 270, 180},
                 {BEAM_FAN, 360, 180},      {BEAM_CONE, 360, 720},     {BEAM_CONE, 240, 360}};
    struct dice dice = {(uint64_t)_i};
    struct recipe recipe = evenly(&dice, scans[_i].beam);
    recipe.range = scans[_i].range;
    struct trial trial;
    trial_create(&trial, &recipe, &dice);
    ck_assert_double_eq_tol(rival_in(&trial, scans[_i].stated / recipe.range), recipe.range, 10);
    image_free(&trial.projections);
}
END_TEST

START_TEST(sound_scans_have_no_rival_and_no_returns)
{
    struct dice dice = {(uint64_t)_i};
    struct recipe recipe = random_recipe(&dice, (enum beam)(_i % 3));
    recipe.range = (double[]){180, 360, 220, 120}[_i % 4];
    recipe.shape = (enum object)(_i % SHAPE_COUNT);
    recipe.width = random_int(&dice, 0, 1) ? 1.3 : recipe.width;
    recipe.photons = (double[]){0, 1e4, 300}[random_int(&dice, 0, 2)];
    recipe.faulty = random_int(&dice, 0, 1);
    struct trial trial;
    trial_create(&trial, &recipe, &dice);
    ck_assert_double_eq(rival_in(&trial, 1), 0);
    ck_assert_int_eq(returns_in(&trial), 0);
}
END_TEST

Suite *range_suite(void)
{
    Suite *suite;
    TCase *tests = new_case(&suite, "range");
    tcase_add_loop_test(tests, half_and_full_turns_are_told_apart, 0, 24);
    tcase_add_loop_test(tests, symmetric_objects_keep_their_turn, 0, 8);
    tcase_add_loop_test(tests, an_oval_keeps_its_full_turn_under_a_drifting_source, 0, 4);
    tcase_add_loop_test(tests, other_ranges_are_refused, 0, 24);
    tcase_add_loop_test(tests, what_says_nothing_keeps_the_plain_turn, 0, 12);
    tcase_add_loop_test(tests, return_views_are_counted, 0, 18);
    tcase_add_loop_test(tests, a_spoilt_view_is_no_return, 0, 12);
    tcase_add_loop_test(tests, wrong_angles_have_a_rival, 0, 6);
    tcase_add_loop_test(tests, sound_scans_have_no_rival_and_no_returns, 0, 60);
    return suite;
}
