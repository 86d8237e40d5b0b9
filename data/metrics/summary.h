/* The middle and the spread of repeated timings. */
#ifndef DATA_METRICS_SUMMARY_H
#define DATA_METRICS_SUMMARY_H

struct summary {
    double median, low, high;
};

/* Sorts the values, of which there must be at least one. */
struct summary summarize(double *values, int count);

#endif
