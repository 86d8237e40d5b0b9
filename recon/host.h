/* What a job takes of the host's memory, and what one rank may take. All sizes are in bytes. */
#ifndef RECON_HOST_H
#define RECON_HOST_H

#include "recon/team.h"

/* The cap, or else this rank's part of the machine's memory. */
int64_t host_limit(const struct hardware *hardware);

/* See struct reader_memory. */
int64_t host_room(const struct hardware *hardware);

/* Of this rank, with an allowance for the program and the drivers. `guessed` is for a start by fbp.
 */
int64_t host_need(const struct team *team, const struct page_reader *reader, bool guessed);

sartre_status host_check(const struct team *team, int64_t need, struct error *error);

/* The most that this process has held so far. */
int64_t host_peak(void);

#endif
