/* How much of the machine this process may use. A container or a batch job gets only a part. */
#ifndef DATA_MACHINE_H
#define DATA_MACHINE_H

#include <stdint.h>

/* The cores in the calling thread's affinity mask. */
int machine_cores(void);

/* In bytes: the machine's memory, or the lowest limit of the process's cgroups if that is less.
 * `root` is the folder that holds /proc and /sys, which is "" except in tests. */
int64_t machine_memory(const char *root);

#endif
