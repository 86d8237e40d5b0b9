/* The parts that a virtual dataset is made of. Only for builds with HAVE_HDF5. */
#ifndef DATA_IO_HDF5_PARTS_H
#define DATA_IO_HDF5_PARTS_H

#include "data/io/files/paths.h"
#include "data/io/hdf5/file.h"

/* Objects in files, in the order in which they were found, each once. Zeros are an empty list. */
struct hdf5_places {
    struct paths files, names;
    struct paths keys; /* what `seen` points to */
    void *seen;
};

sartre_status hdf5_places_add(struct hdf5_places *places, const char *file, const char *name,
                              struct error *error);
void hdf5_places_free(struct hdf5_places *places);

/* Adds the parts of a dataset, if it is virtual. A file that is missing is added as it is named. */
sartre_status hdf5_parts_add(struct hdf5_places *places, hid_t dataset, struct error *error);

/* The library would read a missing part, at any depth, as zeros and say nothing, so this refuses
 * it. Also finds whether the dataset or a part has several frames in one compressed chunk. */
sartre_status hdf5_parts_check(const struct hdf5_group *group, const char *name, hid_t dataset,
                               bool *interleaved, struct error *error);

/* Appends every file that it reaches through links, virtual datasets and external storage, whether
 * or not a scan reads from it. What is broken is passed over. */
sartre_status hdf5_linked_files(const char *path, struct paths *files, struct error *error);

#endif
