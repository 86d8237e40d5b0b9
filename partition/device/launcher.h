/* What mpirun or Slurm has made of this process, as its environment and its affinity show. */
#ifndef PARTITION_DEVICE_LAUNCHER_H
#define PARTITION_DEVICE_LAUNCHER_H

#include "partition/device/ranks.h"

/* Whether it may be one of several ranks. Starting MPI otherwise is slow, and on some clusters
 * fails. */
bool launcher_speaks_mpi(void);

/* Warns of tasks that MPI has not joined, and of ranks that have only one core. All ranks call it,
 * after ranks_join. */
void launcher_check(const struct ranks *ranks, const struct notes *notes);

#endif
