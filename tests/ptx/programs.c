/* Writes the programs that the product would build on NVIDIA's GPUs into the current folder, for
 * check.sh. It needs no device, since the linker sends the calls to one here. */
#include "data/checksum.h"
#include "recon/operator/operator.h"
#include "tests/faults/sites.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SIZE = 512, MAX_PROGRAMS = 256 };

/* The oldest without arithmetic on halves, the one where it is slow, the last without the tensor
 * helpers, the first with them, and the H100. */
static const int capabilities[] = {52, 61, 75, 80, 90};

static const struct scan {
    const char *name;
    enum beam beam;
    int slices, subsets;
    double lean; /* of the detector's columns towards the source, as a slope */
} scans[] = {
    {"parallel", BEAM_PARALLEL, SIZE, 30, 0},
    {"fan", BEAM_FAN, SIZE, 30, 0},
    {"cone", BEAM_CONE, SIZE, 30, 0},
    {"cone-slab", BEAM_CONE, 128, 30, 0},
    {"leaning-sart", BEAM_CONE, SIZE, 720, 0.02},
};

static char path[128]; /* of the next program */

WRAP(device_allocate);
sartre_status wrapped_device_allocate(struct device *device, int64_t bytes, const void *contents,
                                      cl_mem *buffer, struct error *error)
{
    (void)device, (void)bytes, (void)contents, (void)error;
    *buffer = NULL;
    return SARTRE_OK;
}

static bool is_new(const char **sources, int source_count, const char *defines)
{
    static uint32_t keys[MAX_PROGRAMS];
    static int count;
    uint32_t key = checksum(0, defines, (int64_t)strlen(defines));
    for (int i = 0; i < source_count; i++)
        key = checksum(key, sources[i], (int64_t)strlen(sources[i]));
    for (int i = 0; i < count; i++)
        if (keys[i] == key)
            return false;
    if (count < MAX_PROGRAMS)
        keys[count++] = key;
    return true;
}

/* A file's first line is a comment with the defines. */
WRAP(kernels_build);
sartre_status wrapped_kernels_build(struct device *device, const char **sources, int source_count,
                                    const char *defines, struct kernel *kernels, int kernel_count,
                                    struct error *error)
{
    (void)device, (void)kernels, (void)kernel_count;
    if (!is_new(sources, source_count, defines))
        return SARTRE_OK;
    FILE *file = fopen(path, "w");
    if (!file)
        return FAIL(error, "cannot write %s", path);
    fprintf(file, "// %s\n", defines);
    for (int i = 0; i < source_count; i++)
        fputs(sources[i], file);
    return fclose(file) == 0 ? SARTRE_OK : FAIL(error, "cannot write %s", path);
}

static sartre_status create_scan(struct geometry *geometry, const struct scan *scan,
                                 struct error *error)
{
    double angles[720];
    for (int i = 0; i < COUNT(angles); i++)
        angles[i] = 360.0 * i / COUNT(angles);
    struct orbit orbit = orbit_standard(scan->beam, SIZE);
    orbit.center_row = (scan->slices - 1) / 2.0;
    TRY(geometry_create(geometry, scan->beam, SIZE, scan->slices, COUNT(angles), error));
    geometry_fill_orbit(geometry, &orbit, angles);
    for (struct view *view = geometry->views; view < geometry->views + COUNT(angles); view++)
        view->v =
            vec3_step(view->v, scan->lean * orbit.pixel / vec3_length(view->source), view->source);
    return SARTRE_OK;
}

/* `written` has a bit for each entry of variants[]. */
static sartre_status write_program(const struct hardware *hardware, const struct scan *scan,
                                   unsigned *written, struct error *error)
{
    struct geometry geometry = {0};
    struct linear_operator *op = NULL;
    const struct grid grid = {SIZE, SIZE, scan->slices, 1, 1};
    sartre_status status = create_scan(&geometry, scan, error);
    if (status == SARTRE_OK)
        status = operator_plan(&op, hardware, &geometry, &grid,
                               (struct demands){.subsets = scan->subsets}, error);
    if (status == SARTRE_OK) {
        struct projector *projector = op->pair.projectors;
        struct device device = {.info = hardware->devices.entries};
        int index = 0;
        while (variants[index] != projector->variant)
            index++;
        snprintf(path, sizeof path, "%d-%s-%s.%d.cl", index, projector->variant->name, scan->name,
                 device.info->compute_capability);
        if (!device.info->is_cpu || !(*written >> index & 1))
            status = projector_open(projector, &(struct store){.device = &device}, error);
        projector->store = NULL;
        *written |= 1U << index;
    }
    operator_free(op);
    geometry_free(&geometry);
    return status;
}

/* A CPU comes last, and adds only the variants that no GPU took. */
static sartre_status write_all(struct error *error)
{
    static struct hardware hardware = {.devices = {1,
                                                   {{.name = "a GPU",
                                                     .compute_units = 132,
                                                     .max_group = 1024,
                                                     .memory = INT64_C(64) << 30,
                                                     .max_buffer = INT64_C(4) * INT32_MAX,
                                                     .local_memory = 48 << 10}}}};
    struct device_info *device = hardware.devices.entries;
    unsigned written = 0;
    for (int i = 0; i <= COUNT(capabilities); i++) {
        device->is_gpu = i < COUNT(capabilities);
        device->is_cpu = !device->is_gpu;
        device->compute_capability = capabilities[i % COUNT(capabilities)];
        for (int k = 0; k < 2 * COUNT(scans); k++) {
            hardware.kernels = k % 2            ? KERNELS_PORTABLE
                               : device->is_gpu ? KERNELS_GPU
                                                : KERNELS_AUTO;
            TRY(write_program(&hardware, &scans[k / 2], &written, error));
        }
    }
    for (int i = 0; variants[i]; i++)
        if (!(written >> i & 1))
            return FAIL(error, "no scan takes variant %d, %s; add one to " __FILE__, i,
                        variants[i]->name);
    return SARTRE_OK;
}

int main(void)
{
    struct error error;
    if (write_all(&error) == SARTRE_OK)
        return EXIT_SUCCESS;
    fprintf(stderr, "%s\n", error.message);
    return EXIT_FAILURE;
}
