/* An object that is wider than the field. No ray measures what lies beside the field, so the object
 * is modelled as a body of elliptical sections that is uniform within each detector row.
 *
 * What the body holds far from the axis is subtracted from the rays. The rest is at most 1.5
 * fields wide, so the margins that hold it are small, and FBP need not continue its rows far. */
#ifndef DATA_PREP_BODY_BODY_H
#define DATA_PREP_BODY_BODY_H

#include "data/prep/body/ellipse.h"
#include "data/stream.h"

enum { MAX_SECTIONS = 7, WIDTH_AUTO = 0, WIDTH_NONE = -1 };

/* Starts as zeros, which is an object that fits the field. It must not move. */
struct body {
    int count;
    struct ellipse sections[MAX_SECTIONS];
    double lowest, spacing; /* the sections' heights, in mm */
    double field;           /* the radius that the detector sweeps */
    bool is_irregular;      /* the sections fit the rays badly, so the object may reach further */

    /* The rest is set by body_remove_outside. */
    double kept; /* the radius within which nothing is subtracted */
    struct page_reader from;
    struct geometry geometry;       /* of `from` */
    double first_place, place_step; /* a row's place among the sections */
    float *attenuations;            /* [row], in 1/mm */
};

/* Estimates the sections from a few bands of rows, if the object leaves the detector sideways and
 * the scan is a circle. `width` is the object's mean diameter in mm, or WIDTH_AUTO. */
sartre_status body_find(struct body *body, const struct page_reader *projections,
                        const struct geometry *geometry, double width, struct error *error);
void body_free(struct body *body);

/* The radius that the detector sweeps. */
double body_field(const struct geometry *geometry);

/* The least and the greatest width of the sections. */
void body_widths(const struct body *body, double widths[2]);

/* Whether the detector's first (0) or last (1) column is about as far from the axis as that. */
bool body_side_is_far(const struct geometry *geometry, int view, int side);

/* The radius to keep, unless the grid is wider. */
double body_usual_kept(const struct geometry *geometry, double field);

/* How far from the axis the body reaches. */
double body_reach(const struct body *body);

/* Wraps the reader so that its rays lack the body's part beyond `kept` from the axis. The scan may
 * have been resampled, cropped to fewer rows, and lowered by `rise` since body_find. */
sartre_status body_remove_outside(struct body *body, double kept, double rise,
                                  struct page_reader *projections, const struct geometry *geometry,
                                  struct error *error);

/* A body for a reader that has lost some rows since body_remove_outside. Zeros are no body. */
struct body_rows {
    const struct body *body;
    int first;
};

/* How a row of that reader, which has these values, goes on before its first column and after its
 * last. */
void body_tails(struct body_rows rows, int view, int row, const float *values,
                struct tail tails[2]);

#endif
