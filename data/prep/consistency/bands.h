/* The searches judge a scan by a few sinograms. Each is the mean of a band of detector rows at
 * right angles to the axis, aligned so that the axis is in the same column of all. */
#ifndef DATA_PREP_CONSISTENCY_BANDS_H
#define DATA_PREP_CONSISTENCY_BANDS_H

#include "data/geometry/circle.h"
#include "data/geometry/geometry.h"
#include "data/stream.h"

/* The input of the searches in this folder: a circular scan whose geometry is partly unknown. */
struct turning {
    struct page_reader projections; /* line integrals; NaN marks a ray that is left out */
    enum beam beam;
    struct orbit orbit;   /* center_row counts the reader's rows, and may lie outside them */
    const double *angles; /* degrees, one a view, in any order and over any number of turns */
};

enum data_verdict {
    DATA_SILENT,     /* the data has nothing against the default, which therefore stands */
    DATA_DECIDES,    /* the data gives the answer, which may be the default */
    DATA_CONTRADICTS /* the data rules out the default, but gives no usable answer */
};

/* The tangent of the angle from one column's ray to the next, at the axis. */
static inline double turning_spread(const struct turning *scan)
{
    return scan->beam == BEAM_PARALLEL ? 0 : scan->orbit.pixel / scan->orbit.sdd;
}

/* The most bands that are probed, and the most of those that are kept. */
enum { MAX_CANDIDATES = 128, MAX_BANDS = 4 };

struct bands {
    int count, height;
    int tops[MAX_CANDIDATES]; /* each band's first row, in the middle column; rising */
    bool motion;              /* something on the detector moves as the object turns */
};

/* Creates the sinograms [band][station][column] of the stations' views. It leaves stripes in,
 * since the views may be too few or too alike to reveal them. */
sartre_status bands_read(const struct turning *scan, const struct bands *bands,
                         const struct station *stations, int count, struct image *sinograms,
                         struct error *error);

/* Converts the axis's column in the sinograms to orbit.center. They differ only with a tilt. */
double bands_to_center(const struct turning *scan, double column);

/* Bridges short runs of NaN, and replaces spikes one or two pixels wide. */
void clean_line(float *line, int columns);

/* Subtracts the narrow stripes that all rows of a page share. */
sartre_status clean_stripes(struct image *sinograms, int page, struct error *error);

/* Chooses up to MAX_BANDS thin bands that show the object, by probing a few views. */
sartre_status bands_choose(const struct turning *scan, struct bands *bands, struct error *error);

/* One band of all rows, for when thin ones fail. It averages away the most noise, and on a cone it
 * keeps features that move from row to row as they turn. Its count is 0 if thin bands are nearly as
 * high, or if reading it would load a large scan whole. */
struct bands bands_whole(const struct turning *scan);

/* How many views of bands_whole are worth the cost of reading. */
int bands_whole_views(const struct turning *scan);

/* Whether the bands behave as a fan's sinograms do, even on a cone: either none of their rays
 * climbs by a row within the field, or they hold all rows. */
bool bands_are_flat(const struct turning *scan, const struct bands *bands);

#endif
