/* Settles the centre and the direction of a job's circular scan, from the options and the data. */
#ifndef RECON_JOB_AXIS_H
#define RECON_JOB_AXIS_H

#include "recon/job/job.h"

/* The scan with its present orbit and angles, for the searches in data/prep/consistency. */
struct turning turning_of(const struct scan *scan, struct page_reader projections);

/* Chooses the bands of rows that the searches read, unless the job has them already. */
sartre_status need_bands(struct job *job, struct error *error);

/* Changes the scan's orbit and its angles, but not yet its geometry. */
sartre_status settle_axis(struct job *job, const struct options *options, struct error *error);

#endif
