/* The launches that both variants of this folder share. records.h explains the method. */
#ifndef PROJECTORS_PLANES_PLANES_H
#define PROJECTORS_PLANES_PLANES_H

#include "projectors/planes/batches.h"

extern const char *const planes_kernels[];

/* For `tune`: fills in what resample.cl needs, and starts the defines. */
void planes_tune(struct tuning *tuning, struct request request);

variant_forward planes_forward;
variant_stage planes_stage;
variant_back planes_back;

#endif
