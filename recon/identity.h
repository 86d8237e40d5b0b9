/* What tells one job from another, whatever devices it runs on. */
#ifndef RECON_IDENTITY_H
#define RECON_IDENTITY_H

#include "recon/reconstruct.h"

#include <stdatomic.h>

enum { MARK_GEOMETRY, MARK_GRID, MARK_METHOD, MARK_DATA, MARK_COUNT };

extern const char *const mark_names[];

struct identity {
    uint32_t marks[MARK_COUNT];
    struct page_reader from;
    atomic_uint *row_sums; /* [view][row]; a row may be read twice, and at once */
};

/* Makes all marks but that of the data, and a reader that notes the rays as they pass. The number
 * of iterations and the tolerance are left out, so that a finished run can be taken further. */
sartre_status identity_begin(struct identity *identity, const struct problem *problem,
                             const struct method *method, struct page_reader *reader,
                             struct error *error);

/* Once the slabs have read their rays. */
void identity_finish(struct identity *identity, const struct ranks *ranks);
void identity_free(struct identity *identity);

#endif
