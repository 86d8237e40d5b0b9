/* The short filters that undo the blur of resampling between a view's screens and its pixels. */
#ifndef DATA_GEOMETRY_FACING_FILTERS_H
#define DATA_GEOMETRY_FACING_FILTERS_H

#include "data/geometry/facing.h"

/* The filter that smooths and sharpens a view along one axis of the detector has this many taps on
 * each side of its middle. */
int facing_radius(double span);
enum { MAX_RADIUS = 15 };

/* With staggered screens, FBP sharpens more. */
enum filtering_for {
    FOR_CORRECTING,
    FOR_PROJECTING,
    FOR_FBP,
    FOR_LONG_STEPS,
    FOR_LONGEST_STEPS,
    FOR_FBP_STAGGERED,
    FILTER_USES
};

/* The most that one view's correction amplifies fine detail, with the usual filter and with that
 * for long steps. It exceeds 1 where voxels are much larger than pixels, or a view is slanted. */
struct overshoots {
    double usual, long_steps;
};

struct overshoots facing_overshoots(const struct view_matrices *matrices);

/* SART's filter for a subset of so many views. Among few views little averages out, so a large
 * relaxation would overshoot fine detail. Long steps sharpen less, and the longest not at all. */
enum filtering_for facing_correction(struct overshoots overshoots, int views, double relax);
enum { FEW_VIEWS = 4 };

/* Its taps along p and along q, from the middle outwards. Returns the corner: a weight that is
 * added to their product at the diagonal neighbours (1, 1) and (-1, -1), and subtracted at the
 * other two. The filter for projecting also serves the transpose. */
float facing_taps(const struct facing *facing, enum filtering_for use,
                  float taps[2][MAX_RADIUS + 1]);

#endif
