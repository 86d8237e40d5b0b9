/* The phantoms that a user can ask for: by name, or by a file of ellipsoids. */
#ifndef DATA_PHANTOM_CATALOGUE_H
#define DATA_PHANTOM_CATALOGUE_H

#include "data/phantom/phantom.h"

/* `name` is shepp-logan (or NULL), defrise, foam, or else a path. Only the foam uses the seed. */
sartre_status phantom_open(struct phantom *phantom, const char *name, int seed,
                           struct error *error);

/* Frees a phantom that phantom_open filled, or one that is zeros. */
void phantom_free(struct phantom *phantom);

enum { FOAM_VOIDS = 500 };

enum { MAX_ELLIPSOIDS = 10000 };

/* Reads a file of ellipsoids into an array with room for MAX_ELLIPSOIDS. */
sartre_status ellipsoids_read(const char *path, struct ellipsoid *ellipsoids, int *count,
                              struct error *error);

#endif
