#include "tests/data/turnings.h"

#include "data/phantom/noise.h"

enum { GRAINS = MAX_PARTS - 1 };

void place_axis(struct recipe *recipe, struct dice *dice, double low, double high)
{
    const double share = random_between(dice, low, high);
    recipe->orbit.center = (recipe->columns - 1) * (random_int(dice, 0, 1) ? share : 1 - share);
}

struct recipe random_recipe(struct dice *dice, enum beam beam)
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

struct phantom fill_phantom(enum object shape, struct dice *dice, struct ellipsoid *parts)
{
    if (shape == HEAD)
        return phantom_shepp_logan();
    if (shape == ROUND) {
        parts[0] = (struct ellipsoid){1, {0.9, 0.9, 9}, {0, 0, 0}, 0};
        parts[1] = (struct ellipsoid){-0.7, {0.7, 0.7, 9}, {0, 0, 0}, 0};
        return (struct phantom){parts, .count = 2};
    }
    if (shape == OVAL) {
        parts[0] = (struct ellipsoid){1, {0.9, 0.5, 9}, {0, 0, 0}, random_between(dice, 0, 180)};
        return (struct phantom){parts, .count = 1};
    }
    if (shape == BALLS) {
        const int count = random_int(dice, 1, 4);
        for (int i = 0; i < count; i++) {
            const double radius = random_between(dice, 0.1, 0.35);
            const double x = random_between(dice, -0.45, 0.45),
                         y = random_between(dice, -0.45, 0.45);
            parts[i] = (struct ellipsoid){1, {radius, radius, radius}, {x, y, radius / 4}, 0};
        }
        return (struct phantom){parts, .count = count};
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
    return (struct phantom){parts, .count = GRAINS + 1};
}

void add_faults(struct image *projections, struct dice *dice)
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

void trial_create(struct trial *trial, const struct recipe *recipe, struct dice *dice)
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
    trial->scan.orbit.center = (recipe->columns - 1) / 2.0;
}
