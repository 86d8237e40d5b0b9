/* Numbers in an HDF5 file, and angles and lengths by their `units`. Only for builds with HAVE_HDF5.
 */
#ifndef DATA_IO_HDF5_DATASETS_H
#define DATA_IO_HDF5_DATASETS_H

#include "data/io/hdf5/file.h"
#include "data/io/scan/scan.h"

/* One number a line. The table stays empty if the dataset is absent, or is text, as which some
 * writers mark what they did not record. */
sartre_status hdf5_numbers(const struct hdf5_group *group, const char *name, struct table *table,
                           struct error *error);

/* The first of them, or NaN if there is none or it is 0. */
sartre_status hdf5_number(const struct hdf5_group *group, const char *name, double *number,
                          struct error *error);

/* Leaves the unit as it is if the dataset names none. */
sartre_status hdf5_angle_unit(const struct hdf5_group *group, const char *name,
                              enum angle_unit *unit, struct error *error);

/* Fills the scan's table, and its unit if that is unstated, unless the angles are absent. With
 * `keys`, which has a number for each frame, only the angles of those that have this `key`. */
sartre_status hdf5_angles(const struct hdf5_group *group, const char *name,
                          const struct table *keys, int key, struct scan *scan,
                          struct error *error);

/* The size of the dataset's unit in mm, or NaN. */
double hdf5_millimetres(const struct hdf5_group *group, const char *name);

/* The magnitude of hdf5_number in mm. NaN, with a warning, also if its unit is unknown. */
sartre_status hdf5_length(const struct hdf5_group *group, const char *name, double *length,
                          const struct notes *notes, struct error *error);

/* Of a dataset [frame][row][column], or of a single frame. With `keys`, which has a number for each
 * frame, only those that have this `key`. The sequence stays empty if there are none. */
sartre_status hdf5_sequence_open(struct sequence *sequence, const struct hdf5_group *group,
                                 const char *name, const struct table *keys, int key,
                                 struct error *error);

#endif
