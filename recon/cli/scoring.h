/* One reconstruction of a phantom, as the options describe it, scored against the truth. */
#ifndef RECON_CLI_SCORING_H
#define RECON_CLI_SCORING_H

#include "recon/cli/study/checks.h"
#include "recon/job/job.h"

/* Adds its checks, and fills in the contents of the outputs that the job has claimed. `report` is
 * the caller's to finish. */
sartre_status score_job(const struct options *options, const struct job *job, struct checks *checks,
                        struct contents *contents, json_t **report, struct error *error);

#endif
