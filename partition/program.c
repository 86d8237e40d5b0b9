#include "partition/program.h"

#include <stdio.h>
#include <stdlib.h>

static sartre_status fail_with_log(const struct device *device, cl_program program,
                                   struct error *error)
{
    cl_device_id id = device->info->id;
    size_t size = 0;
    clGetProgramBuildInfo(program, id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log;
    TRY(ALLOCATE(log, (int64_t)size + 1, error));
    clGetProgramBuildInfo(program, id, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    error_set(error,
              "%s: the driver could not build the kernels; try --kernels portable or other "
              "--devices. Its log: %s",
              device->info->name, log);
    free(log);
    return SARTRE_FAILED;
}

sartre_status kernels_build(struct device *device, const char **sources, int source_count,
                            const char *defines, struct kernel *kernels, int kernel_count,
                            struct error *error)
{
    cl_int code;
    cl_program program =
        clCreateProgramWithSource(device->context, (cl_uint)source_count, sources, NULL, &code);
    TRY(device_check(device, code, "loading the kernels", error));
    /* PoCL 3 shares identical programs between contexts, and aborts when two of them run one kernel
     * on different ranges at once. So on a CPU each worker's program is made its own. */
    char options[512];
    snprintf(options, sizeof options, "-cl-std=CL1.2 -w -DWORKER=%d %s",
             device->info->is_cpu ? device->worker : 0, defines);
    code = clBuildProgram(program, 1, &device->info->id, options, NULL, NULL);
    for (int i = 0; i < kernel_count && code == CL_SUCCESS; i++)
        kernels[i].handle = clCreateKernel(program, kernels[i].name, &code);
    const sartre_status status = code == CL_BUILD_PROGRAM_FAILURE
                                     ? fail_with_log(device, program, error)
                                     : device_check(device, code, "building the kernels", error);
    clReleaseProgram(program); /* its kernels keep it alive */
    return status;
}

void kernels_release(struct kernel *kernels, int kernel_count)
{
    for (int i = 0; i < kernel_count; i++) {
        if (kernels[i].handle)
            clReleaseKernel(kernels[i].handle);
        kernels[i].handle = NULL;
    }
}

sartre_status kernel_launch(struct device *device, const struct kernel *kernel,
                            struct launch launch, const struct argument *arguments,
                            struct error *error)
{
    const size_t group[3] = {(size_t)launch.group, 1, 1};
    size_t items[3];
    for (int axis = 0; axis < 3; axis++) {
        if (launch.items[axis] == 0)
            return SARTRE_OK;
        items[axis] = ((size_t)launch.items[axis] + group[axis] - 1) / group[axis] * group[axis];
    }
    cl_int code = CL_SUCCESS;
    for (cl_uint i = 0; arguments[i].value && code == CL_SUCCESS; i++)
        code = clSetKernelArg(kernel->handle, i, arguments[i].size, arguments[i].value);
    cl_event event = NULL;
    if (code == CL_SUCCESS)
        code = clEnqueueNDRangeKernel(device->queue, kernel->handle, 3, NULL, items, group, 0, NULL,
                                      device->timeline ? &event : NULL);
    const sartre_status status =
        device_queued(device, code, event, kernel->name, kernel->lane, error);
    if (event)
        clReleaseEvent(event);
    return status;
}
