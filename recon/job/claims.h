/* Checks, before any work, that a job's outputs harm no input, checkpoint or other output. */
#ifndef RECON_JOB_CLAIMS_H
#define RECON_JOB_CLAIMS_H

#include "data/io/output/output.h"
#include "recon/job/options.h"

/* Claims outputs that output_name has started. `sequences`, ending with NULL, are the inputs. The
 * caller must discard the outputs afterwards, also after a failure. */
sartre_status claims_make(struct output *outputs, int count, const struct options *options,
                          const struct sequence *const *sequences, struct error *error);

#endif
