/* The oracle is the geometry that a scan was made with: exact projections of ellipsoids, whose rays
 * owe nothing to the identity that the search uses. */
#include "data/prep/consistency/center.h"

#include "data/phantom/noise.h"
#include "data/phantom/phantom.h"
#include "tests/suites.h"

enum { MAX_VIEWS = 1500, GRAINS = 40, SEEDS = 6 };
enum order { RISING, FALLING, JITTERED, GOLDEN, ORDER_COUNT };
enum object { GRAINY, HEAD, ROUND };

struct recipe {
    enum beam beam;
    int columns, rows, views;
    double range; /* degrees, the end excluded */
    enum order order;
    struct orbit orbit;
    enum object shape;
    double width;   /* of the object, as a share of the field */
    double photons; /* 0 for no noise */
    bool faulty;
};

struct trial {
    struct image projections;
    double angles[MAX_VIEWS];
    struct turning scan;
};

/* The axis falls between two shares of the detector's width, or as far from its other side. */
static void place_axis(struct recipe *recipe, struct dice *dice, double low, double high)
{
    const double share = random_between(dice, low, high);
    recipe->orbit.center = (recipe->columns - 1) * (random_int(dice, 0, 1) ? share : 1 - share);
}

/* A noisy full turn, with a fan of 19 to 37 degrees. */
static struct recipe random_recipe(struct dice *dice, enum beam beam)
{
    struct recipe recipe = {.beam = beam, .rows = 3, .range = 360, .photons = 1e4};
    recipe.columns = random_int(dice, 140, 260);
    recipe.views = random_int(dice, 150, 300);
    recipe.order = (enum order)random_int(dice, 0, ORDER_COUNT - 1);
    recipe.shape = random_int(dice, 0, 2) ? GRAINY : HEAD;
    recipe.width = random_between(dice, 0.6, 0.9);
    const double sdd = random_between(dice, 1.5, 3) * recipe.columns;
    recipe.orbit = (struct orbit){.sod = sdd / 2, .sdd = sdd, .pixel = 1, .center_row = 1};
    place_axis(&recipe, dice, 0.42, 0.5);
    return recipe;
}

static void fill_angles(const struct recipe *recipe, struct dice *dice, double *angles)
{
    const double start = random_between(dice, -400, 400);
    for (int i = 0; i < recipe->views; i++) {
        const double jitter = random_between(dice, -0.2, 0.2);
        const double shares[] = {[RISING] = (double)i / recipe->views,
                                 [FALLING] = (double)-i / recipe->views,
                                 [JITTERED] = (i + jitter) / recipe->views,
                                 [GOLDEN] = fmod(i * (sqrt(5) - 1) / 2, 1)};
        angles[i] = start + recipe->range * shares[recipe->order];
    }
}

/* A body with upright grains in it, or two concentric cylinders. */
static struct phantom fill_phantom(enum object shape, struct dice *dice, struct ellipsoid *parts)
{
    if (shape == HEAD)
        return phantom_shepp_logan();
    if (shape == ROUND) {
        parts[0] = (struct ellipsoid){1, {0.9, 0.9, 9}, {0, 0, 0}, 0};
        parts[1] = (struct ellipsoid){-0.7, {0.7, 0.7, 9}, {0, 0, 0}, 0};
        return (struct phantom){parts, 2};
    }
    parts[0] = (struct ellipsoid){0.3, {0.9, 0.8, 9}, {0.05, -0.04, 0}, 20};
    for (int i = 1; i <= GRAINS; i++) {
        double draws[5];
        for (int j = 0; j < COUNT(draws); j++)
            draws[j] = random_between(dice, -1, 1);
        const vec3 radii = {0.07 + 0.04 * draws[0], 0.07 + 0.04 * draws[1], 1};
        parts[i] = (struct ellipsoid){
            0.3 + 0.6 * draws[2], radii, {0.55 * draws[3], 0.55 * draws[4], 0}, 37.0 * i};
    }
    return (struct phantom){parts, GRAINS + 1};
}

/* Air that is not 0 and drifts, stripes, dead and stuck pixels, and bright spots. */
static void add_faults(struct image *projections, struct dice *dice)
{
    const float top = image_statistics(projections).high;
    const int64_t area = (int64_t)projections->columns * projections->rows;
    for (int64_t pixel = 0; pixel < area; pixel++) {
        const double fate = random_between(dice, 0, 1);
        const double stripe = random_between(dice, -0.01, 0.01);
        for (int view = 0; view < projections->pages; view++) {
            float *value = &projections->values[view * area + pixel];
            *value += top * (float)(0.2 + stripe + 0.03 * sin(0.02 * view));
            if (fate < 0.01)
                *value = NAN;
            else if (fate < 0.015)
                *value = 3 * top;
            else if (random_between(dice, 0, 1) < 0.002)
                *value = -top;
        }
    }
}

static void trial_create(struct trial *trial, const struct recipe *recipe, struct dice *dice)
{
    fill_angles(recipe, dice, trial->angles);
    struct geometry geometry;
    OK(geometry_create(&geometry, recipe->beam, recipe->columns, recipe->rows, recipe->views,
                       ERROR));
    geometry_fill_orbit(&geometry, &recipe->orbit, trial->angles);
    const double reach = fmax(recipe->orbit.center, recipe->columns - 1 - recipe->orbit.center);
    const double voxel = recipe->width * reach * geometry_pitch(&geometry).column;
    const struct grid grid = {2, 2, 2, voxel, voxel};
    struct ellipsoid parts[GRAINS + 1];
    OK(phantom_project(fill_phantom(recipe->shape, dice, parts), &grid, &geometry,
                       &trial->projections, ERROR));
    geometry_free(&geometry);
    if (recipe->photons > 0)
        OK(noise_add(&trial->projections, recipe->photons, random_int(dice, 0, 9999), ERROR));
    if (recipe->faulty)
        add_faults(&trial->projections, dice);
    trial->scan = (struct turning){reader_of(&trial->projections), recipe->beam, recipe->orbit,
                                   trial->angles};
    trial->scan.orbit.center = NAN;
}

static struct centering trial_finish(struct trial *trial)
{
    struct centering found;
    OK(center_find(&trial->scan, &found, ERROR));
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
    ck_assert(isfinite(found.center) && isfinite(found.reversed_center) && !found.reversed);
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
    trial.scan.orbit.center = recipe.orbit.center + random_between(&dice, -4, 4);
    struct centering checked;
    OK(direction_check(&trial.scan, &checked, ERROR));
    ck_assert(checked.reversed && checked.center == trial.scan.orbit.center);
    BELOW(checked.reversed_misfit, checked.misfit);

    const struct centering found = trial_finish(&trial);
    ck_assert(found.reversed && !found.doubt);
    BELOW(fabs(found.reversed_center - recipe.orbit.center), 0.25);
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
    trial.scan.orbit.center = recipe.orbit.center + random_between(&dice, -15, 15);
    struct centering checked;
    OK(direction_check(&trial.scan, &checked, ERROR));
    return trial_finish(&trial).reversed || checked.reversed;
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

START_TEST(less_than_a_half_turn_is_doubted)
{
    struct dice dice = {(uint64_t)_i};
    struct recipe recipe = random_recipe(&dice, (enum beam)_i);
    recipe.range = 170 - 40 * _i;
    expect_doubt(find_in(&recipe, &dice), "less than 180");
}
END_TEST

START_TEST(an_unstated_tilt_is_doubted)
{
    struct dice dice = {1};
    struct recipe recipe = random_recipe(&dice, BEAM_PARALLEL);
    recipe.rows = 128;
    recipe.views = 40;
    recipe.shape = ROUND;
    recipe.orbit.tilt = 3;
    struct trial trial;
    trial_create(&trial, &recipe, &dice);
    trial.scan.orbit.tilt = 0;
    expect_doubt(trial_finish(&trial), "rows disagree");
}
END_TEST

START_TEST(an_axis_beyond_the_range_is_doubted)
{
    struct dice dice = {(uint64_t)_i};
    struct recipe recipe = random_recipe(&dice, BEAM_PARALLEL);
    recipe.orbit.center = _i ? 1 : -20;
    expect_doubt(find_in(&recipe, &dice), "");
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
        OK(center_find(&scan, &found, ERROR));
        expect_doubt(found, "");
        OK(direction_check(&scan, &found, ERROR));
        ck_assert(!found.reversed);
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
    OK(center_find(&trial.scan, &found, ERROR));
    BELOW(fabs(found.center - recipe.orbit.center), 0.25);
    BELOW(rows_read, 0.01 * 2048 * recipe.views);
    OK(center_find(&trial.scan, &again, ERROR));
    ck_assert(!found.doubt && found.center == again.center && found.misfit == again.misfit);

    rows_read = 0;
    trial.scan.orbit.center = recipe.orbit.center;
    OK(direction_check(&trial.scan, &found, ERROR));
    BELOW(rows_read, 0.002 * 2048 * recipe.views);

    tall.broken_view = 0;
    REFUSED(center_find(&trial.scan, &found, ERROR), "cut short");
    trial.scan.beam = BEAM_PARALLEL;
    OK(direction_check(&trial.scan, &found, ERROR));
    ck_assert(!found.reversed && isnan(found.misfit));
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
    tcase_add_loop_test(tests, negated_angles_are_noticed, 0, 6);
    tcase_add_loop_test(tests, right_angles_are_never_called_reversed, 0, 30);
    tcase_add_loop_test(tests, an_empty_scan_is_doubted, 0, 8);
    tcase_add_loop_test(tests, less_than_a_half_turn_is_doubted, 0, 3);
    tcase_add_test(tests, an_unstated_tilt_is_doubted);
    tcase_add_loop_test(tests, an_axis_beyond_the_range_is_doubted, 0, 2);
    tcase_add_loop_test(tests, tiny_scans_get_an_answer, 0, 3);
    tcase_add_test(tests, a_few_rows_that_show_the_object_are_read);
    return suite;
}
