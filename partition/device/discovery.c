#include "partition/device/discovery.h"

#include "partition/device/cache.h"
#include "partition/device/cards.h"

#include <CL/cl_ext.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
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

/* A device's version starts "OpenCL 1.1 ", and its compiler's "OpenCL C 1.1 ". */
static bool is_too_old(const char *version)
{
    return strverscmp(version + strcspn(version, "0123456789"), "1.2") < 0;
}

static void describe(struct device_info *info)
{
    cl_device_type type = 0;
    cl_uint units = 0;
    cl_ulong memory = 0, max_buffer = 0, local_memory = 0;
    cl_bool available = false, compiles = false;
    size_t max_group = 0;
    char version[256] = "", language[256] = "";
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
        {CL_DEVICE_AVAILABLE, sizeof available, &available},
        {CL_DEVICE_COMPILER_AVAILABLE, sizeof compiles, &compiles},
        {CL_DEVICE_VERSION, sizeof version, version},
        {CL_DEVICE_OPENCL_C_VERSION, sizeof language, language}, /* unknown to OpenCL 1.0 */
    };
    cl_int code = CL_SUCCESS;
    for (int i = 0; i < COUNT(questions) && code == CL_SUCCESS; i++)
        code = clGetDeviceInfo(info->id, questions[i].what, questions[i].size, questions[i].value,
                               NULL);
    info->is_gpu = type & CL_DEVICE_TYPE_GPU;
    info->is_cpu = type & CL_DEVICE_TYPE_CPU;
    info->compute_units = (int)units;
    info->compute_capability = compute_capability(info);
    info->max_group = (int)MIN(max_group, 1024);
    info->memory = (int64_t)memory;
    info->local_memory = (int64_t)local_memory;
    /* NVIDIA's driver offers more, but hangs or faults on filling past 2^31 floats. */
    info->max_buffer = MIN((int64_t)max_buffer, INT64_C(4) * INT32_MAX);

    const char *older = is_too_old(version) ? version : language;
    if (*older && is_too_old(older))
        snprintf(info->flaw, sizeof info->flaw, "its driver has %.40s, and Sartre needs 1.2",
                 older);
    else if (code != CL_SUCCESS)
        snprintf(info->flaw, sizeof info->flaw, "its driver cannot describe it (%s)",
                 opencl_code_text(code).text);
    else if (!available)
        snprintf(info->flaw, sizeof info->flaw, "its driver reports it as unavailable");
    else if (!compiles)
        snprintf(info->flaw, sizeof info->flaw, "its driver has no compiler");
}

static sartre_status add_platform(struct device_list *all, cl_platform_id platform,
                                  struct error *error)
{
    struct device_info blank = {.platform = platform};
    cl_int code = clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof blank.platform_name,
                                    blank.platform_name, NULL);
    cl_device_id ids[MAX_WORKERS];
    cl_uint count = 0;
    if (code == CL_SUCCESS)
        code = clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, MAX_WORKERS, ids, &count);
    if (code == CL_DEVICE_NOT_FOUND) /* a driver without its hardware */
        return SARTRE_OK;
    if (code != CL_SUCCESS)
        return FAIL(error,
                    "the OpenCL platform '%s' cannot list its devices (%s); check its driver",
                    blank.platform_name, opencl_code_text(code).text);
    for (cl_uint i = 0; i < count && all->count < MAX_WORKERS; i++, all->count++) {
        struct device_info *info = &all->entries[all->count];
        *info = blank;
        info->index = all->count;
        info->id = ids[i];
        describe(info);
    }
    return SARTRE_OK;
}

/* The loader that comes with NVIDIA's tools cuts this variable short as it reads it. A child
 * process would then see only the first driver. */
static cl_int list_platforms(cl_platform_id platforms[MAX_PLATFORMS], cl_uint *count)
{
    char *drivers = getenv("OCL_ICD_FILENAMES"), *whole = drivers ? strdup(drivers) : NULL;
    const cl_int code = clGetPlatformIDs(MAX_PLATFORMS, platforms, count);
    if (whole && strcmp(drivers, whole) != 0)
        memcpy(drivers, whole, strlen(whole)); /* unlike setenv, this is safe among threads */
    free(whole);
    return code;
}

static sartre_status list_all(struct device_list *all, const struct notes *notes,
                              struct error *error)
{
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint count = 0;
    all->count = 0;
    cache_find_room_for_pocl();
    const cl_int code = list_platforms(platforms, &count);
    if (code != CL_PLATFORM_NOT_FOUND_KHR)
        TRY(opencl_check(code, "OpenCL", "listing the platforms", error));
    bool skipped = false;
    for (cl_uint i = 0; i < MIN(count, MAX_PLATFORMS); i++)
        if (add_platform(all, platforms[i], error) != SARTRE_OK) {
            warn(notes, "warning: %s. It is skipped", error->message);
            skipped = true;
        }
    if (all->count == 0)
        return skipped
                   ? SARTRE_FAILED
                   : FAIL(error, "no OpenCL device found; install your GPU's OpenCL driver, or "
                                 "PoCL (pocl-opencl-icd) to run on the CPU. PoCL needs a folder "
                                 "that it can write, which POCL_CACHE_DIR can name");
    cards_identify(all);
    return SARTRE_OK;
}

/* A driver starts up at its first call, and PoCL crashes if another thread calls it meanwhile. */
sartre_status devices_discover(struct device_list *all, const struct notes *notes,
                               struct error *error)
{
    static pthread_mutex_t one_at_a_time = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&one_at_a_time);
    const sartre_status status = list_all(all, notes, error);
    pthread_mutex_unlock(&one_at_a_time);
    return status;
}

static void take_usable(const struct device_list *all, bool gpus, struct device_list *chosen)
{
    for (const struct device_info *info = all->entries; info < all->entries + all->count; info++)
        if (info->is_gpu == gpus && !info->flaw[0] && !info->is_repeat)
            chosen->entries[chosen->count++] = *info;
}

static sartre_status select_by_default(const struct device_list *all, bool every_cpu,
                                       struct device_list *chosen, const struct notes *notes,
                                       struct error *error)
{
    take_usable(all, true, chosen);
    if (chosen->count == 0) {
        take_usable(all, false, chosen);
        /* Several CPU devices are usually the same cores under several names. */
        chosen->count = every_cpu ? chosen->count : MIN(chosen->count, 1);
    }
    if (chosen->count == 0)
        return FAIL(error,
                    "no OpenCL device can be used. Of device 0 (%s), %s; install another "
                    "driver, or PoCL (pocl-opencl-icd) to run on the CPU",
                    all->entries->name, all->entries->flaw);
    for (const struct device_info *info = all->entries; info < all->entries + all->count; info++)
        if (!info->is_cpu && info->flaw[0] && !info->is_repeat)
            warn(notes, "warning: going on without device %d (%s), since %s", info->index,
                 info->name, info->flaw);
    return SARTRE_OK;
}

sartre_status devices_select(const struct device_list *all, const int *indices, int count,
                             struct device_list *chosen, const struct notes *notes,
                             struct error *error)
{
    chosen->count = 0;
    if (count <= 0)
        return select_by_default(all, count == DEVICES_ALL, chosen, notes, error);
    for (int i = 0; i < count; i++) {
        if (indices[i] < 0 || indices[i] >= all->count)
            return REFUSE(error,
                          "--devices: there is no device %d, the last is %d; 'sartre devices' "
                          "lists them",
                          indices[i], all->count - 1);
        const struct device_info *info = &all->entries[indices[i]];
        if (info->flaw[0])
            return REFUSE(error,
                          "--devices: device %d (%s) cannot be used, since %s; 'sartre devices' "
                          "lists the others",
                          info->index, info->name, info->flaw);
        chosen->entries[chosen->count++] = *info;
    }
    return SARTRE_OK;
}

struct device_note device_note(const struct device_info *info)
{
    struct device_note note = {""};
    if (info->flaw[0])
        snprintf(note.text, sizeof note.text, "cannot be used, since %s", info->flaw);
    else if (info->is_repeat)
        snprintf(note.text, sizeof note.text, "taken to be the same card as device %d",
                 info->original);
    return note;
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

bool devices_are_one(const struct device_list *devices, int count)
{
    for (int i = 1; i < count; i++)
        if (!is_same_device(&devices->entries[i], devices->entries))
            return false;
    return true;
}

bool devices_include(const struct device_list *list, int index)
{
    for (int i = 0; i < list->count; i++)
        if (list->entries[i].index == index)
            return true;
    return false;
}
