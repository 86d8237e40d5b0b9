#include "data/prep/order.h"

#include <math.h>

/* Moves the values below the pivot (or up to it) to the front, and counts them. No branch depends
 * on a value: on noise, half of them would be mispredicted. */
static inline int bring_forward(float *values, int count, float pivot, bool equal_too)
{
    int front = 0;
    for (int i = 0; i < count; i++) {
        const float value = values[i];
        values[i] = values[front];
        values[front] = value;
        front += equal_too ? value <= pivot : value < pivot;
    }
    return front;
}

/* Partitions the span round a pivot. Returns the part, perhaps empty, that is now in place. */
static struct span split(float *values, struct span span)
{
    const int count = span_count(span);
    float *part = values + span.first;
    const float pivot =
        median_of_three(part[count / 4], part[count / 2], part[count - 1 - count / 4]);
    const int lower = bring_forward(part, count, pivot, false);
    const int placed = lower > 0 ? 0 : bring_forward(part, count, pivot, true);
    return (struct span){span.first + lower, span.first + lower + placed};
}

/* Puts the value of this rank in its place, with none higher before it and none lower after. */
static float place(float *values, struct span span, int rank)
{
    while (span_count(span) > 1) {
        const struct span placed = split(values, span);
        if (span_holds(placed, rank))
            break;
        if (rank < placed.first)
            span.end = placed.first;
        else
            span.first = placed.end;
    }
    return values[rank];
}

float order_rank(float *values, int count, int rank)
{
    return place(values, (struct span){0, count}, rank);
}

float order_median(float *values, int count)
{
    return order_rank(values, count, count / 2);
}

struct middle_half order_middle_half(float *values, int count)
{
    const struct span half = {count / 4, count - count / 4};
    const float low = place(values, (struct span){0, count}, half.first);
    const float high = place(values, (struct span){half.first, count}, half.end - 1);
    double sum = 0;
    FOR_SPAN (i, half)
        sum += values[i];
    return (struct middle_half){(float)(sum / span_count(half)), low, high};
}

float order_median_in(const float *values, int count, struct span window)
{
    float copy[MAX_MEDIAN_WINDOW];
    window = span_intersect(window, (struct span){0, count});
    int copied = 0;
    FOR_SPAN (i, window)
        if (!isnan(values[i]))
            copy[copied++] = values[i];
    return copied > 0 ? order_median(copy, copied) : NAN;
}
