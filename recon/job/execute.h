/* A reconstruction from its options to its outputs. */
#ifndef RECON_JOB_EXECUTE_H
#define RECON_JOB_EXECUTE_H

#include "recon/job/options.h"

/* The volume goes to the output that the options name, to `writer`, or to both. After a success,
 * `used`, unless it is NULL, gets the settings as they are recorded, which the caller releases. */
sartre_status job_execute(const struct options *options, const struct page_writer *writer,
                          json_t **used, struct error *error);

#endif
