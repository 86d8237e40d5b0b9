#include "tests/faults/reuse.h"

#include "data/checksum.h"
#include "tests/faults/sites.h"

#include <pthread.h>
#include <string.h>

enum { MAX_PROGRAMS = 256, MAX_SOURCE = 1 << 17 };

/* Past the wrappers, so that what is kept here is neither counted nor made to fail. */
REAL(clBuildProgram);
REAL(clGetProgramInfo);
REAL(clReleaseContext);
REAL(clRetainContext);
REAL(clRetainProgram);

static struct {
    bool wanted;
    cl_context context;
    cl_program programs[MAX_PROGRAMS];
    uint32_t keys[MAX_PROGRAMS];
    int count;
} kept;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local cl_program twin;

void reuse_programs(void)
{
    kept.wanted = true;
}

cl_context reused_context(cl_context fresh)
{
    if (!kept.wanted || !fresh)
        return fresh;
    if (kept.context)
        real_clReleaseContext(fresh);
    else
        kept.context = fresh;
    real_clRetainContext(kept.context);
    return kept.context;
}

static cl_int build_once(cl_program program, cl_uint devices, const cl_device_id *ids,
                         const char *options)
{
    static char source[MAX_SOURCE];
    size_t size;
    cl_int code = real_clGetProgramInfo(program, CL_PROGRAM_SOURCE, sizeof source, source, &size);
    if (code != CL_SUCCESS)
        return code;
    const uint32_t key =
        checksum(checksum(0, source, (int64_t)size), options, (int64_t)strlen(options));
    for (int i = 0; i < kept.count; i++)
        if (kept.keys[i] == key) {
            twin = kept.programs[i];
            return CL_SUCCESS;
        }
    code = real_clBuildProgram(program, devices, ids, options, NULL, NULL);
    if (code == CL_SUCCESS && kept.count < MAX_PROGRAMS) {
        real_clRetainProgram(program);
        kept.keys[kept.count] = key;
        kept.programs[kept.count++] = program;
    }
    return code;
}

cl_int reused_build(cl_program program, cl_uint devices, const cl_device_id *ids,
                    const char *options)
{
    twin = NULL;
    if (!kept.wanted)
        return real_clBuildProgram(program, devices, ids, options, NULL, NULL);
    pthread_mutex_lock(&lock);
    const cl_int code = build_once(program, devices, ids, options);
    pthread_mutex_unlock(&lock);
    return code;
}

cl_program reused_program(cl_program program)
{
    return twin ? twin : program;
}
