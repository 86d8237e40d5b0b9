/* Every suite: X(name) stands for Suite *name_suite(void). */
#ifndef TESTS_SUITES_H
#define TESTS_SUITES_H

#include "tests/support.h"

/* The longest come first, so that a parallel run ends evenly. */
// clang-format off
#define SUITES(X) \
    X(variants) X(planes) X(stack) X(solvers) X(strategies) X(variation) X(examples) X(slabs) X(methods) X(streaming) X(prep) \
    X(weighting) X(art) X(fbp) X(ramp) X(sart) X(fista) X(momentum) X(overlap) X(models) X(plan) X(discovery) X(cards) \
    X(sound_scans) X(library) X(results) X(together) X(installed) \
    X(defaults) X(choices) X(framing) X(trajectories) X(alignment) X(extent) X(chunks) X(commands) X(compare) X(workflow) X(checkpoints) X(old_checkpoints) X(ranks) X(inputs) X(refusals) X(scanners) \
    X(cone_chunks) X(machine) X(stripes) X(spots) X(air) X(paganin) X(order) X(hdf5) X(levels) \
    X(geometry) X(phantom) X(catalogue) X(exposure) X(noise) X(scores) X(picture) X(metrics) \
    X(units) X(outputs) X(zarr) X(nexus_volume) X(volume_formats) X(handover) X(growth) \
    X(extremes) X(tiff) X(views) X(formats) X(center) X(pose) X(range) X(outline) X(body) X(corrections) \
    X(detail) X(tiff_tags) X(strays) X(headers) X(hdf5_keys) X(ram_disk) \
    X(images) X(references) X(angle_tables) X(nexus) X(lab_scanners) X(zeiss) X(connected) X(hardening) X(metal)

/* Only `make test-all` runs these. */
#define SLOW_SUITES(X) X(odd_sizes) X(faults) X(convergence) X(validation) X(slow_examples) X(mishaps)
// clang-format on

#define DECLARE_SUITE(name) Suite *name##_suite(void);
SUITES(DECLARE_SUITE)
SLOW_SUITES(DECLARE_SUITE)

/* Needs the real scans, in the folder that SARTRE_SCANS names. */
Suite *scans_suite(void);

#endif
