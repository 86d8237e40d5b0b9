/* The small things in an HDF5 file, with the library's complaints as our errors. Names are relative
 * to a group. Only for builds with HAVE_HDF5. */
#ifndef DATA_IO_HDF5_FILE_H
#define DATA_IO_HDF5_FILE_H

#include "data/io/files/paths.h"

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

/* Of the file that an open object lies in, which a link may have led to. */
struct long_path hdf5_path_of(hid_t object);

/* The environment's lists of folders in which the library looks for linked files. */
#define HDF5_LINKS_VARIABLE "HDF5_EXT_PREFIX"
#define HDF5_PARTS_VARIABLE "HDF5_VDS_PREFIX"

/* Where the library finds a file that the file `holder` names, or empty text if nowhere. */
struct long_path hdf5_locate(const char *holder, const char *file, const char *variable);

/* A soft or an external link. It must not be copied, since it points into itself. */
struct hdf5_link {
    const char *file; /* "." for a soft one */
    const char *target;
    char value[2 * PATH_MAX];
};

/* False if the name is no such link. */
bool hdf5_read_link(hid_t group, const char *name, struct hdf5_link *link);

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

/* Whether the attribute is there, with exactly so many numbers. */
bool hdf5_attribute(const struct hdf5_group *group, const char *name, const char *attribute,
                    double *numbers, int count);

#endif
