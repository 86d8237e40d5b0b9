#include "data/prep/consistency/consistency.h"

#include "data/phantom/phantom.h"
#include "tests/data/turnings.h"
#include "tests/suites.h"

enum { SEEDS = 6 };

static sartre_status find_center(const struct turning *scan, enum tilt_knowledge tilt,
                                 struct centering *found, struct error *error)
{
    struct bands bands;
    TRY(bands_choose(scan, &bands, error));
    return center_find(scan, &bands, tilt, found, error);
}

static struct centering trial_finish(struct trial *trial)
{
    struct centering found;
    OK(find_center(&trial->scan, TILT_KNOWN, &found, ERROR));
    image_free(&trial->projections);
    return found;
}

static struct centering find_in(const struct recipe *recipe, struct dice *dice)
{
    struct trial trial;
    trial_create(&trial, recipe, dice);
    return trial_finish(&trial);
}

static void expect_doubt(struct centering found, const char *words)
{
    ck_assert_msg(found.doubt && strstr(found.doubt, words), "doubt: %s",
                  found.doubt ? found.doubt : "none");
    ck_assert(isfinite(found.center) && !found.reversed);
}

enum kind {
    FULL_TURN,
    HALF_TURN,
    SPARSE_HALF_TURN,
    SHORT_SCAN,
    SEVERAL_TURNS,
    OFFSET_DETECTOR,
    TOO_WIDE,
    VERY_NOISY,
    TILTED,
    KIND_COUNT
};

/* Seeds take the beams in turn, and every other one has a faulty detector. */
static struct recipe recipe_of(enum kind kind, int seed, struct dice *dice)
{
    struct recipe recipe = random_recipe(dice, (enum beam)(seed % 3));
    recipe.faulty = seed % 2;
    if (kind == HALF_TURN || kind == SPARSE_HALF_TURN)
        recipe.range = 180;
    if (kind == SPARSE_HALF_TURN)
        recipe.views = random_int(dice, 30, 60);
    if (kind == SHORT_SCAN)
        recipe.range = 180 + 2 * atan(recipe.columns / 2.0 / recipe.orbit.sdd) / DEGREE;
    if (kind == SEVERAL_TURNS)
        recipe.range = random_int(dice, 0, 1) ? 720 : 1000;
    if (kind == OFFSET_DETECTOR)
        place_axis(&recipe, dice, 0.05, seed % 4 < 2 ? 0.06 : 0.3);
    if (kind == TOO_WIDE) {
        recipe.width = 1.5;
        recipe.range = seed % 4 < 2 ? 180 : 360;
    }
    if (kind == VERY_NOISY)
        recipe.photons = 200;
    if (kind == TILTED) {
        recipe.rows = 24;
        recipe.views = 90;
        recipe.orbit.tilt = random_between(dice, -3, 3);
        recipe.orbit.center_row = random_between(dice, -4, 28);
    }
    return recipe;
}

START_TEST(the_centre_is_found_within_a_quarter_of_a_pixel)
{
    struct dice dice = {(uint64_t)_i};
    const struct recipe recipe = recipe_of((enum kind)(_i / SEEDS), _i % SEEDS, &dice);
    const struct centering found = find_in(&recipe, &dice);
    BELOW(fabs(found.center - recipe.orbit.center), 0.25);
    ck_assert_msg(!found.doubt, "%s", found.doubt);
    ck_assert(!found.reversed);
}
END_TEST

/* Linear interpolation between columns would pull all of these towards a quarter. */
START_TEST(noise_favours_no_fraction_of_a_pixel)
{
    struct dice dice = {(uint64_t)_i};
    struct recipe recipe = random_recipe(&dice, BEAM_PARALLEL);
    recipe.photons = 100;
    recipe.orbit.center = round(recipe.orbit.center) + _i / 8.0;
    BELOW(fabs(find_in(&recipe, &dice).center - recipe.orbit.center), 0.07);
}
END_TEST

/* The four views at its ends alone leave an RMS error of about 0.17. */
START_TEST(a_noisy_half_turn_draws_on_more_views)
{
    enum { TRIALS = 40 };
    struct dice dice = {5};
    double squares = 0;
    for (int i = 0; i < TRIALS; i++) {
        struct recipe recipe = random_recipe(&dice, BEAM_PARALLEL);
        recipe.rows = 1;
        recipe.range = 180;
        recipe.photons = 1000;
        squares += pow(find_in(&recipe, &dice).center - recipe.orbit.center, 2);
    }
    BELOW(sqrt(squares / TRIALS), 0.125);
}
END_TEST

/* A smooth object, whose finest slopes are nearly all noise. */
START_TEST(heavy_noise_leaves_a_centred_half_turn_in_the_middle)
{
    struct dice dice = {(uint64_t)_i};
    struct recipe recipe = random_recipe(&dice, BEAM_PARALLEL);
    recipe.rows = 1;
    recipe.range = 180;
    recipe.shape = BALLS;
    recipe.width = 2.5;
    recipe.photons = 100;
    recipe.orbit.center = (recipe.columns - 1) / 2.0;
    const struct centering found = find_in(&recipe, &dice);
    ck_assert_msg(found.verdict == DATA_SILENT ||
                      (found.verdict == DATA_DECIDES && center_agrees(&found, recipe.orbit.center)),
                  "verdict %d: %.2f off, +- %.2f", found.verdict,
                  found.center - recipe.orbit.center, found.uncertainty);
}
END_TEST

/* A furnace that stands still round a turning sample, and a half turn's last view left blank. */
START_TEST(what_is_no_part_of_the_turning_does_not_set_the_centre)
{
    struct dice dice = {(uint64_t)_i};
    struct recipe recipe = random_recipe(&dice, BEAM_PARALLEL);
    recipe.shape = GRAINY;
    recipe.order = RISING;
    recipe.width = 0.5;
    recipe.range = _i % 2 ? 180 : 360;
    struct trial trial;
    trial_create(&trial, &recipe, &dice);
    const double top = image_statistics(&trial.projections).high;
    for (int64_t i = 0; i < image_count(&trial.projections); i++) {
        const double x = ((double)(i % recipe.columns) - recipe.orbit.center - 8) / recipe.columns;
        const double wall = sqrt(fmax(0.14 - x * x, 0)) - sqrt(fmax(0.125 - x * x, 0));
        if (recipe.range == 360)
            trial.projections.values[i] += (float)(20 * top * wall);
        else if (i / recipe.columns / recipe.rows == recipe.views - 1)
            trial.projections.values[i] = 0;
    }
    const struct centering found = trial_finish(&trial);
    ck_assert_int_eq(found.verdict, DATA_DECIDES);
    BELOW(fabs(found.center - recipe.orbit.center), 0.5);
}
END_TEST

START_TEST(negated_angles_are_noticed)
{
    struct dice dice = {(uint64_t)_i};
    struct recipe recipe = random_recipe(&dice, _i % 2 ? BEAM_FAN : BEAM_CONE);
    recipe.shape = GRAINY;
    recipe.range = _i < 4 ? 360 : 220;
    struct trial trial;
    trial_create(&trial, &recipe, &dice);
    for (int i = 0; i < recipe.views; i++)
        trial.angles[i] = -trial.angles[i];
    const struct centering found = trial_finish(&trial);
    ck_assert(found.reversed && !found.doubt);
    BELOW(fabs(found.center - recipe.orbit.center), 0.25);
}
END_TEST

/* Right angles, in a scan that says little about them. */
static bool cries_wolf(int seed)
{
    struct dice dice = {(uint64_t)seed};
    struct recipe recipe = random_recipe(&dice, seed % 2 ? BEAM_FAN : BEAM_CONE);
    const double ranges[] = {180, 220, 360}, photons[] = {0, 30, 1e4};
    recipe.shape = (enum object)random_int(&dice, GRAINY, ROUND);
    recipe.range = ranges[random_int(&dice, 0, 2)];
    recipe.photons = photons[random_int(&dice, 0, 2)];
    recipe.views = random_int(&dice, 8, 100);
    recipe.faulty = random_int(&dice, 0, 1);
    recipe.orbit.sdd *= random_int(&dice, 0, 1) ? 1 : 20;
    recipe.orbit.sod = recipe.orbit.sdd / 2;
    struct trial trial;
    trial_create(&trial, &recipe, &dice);
    return trial_finish(&trial).reversed;
}

START_TEST(right_angles_are_never_called_reversed)
{
    ck_assert(!cries_wolf(_i));
}
END_TEST

/* Nothing in the beam: a constant, no rays at all, noise, or noise on a faulty detector. */
static struct centering find_in_nothing(int seed)
{
    struct dice dice = {(uint64_t)seed};
    struct recipe recipe = random_recipe(&dice, (enum beam)(seed % 3));
    recipe.range = seed % 8 < 4 ? 180 : 360;
    recipe.shape = ROUND;
    recipe.photons = 0;
    struct trial trial;
    trial_create(&trial, &recipe, &dice);
    const double low[] = {1, NAN, 0, 0.98};
    random_fill(&trial.projections, (uint64_t)seed, low[seed % 4], 1);
    if (seed % 4 == 3)
        add_faults(&trial.projections, &dice);
    const struct centering found = trial_finish(&trial);
    ck_assert(seed % 4 > 1 || found.center == (recipe.columns - 1) / 2.0);
    return found;
}

START_TEST(an_empty_scan_is_doubted)
{
    expect_doubt(find_in_nothing(_i), _i % 4 == 3 ? "" : "do not match");
}
END_TEST

START_TEST(less_than_a_half_turn_needs_air_on_both_sides)
{
    struct dice dice = {(uint64_t)_i};
    struct recipe recipe = random_recipe(&dice, (enum beam)(_i % 3));
    recipe.range = 150 - 10 * (_i % 3);
    recipe.shape = GRAINY;
    recipe.width = 0.6;
    const struct centering found = find_in(&recipe, &dice);
    ck_assert_int_eq(found.verdict, DATA_DECIDES);
    BELOW(fabs(found.center - recipe.orbit.center), 0.5);

    recipe.width = 1.5;
    const struct centering wide = find_in(&recipe, &dice);
    expect_doubt(wide, "less than 180");
    ck_assert_int_eq(wide.verdict, DATA_SILENT);
}
END_TEST

/* Any beam, range, shape, width and noise. */
START_TEST(a_centred_scan_keeps_its_middle_and_its_direction)
{
    struct dice dice = {(uint64_t)_i};
    struct recipe recipe = random_recipe(&dice, (enum beam)(_i % 3));
    recipe.orbit.center = (recipe.columns - 1) / 2.0;
    recipe.shape = (enum object)random_int(&dice, 0, SHAPE_COUNT - 1);
    recipe.range = (double[]){60, 120, 180, 215, 360, 720}[random_int(&dice, 0, 5)];
    recipe.width = (double[]){0.3, 0.85, 1.1, 1.6}[random_int(&dice, 0, 3)];
    recipe.photons = (double[]){0, 1e4, 100}[random_int(&dice, 0, 2)];
    recipe.views = random_int(&dice, 0, 1) ? recipe.views : 30;
    const struct centering found = find_in(&recipe, &dice);
    ck_assert(found.verdict == DATA_SILENT ||
              (found.verdict == DATA_DECIDES && center_agrees(&found, recipe.orbit.center)));
    ck_assert(!found.reversed);
}
END_TEST

/* The rows near the source's plane see nothing, and no other row has a mirror image. */
START_TEST(a_ball_far_off_a_cones_central_plane_gives_the_centre)
{
    const struct ellipsoid balls[] = {{1, {0.1, 0.1, 0.1}, {0.5, 0.1, 0.6}, 0},
                                      {1, {0.15, 0.15, 0.1}, {-0.2, 0.4, -0.55}, 0}};
    double angles[120];
    for (int i = 0; i < COUNT(angles); i++)
        angles[i] = 3 * i;
    struct orbit orbit = {100, 200, 2, 51.2, 47.5, 0};
    struct geometry geometry;
    struct image projections;
    OK(geometry_create(&geometry, BEAM_CONE, 96, 96, COUNT(angles), ERROR));
    geometry_fill_orbit(&geometry, &orbit, angles);
    OK(phantom_project((struct phantom){balls, .count = 2}, &(struct grid){80, 80, 80, 1, 1},
                       &geometry, &projections, ERROR));
    orbit.center = 47.5;
    struct centering found;
    OK(find_center(&(struct turning){reader_of(&projections), BEAM_CONE, orbit, angles},
                   TILT_UNKNOWN, &found, ERROR));
    ck_assert(found.verdict == DATA_DECIDES && !found.reversed && found.tilt == 0);
    BELOW(fabs(found.center - 51.2), 0.25);
    image_free(&projections);
    geometry_free(&geometry);
}
END_TEST

START_TEST(a_tilt_that_parts_the_rows_is_found_or_else_doubted)
{
    struct dice dice = {1};
    struct recipe recipe = random_recipe(&dice, BEAM_PARALLEL);
    recipe.rows = 128;
    recipe.views = 40;
    recipe.shape = ROUND;
    recipe.orbit.tilt = 3;
    struct trial trial;
    trial_create(&trial, &recipe, &dice);
    struct centering found;
    for (int sign_only = 0; sign_only < 2; sign_only++) {
        trial.scan.orbit.tilt = sign_only ? -3 : 0;
        OK(find_center(&trial.scan, sign_only ? TILT_SIZE_KNOWN : TILT_UNKNOWN, &found, ERROR));
        ck_assert_double_eq_tol(found.tilt, 3, 0.15);
        BELOW(fabs(found.center - recipe.orbit.center), 0.25);
    }
    trial.scan.orbit.tilt = 0;
    expect_doubt(trial_finish(&trial), "rows disagree");
}
END_TEST

START_TEST(an_axis_beyond_the_range_rules_out_the_middle)
{
    struct dice dice = {(uint64_t)_i};
    struct recipe recipe = random_recipe(&dice, BEAM_PARALLEL);
    recipe.orbit.center = _i ? 1 : -20;
    const struct centering found = find_in(&recipe, &dice);
    expect_doubt(found, "");
    ck_assert_int_eq(found.verdict, DATA_CONTRADICTS);
}
END_TEST

START_TEST(tiny_scans_get_an_answer)
{
    const int sizes[] = {1, 2, 3, 5, 8, 9, 17};
    const double angles[] = {0,   180, 90,  270, 270, 20,  40,  60, 80,
                             100, 120, 140, 160, 200, 220, 240, 300};
    for (int i = 0; i < COUNT(sizes) * COUNT(sizes) * 2; i++) {
        struct image image;
        OK(image_create(&image, sizes[i / 2 % COUNT(sizes)], 1 + i % 2, sizes[i / 2 / COUNT(sizes)],
                        ERROR));
        random_fill(&image, (uint64_t)i, 0, 1);
        const struct orbit orbit = {50, 100, 1, image.columns / 2.0, 7, i % 3};
        const struct turning scan = {reader_of(&image), (enum beam)_i, orbit, angles};
        struct centering found;
        OK(find_center(&scan, TILT_KNOWN, &found, ERROR));
        expect_doubt(found, "");
        ck_assert_int_ne(found.verdict, DATA_DECIDES);
        image_free(&image);
    }
}
END_TEST

/* A tall detector, of which only some rows see the object. They repeat a trial's first row. */
struct tall {
    const struct image *sinogram;
    struct span lit;
    int broken_view;
    _Atomic int *rows_read;
};

static sartre_status read_tall(const void *context, int page, struct span rows, float *values,
                               struct error *error)
{
    const struct tall *tall = context;
    if (page == tall->broken_view)
        return REFUSE(error, "view %d is cut short", page);
    *tall->rows_read += span_count(rows);
    const float *line = image_row(tall->sinogram, page, 0);
    FOR_SPAN (row, rows)
        for (int i = 0; i < tall->sinogram->columns; i++)
            *values++ = span_holds(tall->lit, row) ? line[i] : 0;
    return SARTRE_OK;
}

START_TEST(a_few_rows_that_show_the_object_are_read)
{
    struct dice dice = {3};
    struct recipe recipe = random_recipe(&dice, BEAM_FAN);
    recipe.rows = 1;
    recipe.views = MAX_VIEWS;
    recipe.order = RISING;
    struct trial trial;
    trial_create(&trial, &recipe, &dice);
    _Atomic int rows_read = 0;
    struct tall tall = {&trial.projections, {1500, 2000}, -1, &rows_read};
    trial.scan.projections =
        (struct page_reader){recipe.columns, 2048, recipe.views, read_tall, .context = &tall};
    struct centering found, again;
    OK(find_center(&trial.scan, TILT_KNOWN, &found, ERROR));
    BELOW(fabs(found.center - recipe.orbit.center), 0.25);
    BELOW(rows_read, 0.01 * 2048 * recipe.views);
    OK(find_center(&trial.scan, TILT_KNOWN, &again, ERROR));
    ck_assert(!found.doubt && found.center == again.center &&
              found.uncertainty == again.uncertainty);

    tall.broken_view = 0;
    REFUSED(find_center(&trial.scan, TILT_KNOWN, &found, ERROR), "cut short");
    image_free(&trial.projections);
}
END_TEST

Suite *center_suite(void)
{
    Suite *suite;
    TCase *tests = new_case(&suite, "center");
    tcase_add_loop_test(tests, the_centre_is_found_within_a_quarter_of_a_pixel, 0,
                        KIND_COUNT * SEEDS);
    tcase_add_loop_test(tests, noise_favours_no_fraction_of_a_pixel, 0, 5);
    tcase_add_test(tests, a_noisy_half_turn_draws_on_more_views);
    tcase_add_loop_test(tests, heavy_noise_leaves_a_centred_half_turn_in_the_middle, 0, 20);
    tcase_add_loop_test(tests, what_is_no_part_of_the_turning_does_not_set_the_centre, 0, 6);
    tcase_add_loop_test(tests, negated_angles_are_noticed, 0, 6);
    tcase_add_loop_test(tests, right_angles_are_never_called_reversed, 0, 30);
    tcase_add_loop_test(tests, an_empty_scan_is_doubted, 0, 8);
    tcase_add_loop_test(tests, less_than_a_half_turn_needs_air_on_both_sides, 0, 6);
    tcase_add_loop_test(tests, a_centred_scan_keeps_its_middle_and_its_direction, 0, 60);
    tcase_add_test(tests, a_ball_far_off_a_cones_central_plane_gives_the_centre);
    tcase_add_test(tests, a_tilt_that_parts_the_rows_is_found_or_else_doubted);
    tcase_add_loop_test(tests, an_axis_beyond_the_range_rules_out_the_middle, 0, 2);
    tcase_add_loop_test(tests, tiny_scans_get_an_answer, 0, 3);
    tcase_add_test(tests, a_few_rows_that_show_the_object_are_read);
    return suite;
}
