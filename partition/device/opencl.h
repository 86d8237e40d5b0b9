/* The OpenCL 1.2 API, and its error codes as our errors. */
#ifndef PARTITION_DEVICE_OPENCL_H
#define PARTITION_DEVICE_OPENCL_H

#include "data/error.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

/* The name of an error code, or its number. */
struct code_text {
    char text[48];
};

struct code_text opencl_code_text(cl_int code);

/* "<who>: <action> failed (<code>); <remedy>" */
void opencl_explain(cl_int code, const char *who, const char *action, struct error *error);

static inline sartre_status opencl_check(cl_int code, const char *who, const char *action,
                                         struct error *error)
{
    if (code == CL_SUCCESS)
        return SARTRE_OK;
    opencl_explain(code, who, action, error);
    return SARTRE_FAILED;
}

/* NVIDIA's extension for placing a buffer in host memory; NULL on other platforms. */
enum { NV_LOCATION_HOST = 1 };

typedef cl_mem CL_API_CALL create_buffer_nv(cl_context context, cl_mem_flags flags,
                                            cl_bitfield nv_flags, size_t size, void *host,
                                            cl_int *code);

create_buffer_nv *find_create_buffer_nv(cl_platform_id platform);

/* Releases the event, if it is not NULL, and sets it to NULL. */
void event_release(cl_event *event);

#endif
