/* Timelines in the Trace Event format, which Perfetto and chrome://tracing open. */
#ifndef RECON_JOB_TRACE_H
#define RECON_JOB_TRACE_H

#include "recon/job/run/run.h"

#include <jansson.h>

json_t *trace_create(void);

/* Adds a process for each worker, with a thread for each lane. Every run starts at time 0. */
void trace_add(json_t *trace, const char *label, const struct device_list *devices,
               const struct run_record *record);

#endif
