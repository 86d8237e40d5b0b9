/* Angles and lengths in an HDF5 file, by their `units`. Only for builds with HAVE_HDF5. */
#ifndef DATA_IO_FORMATS_HDF5_UNITS_H
#define DATA_IO_FORMATS_HDF5_UNITS_H

#include "data/io/formats/hdf5_file.h"
#include "data/io/scan.h"

/* Fills the scan's table, and its unit if that is unstated. With `keys`, which has a number for
 * each frame, only the angles of those that have this `key`. Absent angles get a warning. */
sartre_status hdf5_angles(const struct hdf5_group *group, const char *name,
                          const struct table *keys, int key, struct scan *scan,
                          const struct notes *notes, struct error *error);

/* The magnitude of the first number in mm. NaN if it is absent or 0, and with a warning if its
 * unit is unknown. */
sartre_status hdf5_length(const struct hdf5_group *group, const char *name, double *length,
                          const struct notes *notes, struct error *error);

#endif
