/* Building its kernels is nearly all of a tiny job's time, and a trial runs hundreds of jobs. So
 * the wrappers can hand out one context again and again, and the programs built in it. */
#ifndef TESTS_FAULTS_REUSE_H
#define TESTS_FAULTS_REUSE_H

#include "partition/device/opencl.h"

#include <stdbool.h>

/* From now on, for jobs that all use one device. */
void reuse_programs(void);

/* The context to use instead of this new one, whose reference it takes over. */
cl_context reused_context(cl_context fresh);

/* Builds the program, unless one like it has been built. */
cl_int reused_build(cl_program program, cl_uint devices, const cl_device_id *ids,
                    const char *options);

/* What stands for the program that this thread built last. */
cl_program reused_program(cl_program program);

#endif
