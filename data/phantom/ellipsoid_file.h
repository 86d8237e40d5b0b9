/* The user's own phantom: a text file with one ellipsoid a line, as a value, three radii, a centre
 * and perhaps an angle, in the units of struct ellipsoid. */
#ifndef DATA_PHANTOM_ELLIPSOID_FILE_H
#define DATA_PHANTOM_ELLIPSOID_FILE_H

#include "data/phantom/phantom.h"

enum { MAX_ELLIPSOIDS = 10000 };

/* `ellipsoids` has room for MAX_ELLIPSOIDS. */
sartre_status ellipsoids_read(const char *path, struct ellipsoid *ellipsoids, int *count,
                              struct error *error);

#endif
