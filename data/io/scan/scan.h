/* Opens a user's scan, and gives its geometry and its line integrals. */
#ifndef DATA_IO_SCAN_SCAN_H
#define DATA_IO_SCAN_SCAN_H

#include "data/geometry/parts.h"
#include "data/io/scan/views.h"
#include "data/io/sequence.h"
#include "data/prep/attenuation.h"
#include "data/prep/blank_views.h"

#include <stdatomic.h>

enum values { VALUES_UNSTATED, VALUES_ATTENUATION, VALUES_TRANSMISSION, VALUES_COUNTS };

enum { WHITE_AUTO = -1 };

/* How flats that were taken at several moments of a scan serve each view. */
enum flat_field { FLAT_FIELD_INTERPOLATED, FLAT_FIELD_MEAN };

#define BEFORE_SCAN (-(double)INFINITY)
#define AFTER_SCAN ((double)INFINITY)

/* How the images are turned upright: first clockwise, and then by reversing their rows or columns.
 */
enum rotation { ROTATION_UNSTATED, ROTATE_0, ROTATE_90, ROTATE_180, ROTATE_270 };
enum flip { FLIP_NONE, FLIP_ROWS, FLIP_COLUMNS };

/* The part of the detector to read. An empty span means all; an end of MAX_DIMENSION, the rest. */
struct crop {
    struct span rows, columns;
};

/* Where a scan's pixels come from, and how to read them. Zeros are the defaults. */
struct scan_source {
    struct paths inputs, flats, darks;
    const struct image *array;                   /* views in memory, in place of `inputs` */
    const struct image *flat_array, *dark_array; /* the same for `flats` and `darks` */
    struct raw_layout raw;
    enum page_layout layout;
    enum values values;
    double white; /* the open beam's counts, 0 if not given, or WHITE_AUTO */
    enum rotation rotation;
    enum flip flip;
    struct crop crop; /* of the upright images */
    enum flat_field flat_field;
    int ignores_names; /* no flats or darks are to be taken from among the views */
    int keeps_faults;  /* blank views, dead pixels and bright air are to stay as they are */
    bool is_repeat;    /* an earlier run took these files for one evenly spaced scan */
    bool any_level;    /* the flats need not be as bright as the views */
    bool few_rows;     /* most rows will never be read, so a cache should load few */
    int64_t room;      /* see struct reader_memory, also for `peers` */
    struct peers peers;
};

struct scan {
    struct paths inputs; /* borrowed from the scan_source */
    const char *format;  /* such as "TIFF" */
    char *path;          /* the HDF5 or scanner's file, or NULL; it is among views.files too */
    struct sequence views, flats, darks;
    int detector_rows, flat_count, dark_count;
    /* NULL, or [flat]: when it was taken, counted in views. 2.5 is between views 2 and 3, and NaN
     * is unknown. */
    double *flat_moments;
    bool ignores_names, is_repeat; /* as in the scan_source */
    bool flats_by_name; /* they lay among the views, and nobody has said that those are counts */
    bool only_frames;   /* the file is opened for its flats or darks, and need have no views */
    enum page_layout layout;
    bool layout_in_doubt;      /* scan_open refused only because it could not tell the layout */
    enum values values;        /* never unstated */
    struct span rows, columns; /* the part of the detector that is read */

    struct scan_setup setup; /* the user's, completed from the file */
    struct table table;      /* the angles or vectors, as read from a file */
    /* Empty, or a line a view: see geometry_shift_views. A format may create it from a header, in
     * the pixels of `views`. --shifts replaces that. */
    struct table shifts;
    struct parts parts;         /* of connected scans */
    double *angles;             /* [view], in degrees; NULL with vectors */
    bool unit_guessed;          /* setup.unit says radians only because the angles span so little */
    bool tilt_sign_unknown;     /* setup.orbit.tilt is from a header, and may have to be negated */
    bool center_row_may_mirror; /* it is from a header, which may count from the last row */
    struct orbit orbit;         /* as used, on the whole detector */
    struct geometry geometry;   /* of the pixels that are read */

    /* scan_read fills in the rest. Before it, only levels.white is set, perhaps to WHITE_AUTO. */
    struct levels levels;
    bool white_inferred; /* levels.white is a header's, and must be checked against air */
    bool air_is_bright;  /* brighter than the flats, in some views */
    struct blank_views blanks;
    struct row_cache *cache; /* only for files that cannot give one view cheaply */
    atomic_int *dropped;     /* [view][row]: rays left out. Atomic, as threads may share a row */
};

/* Works out all that needs no pixels. An axis that is not stated is put in the middle column. */
sartre_status scan_open(struct scan *scan, const struct scan_source *source,
                        const struct scan_setup *setup, const struct notes *notes,
                        struct error *error);

/* A step of scan_open, once the files are open. `stated` is the setup without what they add. */
sartre_status scan_turn_upright(struct scan *scan, const struct scan_source *source,
                                const struct scan_setup *stated, struct error *error);

/* Whether all views lie on one circle at right angles to the axis, but for their shifts. */
static inline bool scan_is_circle(const struct scan *scan)
{
    return scan->angles && scan->parts.count == 0 && trajectory_is_circle(scan->setup.trajectory);
}

/* Fills the geometry of a circular scan from its orbit and its angles, for these detector rows. */
void scan_place(const struct scan *scan, struct span rows, struct geometry *geometry);

/* The shape and memory of the reader that scan_read will give, for planning. Do not read it. */
struct page_reader scan_reader(const struct scan *scan, const struct scan_source *source);

/* Reads the flats and darks, checks a sample of the views, and gives a reader of line integrals. */
sartre_status scan_read(struct scan *scan, const struct scan_source *source,
                        struct page_reader *reader, const struct notes *notes, struct error *error);

/* A step of scan_read. Sets levels.white to that of the air in the `raw` counts. If the level was
 * inferred from a header, it stays unless the air's differs. */
sartre_status white_level_find(struct scan *scan, struct page_reader raw, const struct notes *notes,
                               struct error *error);

/* A step of scan_read. Fills scan->levels.flat and .dark with the mean frames, for the selected
 * rows and within the reader's room. Frames unlike the others are left out. They are judged by the
 * same few rows whatever is selected, so that every part of a run leaves out the same ones. */
sartre_status reference_frames_read(struct scan *scan, const struct page_reader *reader,
                                    const struct notes *notes, struct error *error);

/* How many flats, each the mean of those from one moment, the views interpolate between; or 0. */
int reference_flat_sets(const struct scan *scan);

/* The layout of the pages of the scan's flats or darks. */
enum page_layout scan_reference_layout(const struct scan *scan, const struct sequence *frames);

/* How many rays were left out, in the rows that have been read. */
int64_t scan_dropped_rays(const struct scan *scan);

/* Refuses a scan that starts or ends with open-beam frames, unless each image has its own angle. */
sartre_status scan_check_ends(const struct scan *scan, struct error *error);

/* Names the blank views that were left out, in the rows that have been read. */
void scan_name_blank_views(const struct scan *scan, const struct notes *notes);

void scan_close(struct scan *scan);

/* The rest is for formats. This is the `open_scan` of images that come with no header. */
sartre_status scan_open_plain(struct scan *scan, const struct notes *notes, struct error *error);

/* Whether the options leave the open beam, and the darks, for the file to give. */
bool format_gives_open_beam(const struct scan *scan);
bool format_gives_darks(const struct scan *scan);

/* A pixel is square if its width and height differ by no more than this fraction. */
#define SQUARE_WITHIN 1e-3

/* Refuses pixels that are not square. A height of NaN is unknown, and passes. */
sartre_status format_check_pixel(const char *path, double width, double height,
                                 struct error *error);

/* Gives a scan with open views the tilt that a header's `key` has. The data settles its sign. */
sartre_status format_take_tilt(struct scan *scan, const char *key, double degrees,
                               const struct notes *notes, struct error *error);

#endif
