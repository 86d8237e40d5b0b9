/* Views in order round a circle, whose period is a half or a full turn. Angles are in degrees. */
#ifndef DATA_GEOMETRY_CIRCLE_H
#define DATA_GEOMETRY_CIRCLE_H

struct station {
    double angle;
    int view;
};

/* From 0 up to the period. */
double circle_wrap(double angle, double period);

/* By angle, and then by view. */
void circle_sort(struct station *stations, int count);

/* From one of the sorted stations to the next, which for the last is the first. */
double circle_gap(const struct station *stations, int count, int index, double period);

#endif
