#include "tests/data/discs.h"

struct geometry discs_geometry(enum beam beam, struct image shape, double shift)
{
    double angles[360];
    ck_assert_int_le(shape.pages, COUNT(angles));
    for (int i = 0; i < shape.pages; i++)
        angles[i] = (beam == BEAM_PARALLEL ? 180.0 : 360.0) * i / shape.pages;
    const struct orbit orbit = {3.0 * shape.columns, 6.0 * shape.columns,
                                beam == BEAM_PARALLEL ? 1 : 2, (shape.columns - 1) / 2.0 + shift,
                                .center_row = (shape.rows - 1) / 2.0};
    struct geometry geometry;
    OK(geometry_create(&geometry, beam, shape.columns, shape.rows, shape.pages, ERROR));
    geometry_fill_orbit(&geometry, &orbit, angles);
    return geometry;
}

static double integral(const struct disc *discs, struct ray ray)
{
    const double level = hypot(ray.direction.x, ray.direction.y);
    double sum = 0;
    for (const struct disc *disc = discs; disc->radius > 0; disc++) {
        const double miss = ((disc->x - ray.origin.x) * ray.direction.y -
                             (disc->y - ray.origin.y) * ray.direction.x) /
                            level;
        sum += 2 * disc->value * sqrt(fmax(disc->radius * disc->radius - miss * miss, 0));
    }
    return sum * vec3_length(ray.direction) / level;
}

struct image discs_scan(const struct disc *discs, const struct geometry *geometry)
{
    struct image scan;
    OK(image_create(&scan, geometry->columns, geometry->rows, geometry->view_count, ERROR));
    for (int view = 0; view < scan.pages; view++)
        for (int row = 0; row < scan.rows; row++)
            for (int column = 0; column < scan.columns; column++)
                for (int part = -1; part <= 1; part++)
                    image_row(&scan, view, row)[column] +=
                        (float)integral(discs,
                                        geometry_ray(geometry, view, column + part / 3.0, row)) /
                        3;
    return scan;
}

double two_energies(double p)
{
    return -log((exp(-1.5 * p) + exp(-0.5 * p)) / 2);
}
