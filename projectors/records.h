/* What the host tells the kernels. This file is compiled both as C and as OpenCL C.
 * Lengths are in voxels of the whole grid, so that every slab computes the same positions. */
#ifndef PROJECTORS_RECORDS_H
#define PROJECTORS_RECORDS_H

#ifndef __OPENCL_VERSION__
#include "partition/memory/box.h"
#endif

/* A staged view has one empty column and row before the band's and two after. */
enum { STAGED_PAD = 3 };

/* A slab and the detector. The slab is stored [y][x][z], so that one position in the plane serves a
 * whole run of slices. */
struct shape {
    offset_t origin; /* of voxel (0, 0, first_slice) */
    int x_stride, y_stride;
    int nx, ny, nz;
    int first_slice, depth;
    int columns, rows; /* of the whole detector */
    int tallest_band;
    float rise, fall; /* of the rays' weight, for each column from the detector's sides */
};

/* One step of the schedule for one slab. Its rays are stored [column][row of the band]. */
struct view_record {
    float column[4], depth[4];           /* the planes of struct view_matrix: x, y, z, offset */
    float origin[3][4], direction[3][4]; /* its rays: corner, per column, per row */
    int first_row, end_row;              /* struct band */
    int first_counted;
    float weight;        /* of the view, in SART's mean */
    int unused[2];       /* makes the size a multiple of 16 bytes */
    offset_t ray_offset; /* in the subset's rays */
};

/* What a backprojection makes of the rays that reach a voxel. */
enum rule {
    RULE_CORRECT, /* SART's weighted mean of residuals, or Kaczmarz's step */
    RULE_SUM,     /* the transpose of the projection */
    RULE_FILTERED /* the sum weighted by magnification squared */
};

/* voxel = clamp(voxel + relax * correction, low, high) */
struct update {
    float relax, low, high;
    int rule;
};

/* The rays of one class in one slab's band, taken row by row and then column by column. */
struct ray_class {
    int step;
    int first_column, column_step;
    int first_row, row_step, rows;
};

#endif
