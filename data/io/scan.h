/* From a user's files to line integrals and their geometry. */
#ifndef DATA_IO_SCAN_H
#define DATA_IO_SCAN_H

#include "data/io/stack.h"
#include "data/io/views.h"

enum values { VALUES_UNSTATED, VALUES_ATTENUATION, VALUES_TRANSMISSION, VALUES_COUNTS };

/* Zeros are the defaults. */
struct scan_source {
    struct paths inputs, flats, darks;
    enum page_layout layout;
    enum values values;
    double white;
    struct span rows;
};

struct scan {
    struct stack views, flats, darks;
    struct table table; /* of angles or vectors */
    enum page_layout layout;
    struct span rows;
    struct orbit orbit;       /* as used, on the whole detector */
    struct geometry geometry; /* of the selected rows */
    struct image projections; /* after scan_read */
    int64_t dropped_rays;
};

/* Works out everything that needs no pixels. */
sartre_status scan_open(struct scan *scan, const struct scan_source *source,
                        const struct scan_setup *setup, const struct notes *notes,
                        struct error *error);
sartre_status scan_read(struct scan *scan, const struct scan_source *source,
                        const struct notes *notes, struct error *error);
void scan_close(struct scan *scan);

#endif
