/* All the scores of an image against a reference, and their form in a report. */
#ifndef RECON_JOB_SCORING_H
#define RECON_JOB_SCORING_H

#include "data/metrics/scores.h"

#include <jansson.h>

struct scorecard {
    struct scores scores;
    struct shells shells;
    double range; /* of PSNR and SSIM */
    double voxel; /* mm, or 0 if unknown */
};

/* The levels of the shells' correlation at which the resolution is read off. */
enum { THRESHOLD_COUNT = 2 };
extern const struct threshold {
    const char *name;
    double value;
} thresholds[THRESHOLD_COUNT];

/* Fills all but the voxel. A `range` of 0 is the reference's own. Free the shells afterwards. */
sartre_status scorecard_fill(struct scorecard *card, const struct image *image,
                             const struct image *reference, double range, struct error *error);

/* In both of these, a value that is infinite or unknown becomes null. */
json_t *scores_json(const struct scores *scores);
json_t *scorecard_json(const struct scorecard *card);

#endif
