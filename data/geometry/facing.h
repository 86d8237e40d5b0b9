/* How a view faces the grid: the planes of voxels that its rays cross, and how their voxels compare
 * with its pixels. docs/internals.md explains the discretisation that rests on this. */
#ifndef DATA_GEOMETRY_FACING_H
#define DATA_GEOMETRY_FACING_H

#include "data/geometry/view_matrix.h"

/* How an axis of the detector lies against the voxels. */
enum grain {
    GRAIN_ROUND, /* it turns round the object, so few views see the same detail along it */
    GRAIN_ALONG, /* it keeps its direction, so all views do */
    GRAIN_EXACT  /* as GRAIN_ALONG, and the voxels lie exactly on the cells */
};

/* The grid's axes are numbered x, y, z, and the detector's are column, row. */
struct facing {
    int axis;     /* the planes lie across it */
    int sides[2]; /* the axes of a plane; the second is z if it can be */
    /* The second side runs more along the detector's rows than along its columns. */
    bool sideways;
    /* The pixels that a voxel spans on each axis of the detector, at the depth of the grid's
     * centre. */
    double spans[2];
    /* The second side mostly follows one axis of the detector, q. This is how far it moves along
     * the other, p, for each pixel of q. A slant too slight to be worth filtering for is 0. */
    double slant;
    enum grain grains[2]; /* of the detector's axes */
    /* The cells lie this far from the voxels, along each side. That differs from view to view, or
     * the planes in which cells and voxels line up would show as sharper lines in the volume. */
    double offsets[2];
    vec3 source; /* for a parallel beam, the rays' direction */
};

struct facing facing_of(const struct view_matrices *matrices, int view);

/* Whether the screens' lines v turn back on the detector, between its middle and the grid's shadow.
 * Resampling cannot follow that. It takes a cone of very wide angle on a detector that is turned.
 */
bool facing_folds(const struct view_matrices *matrices, int view);

/* Cells that are larger than the pixels alias the finest detail. FBP then takes the mean of this
 * many sets of screens, whose cells are evenly staggered so that their aliases cancel. */
int facing_staggers(const struct facing *facing);

/* Moves the cells to those of the next set. */
void facing_stagger(struct facing *facing);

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

/* The most that one view's correction amplifies the finest detail in the cells, with the usual
 * filter and with that for long steps. It exceeds 1 where voxels are much larger than pixels. */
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
