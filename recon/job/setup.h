/* From options to the things that subcommands work with. */
#ifndef RECON_JOB_SETUP_H
#define RECON_JOB_SETUP_H

#include "data/phantom/phantom.h"
#include "recon/job/options.h"

/* Chooses the devices; weighs unlike ones by their speed with this beam; or does both. */
sartre_status setup_devices(const struct options *options, struct hardware *hardware,
                            struct error *error);
sartre_status setup_weights(const struct options *options, enum beam beam,
                            struct hardware *hardware, struct error *error);
sartre_status setup_hardware(const struct options *options, enum beam beam,
                             struct hardware *hardware, struct error *error);

/* The default grid for the geometry, as changed by --size and --voxel. */
sartre_status setup_grid(const int size[3], double voxel, const struct geometry *geometry,
                         struct grid *grid, struct error *error);

/* Creates the geometry of a scan to be simulated of a grid of this size. */
sartre_status setup_simulation(const struct options *options, const int size[3],
                               struct geometry *geometry, struct orbit *orbit, struct grid *grid,
                               struct error *error);

/* What `sartre phantom` works with. The caller frees the first two, also after a failure. */
sartre_status setup_phantom(const struct options *options, struct phantom *phantom,
                            struct geometry *geometry, struct grid *grid, struct error *error);

#endif
