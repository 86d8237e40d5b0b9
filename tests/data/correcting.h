/* What the tests of the corrections share: scans, and ways to correct them whole. */
#ifndef TESTS_DATA_CORRECTING_H
#define TESTS_DATA_CORRECTING_H

#include "data/prep/corrections.h"
#include "tests/support.h"

enum object { SHEPP_LOGAN, FOAM, DISC, TUBE, OBJECT_COUNT };

double random_normal(struct dice *dice);
struct image blank(int columns, int rows, int views);
struct image copy_of(const struct image *scan);
double largest_difference(const struct image *a, const struct image *b);

/* Half a turn, with the axis in the middle. */
struct geometry geometry_of(enum beam beam, const struct image *scan, struct orbit orbit);

/* The thickest ray has a line integral of 2. No photons stand for no noise. */
struct scene scene_of(enum object object, struct image shape, double photons);

struct image corrected_in(const struct geometry *geometry, const struct image *scan,
                          struct corrections settings);

/* In a parallel beam, with pixels of a micron. */
struct image corrected(const struct image *scan, struct corrections settings);

#endif
