/* What the host tells the ramp filter's kernel. This file is compiled as C and as OpenCL C. */
#ifndef RECON_OPERATOR_RAMP_RECORDS_H
#define RECON_OPERATOR_RAMP_RECORDS_H

/* A band's packet is this, then the weights of filtering_weigh, the measured rows, and the two
 * tails of each of those (data/prep/body/ellipse.h). The vectors are x, y, z and 0. */
struct ramp_head {
    float ray[4]; /* the direction of the ray at the first weight, in the first measured row */
    float per_column[4], per_row[4];
    float outwards[4];       /* level and of length 1, from the axis towards the source */
    float slant, middle_row; /* see redundancy_slant; the row counts from the first measured one */
    float fading;            /* a continued row falls as cospi(fading * columns) */
};

/* One launch. Columns count on the real detector, and rows from the packet's first. */
struct ramp_task {
    int points;
    int columns, fade, rows;     /* of the packet */
    int first_column, first_row; /* of the band, which may begin outside the packet */
    int workspace;               /* where it starts in the packet's buffer, in floats */
};

#endif
