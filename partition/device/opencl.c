#include "partition/device/opencl.h"

#include <stdio.h>

#define NAMED(code) code, #code

static const char memory[] = "free the device's memory, add --devices, or reduce --size";
static const char kernels[] = "try --kernels portable, or other --devices";
static const char driver[] = "check the driver, or choose other --devices";

static const struct known_code {
    cl_int code;
    const char *name, *remedy;
} known[] = {
    {NAMED(CL_DEVICE_NOT_AVAILABLE), driver},
    {NAMED(CL_COMPILER_NOT_AVAILABLE), driver},
    {NAMED(CL_MEM_OBJECT_ALLOCATION_FAILURE), memory},
    {NAMED(CL_OUT_OF_RESOURCES), memory},
    {NAMED(CL_OUT_OF_HOST_MEMORY), "free some host memory, or reduce --size"},
    {NAMED(CL_INVALID_BUFFER_SIZE), memory},
    {NAMED(CL_INVALID_WORK_GROUP_SIZE), kernels},
    {NAMED(CL_INVALID_COMMAND_QUEUE), kernels},
    {NAMED(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST), kernels},
};

static struct known_code look_up(cl_int code)
{
    for (int i = 0; i < COUNT(known); i++)
        if (known[i].code == code)
            return known[i];
    return (struct known_code){code, NULL, driver};
}

struct code_text opencl_code_text(cl_int code)
{
    struct code_text result;
    const char *name = look_up(code).name;
    if (name)
        snprintf(result.text, sizeof result.text, "%s", name);
    else
        snprintf(result.text, sizeof result.text, "OpenCL error %d", code);
    return result;
}

void opencl_explain(cl_int code, const char *who, const char *action, struct error *error)
{
    error_set(error, "%s: %s failed (%s); %s", who, action, opencl_code_text(code).text,
              look_up(code).remedy);
}

void event_release(cl_event *event)
{
    if (*event)
        clReleaseEvent(*event);
    *event = NULL;
}

create_buffer_nv *find_create_buffer_nv(cl_platform_id platform)
{
    const union {
        void *address;
        create_buffer_nv *function;
    } found = {clGetExtensionFunctionAddressForPlatform(platform, "clCreateBufferNV")};
    return found.function;
}
