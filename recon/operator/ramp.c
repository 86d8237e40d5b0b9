#include "recon/operator/ramp.h"

#include "recon/operator/ramp_records.h"

#include <stdio.h>
#include <stdlib.h>

static const char source[] = {
// clang-format off
#include "partition/memory/box.h.inc"
#include "recon/operator/ramp_records.h.inc"
#include "recon/operator/ramp.cl.inc"
    // clang-format on
    0};

enum {
    HEAD_FLOATS = sizeof(struct ramp_head) / sizeof(float),
    TAIL_FLOATS = 2 * sizeof(struct tail) / sizeof(float)
};

/* On a CPU the room does not shrink with the detector, so that most jobs share one program. A row
 * must not fill the local memory, because drivers keep a little of it for themselves. */
struct ramp ramp_plan(const struct filtering *filtering, const struct device_info *device,
                      enum kernels kernels)
{
    const bool for_gpu = !device->is_cpu || kernels >= KERNELS_NO_PTX;
    const int points = filtering->length / 2, lanes = for_gpu ? 1 : 8;
    const int room = device->is_cpu ? MAX(points, 2048) : points;
    return (struct ramp){filtering, points, lanes, for_gpu ? MIN(device->max_group, 256) : 1,
                         .local_points =
                             INT64_C(8) * lanes * room < device->local_memory ? room : 0};
}

int64_t ramp_table_bytes(const struct filtering *filtering)
{
    return INT64_C(10) * filtering->length;
}

static int weight_count(const struct filtering *filtering)
{
    return filtering->from.columns + 2 * filtering->fade;
}

/* A workspace can follow a packet, because its size is rounded up to whole points. */
static int64_t packet_floats(const struct ramp *ramp, int rows)
{
    const struct filtering *filtering = ramp->filtering;
    return round_up(
        HEAD_FLOATS + weight_count(filtering) + rows * (filtering->from.columns + TAIL_FLOATS), 16);
}

/* The floats that one work-group needs of the scratch buffer. */
static int64_t workspace_floats(const struct ramp *ramp)
{
    return ramp->local_points > 0 ? 0 : INT64_C(2) * ramp->lanes * ramp->points;
}

/* Packets are smaller than the bands that the staging was sized for, and pinning takes time. */
void ramp_reserve(struct ramp ramp, struct layout *layout)
{
    const struct plan *plan = layout->plan;
    const int64_t packet =
        4 * packet_floats(&ramp, MIN(layout->slab->tallest_band, ramp.filtering->from.rows));
    const int64_t slices = INT64_C(4) * 8 * plan->matrices->grid.nx * plan->matrices->grid.ny;
    layout->scratch_bytes = MAX(layout->scratch_bytes, packet + 4 * workspace_floats(&ramp));
    layout->staging_bytes = MAX(MIN(layout->staging_bytes, MAX(32 * packet, slices)), packet);
}

static int bit_reversed(int index, int count)
{
    int reversed = 0;
    for (int bit = 1; bit < count; bit *= 2)
        reversed = 2 * reversed + ((index & bit) != 0);
    return reversed;
}

/* The kernel says what the tables hold. */
static void fill_tables(int points, const float *response, float *tables)
{
    for (int gap = 1; gap <= points; gap *= 2)
        for (int64_t j = 0; j < gap; j++) {
            tables[2 * (gap + j)] = (float)cos(M_PI / 2 * (double)j / gap);
            tables[2 * (gap + j) + 1] = (float)-sin(M_PI / 2 * (double)j / gap);
        }
    for (int i = 0; i < points; i++) {
        const int quarters = 4 * bit_reversed(i, points) + 1;
        tables[4 * points + i] = response[MIN(quarters, 4 * points - quarters)] / (float)points;
    }
}

static sartre_status load_tables(struct ramp *ramp, struct device *device, struct error *error)
{
    const int64_t bytes = ramp_table_bytes(ramp->filtering);
    float *tables;
    TRY(ALLOCATE(tables, bytes / 4 + ramp->filtering->length + 1, error));
    float *response = tables + bytes / 4;
    sartre_status status = filtering_response(ramp->filtering, response, error);
    if (status == SARTRE_OK) {
        fill_tables(ramp->points, response, tables);
        status = device_allocate(device, bytes, tables, &ramp->tables, error);
    }
    free(tables);
    return status;
}

sartre_status ramp_open(struct ramp *ramp, const struct store *store, struct error *error)
{
    struct device *device = store->device;
    ramp->scratch_floats = store_footprint(store).scratch / 4;
    TRY(load_tables(ramp, device, error));
    char defines[64];
    snprintf(defines, sizeof defines, "-DLANES=%d -DGROUP=%d -DLOCAL_POINTS=%d", ramp->lanes,
             ramp->group, ramp->local_points);
    ramp->kernel.name = "ramp";
    return kernels_build(device, (const char *[]){source}, 1, defines, &ramp->kernel, 1, error);
}

void ramp_close(struct ramp *ramp, const struct store *store)
{
    device_drain(store->device);
    kernels_release(&ramp->kernel, 1);
    device_release(store->device, &ramp->tables);
}

static int64_t count_floats(const void *context, struct span rows)
{
    const struct ramp *ramp = context;
    return packet_floats(ramp, span_count(filtering_sources(ramp->filtering, rows)));
}

static void put_vector(float to[4], vec3 vector)
{
    to[0] = (float)vector.x;
    to[1] = (float)vector.y;
    to[2] = (float)vector.z;
}

static struct ramp_head head_of(const struct filtering *filtering, int view, int row)
{
    const struct geometry *geometry = filtering->redundancy.geometry;
    const int column = -filtering->fade;
    const vec3 ray = geometry_ray(geometry, view, column, row).direction;
    const vec3 outwards = {geometry->views[view].source.x, geometry->views[view].source.y, 0};
    struct ramp_head head = {.slant = (float)redundancy_slant(&geometry->views[view]),
                             .middle_row = (float)((geometry->rows - 1) / 2.0 - row),
                             .fading = filtering->outside.body ? 0 : 0.5F / (float)filtering->fade};
    put_vector(head.ray, ray);
    put_vector(head.per_column,
               vec3_sub(geometry_ray(geometry, view, column + 1, row).direction, ray));
    put_vector(head.per_row,
               vec3_sub(geometry_ray(geometry, view, column, row + 1).direction, ray));
    put_vector(head.outwards, vec3_scale(1 / vec3_length(outwards), outwards));
    return head;
}

static sartre_status read_packet(const void *context, int view, struct span rows, float *packet,
                                 double *largest, struct error *error)
{
    const struct filtering *filtering = ((const struct ramp *)context)->filtering;
    const struct span real = filtering_sources(filtering, rows);
    const int count = weight_count(filtering);
    float *weights = packet + HEAD_FLOATS, measured;
    *(struct ramp_head *)packet = head_of(filtering, view, real.first);
    filtering_weigh(filtering, view, weights);
    TRY(filtering_read(filtering, view, real, weights + count, &measured, error));
    const int64_t columns = filtering->from.columns;
    struct tail *tails = (struct tail *)(weights + count + span_count(real) * columns);
    for (int64_t i = 0; i < span_count(real); i++, tails += 2) {
        tails[0] = tails[1] = (struct tail){0, 0};
        if (filtering->outside.body)
            body_tails(filtering->outside, view, real.first + (int)i, weights + count + i * columns,
                       tails);
    }
    *largest = 0.5 * measured * magnitude_of(weights, count).largest;
    return SARTRE_OK;
}

/* Without local memory, each launch has as many work-groups as the scratch buffer has room for. */
static sartre_status filter_packet(const void *context, struct store *store, struct place packet,
                                   struct box band, cl_mem rays, struct error *error)
{
    (void)packet; /* it is at the start of the scratch buffer */
    const struct ramp *ramp = context;
    const struct filtering *filtering = ramp->filtering;
    const struct span real =
        filtering_sources(filtering, (struct span){band.first_z, band.first_z + band.depth});
    const struct ramp_task task = {.points = ramp->points,
                                   .columns = filtering->from.columns,
                                   .fade = filtering->fade,
                                   .rows = span_count(real),
                                   .first_column = filtering->columns.first,
                                   .first_row = filtering->rows.first + band.first_z - real.first,
                                   .workspace = (int)packet_floats(ramp, span_count(real))};
    const int groups = divide_up(band.depth, ramp->lanes);
    const int64_t room = ramp->scratch_floats - task.workspace;
    const int most = ramp->local_points > 0 ? groups : (int)(room / workspace_floats(ramp));
    for (int done = 0; done < groups; done += most) {
        const int first = done * ramp->lanes;
        const struct launch launch = {{(int64_t)MIN(most, groups - done) * ramp->group, 1, 1},
                                      ramp->group};
        TRY(kernel_launch(store->device, &ramp->kernel, launch,
                          ARGUMENTS(ARGUMENT(task), ARGUMENT(band), ARGUMENT(first),
                                    BUFFER(ramp->tables), BUFFER(store->scratch), BUFFER(rays)),
                          error));
    }
    return SARTRE_OK;
}

struct band_source ramp_source(const struct ramp *ramp)
{
    return (struct band_source){count_floats, read_packet, filter_packet, ramp, false};
}
