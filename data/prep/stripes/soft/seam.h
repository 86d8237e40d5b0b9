/* The seam is the mean of views that face each other: the first and the last of half a turn, or all
 * of a full turn. They show the object mirrored, so the seam's odd part about the axis is stripes.
 *
 * Half a turn's seam also holds the object's change from one view to the next. The joints, halved
 * differences of neighbouring views near both ends, show how large that is. */
#ifndef DATA_PREP_STRIPES_SOFT_SEAM_H
#define DATA_PREP_STRIPES_SOFT_SEAM_H

#include "data/prep/stripes/soft/sweep.h"

/* The seam and the joints are stored as opinions, so that they are filtered as the rings are. */
enum { SEAM, FIRST_JOINT, JOINTS = 6 };

/* Fills `seam` [place], which starts as zeros, from parallel views [place][sector] over half a turn
 * or a full one. */
void seam_take(const struct image *views, struct opinions *seam);

#endif
