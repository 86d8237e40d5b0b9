/* Opens HDF5 files and reads their links, attributes and datasets, with the library's complaints as
 * our errors. Names are relative to a group. Only for builds with HAVE_HDF5. */
#ifndef DATA_IO_HDF5_FILE_H
#define DATA_IO_HDF5_FILE_H

#include "data/io/files/paths.h"
#include "data/io/scan/scan.h"

#include <hdf5.h>

struct hdf5_group {
    hid_t id;
    const char *path;          /* of the file */
    const struct notes *notes; /* for what is worth telling of it; hdf5_open leaves it NULL */
};

/* Opens the root. Datasets that are still open outlive hdf5_close. */
sartre_status hdf5_open(struct hdf5_group *root, const char *path, struct error *error);
void hdf5_close(const struct hdf5_group *group);

/* Stops the library from printing its errors. Each thread must call this for itself. */
void hdf5_silence(void);

/* Refuses `what` with the cause of the call that has just failed in this thread. */
sartre_status hdf5_failed(const char *path, const char *what, struct error *error);

/* The path of the file that holds an open object. A link may have led out of the first file. */
struct long_path hdf5_path_of(hid_t object);

/* The environment variables that list folders in which the library looks for linked files. */
#define HDF5_LINKS_VARIABLE "HDF5_EXT_PREFIX"
#define HDF5_PARTS_VARIABLE "HDF5_VDS_PREFIX"

/* The path at which HDF5 would find `file`, as named inside the file `holder`; empty if none. */
struct long_path hdf5_locate(const char *holder, const char *file, const char *variable);

/* A soft or an external link. It must not be copied, since it points into itself. */
struct hdf5_link {
    const char *file; /* "." for a soft link */
    const char *target;
    char value[2 * PATH_MAX];
};

/* Returns false unless the name is a soft or an external link. */
bool hdf5_read_link(hid_t group, const char *name, struct hdf5_link *link);

/* Finds whether the name exists. Its absence is no error, but a link that leads nowhere is. */
sartre_status hdf5_find(const struct hdf5_group *group, const char *name, bool *found,
                        struct error *error);

/* Appends "NAME/MEMBER" for each member, if NAME is a group. */
sartre_status hdf5_list(const struct hdf5_group *group, const char *name, struct paths *members,
                        struct error *error);

/* Gives H5I_INVALID_HID if the dataset is absent. Refuses one that needs a missing filter. */
sartre_status hdf5_open_dataset(const struct hdf5_group *group, const char *name, hid_t *dataset,
                                struct error *error);

struct hdf5_text {
    char text[64]; /* empty if there is none */
};

/* The text of an attribute or, if `attribute` is NULL, of the dataset itself. */
struct hdf5_text hdf5_text(const struct hdf5_group *group, const char *name, const char *attribute);

/* Reads an attribute of exactly `count` numbers. Returns false if there is no such attribute. */
bool hdf5_attribute(const struct hdf5_group *group, const char *name, const char *attribute,
                    double *numbers, int count);

/* Refuses a virtual dataset that lacks a part at any depth, which HDF5 would silently read as
 * zeros. Sets `interleaved` if the dataset or a part has several frames in one compressed chunk. */
sartre_status hdf5_parts_check(const struct hdf5_group *group, const char *name, hid_t dataset,
                               bool *interleaved, struct error *error);

/* Appends every file that this one reaches through links, virtual datasets and external storage,
 * whether or not a scan reads from it. Broken links are skipped. */
sartre_status hdf5_linked_files(const char *path, struct paths *files, struct error *error);

/* A dataset's number of axes, and the length of the first. Zeros if it is absent or not numbers. */
struct hdf5_shape {
    int rank, length;
};

struct hdf5_shape hdf5_shape(const struct hdf5_group *group, const char *name);

enum hdf5_content { HDF5_IMAGES, HDF5_NUMBERS };

/* Refuses a name, which may be empty, and lists the file's datasets that could be meant. */
sartre_status hdf5_refuse_offering(const struct hdf5_group *root, const char *name,
                                   enum hdf5_content content, struct error *error);

/* The rest reads datasets as numbers, angles, lengths or pages. */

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
                          struct error *error);

/* Opens a dataset [frame][row][column], or a single frame. `keys` and `key` select frames as in
 * hdf5_angles. The sequence has no pages if the dataset is absent or no frame is selected. */
sartre_status hdf5_sequence_open(struct sequence *sequence, const struct hdf5_group *group,
                                 const char *name, const struct table *keys, int key,
                                 struct error *error);

enum { KEY_VIEW, KEY_FLAT, KEY_DARK }; /* NXtomo's image keys */

/* Where an entry keeps the parts of its scan. */
struct nexus_places {
    char detector[256];
    struct long_path frames, angles;
};

/* For an entry that is not NXtomo. `rivals` gets the datasets that are likeliest to be its frames,
 * and `places` the last of them with its group. */
sartre_status nexus_find_frames(const struct hdf5_group *entry, struct nexus_places *places,
                                struct name_list *rivals, struct error *error);

/* Sets places->angles, if some dataset is clearly the rotation of that many frames. */
sartre_status nexus_find_angles(const struct hdf5_group *entry, int frames,
                                struct nexus_places *places, struct error *error);

/* Completes the setup of a scan whose sequences are open, and marks them as flipped if they are.
 * `keys` has KEY_VIEW, KEY_FLAT or KEY_DARK for each frame. */
sartre_status nxtomo_geometry(const struct hdf5_group *entry, const char *detector,
                              const struct table *keys, struct scan *scan, struct error *error);

#endif
