/* The speed jobs that time a whole `sartre reconstruct --algorithm fbp`, from its start as a
 * process to its exit. Its scan and its volume are float32 TIFFs in a temporary folder. */
#ifndef RECON_CLI_STUDY_STOPWATCH_H
#define RECON_CLI_STUDY_STOPWATCH_H

#include "recon/cli/study/bench.h"
#include "recon/job/options.h"

/* Where that folder is made: $TMPDIR, or else the RAM disk. */
const char *stopwatch_place(void);

/* The command gets those of the options that choose the hardware. The result has no memory and no
 * check against the portable kernels. */
sartre_status stopwatch_run(struct bench_job job, struct bench_settings settings,
                            const struct options *options, struct bench_result *result,
                            struct error *error);

#endif
