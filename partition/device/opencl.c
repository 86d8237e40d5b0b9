#include "partition/device/opencl.h"

#define NAMED(code) code, #code

void opencl_explain(cl_int code, const char *who, const char *action, struct error *error)
{
    static const char memory[] = "free the device's memory, add --devices, or reduce --size";
    static const char kernels[] = "try --kernels portable, or other --devices";
    static const char driver[] = "check the driver, or choose other --devices";
    static const struct {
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
    for (int i = 0; i < COUNT(known); i++)
        if (known[i].code == code) {
            error_set(error, "%s: %s failed (%s); %s", who, action, known[i].name, known[i].remedy);
            return;
        }
    error_set(error, "%s: %s failed (OpenCL error %d); %s", who, action, code, driver);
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
