/* Opens a job's scan. Where nothing else tells whether its pages are views or sinograms, it reads
 * them both ways and takes the one in which they change as a turning object's do. */
#ifndef RECON_JOB_LAYOUT_H
#define RECON_JOB_LAYOUT_H

#include "recon/job/job.h"

sartre_status open_in_layout(struct job *job, const struct options *options, struct error *error);

#endif
