#include "tests/data/correcting.h"

#include "data/phantom/phantom.h"

double random_normal(struct dice *dice)
{
    const double radius = sqrt(-2 * log(random_between(dice, 1e-12, 1)));
    return radius * cos(random_between(dice, 0, 2 * M_PI));
}

struct geometry geometry_of(enum beam beam, const struct image *scan, struct orbit orbit)
{
    double angles[600];
    for (int i = 0; i < scan->pages; i++)
        angles[i] = 180.0 * i / scan->pages;
    orbit.center = (scan->columns - 1) / 2.0;
    orbit.center_row = (scan->rows - 1) / 2.0;
    struct geometry geometry;
    OK(geometry_create(&geometry, beam, scan->columns, scan->rows, scan->pages, ERROR));
    geometry_fill_orbit(&geometry, &orbit, angles);
    return geometry;
}

struct image blank(int columns, int rows, int views)
{
    struct image image;
    OK(image_create(&image, columns, rows, views, ERROR));
    return image;
}

struct image corrected_in(const struct geometry *geometry, const struct image *scan,
                          struct corrections settings)
{
    struct corrector corrector = {0};
    struct page_reader reader = reader_of(scan);
    struct image result;
    OK(corrector_open(&corrector, &settings, geometry, &reader, ERROR));
    OK(reader_load(&reader, &result, ERROR));
    corrector_close(&corrector);
    return result;
}

struct image corrected(const struct image *scan, struct corrections settings)
{
    struct geometry geometry = geometry_of(BEAM_PARALLEL, scan, (struct orbit){.pixel = 1e-3});
    const struct image result = corrected_in(&geometry, scan, settings);
    geometry_free(&geometry);
    return result;
}

struct image copy_of(const struct image *scan)
{
    return corrected(scan, (struct corrections){0});
}

static const struct ellipsoid disc[] = {{1, {0.7, 0.7, 9}, {0, 0, 0}, 0}};
static const struct ellipsoid tube[] = {{1, {0.7, 0.7, 9}, {0, 0, 0}, 0},
                                        {-1, {0.65, 0.65, 9}, {0, 0, 0}, 0},
                                        {1, {0.03, 0.03, 9}, {0, 0, 0}, 0}};

struct scene scene_of(enum object object, struct image shape, double photons)
{
    struct scene scene = {.geometry =
                              geometry_of(BEAM_PARALLEL, &shape, (struct orbit){.pixel = 1}),
                          .grid = {shape.columns, shape.columns, shape.rows, 1, 1}};
    struct phantom named;
    OK(phantom_open(&named, object == FOAM ? "foam" : NULL, 0, ERROR));
    const struct phantom phantoms[] = {
        named, named, {disc, .count = COUNT(disc)}, {tube, .count = COUNT(tube)}};
    OK(phantom_project(phantoms[object], &scene.grid, &scene.geometry, &scene.projections, ERROR));
    phantom_free(&named);
    const double scale = 2 / image_statistics(&scene.projections).high;
    struct dice dice = {5};
    for (int64_t i = 0; i < image_count(&scene.projections); i++) {
        const double value = scale * scene.projections.values[i];
        const double noise = photons > 0 ? random_normal(&dice) * sqrt(exp(value) / photons) : 0;
        scene.projections.values[i] = (float)(value + noise);
    }
    return scene;
}

double largest_difference(const struct image *a, const struct image *b)
{
    double largest = 0;
    for (int64_t i = 0; i < image_count(a); i++)
        if (!isnan(a->values[i]) || !isnan(b->values[i])) {
            const double difference = fabsf(a->values[i] - b->values[i]);
            largest = isnan(difference) ? INFINITY : fmax(largest, difference);
        }
    return largest;
}
