#include "partition/device/program.h"

#include "partition/device/cache.h"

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
    error_set(error, "%s: the driver could not build the kernels; try other --devices. Its log: %s",
              device->info->name, log);
    free(log);
    return SARTRE_FAILED;
}

/* Loads a program from the cache. Gives NULL if it has none that the driver accepts. */
static cl_program load_binary(const struct device *device, uint64_t key, const char *options)
{
    size_t size = 0;
    unsigned char *binary = cache_load(key, &size);
    cl_program program =
        binary ? clCreateProgramWithBinary(device->context, 1, &device->info->id, &size,
                                           (const unsigned char *[]){binary}, NULL, NULL)
               : NULL;
    free(binary);
    if (program &&
        clBuildProgram(program, 1, &device->info->id, options, NULL, NULL) != CL_SUCCESS) {
        clReleaseProgram(program);
        return NULL;
    }
    return program;
}

/* A program lists a binary for each device of its context. */
static void store_binary(const struct device *device, cl_program program, uint64_t key)
{
    cl_device_id ids[MAX_WORKERS] = {0};
    size_t sizes[MAX_WORKERS] = {0};
    unsigned char *binaries[MAX_WORKERS] = {0};
    clGetProgramInfo(program, CL_PROGRAM_DEVICES, sizeof ids, ids, NULL);
    clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof sizes, sizes, NULL);
    for (int i = 0; i < MAX_WORKERS; i++)
        if (ids[i] == device->info->id && sizes[i] > 0 && (binaries[i] = malloc(sizes[i]))) {
            if (clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binaries, binaries, NULL) ==
                CL_SUCCESS)
                cache_store(key, binaries[i], sizes[i]);
            free(binaries[i]);
            return;
        }
}

static sartre_status build_program(struct device *device, const char **sources, int source_count,
                                   const char *options, cl_program *program, struct error *error)
{
    /* CPU drivers keep their own cache, and would compile a second, generic copy for ours. */
    const bool cached = !device->info->is_cpu;
    const uint64_t key =
        cache_key(device->info, sources, source_count) * 31 + cache_key(device->info, &options, 1);
    *program = cached ? load_binary(device, key, options) : NULL;
    if (*program)
        return SARTRE_OK;
    cl_int code;
    *program =
        clCreateProgramWithSource(device->context, (cl_uint)source_count, sources, NULL, &code);
    if (code == CL_SUCCESS)
        code = clBuildProgram(*program, 1, &device->info->id, options, NULL, NULL);
    /* NVIDIA's driver gives the second code if its assembler rejects the PTX. */
    device->rejected = code == CL_BUILD_PROGRAM_FAILURE || code == CL_INVALID_BINARY;
    if (device->rejected)
        return fail_with_log(device, *program, error);
    if (code == CL_SUCCESS && cached)
        store_binary(device, *program, key);
    return device_check(device, code, "building the kernels", error);
}

sartre_status kernels_build(struct device *device, const char **sources, int source_count,
                            const char *defines, struct kernel *kernels, int kernel_count,
                            struct error *error)
{
    /* PoCL 3 shares identical programs between contexts, and aborts when two of them run one kernel
     * on different ranges at once. So on a CPU each worker's program is made its own. */
    char options[640];
    snprintf(options, sizeof options, "-cl-std=CL1.2 -w -DWORKER=%d %s", device->ticket, defines);
    cl_program program = NULL;
    sartre_status status = build_program(device, sources, source_count, options, &program, error);
    for (int i = 0; i < kernel_count && status == SARTRE_OK; i++) {
        cl_int code;
        kernels[i].handle = clCreateKernel(program, kernels[i].name, &code);
        status = device_check(device, code, kernels[i].name, error);
    }
    if (program)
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
    TRY(check_cancelled(device->cancelled, error));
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
    event_release(&event);
    return status;
}
