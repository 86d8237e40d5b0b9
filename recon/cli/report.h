/* What --report holds. The keys are a promise: add to them, and never rename one. */
#ifndef RECON_CLI_REPORT_H
#define RECON_CLI_REPORT_H

#include "data/io/scan.h"
#include "recon/reconstruct.h"

#include <jansson.h>

/* Both return NULL when memory runs out. */

/* The geometry, and what the devices held and exchanged. */
json_t *report_job(const struct geometry *geometry, const struct orbit *orbit,
                   const struct grid *grid, const struct hardware *hardware,
                   const struct usage *usage);

/* The same, with the method and its iterations. */
json_t *report_reconstruction(const struct scan *scan, const struct problem *problem,
                              const struct method *method, const struct hardware *hardware,
                              const struct outcome *outcome);

#endif
