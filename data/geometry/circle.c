#include "data/geometry/circle.h"

#include <math.h>
#include <stdlib.h>

double circle_wrap(double angle, double period)
{
    return angle - period * floor(angle / period);
}

static int by_angle(const void *left, const void *right)
{
    const struct station *a = left, *b = right;
    return a->angle != b->angle ? (a->angle > b->angle) - (a->angle < b->angle) : a->view - b->view;
}

void circle_sort(struct station *stations, int count)
{
    qsort(stations, (size_t)count, sizeof *stations, by_angle);
}

double circle_gap(const struct station *stations, int count, int index, double period)
{
    return (index + 1 < count ? stations[index + 1].angle : stations->angle + period) -
           stations[index].angle;
}
