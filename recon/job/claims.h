/* Before any work: that a job's outputs harm no input, no checkpoint and none of each other. */
#ifndef RECON_JOB_CLAIMS_H
#define RECON_JOB_CLAIMS_H

#include "data/io/output/output.h"
#include "recon/job/options.h"

/* Each output has its `path`, `page_prefix` and `replaces`. The sequences, ending with NULL, are
 * inputs. Whatever comes of it, the outputs must be discarded. */
sartre_status claims_make(struct output *outputs, int count, const struct options *options,
                          const struct sequence *const *sequences, struct error *error);

#endif
