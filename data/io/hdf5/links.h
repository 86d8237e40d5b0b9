/* The files that an HDF5 file depends on. Only for builds with HAVE_HDF5. */
#ifndef DATA_IO_HDF5_LINKS_H
#define DATA_IO_HDF5_LINKS_H

#include "data/io/paths.h"

/* Appends every file that it reaches through links, virtual datasets and external storage, whether
 * or not a scan reads from it. What is broken is passed over. */
sartre_status hdf5_linked_files(const char *path, struct paths *files, struct error *error);

#endif
