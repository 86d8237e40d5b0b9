#include "partition/device/device.h"

#include <stdatomic.h>

/* Which tickets the open devices hold, in all jobs of the process. kernels_build says why. */
static atomic_bool tickets[16 * MAX_WORKERS];

/* Takes the lowest free ticket, so that tickets recur and the driver's cache has their programs. */
static sartre_status take_ticket(struct device *device, struct error *error)
{
    for (int i = 0; i < COUNT(tickets); i++)
        if (!atomic_exchange(&tickets[i], true)) {
            device->ticket = i + 1;
            return SARTRE_OK;
        }
    return FAIL(error, "%d workers are running already; wait for another job to end",
                COUNT(tickets));
}

sartre_status context_create(const struct device_info *devices, int count, cl_context *context,
                             struct error *error)
{
    cl_device_id ids[MAX_WORKERS];
    cl_uint distinct = 0;
    for (int i = 0; i < count; i++) {
        cl_uint place = 0;
        while (place < distinct && ids[place] != devices[i].id)
            place++;
        ids[place] = devices[i].id;
        distinct += place == distinct;
    }
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                                (cl_context_properties)devices->platform, 0};
    cl_int code;
    *context = clCreateContext(properties, distinct, ids, NULL, NULL, &code);
    return opencl_check(code, devices->name, "creating a context", error);
}

sartre_status device_open(struct device *device, const struct device_info *info, int worker,
                          cl_context shared, bool profiled, struct error *error)
{
    *device =
        (struct device){.info = info, .worker = worker, .context = shared, .profiled = profiled};
    if (shared)
        clRetainContext(shared);
    else
        TRY(context_create(info, 1, &device->context, error));
    if (info->is_cpu)
        TRY(take_ticket(device, error));
    return device_add_queue(device, &device->queue, error);
}

sartre_status device_add_queue(struct device *device, cl_command_queue *queue, struct error *error)
{
    cl_int code;
    *queue = clCreateCommandQueue(device->context, device->info->id,
                                  device->profiled ? CL_QUEUE_PROFILING_ENABLE : 0, &code);
    TRY(device_check(device, code, "creating a queue", error));
    device->queues[device->queue_count++] = *queue;
    return SARTRE_OK;
}

void device_drain(struct device *device)
{
    for (int i = 0; i < device->queue_count; i++)
        clFinish(device->queues[i]);
}

void device_close(struct device *device)
{
    device_drain(device);
    for (int i = 0; i < device->queue_count; i++)
        clReleaseCommandQueue(device->queues[i]);
    if (device->context)
        clReleaseContext(device->context);
    if (device->ticket > 0)
        tickets[device->ticket - 1] = false;
    *device = (struct device){0};
}

sartre_status device_queued(struct device *device, cl_int code, cl_event event, const char *name,
                            enum lane lane, struct error *error)
{
    TRY(device_check(device, code, name, error));
    return device->timeline ? timeline_add(device->timeline, event, name, lane, error) : SARTRE_OK;
}

sartre_status device_allocate(struct device *device, int64_t bytes, const void *contents,
                              cl_mem *buffer, struct error *error)
{
    /* Some drivers grant an oversized buffer, and hang when it is used. */
    if (bytes > device->info->max_buffer)
        return FAIL(error,
                    "%s: a buffer of %s exceeds the device's limit of %s; use more --subsets or "
                    "--devices, or reduce --size",
                    device->info->name, size_text(bytes).text,
                    size_text(device->info->max_buffer).text);
    const int64_t size = MAX(bytes + (-bytes & 3), 4); /* whole words, and never empty */
    cl_int code;
    *buffer = clCreateBuffer(device->context, CL_MEM_READ_WRITE, (size_t)size, NULL, &code);
    TRY(device_check(device, code, "allocating a buffer", error));
    device->bytes += size;
    device->peak_bytes = MAX(device->peak_bytes, device->bytes);
    if (!contents || bytes == 0)
        return device_fill(device, *buffer, size, 0, error);
    code = clEnqueueWriteBuffer(device->queue, *buffer, CL_TRUE, 0, (size_t)bytes, contents, 0,
                                NULL, NULL);
    return device_check(device, code, "copying to the device", error);
}

void device_release(struct device *device, cl_mem *buffer)
{
    if (!*buffer)
        return;
    size_t size = 0;
    clGetMemObjectInfo(*buffer, CL_MEM_SIZE, sizeof size, &size, NULL);
    device->bytes -= (int64_t)size;
    clReleaseMemObject(*buffer);
    *buffer = NULL;
}

sartre_status device_fill(struct device *device, cl_mem buffer, int64_t bytes, float value,
                          struct error *error)
{
    if (bytes == 0)
        return SARTRE_OK;
    const cl_int code = clEnqueueFillBuffer(device->queue, buffer, &value, sizeof value, 0,
                                            (size_t)bytes, 0, NULL, NULL);
    return device_check(device, code, "filling a buffer", error);
}

sartre_status device_read(struct device *device, cl_mem buffer, int64_t offset, int64_t bytes,
                          void *to, struct error *error)
{
    if (bytes == 0)
        return SARTRE_OK;
    const cl_int code = clEnqueueReadBuffer(device->queue, buffer, CL_TRUE, (size_t)offset,
                                            (size_t)bytes, to, 0, NULL, NULL);
    return device_check(device, code, "copying from the device", error);
}

sartre_status device_flush(struct device *device, struct error *error)
{
    return device_check(device, clFlush(device->queue), "starting kernels", error);
}

sartre_status device_finish(struct device *device, struct error *error)
{
    return device_check(device, clFinish(device->queue), "running kernels", error);
}

sartre_status device_hold_kernels(struct device *device, cl_event event, struct error *error)
{
    const cl_int code = clEnqueueBarrierWithWaitList(device->queue, 1, &event, NULL);
    return device_check(device, code, "ordering commands", error);
}

sartre_status device_mark(struct device *device, cl_event *event, struct error *error)
{
    event_release(event);
    const cl_int code = clEnqueueMarkerWithWaitList(device->queue, 0, NULL, event);
    TRY(device_check(device, code, "ordering commands", error));
    return device_flush(device, error);
}
