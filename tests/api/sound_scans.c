/* A seeded property: no sound scan is refused, and none comes out worse with its geometry left open
 * than with it stated. The oracle is the phantom. */
#include "data/phantom/noise.h"
#include "data/phantom/phantom.h"
#include "tests/api/ball.h"
#include "tests/data/turnings.h"
#include "tests/suites.h"

#include <stdio.h>

enum { COLUMNS = 64, ROWS = 2 };

struct sound_scan {
    struct recipe recipe;
    bool states_range, mirrors; /* the latter: its angles are given with the wrong sign */
    struct image projections, truth;
};

/* Seeds take the beams, and then the ranges, in turn. */
static void draw_recipe(struct sound_scan *scan, int seed, struct dice *dice)
{
    static const double ranges[] = {360, 360, 180, 180, 220, 720, 120};
    const int kind = seed / 3 % COUNT(ranges);
    struct recipe *recipe = &scan->recipe;
    *recipe = (struct recipe){.beam = (enum beam)(seed % 3), COLUMNS, ROWS};
    recipe->views = random_int(dice, 80, 120);
    recipe->range = ranges[kind] * recipe->views / (recipe->views - (kind == 1 || kind == 3));
    recipe->shape = (enum object)random_int(dice, GRAINY, BALLS);
    recipe->width = (double[]){0.5, 0.8, 0.8, 1.3}[random_int(dice, 0, 3)];
    recipe->photons = (double[]){0, 1e5, 1e4, 300}[random_int(dice, 0, 3)];
    recipe->orbit = (struct orbit){150, 300, 1, (COLUMNS - 1) / 2.0, (ROWS - 1) / 2.0, 0};
    /* Only what the data can tell is left open where it is not the plain assumption. */
    const bool telling = recipe->shape != ROUND && recipe->photons != 300;
    const bool complete = recipe->range >= (recipe->beam == BEAM_PARALLEL ? 180 : 220);
    const bool plain = kind == (recipe->beam == BEAM_PARALLEL ? 2 : 0);
    scan->states_range = !plain && !(telling && complete && kind < 4);
    scan->mirrors =
        recipe->beam != BEAM_PARALLEL && telling && recipe->range >= 360 && random_int(dice, 0, 1);
    if (telling && complete && random_int(dice, 0, 2) > 0)
        recipe->orbit.center += random_between(dice, -5, 5);
}

/* Pixels hold the mean over their width, as a detector's do. */
static void make_scan(struct sound_scan *scan, struct dice *dice)
{
    enum { PARTS = 3 };
    const struct recipe *recipe = &scan->recipe;
    double angles[MAX_VIEWS];
    for (int i = 0; i < recipe->views; i++)
        angles[i] = (scan->mirrors ? -1 : 1) * recipe->range * i / recipe->views;
    struct geometry geometry;
    OK(geometry_create(&geometry, recipe->beam, COLUMNS, ROWS, recipe->views, ERROR));
    geometry_fill_orbit(&geometry, &recipe->orbit, angles);
    const struct grid grid = grid_default(&geometry, 0);
    struct ellipsoid drawn[MAX_PARTS], parts[MAX_PARTS];
    const struct phantom shape = fill_phantom(recipe->shape, dice, drawn);
    int count = 0;
    for (const struct ellipsoid *part = shape.ellipsoids; part < shape.ellipsoids + shape.count;
         part++)
        if (fabs(part->centre.z) < part->radii.z) /* its section, made upright */
            parts[count++] = (struct ellipsoid){
                part->value / 20,
                {recipe->width * part->radii.x, recipe->width * part->radii.y, 99},
                {recipe->width * part->centre.x, recipe->width * part->centre.y, 0},
                part->angle};
    const struct phantom phantom = {parts, .count = count};
    OK(phantom_volume(phantom, &grid, &scan->truth, ERROR));
    OK(image_create(&scan->projections, COLUMNS, ROWS, recipe->views, ERROR));
    geometry_move_axis(&geometry, -2.0 / PARTS);
    for (int part = 0; part < PARTS; part++) {
        struct image rays;
        geometry_move_axis(&geometry, 1.0 / PARTS);
        OK(phantom_project(phantom, &grid, &geometry, &rays, ERROR));
        for (int64_t i = 0; i < image_count(&rays); i++)
            scan->projections.values[i] += rays.values[i] / PARTS;
        image_free(&rays);
    }
    if (recipe->photons > 0)
        OK(noise_add(&scan->projections, recipe->photons, random_int(dice, 0, 9999), ERROR));
    geometry_free(&geometry);
}

static double error_of(const struct sound_scan *scan, bool stated)
{
    const struct recipe *recipe = &scan->recipe;
    sartre_job *job = sartre_create();
    char range[64];
    snprintf(range, sizeof range, "0:%.17g", recipe->range);
    OK(sartre_set(job, "beam", beam_names[recipe->beam]));
    OK(sartre_set_number(job, "pixel", recipe->orbit.pixel));
    if (recipe->beam != BEAM_PARALLEL) {
        OK(sartre_set_number(job, "sod", recipe->orbit.sod));
        OK(sartre_set_number(job, "sdd", recipe->orbit.sdd));
    }
    if (stated || scan->states_range)
        OK(sartre_set(job, "range", range));
    if (stated) {
        OK(sartre_set_number(job, "center", recipe->orbit.center));
        OK(sartre_set(job, "direction", scan->mirrors ? "reversed" : "given"));
    }
    struct image volume;
    OK(image_create(&volume, COLUMNS, COLUMNS, ROWS, ERROR));
    OK(of_job(job, sartre_reconstruct(job, scan->projections.values,
                                      (sartre_shape){COLUMNS, ROWS, recipe->views}, volume.values,
                                      (sartre_shape){COLUMNS, COLUMNS, ROWS})));
    const double error = relative_error(&volume, &scan->truth);
    image_free(&volume);
    sartre_destroy(job);
    return error;
}

START_TEST(open_geometry_is_no_worse_than_stated)
{
    struct dice dice = dice_seeded(_i, 0);
    struct sound_scan scan = {0};
    draw_recipe(&scan, _i, &dice);
    make_scan(&scan, &dice);
    const double found = error_of(&scan, false), stated = error_of(&scan, true);
    const struct recipe *recipe = &scan.recipe;
    ck_assert_msg(found <= 1.05 * stated,
                  "%.4f against %.4f: %s beam, %d views over %g degrees, shape %d of width %g, %g "
                  "photons, centre %g",
                  found, stated, beam_names[recipe->beam], recipe->views, recipe->range,
                  recipe->shape, recipe->width, recipe->photons, recipe->orbit.center);
    image_free(&scan.projections);
    image_free(&scan.truth);
}
END_TEST

Suite *sound_scans_suite(void)
{
    Suite *suite;
    TCase *tests = new_case(&suite, "sound_scans");
    tcase_add_loop_test(tests, open_geometry_is_no_worse_than_stated, 0, 42);
    return suite;
}
