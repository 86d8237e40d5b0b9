/* Wrappers of the OpenCL calls that find devices. */
#include "tests/faults/drivers.h"

#include "partition/device/opencl.h"
#include "tests/faults/sites.h"

#include <CL/cl_ext.h>
#include <stdlib.h>
#include <string.h>

static const struct fake_platform *pretended;

void drivers_pretend(const struct fake_platform *platforms)
{
    pretended = platforms;
}

WRAP(clGetPlatformIDs);
cl_int wrapped_clGetPlatformIDs(cl_uint room, cl_platform_id *ids, cl_uint *found)
{
    if (FAILS(FAULT_OPENCL, clGetPlatformIDs))
        return CL_OUT_OF_RESOURCES;
    if (!pretended)
        return real_clGetPlatformIDs(room, ids, found);
    char *drivers = getenv("OCL_ICD_FILENAMES");
    if (drivers) /* as one loader does */
        drivers[strcspn(drivers, ":")] = 0;
    for (*found = 0; pretended[*found].name; ++*found)
        ids[*found] = (cl_platform_id)&pretended[*found];
    return CL_SUCCESS;
}

WRAP(clGetDeviceIDs);
cl_int wrapped_clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint room,
                              cl_device_id *ids, cl_uint *found)
{
    if (FAILS(FAULT_OPENCL, clGetDeviceIDs))
        return CL_OUT_OF_RESOURCES;
    if (!pretended)
        return real_clGetDeviceIDs(platform, type, room, ids, found);
    const struct fake_platform *fake = (const struct fake_platform *)platform;
    for (*found = 0; fake->devices[*found].name; ++*found)
        ids[*found] = (cl_device_id)&fake->devices[*found];
    return fake->fails ? CL_OUT_OF_HOST_MEMORY : *found ? CL_SUCCESS : CL_DEVICE_NOT_FOUND;
}

static cl_int answer(void *value, const void *from, size_t size, bool known)
{
    if (known)
        memcpy(value, from, size);
    return known ? CL_SUCCESS : CL_INVALID_VALUE;
}

static cl_int answer_text(void *value, const char *text)
{
    return answer(value, text, strlen(text) + 1, true);
}

WRAP(clGetPlatformInfo);
cl_int wrapped_clGetPlatformInfo(cl_platform_id platform, cl_uint what, size_t size, void *value,
                                 size_t *used)
{
    if (FAILS(FAULT_OPENCL, clGetPlatformInfo))
        return CL_OUT_OF_RESOURCES;
    return pretended ? answer_text(value, ((const struct fake_platform *)platform)->name)
                     : real_clGetPlatformInfo(platform, what, size, value, used);
}

static cl_int describe(const struct fake_device *fake, cl_uint what, size_t size, void *value)
{
    const cl_device_type type = fake->is_cpu ? CL_DEVICE_TYPE_CPU : CL_DEVICE_TYPE_GPU;
    const cl_device_pci_bus_info_khr pci = {.pci_bus = fake->bus};
    const cl_device_topology_amd amd = {.pcie.bus = (cl_char)fake->amd_bus};
    switch (what) {
    case CL_DEVICE_NAME:
    case CL_DRIVER_VERSION:
        return answer_text(value, fake->name);
    case CL_DEVICE_EXTENSIONS:
        return answer_text(value,
                           "cl_khr_device_uuid cl_khr_pci_bus_info cl_amd_device_attribute_query");
    case CL_DEVICE_VENDOR:
        return answer_text(value, "Acme");
    case CL_DEVICE_VERSION:
        return answer_text(value, fake->version ? fake->version : "OpenCL 3.0 Acme");
    case CL_DEVICE_OPENCL_C_VERSION:
        return answer_text(value, fake->language ? fake->language : "OpenCL C 1.2 ");
    case CL_DEVICE_TYPE:
        return answer(value, &type, size, true);
    case CL_DEVICE_VENDOR_ID:
        return answer(value, &fake->maker, size, true);
    case CL_DEVICE_AVAILABLE:
        return answer(value, &(cl_bool){!fake->unavailable}, size, true);
    case CL_DEVICE_COMPILER_AVAILABLE:
        return answer(value, &(cl_bool){!fake->no_compiler}, size, true);
    case CL_DEVICE_PCI_BUS_INFO_KHR:
        return answer(value, &pci, size, fake->bus);
    case CL_DEVICE_TOPOLOGY_AMD:
        return answer(value, &amd, size, fake->amd_bus);
    case CL_DEVICE_UUID_KHR:
        return answer(value, (cl_uchar[CL_UUID_SIZE_KHR]){fake->uuid}, size, fake->uuid);
    default:
        return answer(value, &(cl_ulong){1024}, size, true);
    }
}

WRAP(clGetDeviceInfo);
cl_int wrapped_clGetDeviceInfo(cl_device_id device, cl_uint what, size_t size, void *value,
                               size_t *used)
{
    if (FAILS(FAULT_OPENCL, clGetDeviceInfo))
        return CL_OUT_OF_RESOURCES;
    return pretended ? describe((const struct fake_device *)device, what, size, value)
                     : real_clGetDeviceInfo(device, what, size, value, used);
}
