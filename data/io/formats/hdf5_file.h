/* The small things in an HDF5 file, with the library's complaints as our errors. Names are relative
 * to a group. Only for builds with HAVE_HDF5. */
#ifndef DATA_IO_FORMATS_HDF5_FILE_H
#define DATA_IO_FORMATS_HDF5_FILE_H

#include "data/io/paths.h"
#include "data/io/table.h"

#include <hdf5.h>

struct hdf5_group {
    hid_t id;
    const char *path; /* of the file */
};

/* Opens the root. Datasets that are still open outlive hdf5_close. */
sartre_status hdf5_open(struct hdf5_group *root, const char *path, struct error *error);
void hdf5_close(const struct hdf5_group *group);

/* The library prints its errors until each thread has told it not to. */
void hdf5_silence(void);

/* Refuses `what` with the cause of the call that has just failed in this thread. */
sartre_status hdf5_failed(const char *path, const char *what, struct error *error);

/* A name that is absent is no error, but a link that leads nowhere is. */
sartre_status hdf5_find(const struct hdf5_group *group, const char *name, bool *found,
                        struct error *error);

/* Appends "NAME/MEMBER" for each member, if NAME is a group. */
sartre_status hdf5_list(const struct hdf5_group *group, const char *name, struct paths *members,
                        struct error *error);

/* The id is H5I_INVALID_HID if it is absent. Refuses one whose filters are missing. */
sartre_status hdf5_open_dataset(const struct hdf5_group *group, const char *name, hid_t *dataset,
                                struct error *error);

struct hdf5_text {
    char text[64]; /* empty if there is none */
};

/* Of an attribute, or with NULL of the dataset itself. */
struct hdf5_text hdf5_text(const struct hdf5_group *group, const char *name, const char *attribute);

/* One number a line. The table stays empty if the dataset is absent. */
sartre_status hdf5_numbers(const struct hdf5_group *group, const char *name, struct table *table,
                           struct error *error);

#endif
