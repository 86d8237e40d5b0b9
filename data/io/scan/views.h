/* The views of a scan as a user states them: a file of angles, a range, or a file of vectors. */
#ifndef DATA_IO_SCAN_VIEWS_H
#define DATA_IO_SCAN_VIEWS_H

#include "data/geometry/trajectory.h"
#include "data/io/scan/heading.h"
#include "data/io/sequence.h"
#include "data/io/text/table.h"

enum { VECTOR_NUMBERS = 12 };

enum angle_unit { UNIT_UNSTATED, UNIT_DEGREES, UNIT_RADIANS };

/* A scan's geometry as the options state it. Numbers that were not stated are NaN, and counts 0. */
struct scan_setup {
    enum beam beam;
    bool beam_stated;
    struct orbit orbit;
    bool center_auto; /* --center auto, which unlike the default also takes a doubtful answer */
    bool tilt_stated; /* so that a tilt of 0 overrides a header's */
    bool tilt_auto, center_row_auto; /* the orbit then has a tilt of 0, or a row of NaN */
    struct trajectory trajectory;
    const char *angles, *vectors; /* paths, or only a name if the numbers are `listed` */
    const struct table *listed;
    const char *shifts; /* a path, or "none" to ignore a header's */
    double range[2];
    bool endpoint; /* the last view is at the end of the range */
    enum angle_unit unit;
    int view_count;
};

/* The numbers of views that the images could hold: one for each layout still possible. */
struct view_counts {
    int counts[2];
    int count;
    const struct sequence *views; /* optional: for angles listed by file name, or by frame */
};

struct scan_setup scan_setup_default(void);

/* Whether the setup has --angles, --range or --vectors. */
bool setup_states_views(const struct scan_setup *setup);

/* Takes angles in degrees, or vectors, from a table that must outlive the setup. */
sartre_status setup_list_views(struct scan_setup *setup, const struct table *views,
                               struct error *error);

/* Fills in what the user did not state from a file's orbit, `known`, whose unknowns are NaN. */
void setup_complete(struct scan_setup *setup, enum beam beam, struct orbit known);

/* Checks the setup, and reads its angles or vectors, if any, into a table with a line a view. */
sartre_status views_read(const struct scan_setup *setup, struct view_counts possible,
                         struct table *table, struct error *error);

/* Whether angles with no unit would span a half or a full turn if they were radians. As degrees
 * they would span so little that views_to_angles refuses them. */
bool views_may_be_radians(const struct scan_setup *setup, const struct table *table);

/* Refuses a table of angles that all point one way, as when a motor was not read. */
sartre_status views_check_movement(const struct scan_setup *setup, const struct table *table,
                                   struct error *error);

/* Gives each view's angle in degrees, from the table or else the range. The caller frees them. */
sartre_status views_to_angles(const struct scan_setup *setup, const struct table *table, int count,
                              double **angles, struct error *error);

/* Creates the geometry. `used` gets the orbit with its defaults filled in; with vectors, its
 * centre is where the origin projects, on average. */
sartre_status views_to_geometry(const struct scan_setup *setup, const struct table *table,
                                int columns, int rows, int view_count, struct geometry *geometry,
                                struct orbit *used, struct error *error);

/* Shifts the geometry's views by the file that the setup names, or else by a header's `shifts`.
 * Afterwards `shifts` has those that were used, and is empty if no view moved. */
sartre_status views_shift(const struct scan_setup *setup, struct table *shifts,
                          struct geometry *geometry, struct error *error);

/* Reads a file into a table of `width` numbers a view. If the file can be read in several ways, it
 * takes the one that gives a possible number of views. */
sartre_status view_file_read(const char *path, int width, struct view_counts possible,
                             struct table *table, struct error *error);

/* Reads --angles, which is FILE, FILE::COLUMN or FILE.h5::/DATASET. The unit that the file names is
 * applied as by angles_rescale. */
sartre_status angle_file_read(const char *path, struct view_counts possible, bool as_stored,
                              struct table *table, struct error *error);

/* Appends the file in such a path, and those that it links to. */
sartre_status angle_file_list(const char *path, struct paths *files, struct error *error);

/* The rest is for angle_file_read, and for formats that have tables of angles. */

sartre_status angle_dataset_read(const char *path, struct view_counts possible, bool as_stored,
                                 struct table *table, struct error *error);

struct angle_request {
    const char *path;
    const char *column;           /* its heading or its number, or NULL to find it */
    const struct sequence *views; /* optional: lines that name their files are matched with them */
    int most_views;
    bool only_named; /* a column is found only by its heading */
    bool as_stored;
};

/* Reads one column of a table. The table stays empty if the text has no such table. */
sartre_status angle_column_read(const char *text, const struct angle_request *request,
                                struct table *table, struct error *error);

#endif
