/* What tells one job from another, whatever devices it runs on. The number of iterations and the
 * tolerance are left out, so that a finished run can be taken further. */
#ifndef RECON_CHECKPOINT_FINGERPRINT_H
#define RECON_CHECKPOINT_FINGERPRINT_H

#include "recon/solvers/method.h"
#include "recon/solvers/problem.h"

#include <jansson.h>
#include <stdatomic.h>

/* The checksums of the rows that pass through a reader. */
struct watch {
    struct page_reader from;
    atomic_uint *row_sums; /* [view][row]; a row may be read twice, and by two threads at once */
};

struct fingerprint {
    json_t
        *marks; /* checksums, by the name of what they cover; and "method", the active settings */
    struct watch data, weights;
};

/* Makes all marks but those of the data and the weights. */
sartre_status fingerprint_begin(struct fingerprint *fingerprint, const struct problem *problem,
                                const struct method *method, struct error *error);

/* Wraps a reader of rays, so that they are noted as they pass. */
sartre_status fingerprint_watch(struct watch *watch, struct page_reader *reader,
                                struct error *error);

/* Adds the marks of what was watched, once the slabs have read their rays. */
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
