/* The parts of virtual datasets, and the files that links lead to. Only with HAVE_HDF5. */
#ifndef DATA_IO_HDF5_PARTS_H
#define DATA_IO_HDF5_PARTS_H

#include "data/io/files/paths.h"
#include "data/io/hdf5/file.h"

/* A list of objects, each as a file and a name, in order and without repeats. Starts as zeros. */
struct hdf5_places {
    struct paths files, names;
    void *seen; /* a search tree with a string for each object */
};

sartre_status hdf5_places_add(struct hdf5_places *places, const char *file, const char *name,
                              struct error *error);
void hdf5_places_free(struct hdf5_places *places);

/* Adds the parts of a dataset, if it is virtual. A missing file is added under its stated name. */
sartre_status hdf5_parts_add(struct hdf5_places *places, hid_t dataset, struct error *error);

/* Refuses a virtual dataset that lacks a part at any depth, which HDF5 would silently read as
 * zeros. Sets `interleaved` if the dataset or a part has several frames in one compressed chunk. */
sartre_status hdf5_parts_check(const struct hdf5_group *group, const char *name, hid_t dataset,
                               bool *interleaved, struct error *error);

/* Appends every file that this one reaches through links, virtual datasets and external storage,
 * whether or not a scan reads from it. Broken links are skipped. */
sartre_status hdf5_linked_files(const char *path, struct paths *files, struct error *error);

#endif
