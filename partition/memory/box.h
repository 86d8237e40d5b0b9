/* What the host tells the kernels about an array. This file is compiled as C and as OpenCL C. */
#ifndef PARTITION_MEMORY_BOX_H
#define PARTITION_MEMORY_BOX_H

#ifdef __OPENCL_VERSION__
typedef long offset_t;
#else
#include <stdint.h>
typedef int64_t offset_t;
#endif

/* A block of floats in a buffer, stored [y][x][z]. A volume's z is its slice. One view's rays are a
 * box too: x is the detector's column, z is its row, and ny is 1. */
struct box {
    offset_t origin; /* of the value at (0, 0, first_z) */
    int x_stride, y_stride;
    int nx, ny;
    int first_z, depth;
};

/* Halves saturate early enough that neither they nor their differences become infinite. */
#define LARGEST_HALF 32000.0F

/* A volume may also be in split form, which gives a GPU's projectors halves without a second copy.
 * A voxel, times a power of two, is then the nearest half and a remainder of 16 bits: the
 * difference of the two as floats' bits. That is exact from 2^-17 to LARGEST_HALF. Larger values
 * are clamped, and smaller ones are off by up to 2^-25. Each row of y, from its first voxel on,
 * holds its halves and then its remainders, both in the order of the floats. */

/* What becomes of each value y of one array, given the value x of another. */
enum operation {
    OPERATION_AXPBY,      /* a x + b y. A term whose factor is 0 is not read. */
    OPERATION_SHIFT,      /* a + b y */
    OPERATION_MULTIPLY,   /* x y */
    OPERATION_DIVIDE,     /* y / x, or 1 if they are equal */
    OPERATION_INVERT,     /* a / y */
    OPERATION_LARGER,     /* the larger of x and y */
    OPERATION_EXTRAPOLATE /* y + a (y - x), and x becomes the old y */
};

/* The result of the operation is clamped to the limits. */
struct formula {
    int operation;
    float a, b, low, high;
};

/* What a stencil's kernel knows of its slab. See recon/operator/stencil.h. */
struct stencil_site {
    offset_t below, above; /* where the neighbours' slices start in the halos, stored [y][x] */
    int first, end;        /* the slab's own slices */
    int nz;
    float parameters[4];
};

#ifdef __OPENCL_VERSION__
static inline offset_t box_index(const struct box *box, int x, int y, int z)
{
    return box->origin + (offset_t)y * box->y_stride + (offset_t)x * box->x_stride +
           (z - box->first_z);
}

/* Where the half of a voxel in row y lies, from its index as a float. Its remainder is `y_stride`
 * further on. */
#define SPLIT_INDEX(box, y, index) ((index) + (box)->origin + (offset_t)(y) * (box)->y_stride)
#endif

#endif
