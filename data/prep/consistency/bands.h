/* The few sinograms in which a scan's consistency is judged. Each is the mean of a band of the
 * detector that runs square to the axis, and the axis is in the same column of all of them. */
#ifndef DATA_PREP_CONSISTENCY_BANDS_H
#define DATA_PREP_CONSISTENCY_BANDS_H

#include "data/geometry/circle.h"
#include "data/image.h"
#include "data/prep/consistency/turning.h"

/* So many are probed, and so many of those are kept. */
enum { MAX_CANDIDATES = 128, MAX_BANDS = 4 };

struct bands {
    int count, height;
    int tops[MAX_CANDIDATES]; /* each band's first row, in the middle column; rising */
    bool motion;              /* something on the detector moves as the object turns */
};

/* Creates [band][station][column], cleaned, from the stations' views. */
sartre_status bands_read(const struct turning *scan, const struct bands *bands,
                         const struct station *stations, int count, struct image *sinograms,
                         struct error *error);

/* The same with the stripes left in, for views too few or too alike to show them. */
sartre_status bands_read_raw(const struct turning *scan, const struct bands *bands,
                             const struct station *stations, int count, struct image *sinograms,
                             struct error *error);

/* From the axis's column in the sinograms to orbit.center. Only a tilt changes it. */
double bands_to_center(const struct turning *scan, double column);

/* Bridges short runs of NaN, and replaces spikes one or two pixels wide. */
void clean_line(float *line, int columns);

/* Subtracts the narrow stripes that all rows of a page share. */
sartre_status clean_stripes(struct image *sinograms, int page, struct error *error);

/* Up to MAX_BANDS thin bands that show the object, from a look at a few views. */
sartre_status bands_choose(const struct turning *scan, struct bands *bands, struct error *error);

/* One band of all rows, for when thin ones fail. It averages the most noise, and on a cone keeps
 * what moves from row to row as it turns. It has a count of 0 if thin bands are nearly as high, or
 * if it would load a large scan whole. */
struct bands bands_whole(const struct turning *scan);

/* How many views of that band are worth their reading. */
int bands_whole_views(const struct turning *scan);

/* Whether the bands of a cone are as good as a fan's sinograms: no ray of theirs climbs by a row
 * within the field, or they hold all rows. */
bool bands_are_flat(const struct turning *scan, const struct bands *bands);

#endif
