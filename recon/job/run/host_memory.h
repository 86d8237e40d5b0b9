/* What a job takes of the host's memory, and what one rank may take. All sizes are in bytes. */
#ifndef RECON_JOB_RUN_HOST_MEMORY_H
#define RECON_JOB_RUN_HOST_MEMORY_H

#include "recon/operator/operator.h"

/* The cap, or else this rank's part of the memory that the machine or the cgroup has. */
int64_t host_limit(const struct hardware *hardware);

/* What a pass over many rows may hold at once: the `room` of struct reader_memory. */
int64_t host_room(const struct hardware *hardware);

/* Of this rank, with an allowance for the program and the drivers. */
int64_t host_need(const struct linear_operator *op, const struct page_reader *reader);

sartre_status host_check(const struct hardware *hardware, int64_t need, struct error *error);

/* The most that this process has held so far. */
int64_t host_peak(void);

#endif
