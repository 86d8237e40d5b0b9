/* Reads HDF5 datasets as numbers, angles, lengths or pages. Only for builds with HAVE_HDF5. */
#ifndef DATA_IO_HDF5_DATASETS_H
#define DATA_IO_HDF5_DATASETS_H

#include "data/io/hdf5/file.h"
#include "data/io/scan/scan.h"

/* Reads a dataset into a table of one column. The table stays empty if the dataset is absent, or if
 * it is text, which is how some writers mark a value that they did not record. */
sartre_status hdf5_numbers(const struct hdf5_group *group, const char *name, struct table *table,
                           struct error *error);

/* Reads a dataset's first number. Gives NaN if there is none, or if it is 0. */
sartre_status hdf5_number(const struct hdf5_group *group, const char *name, double *number,
                          struct error *error);

/* Reads the dataset's `units` as an angle's. Leaves `unit` alone if there are none. */
sartre_status hdf5_angle_unit(const struct hdf5_group *group, const char *name,
                              enum angle_unit *unit, struct error *error);

/* Reads angles, if present, into the scan's table, and their unit unless the user stated one. If
 * `keys` is given, it has a number for each frame, and only frames with this `key` are kept. */
sartre_status hdf5_angles(const struct hdf5_group *group, const char *name,
                          const struct table *keys, int key, struct scan *scan,
                          struct error *error);

/* The size of the dataset's unit in mm, or NaN. */
double hdf5_millimetres(const struct hdf5_group *group, const char *name);

/* The magnitude of hdf5_number, in mm. An unknown unit gives NaN and a warning. */
sartre_status hdf5_length(const struct hdf5_group *group, const char *name, double *length,
                          const struct notes *notes, struct error *error);

/* Opens a dataset [frame][row][column], or a single frame. `keys` and `key` select frames as in
 * hdf5_angles. The sequence has no pages if the dataset is absent or no frame is selected. */
sartre_status hdf5_sequence_open(struct sequence *sequence, const struct hdf5_group *group,
                                 const char *name, const struct table *keys, int key,
                                 struct error *error);

enum { KEY_VIEW, KEY_FLAT, KEY_DARK }; /* NXtomo's image keys */

/* Completes the setup of a scan whose sequences are open, and marks them as flipped if they are.
 * `keys` has KEY_VIEW, KEY_FLAT or KEY_DARK for each frame. */
sartre_status nxtomo_geometry(const struct hdf5_group *entry, const struct table *keys,
                              struct scan *scan, const struct notes *notes, struct error *error);

#endif
