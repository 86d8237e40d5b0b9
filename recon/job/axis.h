/* Settles the centre and the direction of a job's circular scan, from the options and the data. */
#ifndef RECON_JOB_AXIS_H
#define RECON_JOB_AXIS_H

#include "recon/job/job.h"

/* The scan as it stands, read through these projections. */
struct turning turning_of(const struct scan *scan, struct page_reader projections);

/* Chooses the job's bands, unless it has them. */
sartre_status need_bands(struct job *job, struct error *error);

/* Changes the scan's orbit and its angles, but not yet its geometry. */
sartre_status settle_axis(struct job *job, const struct options *options, struct error *error);

#endif
