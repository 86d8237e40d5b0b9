/* Order statistics, which outliers do not spoil. */
#ifndef DATA_PREP_ORDER_H
#define DATA_PREP_ORDER_H

#include "data/span.h"

/* For normal noise, the standard deviation divided by the median of the absolute values. */
#define DEVIATIONS_A_MEDIAN 1.4826F

enum { MAX_MEDIAN_WINDOW = 512 };

static inline float median_of_three(float a, float b, float c)
{
    return MAX(MIN(a, b), MIN(MAX(a, b), c));
}

/* The mean of the values between the quartiles, and the two quartiles. */
struct middle_half {
    float mean, low, high;
};

/* These three may reorder the values, of which there must be at least one, and none NaN. The median
 * of an even count is the upper of the two in the middle. */
float order_rank(float *values, int count,
                 int rank); /* the least has rank 0; lower ones go before */
float order_median(float *values, int count);
struct middle_half order_middle_half(float *values, int count);

/* The median of the window's values that exist and are not NaN, or NaN. It reorders nothing. */
float order_median_in(const float *values, int count, struct span window);

#endif
