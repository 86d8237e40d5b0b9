#include "partition/device/discovery.h"

#include <CL/cl_ext.h>
#include <pthread.h>
#include <string.h>

enum { MAX_PLATFORMS = 16 };

/* Asks cl_nv_device_attribute_query, which other drivers refuse. PoCL's CUDA devices may answer it,
 * but their compiler is not the one that the inline PTX is written for. */
static int compute_capability(const struct device_info *info)
{
    static const cl_device_info questions[] = {CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV,
                                               CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV};
    cl_uint digits[2] = {0};
    for (int i = 0; i < COUNT(digits); i++)
        if (!strstr(info->platform_name, "NVIDIA") ||
            clGetDeviceInfo(info->id, questions[i], sizeof *digits, &digits[i], NULL) != CL_SUCCESS)
            return 0;
    return (int)(10 * digits[0] + digits[1]);
}

static sartre_status describe(struct device_info *info, struct error *error)
{
    cl_device_type type = 0;
    cl_uint units = 0;
    cl_ulong memory = 0, max_buffer = 0, local_memory = 0;
    size_t max_group = 0;
    const struct {
        cl_device_info what;
        size_t size;
        void *value;
    } questions[] = {
        {CL_DEVICE_NAME, sizeof info->name, info->name},
        {CL_DRIVER_VERSION, sizeof info->driver, info->driver},
        {CL_DEVICE_TYPE, sizeof type, &type},
        {CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units},
        {CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof max_group, &max_group},
        {CL_DEVICE_GLOBAL_MEM_SIZE, sizeof memory, &memory},
        {CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof max_buffer, &max_buffer},
        {CL_DEVICE_LOCAL_MEM_SIZE, sizeof local_memory, &local_memory},
    };
    TRY(opencl_check(clGetPlatformInfo(info->platform, CL_PLATFORM_NAME, sizeof info->platform_name,
                                       info->platform_name, NULL),
                     "OpenCL", "describing a platform", error));
    for (int i = 0; i < COUNT(questions); i++)
        TRY(opencl_check(clGetDeviceInfo(info->id, questions[i].what, questions[i].size,
                                         questions[i].value, NULL),
                         info->platform_name, "describing a device", error));
    info->is_gpu = type & CL_DEVICE_TYPE_GPU;
    info->is_cpu = type & CL_DEVICE_TYPE_CPU;
    info->compute_units = (int)units;
    info->compute_capability = compute_capability(info);
    info->max_group = (int)MIN(max_group, 1024);
    info->memory = (int64_t)memory;
    info->local_memory = (int64_t)local_memory;
    /* NVIDIA's driver offers more, but hangs or faults on filling past 2^31 floats. */
    info->max_buffer = MIN((int64_t)max_buffer, INT64_C(4) * INT32_MAX);
    return SARTRE_OK;
}

static sartre_status add_platform(struct device_list *all, cl_platform_id platform,
                                  struct error *error)
{
    cl_device_id ids[MAX_WORKERS];
    cl_uint count = 0;
    const cl_int code = clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, MAX_WORKERS, ids, &count);
    if (code == CL_DEVICE_NOT_FOUND) /* a driver without its hardware */
        return SARTRE_OK;
    TRY(opencl_check(code, "OpenCL", "listing a platform's devices", error));
    for (cl_uint i = 0; i < count && all->count < MAX_WORKERS; i++, all->count++) {
        struct device_info *info = &all->entries[all->count];
        *info = (struct device_info){.index = all->count, .platform = platform, .id = ids[i]};
        TRY(describe(info, error));
    }
    return SARTRE_OK;
}

static sartre_status list_all(struct device_list *all, struct error *error)
{
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint count = 0;
    all->count = 0;
    const cl_int code = clGetPlatformIDs(MAX_PLATFORMS, platforms, &count);
    if (code != CL_PLATFORM_NOT_FOUND_KHR)
        TRY(opencl_check(code, "OpenCL", "listing the platforms", error));
    for (cl_uint i = 0; i < MIN(count, MAX_PLATFORMS); i++)
        TRY(add_platform(all, platforms[i], error));
    if (all->count == 0)
        return FAIL(error, "no OpenCL device found; install your GPU's OpenCL driver, or PoCL "
                           "(pocl-opencl-icd) to run on the CPU");
    return SARTRE_OK;
}

/* A driver starts up at its first call, and PoCL crashes if another thread calls it meanwhile. */
sartre_status devices_discover(struct device_list *all, struct error *error)
{
    static pthread_mutex_t one_at_a_time = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&one_at_a_time);
    const sartre_status status = list_all(all, error);
    pthread_mutex_unlock(&one_at_a_time);
    return status;
}

sartre_status devices_select(const struct device_list *all, const int *indices, int count,
                             struct device_list *chosen, struct error *error)
{
    chosen->count = 0;
    for (int i = 0; i < count; i++) {
        if (indices[i] < 0 || indices[i] >= all->count)
            return REFUSE(error,
                          "--devices: there is no device %d, the last is %d; 'sartre devices' "
                          "lists them",
                          indices[i], all->count - 1);
        chosen->entries[chosen->count++] = all->entries[indices[i]];
    }
    for (int i = 0; count <= 0 && i < all->count; i++)
        if (all->entries[i].is_gpu)
            chosen->entries[chosen->count++] = all->entries[i];
    if (chosen->count == 0) {
        /* Several CPU devices are usually the same cores under several names. */
        *chosen = *all;
        chosen->count = count == DEVICES_ALL ? all->count : 1;
    }
    return SARTRE_OK;
}

struct span devices_local(const struct device_list *devices, int count)
{
    struct span local = {0, count};
    while (local.first < local.end && devices->entries[local.first].remote)
        local.first++;
    while (local.first < local.end && devices->entries[local.end - 1].remote)
        local.end--;
    return local;
}

bool devices_include(const struct device_list *list, int index)
{
    for (int i = 0; i < list->count; i++)
        if (list->entries[i].index == index)
            return true;
    return false;
}
