/* The pixel, distances, flips and tilt in an NXtomo entry. Only for builds with HAVE_HDF5. */
#ifndef DATA_IO_HDF5_NXTOMO_GEOMETRY_H
#define DATA_IO_HDF5_NXTOMO_GEOMETRY_H

#include "data/io/hdf5/datasets.h"

enum { KEY_VIEW, KEY_FLAT, KEY_DARK };

/* Completes the setup of a scan whose sequences are open, and marks them as flipped if they are.
 * `keys` has KEY_VIEW, KEY_FLAT or KEY_DARK for each frame. */
sartre_status nxtomo_geometry(const struct hdf5_group *entry, const struct table *keys,
                              struct scan *scan, const struct notes *notes, struct error *error);

/* Reads the detector's flips and tilt. It is the last step of nxtomo_geometry. */
sartre_status nxtomo_attitude(const struct hdf5_group *entry, struct scan *scan,
                              const struct notes *notes, struct error *error);

#endif
