/* Every suite: X(name) stands for Suite *name_suite(void). */
#ifndef TESTS_SUITES_H
#define TESTS_SUITES_H

#include "tests/support.h"

/* `make test` runs these, and must stay under 5 minutes on two cores: see docs/testing.md. In both
 * lists the longest come first, so that a parallel run ends evenly. */
// clang-format off
#define SUITES(X) \
    X(fbp) X(library) X(strategies) X(ranks) X(sart) X(checkpoints) X(outputs) X(workflow) \
    X(center) X(art) X(commands) X(prep) X(stripes) X(overlap) X(phantom) X(discovery) X(inputs) \
    X(results) X(models) X(plan) X(cards) X(installed) X(sharpness) X(old_checkpoints) X(refusals) X(scanners) \
    X(machine) X(spots) X(air) X(paganin) X(order) X(hdf5) X(levels) X(geometry) X(catalogue) \
    X(exposure) X(noise) X(scores) X(picture) X(metrics) X(zarr) X(nexus_volume) X(growth) X(tiff) \
    X(views) X(formats) X(outline) X(body) X(corrections) X(detail) X(tiff_tags) X(strays) \
    X(headers) X(hdf5_keys) X(ram_disk) X(images) X(references) X(angle_tables) X(nexus) \
    X(lab_scanners) X(zeiss) X(connected) X(hardening) X(numbering)

/* Only `make test-all` and CI run these. */
#define SLOW_SUITES(X) \
    X(variants) X(planes) X(stack) X(solvers) X(odd_sizes) X(faults) X(convergence) X(validation) \
    X(slow_examples) X(mishaps) X(variation) X(examples) X(slabs) X(methods) X(chunks) \
    X(streaming) X(nine_slabs) X(weighting) X(fista) X(momentum) X(sound_scans) X(together) \
    X(defaults) X(choices) X(framing) X(trajectories) X(alignment) X(extent) X(compare) \
    X(extremes) X(cone_chunks) X(volume_formats) X(handover) X(metal) X(units) X(range) X(pose) \
    X(ramp) X(host_peak) X(split) X(mending)
// clang-format on

#define DECLARE_SUITE(name) Suite *name##_suite(void);
SUITES(DECLARE_SUITE)
SLOW_SUITES(DECLARE_SUITE)

/* Needs the real scans, in the folder that SARTRE_SCANS names. */
Suite *scans_suite(void);

#endif
