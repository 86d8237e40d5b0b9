/* What the host tells the kernels of this folder. This file is compiled as C and as OpenCL C.
 *
 * A view's planes of voxels fall into groups, and each group has a screen: a virtual detector that
 * is parallel to the planes, whose cells are the size of voxels. From a plane to its screen,
 * projection is only a scale and a shift. Two passes of resampling join the screens to the real
 * detector, whatever its pose.
 *
 * Cells are numbered (u, v) like the voxels of a plane. Pixels are numbered (p, q), which is
 * (column, row) or, in a sideways view, (row, column). All count in the whole grid and the whole
 * detector, so that every slab computes the same weights. */
#ifndef PROJECTORS_PLANES_RECORDS_H
#define PROJECTORS_PLANES_RECORDS_H

#ifndef __OPENCL_VERSION__
#include "partition/memory/box.h"
#endif

/* No plane is larger or smaller than its screen by more than this factor. The kernels' windows of
 * 3 taps for 8 outputs, and of 16 inputs for each 8 of 64 outputs, allow no more. */
#define LARGEST_SCALE 1.108F

/* A work-item of filter.cl takes this many lines. */
enum { FILTER_RUN = 8 };

/* A rectangle of values in the scratch buffer. Its sides are multiples of 8. */
struct region {
    int first[2], end[2];
    offset_t start; /* the values of all earlier regions of its kind */
};

/* A batch's screens are projected in turns. Peers go through the same planes, and have neighbouring
 * turns. */
struct turn {
    int screen;
    unsigned short peers, peers_before; /* `peers` counts the screen too */
};

struct screen {
    /* The position (a + b i) / (c + d i) on the detector of cell i of a line. Each of a, b, c and d
     * is maps[pass][0] + line * maps[pass][1]. Pass 0 gives p from u on the line q, and pass 1
     * gives q from v on the line u. */
    float maps[2][2][4];
    /* In the plane `middle` + t, cell j is at j + offsets[side] + t * (drifts[side] + rate * j). */
    float middle, rate, drifts[2], offsets[2];
    struct turn turn; /* entry i of the list holds turn i, which may be another screen's */
    int axis, first_plane, end_plane, pose;
    struct region cells;   /* (u, v); the first and the last u are spare */
    struct region halfway; /* (u, q) */
};

/* The slab's band of one view. */
struct pose {
    float depth[4]; /* divided by the square root of the view's weight, and so are the edges */
    /* Each, divided by the depth, rises from 0 to 1 as a voxel comes onto the detector over one of
     * its edges: the two sides, and then the first and the last row. The rows' is then squared. */
    float edges[4][4];
    float directions[3][4]; /* of the ray at (0, 0), and their change with p and with q */
    struct region image;    /* (p, q): the rows, with room for the taps round them */
    int radii[2];
    int first_screen, end_screen;
    int axis, sideways;
    float tube; /* the volume that a pixel sweeps along its direction, at depth 1 */
    int step, first_row, end_row;
};

/* One for each step of the schedule. */
struct filters {
    float taps[5][2][16]; /* [enum filtering_for][along p or q], as facing_taps gives them */
    float corners[5];
};

/* Some poses, and where in the scratch buffer the regions that start at 0 would lie. */
struct batch {
    offset_t cells, halfway, images;
    int first_pose, end_pose, first_screen, end_screen;
};

enum { MOST_LAYERS = 8 };

/* One launch of a projection. If its tiles are too few to fill a GPU, each screen's planes are cut
 * into layers. These have cells of their own, which the resampling adds up. */
struct forward_pass {
    int first_plane, end_plane;
    int tiles;             /* along v, in all layers together */
    int layers, thickness; /* the most that a screen has, and the most planes in each */
    int layer_stride;      /* in cells */
};

/* What a backprojection does with SART's weight of a voxel. If a subset takes several batches, the
 * first multiplies the voxels by their weights before it adds, and the last divides after it. */
enum weighing { WEIGH_NOTHING, WEIGH_SUM, WEIGH_UP, WEIGH_DOWN };

struct correction {
    float relax, low, high;
    int weighing;
    float factors[2]; /* beside the weights, up and down: they keep a split volume in its range */
    int first_step, end_step; /* of the views that give the weights */
    int split;                /* whether the volume is in that form */
};

#endif
