/* Wrappers of the OpenCL calls, which also count the objects. Retaining and releasing never fail.
 */
#include "tests/faults/reuse.h"
#include "tests/faults/sites.h"

#include <stdatomic.h>
#include <string.h>

static atomic_int objects, rejections;

void builds_reject(int programs)
{
    rejections = programs;
}

static command_watcher *watcher;

void commands_watch(command_watcher *watch)
{
    watcher = watch;
}

int opencl_objects(void)
{
    return objects;
}

static void count(int change)
{
    atomic_fetch_add_explicit(&objects, change, memory_order_relaxed);
}

static void *counted(void *object)
{
    count(object != NULL);
    return object;
}

static cl_int queued(cl_int code, const cl_event *event)
{
    count(code == CL_SUCCESS && event);
    return code;
}

static void *no_object(cl_int *code)
{
    if (code)
        *code = CL_OUT_OF_RESOURCES;
    return NULL;
}

#define LIST(...) __VA_ARGS__
#define FIRST_TWO(first, second, ...) first, second
#define WATCH(name, ...) watcher(name, FIRST_TWO(__VA_ARGS__, NULL, NULL))
#define CALL(name, ...) FALLIBLE(FAULT_OPENCL, cl_int, name, CL_OUT_OF_RESOURCES, __VA_ARGS__)

/* These three add the parameters that all calls of their kind have. */
#define QUERY(name, parameters, arguments)                                                         \
    CALL(name, (LIST parameters, cl_uint what, size_t size, void *value, size_t *used),            \
         (LIST arguments, what, size, value, used))

#define CREATE(type, name, parameters, arguments)                                                  \
    WRAP(name);                                                                                    \
    type wrapped_##name(LIST parameters, cl_int *code)                                             \
    {                                                                                              \
        return FAILS(FAULT_OPENCL, name) ? no_object(code)                                         \
                                         : counted(real_##name(LIST arguments, code));             \
    }

#define ENQUEUE(name, parameters, arguments)                                                       \
    WRAP(name);                                                                                    \
    cl_int wrapped_##name(LIST parameters, cl_uint wait_count, const cl_event *waits,              \
                          cl_event *event)                                                         \
    {                                                                                              \
        if (watcher)                                                                               \
            WATCH(#name, LIST arguments);                                                          \
        return FAILS(FAULT_OPENCL, name)                                                           \
                   ? CL_OUT_OF_RESOURCES                                                           \
                   : queued(real_##name(LIST arguments, wait_count, waits, event), event);         \
    }

/* A wait that fails still waits: the commands of a failed device have ended, and use no memory. */
#define WAIT(name, parameters, arguments)                                                          \
    WRAP(name);                                                                                    \
    cl_int wrapped_##name parameters                                                               \
    {                                                                                              \
        const cl_int code = real_##name arguments;                                                 \
        return FAILS(FAULT_OPENCL, name) ? CL_OUT_OF_RESOURCES : code;                             \
    }

#define REFERENCE(name, type, change)                                                              \
    WRAP(name);                                                                                    \
    cl_int wrapped_##name(type object)                                                             \
    {                                                                                              \
        count(change);                                                                             \
        return real_##name(object);                                                                \
    }

// clang-format off
CALL(clSetKernelArg, (cl_kernel kernel, cl_uint index, size_t size, const void *value),
     (kernel, index, size, value))
CALL(clFlush, (cl_command_queue queue), (queue))

QUERY(clGetMemObjectInfo, (cl_mem buffer), (buffer))
QUERY(clGetProgramInfo, (cl_program program), (program))
QUERY(clGetProgramBuildInfo, (cl_program program, cl_device_id device), (program, device))
QUERY(clGetEventProfilingInfo, (cl_event event), (event))

CREATE(cl_command_queue, clCreateCommandQueue,
       (cl_context context, cl_device_id device, cl_command_queue_properties properties),
       (context, device, properties))
CREATE(cl_mem, clCreateBuffer, (cl_context context, cl_mem_flags flags, size_t size, void *host),
       (context, flags, size, host))
CREATE(cl_program, clCreateProgramWithSource,
       (cl_context context, cl_uint parts, const char **texts, const size_t *sizes),
       (context, parts, texts, sizes))
CREATE(cl_program, clCreateProgramWithBinary,
       (cl_context context, cl_uint devices, const cl_device_id *ids, const size_t *sizes,
        const unsigned char **binaries, cl_int *codes),
       (context, devices, ids, sizes, binaries, codes))

ENQUEUE(clEnqueueNDRangeKernel,
        (cl_command_queue queue, cl_kernel kernel, cl_uint axes, const size_t *offset,
         const size_t *items, const size_t *group),
        (queue, kernel, axes, offset, items, group))
ENQUEUE(clEnqueueReadBuffer,
        (cl_command_queue queue, cl_mem from, cl_bool blocks, size_t offset, size_t size, void *to),
        (queue, from, blocks, offset, size, to))
ENQUEUE(clEnqueueWriteBuffer,
        (cl_command_queue queue, cl_mem to, cl_bool blocks, size_t offset, size_t size,
         const void *from),
        (queue, to, blocks, offset, size, from))
ENQUEUE(clEnqueueCopyBuffer,
        (cl_command_queue queue, cl_mem from, cl_mem to, size_t start, size_t offset, size_t size),
        (queue, from, to, start, offset, size))
ENQUEUE(clEnqueueFillBuffer,
        (cl_command_queue queue, cl_mem to, const void *pattern, size_t period, size_t offset,
         size_t size),
        (queue, to, pattern, period, offset, size))
ENQUEUE(clEnqueueUnmapMemObject, (cl_command_queue queue, cl_mem buffer, void *host),
        (queue, buffer, host))
ENQUEUE(clEnqueueMarkerWithWaitList, (cl_command_queue queue), (queue))
ENQUEUE(clEnqueueBarrierWithWaitList, (cl_command_queue queue), (queue))

WAIT(clFinish, (cl_command_queue queue), (queue))
WAIT(clWaitForEvents, (cl_uint wait_count, const cl_event *waits), (wait_count, waits))

REFERENCE(clRetainContext, cl_context, 1)
REFERENCE(clRetainMemObject, cl_mem, 1)
REFERENCE(clRetainProgram, cl_program, 1)
REFERENCE(clRetainEvent, cl_event, 1)
REFERENCE(clReleaseContext, cl_context, -1)
REFERENCE(clReleaseCommandQueue, cl_command_queue, -1)
REFERENCE(clReleaseMemObject, cl_mem, -1)
REFERENCE(clReleaseProgram, cl_program, -1)
REFERENCE(clReleaseKernel, cl_kernel, -1)
REFERENCE(clReleaseEvent, cl_event, -1)
// clang-format on

WRAP(clEnqueueMapBuffer);
void *wrapped_clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks,
                                 cl_map_flags flags, size_t offset, size_t size, cl_uint wait_count,
                                 const cl_event *waits, cl_event *event, cl_int *code)
{
    if (FAILS(FAULT_OPENCL, clEnqueueMapBuffer))
        return no_object(code);
    void *host = real_clEnqueueMapBuffer(queue, buffer, blocks, flags, offset, size, wait_count,
                                         waits, event, code);
    count(host && event);
    return host;
}

typedef void CL_CALLBACK context_listener(const char *, const void *, size_t, void *);
typedef void CL_CALLBACK build_listener(cl_program, void *);

WRAP(clCreateContext);
cl_context wrapped_clCreateContext(const cl_context_properties *properties, cl_uint devices,
                                   const cl_device_id *ids, context_listener *observer, void *data,
                                   cl_int *code)
{
    if (FAILS(FAULT_OPENCL, clCreateContext))
        return no_object(code);
    return counted(
        reused_context(real_clCreateContext(properties, devices, ids, observer, data, code)));
}

WRAP(clBuildProgram);
cl_int wrapped_clBuildProgram(cl_program program, cl_uint devices, const cl_device_id *ids,
                              const char *options, build_listener *observer, void *data)
{
    (void)observer, (void)data;
    if (rejections > 0 && strstr(options, "-DPTX=") && rejections-- > 0)
        return CL_BUILD_PROGRAM_FAILURE;
    return FAILS(FAULT_OPENCL, clBuildProgram) ? CL_OUT_OF_RESOURCES
                                               : reused_build(program, devices, ids, options);
}

WRAP(clCreateKernel);
cl_kernel wrapped_clCreateKernel(cl_program program, const char *name, cl_int *code)
{
    if (FAILS(FAULT_OPENCL, clCreateKernel))
        return no_object(code);
    return counted(real_clCreateKernel(reused_program(program), name, code));
}
