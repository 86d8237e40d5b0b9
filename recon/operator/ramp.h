/* FBP's weights and ramp filter, applied on a device to each band as it arrives. */
#ifndef RECON_OPERATOR_RAMP_H
#define RECON_OPERATOR_RAMP_H

#include "data/prep/filter.h"
#include "partition/memory/rays.h"
#include "projectors/variant.h"

struct ramp {
    const struct filtering *filtering;
    int points;       /* the complex numbers in a row's transform */
    int lanes, group; /* a work-group has `group` work-items, and takes `lanes` rows at once */
    int local_points; /* its room in local memory, or 0 if it works in the scratch buffer */

    struct kernel kernel;
    cl_mem tables;
    int64_t scratch_floats; /* the size of the store's scratch buffer */
};

/* These three touch no device. */
struct ramp ramp_plan(const struct filtering *filtering, const struct device_info *device,
                      enum kernels kernels);
int64_t ramp_table_bytes(const struct filtering *filtering);

/* Sizes the scratch buffer and the staging for packets. The layout is of the enlarged detector. */
void ramp_reserve(struct ramp ramp, struct layout *layout);

sartre_status ramp_open(struct ramp *ramp, const struct store *store, struct error *error);
void ramp_close(struct ramp *ramp, const struct store *store);

/* Gives the filtered rows of the enlarged detector. */
struct band_source ramp_source(const struct ramp *ramp);

#endif
