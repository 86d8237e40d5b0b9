/* Checkpoints of format 1. They have numbers in place of a header, and hold only volumes, one after
 * another, with no word of how many. */
#ifndef RECON_CHECKPOINT_FORMAT1_H
#define RECON_CHECKPOINT_FORMAT1_H

#include "recon/checkpoint/fingerprint.h"

/* A header with the marks and the iterations, or NULL if the numbers make none. */
json_t *format1_header(const double *numbers, int count);

/* Gives a fingerprint the one mark that such a header has for the method and the start. */
#define FORMAT1_MARK "algorithm settings"
sartre_status format1_add_mark(struct fingerprint *fingerprint, const struct problem *problem,
                               const struct method *method, struct error *error);

/* A file may hold 1, 2, 4 or 5 volumes: the volume itself, the last iterate with momentum, and
 * three with the prior. With the prior, each chunk also held 16 slices of its neighbours. */
static const struct format1_contents {
    int volumes, overlap;
} FORMAT1_CONTENTS[] = {{1, 0}, {2, 0}, {4, 16}, {5, 16}};

#endif
