/* How a job is cut into chunks. All but the last write the same number of slices, their height. */
#ifndef RECON_JOB_RUN_CHUNKING_H
#define RECON_JOB_RUN_CHUNKING_H

#include "recon/job/run/chunk.h"

/* Starts with the first two members, and must not move. Afterwards free the chunk. */
struct chunking {
    const struct run *run;
    bool is_stack;        /* each row sees only one slice */
    struct chunk chunk;   /* the one that was planned last */
    struct usage chosen;  /* of the height that this rank found to fit best, or zeros */
    struct usage usage;   /* of the largest chunk, with the most host memory that any takes */
    struct error refusal; /* why some chunk does not fit, or empty */
};

/* The best height, which is the grid's if the job is best left whole. All ranks get the same. */
sartre_status chunking_choose(struct chunking *chunking, int *height, struct error *error);

/* Finds the usage and the refusal for this height. It touches no device. */
sartre_status chunking_plan(struct chunking *chunking, int height, struct error *error);

#endif
