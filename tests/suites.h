/* Every suite: X(name) stands for Suite *name_suite(void). */
#ifndef TESTS_SUITES_H
#define TESTS_SUITES_H

#include "tests/support.h"

// clang-format off
#define SUITES(X) \
    X(geometry) X(phantom) X(prep) X(tiff) X(views) \
    X(catalogue) X(noise) X(scores) X(picture) X(metrics) \
    X(formats) X(center) X(corrections) X(scanners) \
    X(plan) X(discovery) \
    X(projectors) X(odd_sizes) \
    X(overlap) X(models) \
    X(sart) X(art) X(fbp) X(variation) X(pace) X(validation) X(slabs) X(streaming) X(strategies) X(faults) \
    X(commands) X(methods) X(workflow) X(checkpoints) X(ranks) X(compare) X(inputs) X(refusals) \
    X(mishaps)
// clang-format on

#define DECLARE_SUITE(name) Suite *name##_suite(void);
SUITES(DECLARE_SUITE)

/* Needs the real scans, in the folder that SARTRE_SCANS names. */
Suite *scans_suite(void);

#endif
