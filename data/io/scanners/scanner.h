/* What laboratory scanners share: a header, and numbered TIFFs of a cone beam. */
#ifndef DATA_IO_SCANNERS_SCANNER_H
#define DATA_IO_SCANNERS_SCANNER_H

#include "data/io/format.h"
#include "data/io/text/text.h"

/* The INI file that a scanner writes beside its images. Keys match in any letter case, and one
 * like "[Image] DimX" names its own section. */
struct header {
    const char *path;
    const char *section; /* where keys are sought; NULL for the first section that has the key */
    char *text;
    const struct notes *notes; /* for what is worth telling of it */
};

struct header_value {
    char text[256]; /* empty if the key is missing */
    bool found;
    bool contradicted; /* its section has the key again, with another value */
};

struct header_value header_text(const struct header *header, const char *key);

/* Whether the key's value starts with this word, in any letter case. */
bool header_says(const struct header *header, const char *key, const char *word);

/* The path of NAME + SUFFIX in the header's folder. */
struct long_path header_beside(const struct header *header, const char *name, const char *suffix);

/* The header's own name, without its folder and its suffix. */
struct header_value header_stem(const struct header *header);

/* Reads a number with a decimal point or comma. With an `option`, the key is required, and a
 * refusal names that option as the remedy. With NULL, a missing or empty key is no error. */
sartre_status header_number(const struct header *header, const char *key, const char *option,
                            double *number, struct error *error);
sartre_status header_positive(const struct header *header, const char *key, const char *option,
                              double *number, struct error *error);

/* The images are FOLDER/PREFIX, a number and .tif. The folder is relative to the header's. */
struct scanner_images {
    char folder[256], prefix[512];
    int digits;         /* optional: how many the number has, if the prefix may end with one */
    double count;       /* optional: the number of views, in place of the header's */
    const char *advice; /* optional: what to do if there are none */
};

/* Appends all such images, in the order of their numbers. */
sartre_status scanner_list(const struct header *header, const struct scanner_images *images,
                           struct paths *files, struct error *error);

/* One make of scanner: the names of its keys, and functions for what takes more than a key. */
struct scanner {
    const char *section;
    const char *sod, *sdd;            /* in mm */
    const char *count;                /* the number of views */
    const char *step, *first_angle;   /* in degrees; the second is optional */
    const char *height;               /* in mm, for scanner_open_connected */
    bool count_may_include_reference; /* the count may be one more than the number of views */
    bool repeats_first_view;          /* one more image is usual, and is left out without a word */

    void (*mend)(char *text); /* optional: makes the header's text INI */
    sartre_status (*images)(const struct header *header, const struct scan *scan,
                            struct scanner_images *images, struct error *error);
    /* These set the white level or open the flats, and open the darks. The second is optional. */
    sartre_status (*white)(const struct header *header, struct scan *scan, struct error *error);
    sartre_status (*darks)(const struct header *header, struct scan *scan, struct error *error);

    /* Adds the pixel and the central row to an orbit that has its distances. A pixel that is
     * already set is the user's. The views are open, and the setup is as the user stated it. */
    sartre_status (*detector)(const struct header *header, struct scan *scan, struct orbit *orbit,
                              struct error *error);

    /* Fills the scan's table if the user left the angles open and they are not at even steps. */
    sartre_status (*angles)(const struct header *header, struct scan *scan, struct error *error);
};

/* Does a format's `open_scan`. Other programs' readers contradict each other on the direction of
 * rotation and on the axis, so both are left to be found from the data. */
sartre_status scanner_open(const struct scanner *scanner, struct scan *scan,
                           const struct notes *notes, struct error *error);

/* The same for connected scans. The scan's own header stands for the first of these parts'. */
sartre_status scanner_open_connected(const struct scanner *scanner, const struct paths *headers,
                                     struct scan *scan, const struct notes *notes,
                                     struct error *error);

/* The `standing` of a format whose suffix only its headers have. */
enum standing scanner_always_stands(const char *path);

/* The next two are for a scanner's `detector`. */

/* Whether the scan has a central row, and the options leave it to the header. */
bool scanner_gives_center_row(const struct scan *scan);

/* The number of columns or rows that a header's key states, or NaN if the key is missing. */
struct scanner_size {
    const char *key;
    double count;
};

/* Images whose size differs from the header's were binned or cropped. This moves the orbit's
 * central row to suit binning, and refuses the cases that only an option can settle. */
sartre_status scanner_fit_images(const struct header *header, const struct scanner_size size[2],
                                 const struct scan *scan, struct orbit *orbit, struct error *error);

/* Nikon's `angles`. It lists NAME.ang and NAME_ctdata.txt as inputs, used or not. */
sartre_status nikon_angles(const struct header *header, struct scan *scan, struct error *error);

#endif
