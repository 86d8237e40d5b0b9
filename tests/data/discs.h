/* Scans of upright rods, worked out from their chords alone, for the tests of hardening and metal.
 */
#ifndef TESTS_DATA_DISCS_H
#define TESTS_DATA_DISCS_H

#include "tests/support.h"

/* A disc in every slice. Its value adds to those of the others. A radius of 0 ends a list. */
struct disc {
    double x, y, radius, value;
};

/* A circular scan whose pixels are 1 mm wide at the axis, over a whole turn unless it is parallel.
 * The source is 3 widths away. The axis lies `shift` columns from the middle. */
struct geometry discs_geometry(enum beam beam, struct image shape, double shift);

/* Each pixel is the mean of three rays. */
struct image discs_scan(const struct disc *discs, const struct geometry *geometry);

/* What a beam of two energies measures. They are attenuated 1.5 and 0.5 times as much as p says. */
double two_energies(double p);

#endif
