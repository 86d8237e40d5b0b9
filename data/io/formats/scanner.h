/* What laboratory scanners share: a header, and numbered TIFFs of a cone beam at even steps. */
#ifndef DATA_IO_FORMATS_SCANNER_H
#define DATA_IO_FORMATS_SCANNER_H

#include "data/io/formats/format.h"
#include "data/io/formats/header.h"

/* A format's keys. */
struct scanner_keys {
    const char *section;
    const char *sod, *sdd;            /* in mm */
    const char *count;                /* of the views */
    const char *step, *first_angle;   /* in degrees; the second is optional */
    const char *columns;              /* of the detector */
    bool count_may_include_reference; /* so that there is one view fewer */
};

/* The images are FOLDER/PREFIX, a number and .tif. The folder is relative to the header's. */
struct scanner_images {
    char folder[256], prefix[512];
};

/* The keys, and the parts that are more than a key. */
struct scanner {
    struct scanner_keys keys;
    sartre_status (*images)(const struct header *header, struct scanner_images *images,
                            struct error *error);
    sartre_status (*white)(const struct header *header, double *white, struct error *error);

    /* Adds the detector to an orbit that has its distances. A pixel that it has is the user's. */
    sartre_status (*detector)(const struct header *header, struct orbit *orbit,
                              struct error *error);
};

/* For scan_format's `open`. Readers of these formats contradict each other on the direction of
 * rotation and on the axis, so both are left to be found from the data. */
sartre_status scanner_open(const struct scanner *scanner, struct scan *scan,
                           const struct notes *notes, struct error *error);

#endif
