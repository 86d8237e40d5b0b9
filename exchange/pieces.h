/* The tables of overlap.cl. This file is compiled both as C and as OpenCL C. */
#ifndef EXCHANGE_PIECES_H
#define EXCHANGE_PIECES_H

#ifdef __OPENCL_VERSION__
typedef long position_t;
#else
#include <stdint.h>
typedef int64_t position_t;
#endif

enum {
    GROUP = 64,      /* work-items */
    SUMMED_LINES = 2 /* for each work-item; on an H200, one takes a quarter longer */
};

/* Indices `first` to `end` of every line of a sheet. Line l starts l * pitch floats after the
 * piece does. A sheet has a piece for each neighbouring slab, and one for all
 * that the slab itself holds. */
struct piece {
    position_t start;    /* in the message to that neighbour, or in the slab's own buffer */
    position_t received; /* the start of the neighbour's values in the inbox */
    int first, end, pitch;
    int unused;
};

enum { PARCELS = 3 }; /* few slabs share rows with more neighbours */

/* Where a message to a neighbour starts in its buffer, in floats. */
struct parcel {
    position_t start;
    int neighbour, unused;
};

#endif
