#include "partition/memory/staging.h"

/* OpenCL has no call to pin memory, but drivers pin a mapped CL_MEM_ALLOC_HOST_PTR buffer. NVIDIA's
 * backs that with as much of the device's memory, unless its own call places it on the host. */
sartre_status pinned_create(struct pinned *pinned, struct device *device, int64_t bytes,
                            struct error *error)
{
    create_buffer_nv *create_nv = find_create_buffer_nv(device->info->platform);
    const size_t size = (size_t)MAX(bytes, 4);
    cl_int code;
    pinned->buffer =
        create_nv
            ? create_nv(device->context, CL_MEM_READ_WRITE, NV_LOCATION_HOST, size, NULL, &code)
            : clCreateBuffer(device->context, CL_MEM_ALLOC_HOST_PTR, size, NULL, &code);
    if (code == CL_SUCCESS)
        pinned->memory =
            clEnqueueMapBuffer(device->queue, pinned->buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE,
                               0, size, 0, NULL, NULL, &code);
    return device_check(device, code, "pinning host memory", error);
}

void pinned_free(struct pinned *pinned, struct device *device)
{
    if (pinned->memory)
        clEnqueueUnmapMemObject(device->queue, pinned->buffer, pinned->memory, 0, NULL, NULL);
    device_drain(device);
    if (pinned->buffer)
        clReleaseMemObject(pinned->buffer);
    *pinned = (struct pinned){0};
}

sartre_status staging_create(struct staging *staging, struct device *device, int64_t half_bytes,
                             struct error *error)
{
    *staging = (struct staging){.device = device};
    TRY(pinned_create(&staging->halves[0], device, half_bytes, error));
    return pinned_create(&staging->halves[1], device, half_bytes, error);
}

void staging_free(struct staging *staging)
{
    for (int half = 0; half < 2; half++) {
        pinned_free(&staging->halves[half], staging->device);
        event_release(&staging->copies[half]);
    }
}

sartre_status staging_await(struct staging *staging, int half, struct error *error)
{
    TRY(device_flush(staging->device, error));
    const cl_int code =
        staging->copies[half] ? clWaitForEvents(1, &staging->copies[half]) : CL_SUCCESS;
    return device_check(staging->device, code, "waiting for a copy", error);
}

sartre_status staging_upload(struct staging *staging, int half, int64_t start, struct conduit to,
                             int64_t bytes, struct error *error)
{
    if (bytes == 0)
        return SARTRE_OK;
    event_release(&staging->copies[half]);
    const bool beside = to.vacated != NULL;
    const cl_int code = clEnqueueWriteBuffer(to.queue, to.buffer, CL_FALSE, 0, (size_t)bytes,
                                             (char *)staging->halves[half].memory + start, beside,
                                             beside ? &to.vacated : NULL, &staging->copies[half]);
    TRY(device_check(staging->device, code == CL_SUCCESS && beside ? clFlush(to.queue) : code,
                     "copying to the device", error));
    return beside ? device_hold_kernels(staging->device, staging->copies[half], error) : SARTRE_OK;
}

sartre_status staging_download(struct staging *staging, int half, struct conduit from,
                               int64_t bytes, struct error *error)
{
    if (bytes == 0)
        return SARTRE_OK;
    /* The half's event follows the kernels, and then gives way to the copy's. */
    TRY(device_mark(staging->device, &staging->copies[half], error));
    cl_event kernels = staging->copies[half];
    staging->copies[half] = NULL;
    const cl_int code =
        clEnqueueReadBuffer(from.queue, from.buffer, CL_FALSE, 0, (size_t)bytes,
                            staging->halves[half].memory, 1, &kernels, &staging->copies[half]);
    event_release(&kernels);
    return device_check(staging->device, code == CL_SUCCESS ? clFlush(from.queue) : code,
                        "copying from the device", error);
}
