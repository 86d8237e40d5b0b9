/* What --report holds. The keys are a promise: add to them, and never rename one. */
#ifndef RECON_JOB_REPORT_H
#define RECON_JOB_REPORT_H

#include "recon/job/job.h"

/* All return NULL when memory runs out. */

/* The geometry, and what the devices held and exchanged. */
json_t *report_job(const struct geometry *geometry, const struct orbit *orbit,
                   const struct grid *grid, bool in_pixels, const struct hardware *hardware,
                   const struct usage *usage);

/* The same with the method; and with its iterations too. */
json_t *report_plan(const struct job *job, const struct usage *usage);
json_t *report_reconstruction(const struct job *job, const struct run_record *record);

/* What was found in a scan, and how to repeat the job. */
json_t *report_settings(const struct job *job, const struct options *options);

json_t *report_exchange(const struct usage *usage);
json_t *report_port(struct port_figures port);
json_t *report_gsm_design(const struct gsm_design *design);

/* Takes both objects over, and returns one with all their keys. */
json_t *report_merge(json_t *report, json_t *more);

/* A timeline for --trace. */
json_t *trace_create(void);

/* Adds a process for each worker, with a thread for each lane. Every run starts at time 0. */
void trace_add(json_t *trace, const char *label, const struct device_list *devices,
               const struct run_record *record);

#endif
