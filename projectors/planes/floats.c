/* The variant that suits every scan but a stack, on any device. */
#include "projectors/planes/planes.h"

#include <stdio.h>
#include <string.h>

static const char source[] = {
// clang-format off
#include "projectors/planes/records.h.inc"
#include "projectors/planes/screens.cl.inc"
#include "projectors/planes/rasters.cl.inc"
#include "projectors/planes/filter.cl.inc"
#include "projectors/planes/resample.cl.inc"
#include "projectors/planes/weights.cl.inc"
#include "projectors/planes/floats.cl.inc"
    // clang-format on
    0};

/* A CPU's work-item takes long lines, which the processor fetches ahead. A GPU has too few
 * registers for that, or for a block of 8 x 8 columns. */
static bool tune(struct tuning *tuning, struct request request)
{
    *tuning = (struct tuning){0};
    planes_tune(tuning, request);
    struct planes_tuning *planes = &tuning->planes;
    const int side = request.for_gpu ? 4 : 8, runs = request.for_gpu ? 1 : 20,
              column = request.for_gpu ? 8 : 1;
    planes->forward_items = planes->back_items = request.for_gpu ? tuning->group : 1;
    planes->forward_cells[0] = planes->back_voxels[0] = planes->back_items / column * side;
    planes->forward_cells[1] = planes->back_voxels[2] = 8 * runs * column;
    planes->back_voxels[1] = side;
    const size_t used = strlen(tuning->defines);
    snprintf(tuning->defines + used, sizeof tuning->defines - used,
             " -DSIDE=%d -DRUNS=%d -DCOLUMN=%d -DITEMS=%d", side, runs, column, planes->back_items);
    return request.screens;
}

const struct variant planes_floats = {"portable",  source,         tune,           planes_forward,
                                      planes_back, planes_kernels, planes_reserve, planes_stage};
