/* A solid ball with round voids of many sizes, none of which touch each other or the surface. */
#ifndef DATA_PHANTOM_FOAM_H
#define DATA_PHANTOM_FOAM_H

#include "data/phantom/phantom.h"

enum { FOAM_VOIDS = 500 };

/* Writes the body and then at most FOAM_VOIDS voids, and returns their number, with the body. */
int foam_fill(struct ellipsoid *ellipsoids, int seed);

#endif
