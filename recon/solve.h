/* One job, or one chunk of it, on one team. */
#ifndef RECON_SOLVE_H
#define RECON_SOLVE_H

#include "recon/reconstruct.h"

/* As reconstruct, but always in one piece. */
sartre_status solve(const struct problem *problem, const struct method *method,
                    const struct hardware *hardware, const struct monitor *monitor,
                    struct run_record *record, struct error *error);

/* Likewise for reconstruct_plan. */
sartre_status solve_plan(const struct problem *problem, const struct method *method,
                         const struct hardware *hardware, struct usage *usage,
                         struct error *refusal, struct error *error);

#endif
