/* The algorithm and its settings. */
#ifndef RECON_METHOD_H
#define RECON_METHOD_H

#include "data/prep/filter.h"
#include "partition/plan/plan.h"

enum algorithm { ALGORITHM_OS_SART, ALGORITHM_SART, ALGORITHM_SIRT, ALGORITHM_ART, ALGORITHM_FBP };

/* By enum algorithm, then NULL. */
extern const char *const algorithm_names[];

enum momentum { MOMENTUM_UNSTATED, MOMENTUM_ON, MOMENTUM_OFF };
enum start { START_ZERO, START_FBP, START_GIVEN };
enum { TV_AUTO = -1 };

/* Zeros stand for the defaults, except where NaN does. */
struct method {
    enum algorithm algorithm;
    int iterations, subsets;
    enum momentum momentum;
    double relax, decay; /* after k iterations the relaxation is relax / (1 + k decay); NaN for the
                            default decay */
    double low, high;    /* limits on a voxel in 1/mm, perhaps infinite; NaN for the default */
    double tolerance;    /* stop when the residual changes by less than this much of itself */
    double tv;           /* in 1/mm, or TV_AUTO */
    enum start start;
    enum window window;
};

struct method method_default(void);

/* Fills in the defaults for this scan, and refuses settings that contradict it or each other. */
sartre_status method_complete(struct method *method, const struct geometry *geometry,
                              const struct grid *grid, struct error *error);

/* Replaces TV_AUTO by a weight that suits the data. */
sartre_status method_weigh_tv(struct method *method, const struct page_reader *projections,
                              const struct geometry *geometry, struct error *error);

struct needs method_needs(const struct method *method);

#endif
