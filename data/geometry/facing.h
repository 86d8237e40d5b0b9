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

#endif
