#include "partition/device.h"

sartre_status device_open(struct device *device, const struct device_info *info, int worker,
                          struct error *error)
{
    *device = (struct device){.info = info, .worker = worker};
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                                (cl_context_properties)info->platform, 0};
    cl_int code;
    device->context = clCreateContext(properties, 1, &info->id, NULL, NULL, &code);
    TRY(device_check(device, code, "creating a context", error));
    device->queue = clCreateCommandQueue(device->context, info->id, 0, &code);
    return device_check(device, code, "creating a queue", error);
}

void device_close(struct device *device)
{
    if (device->queue) {
        clFinish(device->queue);
        clReleaseCommandQueue(device->queue);
    }
    if (device->context)
        clReleaseContext(device->context);
    *device = (struct device){0};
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
    const int64_t size =
        MAX(bytes + (-bytes & 3), 4); /* whole words, and OpenCL has no empty one */
    cl_int code;
    *buffer = clCreateBuffer(device->context, CL_MEM_READ_WRITE, (size_t)size, NULL, &code);
    TRY(device_check(device, code, "allocating a buffer", error));
    device->bytes += size;
    device->peak_bytes = MAX(device->peak_bytes, device->bytes);
    return contents ? device_write(device, *buffer, 0, bytes, contents, error)
                    : device_clear(device, *buffer, size, error);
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

sartre_status device_clear(struct device *device, cl_mem buffer, int64_t bytes, struct error *error)
{
    const cl_int zero = 0;
    if (bytes == 0)
        return SARTRE_OK;
    const cl_int code = clEnqueueFillBuffer(device->queue, buffer, &zero, sizeof zero, 0,
                                            (size_t)bytes, 0, NULL, NULL);
    return device_check(device, code, "clearing a buffer", error);
}

sartre_status device_write(struct device *device, cl_mem buffer, int64_t offset, int64_t bytes,
                           const void *from, struct error *error)
{
    if (bytes == 0)
        return SARTRE_OK;
    const cl_int code = clEnqueueWriteBuffer(device->queue, buffer, CL_TRUE, (size_t)offset,
                                             (size_t)bytes, from, 0, NULL, NULL);
    return device_check(device, code, "copying to the device", error);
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

sartre_status device_finish(struct device *device, struct error *error)
{
    return device_check(device, clFinish(device->queue), "running kernels", error);
}
