/* HDF5 files made with the library alone. Each call creates the file or adds to it. */
#ifndef TESTS_HDF5_FILES_H
#define TESTS_HDF5_FILES_H

#include "tests/support.h"

#include <hdf5.h>

/* As 16-bit integers. With a `chunk` they are compressed by this filter. */
void save_frames(const char *path, const char *name, const struct image *frames,
                 const hsize_t *chunk, H5Z_filter_t filter);

/* `units` may be NULL. */
void save_numbers(const char *path, const char *name, const double *numbers, int count,
                  const char *units);

/* As a dataset of variable length or, if one is named, as an attribute of fixed length. */
void save_string(const char *path, const char *name, const char *attribute, const char *text);

void save_attribute(const char *path, const char *name, const char *attribute,
                    const double *numbers, int count);

/* A dataset whose values lie in a raw file. */
void save_external(const char *path, const char *name, const char *raw, const struct image *frames);

/* To the same name in another file: an external link or, given its shape, a virtual dataset. */
void save_link(const char *path, const char *name, const char *other, const struct image *shape);

#endif
