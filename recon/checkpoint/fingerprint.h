/* What tells one job from another, whatever devices it runs on. The number of iterations and the
 * tolerance are left out, so that a finished run can be taken further. */
#ifndef RECON_CHECKPOINT_FINGERPRINT_H
#define RECON_CHECKPOINT_FINGERPRINT_H

#include "recon/solvers/method.h"
#include "recon/solvers/problem.h"

#include <jansson.h>
#include <stdatomic.h>

struct fingerprint {
    json_t
        *marks; /* checksums, by the name of what they cover; and "method", the active settings */
    struct page_reader from;
    atomic_uint *row_sums; /* [view][row]; a row may be read twice, and by two threads at once */
};

/* Makes all marks but that of the data. The rays must then be read
 * through `reader`, which notes them as they pass. */
sartre_status fingerprint_begin(struct fingerprint *fingerprint, const struct problem *problem,
                                const struct method *method, struct page_reader *reader,
                                struct error *error);

/* Adds the mark of the data, once the slabs have read their rays. */
sartre_status fingerprint_finish(struct fingerprint *fingerprint, const struct ranks *ranks,
                                 struct error *error);
void fingerprint_free(struct fingerprint *fingerprint);

sartre_status fingerprint_mark(struct fingerprint *fingerprint, const char *name, uint32_t sum,
                               struct error *error);
uint32_t fingerprint_of_grid(struct grid grid, struct margins margins);

/* Continues a checksum over the starting volume, if one is given. */
sartre_status fingerprint_sum_start(const struct problem *problem, const struct method *method,
                                    uint32_t *sum, struct error *error);

#endif
