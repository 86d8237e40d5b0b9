/* Connected scans: the same circle of views, taken at several heights of a tall object. */
#ifndef DATA_GEOMETRY_PARTS_H
#define DATA_GEOMETRY_PARTS_H

#include "data/geometry/geometry.h"

/* Zeros are a plain scan. Each part has the same number of views, and they follow part by part. */
struct parts {
    struct part {
        double height; /* of its source along the axis, in mm from anywhere */
        double offset; /* how many columns its axis lies beyond the scan's centre */
    } * list;
    int count;
};

/* Moves each part's views to its place. The middle of their heights stays where the views were. */
void geometry_stack_parts(struct geometry *geometry, const struct parts *parts);

#endif
