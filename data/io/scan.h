/* From a user's files to line integrals and their geometry. */
#ifndef DATA_IO_SCAN_H
#define DATA_IO_SCAN_H

#include "data/io/stack.h"
#include "data/io/views.h"
#include "data/prep/attenuation.h"
#include "data/stream.h"

#include <stdatomic.h>

enum values { VALUES_UNSTATED, VALUES_ATTENUATION, VALUES_TRANSMISSION, VALUES_COUNTS };

enum { WHITE_AUTO = -1 };

/* Zeros are the defaults. */
struct scan_source {
    struct paths inputs, flats, darks;
    enum page_layout layout;
    enum values values;
    double white; /* or WHITE_AUTO */
    struct span rows;
};

struct scan {
    struct stack views, flats, darks;
    struct table table; /* of angles or vectors */
    enum page_layout layout;
    struct span rows;
    struct orbit orbit;       /* as used, on the whole detector */
    struct geometry geometry; /* of the selected rows */

    /* After scan_read. */
    struct levels levels;
    struct image sinograms; /* in that layout every view needs every page, so all are kept */
    atomic_int *dropped;    /* [view][row]: rays left out; a row may be read twice, and at once */
};

/* Works out everything that needs no pixels. */
sartre_status scan_open(struct scan *scan, const struct scan_source *source,
                        const struct scan_setup *setup, const struct notes *notes,
                        struct error *error);

/* Reads the flats and darks, checks a sample of the views, and gives a reader of line integrals. */
sartre_status scan_read(struct scan *scan, const struct scan_source *source,
                        struct page_reader *reader, struct error *error);

/* Of the rows that have been read. */
int64_t scan_dropped_rays(const struct scan *scan);

void scan_close(struct scan *scan);

#endif
