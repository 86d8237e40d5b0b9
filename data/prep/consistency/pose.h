/* What whole views tell of the detector's pose: the line of the axis, and a cone's central row.
 * See docs/center.md. */
#ifndef DATA_PREP_CONSISTENCY_POSE_H
#define DATA_PREP_CONSISTENCY_POSE_H

#include "data/prep/consistency/bands.h"

/* The error is a standard error. It is infinite if the data does not tell the value. */
struct estimate {
    double value, error;
};

/* Takes the estimate from a finer level of a pyramid, unless it is clearly less precise. */
void estimate_refine(struct estimate *estimate, struct estimate finer);

struct detector_pose {
    struct estimate center; /* the axis's column in the reader's middle row */
    struct estimate tilt;   /* in degrees, as in struct orbit */
    struct estimate center_row;
};

/* The pose that the scan's orbit states, with infinite errors. */
struct detector_pose pose_assumed(const struct turning *scan);

/* Improves the centre and the tilt by the line about which opposite views mirror. Where they are no
 * mirror images, as in a cone or with `leaning` rays, the mean of a full turn is symmetric about
 * that line. It leaves the pose alone if the scan has neither. */
sartre_status pose_by_mirror(const struct turning *scan, bool leaning, struct detector_pose *pose,
                             struct error *error);

/* Improves a cone's central row, and its tilt unless that is known, by the planes that hold two
 * positions of the source. It needs no full turn, and tries both directions of rotation. */
sartre_status pose_by_planes(const struct turning *scan, bool tilt_is_known,
                             struct detector_pose *pose, struct error *error);

/* Whether a tilt is both certain and large enough to be worth applying to so many rows. */
bool tilt_is_significant(struct estimate tilt, int rows);

#endif
