/* The file that --init names: a volume, or a checkpoint. Without one, these functions do nothing.
 */
#ifndef RECON_JOB_START_H
#define RECON_JOB_START_H

#include "recon/job/job.h"

sartre_status start_open(struct job *job, const struct options *options, struct error *error);

/* Once the grid and its margins are known: checks the file, and makes it the problem's start. */
sartre_status start_read(struct job *job, const struct notes *notes, struct error *error);

#endif
