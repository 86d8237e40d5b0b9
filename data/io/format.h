/* File formats. A format is one `struct format`, and one row of the table in format.c. */
#ifndef DATA_IO_FORMAT_H
#define DATA_IO_FORMAT_H

#include "data/io/scan/scan.h"

/* What a scanner's header says of the folder that holds it. Later values take precedence. */
enum standing {
    STANDS_FOR_NOTHING, /* the file only has a header's suffix */
    STANDS_AS_COPY,     /* it is a copy that a reconstruction program left */
    STANDS_FOR_PART,    /* it describes one of several connected scans */
    STANDS_AS_SECOND,   /* it describes the scan, but another file may do so better */
    STANDS_FOR_SCAN,
};

/* What a written file records beside its pixels. */
struct metadata {
    double pixel, spacing;  /* the step within a page, and from page to page; 0 if unknown */
    vec3 middle;            /* of the grid, from that of the whole volume */
    bool in_pixels;         /* these lengths are in detector pixels, and not in mm */
    const char *value_unit; /* optional */
    double low, high;       /* the range to display, which 16 bits span. For floats it may be NaN */
    bool sixteen_bits;
    const char *settings; /* optional: one line of ASCII, which read_settings gives back */
};

/* A volume, or projections, being written. output.c moves it to its real name when it is whole. */
struct volume_file {
    const char *path, *name; /* where to write, and what messages call it */
    struct image shape;      /* of the whole image, with no values */
    struct metadata metadata;
};

/* Only the name and the suffixes are required. */
struct format {
    const char *name;
    const char *const *suffixes; /* ending with NULL */
    bool in_series; /* numbered files make one image, so a folder or a pattern may stand for them */
    bool is_for_pictures; /* a few such files in a folder are likely previews, and not the scan */
    bool is_tree;         /* an image is a folder with files inside, and not one file */
    bool writes_in_place; /* each page has bytes of its own, so pages may be written in any order */
    const char *lacks;    /* the Debian package without which this build cannot use the format */
    /* Whether an existing path is of this format. A tree needs it, and so does a shared suffix. */
    bool (*recognises)(const char *path);
    enum standing (*standing)(const char *path); /* for a header that lies beside its images */

    /* Opens the scan's views, and fills in what the user left open: the layout, the flats or
     * levels.white, the darks, the setup, and the table of angles. It reads no pixels, and nothing
     * that an option replaces, so that an option also gets round a damaged part. */
    sartre_status (*open_scan)(struct scan *scan, const struct notes *notes, struct error *error);

    /* Opens sequence->files, which may be a volume, flats, darks or views. It reads no pixels. */
    sartre_status (*open_images)(struct sequence *sequence, enum page_use use,
                                 const struct notes *notes, struct error *error);
    /* Gives metadata.settings, which the caller frees. Refuses a file that has none. */
    sartre_status (*read_settings)(const char *path, char **settings, struct error *error);

    /* One process calls `create`. Then it, or several processes, call `write_pages` with all pages,
     * in order unless the format `writes_in_place`. The first calls `finish` if the format has one.
     * No call may leave the file open, and only the first process is sure to have
     * metadata.settings. */
    sartre_status (*create)(const struct volume_file *file, struct error *error);
    sartre_status (*write_pages)(const struct volume_file *file, int first,
                                 const struct image *pages, struct error *error);
    sartre_status (*finish)(const struct volume_file *file, struct error *error);
};

enum format_task { TO_OPEN_SCAN, TO_OPEN_IMAGES, TO_READ_SETTINGS, TO_CREATE };

/* The format that has this path's suffix and can do the task, or NULL. */
const struct format *format_for(const char *path, enum format_task task);

/* Like format_for, but a path that no format claims, such as a folder of slices, is TIFF. */
const struct format *format_or_default(const char *path, enum format_task task);

/* Refuses the path if this build lacks the format's library. */
sartre_status format_check_built(const struct format *format, const char *path,
                                 struct error *error);

/* For a format's read_settings: fails if the file has none, or if their `copy` is NULL. */
sartre_status settings_check_read(const char *path, bool has_any, const char *copy,
                                  struct error *error);

/* Whether the path has the suffix of a format whose files come in series. */
bool has_image_suffix(const char *path);

/* Whether both have suffixes of one format whose files come in series. */
bool same_image_format(const char *a, const char *b);

/* A folder stands for the series with the most merit: the longest, and of two as long, the TIFFs.
 */
int series_merit(const char *member, int length);

/* After a file has failed to open in this format: refuses it as what it is, if it is of another
 * format. Otherwise it leaves the message alone, and returns SARTRE_OK. */
sartre_status format_refuse_foreign(const char *path, const struct format *format,
                                    struct error *error);

/* The first suffix of each format that can be written, with commas between, for messages. */
struct name_list format_output_suffixes(void);

/* Finds the format of a scan's inputs. If one file describes the whole scan, `path` gets its name,
 * which the caller frees. With `in_folder`, a lone folder is searched for such a file. */
sartre_status format_find(const struct paths *inputs, bool in_folder, const struct format **format,
                          char **path, const struct notes *notes, struct error *error);

/* Splits FILE::ENTRY, which names one scan of an HDF5 file. For other inputs the entry is NULL. */
struct long_path format_file_of(const char *input, const char **entry);

extern const char *const hdf5_suffixes[];
extern const struct format tiff_format, raw_format;

#endif
