/* Made-up circular scans, for the searches of data/prep/consistency/. The oracle is the geometry
 * that a scan was made with: exact projections of ellipsoids, whose rays owe nothing to the
 * conditions that the searches use. */
#ifndef TESTS_DATA_TURNINGS_H
#define TESTS_DATA_TURNINGS_H

#include "data/phantom/phantom.h"
#include "data/prep/consistency/bands.h"
#include "tests/support.h"

enum { MAX_VIEWS = 1500, MAX_PARTS = 41 };
enum order { RISING, FALLING, JITTERED, GOLDEN, ORDER_COUNT };
enum object { GRAINY, HEAD, ROUND, BALLS, OVAL, SHAPE_COUNT };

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
void place_axis(struct recipe *recipe, struct dice *dice, double low, double high);

/* A noisy full turn, with a fan of 19 to 37 degrees. */
struct recipe random_recipe(struct dice *dice, enum beam beam);

/* A body with upright grains in it, the head, two concentric cylinders, a few balls in air, or an
 * oval bar about the axis. */
struct phantom fill_phantom(enum object shape, struct dice *dice, struct ellipsoid *parts);

/* Air that is not 0 and drifts, stripes, dead and stuck pixels, and bright spots. */
void add_faults(struct image *projections, struct dice *dice);

/* Its scan assumes the middle column. The caller frees its projections. */
void trial_create(struct trial *trial, const struct recipe *recipe, struct dice *dice);

#endif
