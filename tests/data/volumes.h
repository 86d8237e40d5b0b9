/* Volumes written by the product, for the tests of the formats. */
#ifndef TESTS_DATA_VOLUMES_H
#define TESTS_DATA_VOLUMES_H

#include "data/io/output/output.h"
#include "tests/support.h"

/* Values from -1 to 3, in a shape that the seed chooses. Some seeds give sides of 1, some give
 * several of Zarr's chunks along an axis, and the odd ones ask for 16 bits. */
struct image random_volume(int seed, struct metadata *metadata);

/* Writes the pages in batches of random sizes, each from another guest, as MPI's ranks would. */
void save_in_batches(const char *path, const struct image *volume, struct metadata metadata,
                     int seed);

/* Checks the values, the voxel and the settings that the product reads from such a volume. */
void expect_read_back(const char *path, const struct image *volume, struct metadata metadata);

/* The most by which a stored value may be off. */
double rounding_of(struct metadata metadata);

#endif
