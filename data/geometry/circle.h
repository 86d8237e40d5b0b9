/* Views in order round a circle, whose period is a half or a full turn. A station is a view's index
 * with its angle, in degrees. */
#ifndef DATA_GEOMETRY_CIRCLE_H
#define DATA_GEOMETRY_CIRCLE_H

#define SAME_ANGLE 1e-3 /* views that are closer than this count as one */

struct station {
    double angle;
    int view;
};

/* Wraps an angle into the range from 0 up to the period. */
double circle_wrap(double angle, double period);

/* Sorts by angle, and then by view. */
void circle_sort(struct station *stations, int count);

/* The angle from a sorted station to the next. After the last comes the first. */
double circle_gap(const struct station *stations, int count, int index, double period);

#endif
