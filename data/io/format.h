/* Files that describe a whole scan. A new format is one file, and one row in format.c. */
#ifndef DATA_IO_FORMAT_H
#define DATA_IO_FORMAT_H

#include "data/io/scan.h"

/* What a header is to the folder that holds it. The later ones take precedence. */
enum standing {
    STANDS_FOR_NOTHING, /* it only has the suffix */
    STANDS_AS_COPY,     /* a reconstruction left it */
    STANDS_FOR_SCAN,
    STANDS_FOR_PART, /* of a scan in several */
};

struct scan_format {
    const char *name;
    const char *const *suffixes;
    bool (*recognises)(const char *path); /* optional: for a suffix that other formats have too */
    enum standing (*standing)(const char *path); /* optional: for a header beside its images */

    /* Opens the views of scan->path, and fills in what the user left open: the layout, the flats
     * or levels.white, the darks, the setup, and the table of angles. It reads no pixels, and
     * nothing that an option replaces, so that an option also gets round a damaged part. */
    sartre_status (*open)(struct scan *scan, const struct notes *notes, struct error *error);
};

/* Finds the file that the inputs name or, with `in_folder`, that their one folder holds. The
 * caller frees its path. For plain TIFFs the format is NULL. */
sartre_status format_find(const struct paths *inputs, bool in_folder,
                          const struct scan_format **format, char **path, const struct notes *notes,
                          struct error *error);

/* An input may be FILE::ENTRY, for one scan of an HDF5 file that has several. Otherwise the entry
 * is NULL. */
struct long_path format_file_of(const char *input, const char **entry);

/* Whether the options leave these to the file. */
bool format_gives_open_beam(const struct scan *scan);
bool format_gives_darks(const struct scan *scan);

/* The relative difference of width and height up to which a pixel is square. */
#define SQUARE_WITHIN 1e-3

/* Refuses pixels that are not square. A height that is NaN is not known. */
sartre_status format_check_pixel(const char *path, double width, double height,
                                 struct error *error);

/* Gives a scan whose views are open the tilt that this key has. The data is to settle its sign. */
sartre_status format_take_tilt(struct scan *scan, const char *key, double degrees,
                               const struct notes *notes, struct error *error);

extern const char *const hdf5_suffixes[];

#endif
