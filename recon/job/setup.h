/* From options to the things that subcommands work with. */
#ifndef RECON_JOB_SETUP_H
#define RECON_JOB_SETUP_H

#include "data/prep/resample.h"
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

/* A job's unit of length. It is the mm or, if nothing gives a pixel's size, the detector pixel.
 * Attenuation is then per pixel. */

/* Whether the pixel's size is known. `setup` is the user's, completed from the scan's file. */
bool units_know_pixel(const struct scan_setup *setup);

/* Whether a simulated scan's lengths are in pixels. There, --voxel alone makes them mm. */
bool units_are_pixels(const struct options *options, const struct scan_setup *setup);

/* If the pixel's size is unknown, refuses the options that need it. */
sartre_status units_check(const struct options *options, const struct scan *scan,
                          struct error *error);

/* If the pixel's size is unknown, warns how the stated lengths are taken. */
void units_tell(const struct notes *notes, const struct scan_setup *setup, bool in_pixels);

/* A reader of a stored volume, with its values in the job's unit. It must not move. */
struct converted {
    struct page_reader reader, from;
    float factor;
};

/* Scales a volume that was reconstructed in the other unit, so that each voxel absorbs as much as
 * before. Other volumes, such as phantoms, keep their values. `volume` must outlive the result. */
sartre_status units_convert(struct converted *converted, const struct sequence *volume,
                            const struct grid *grid, bool in_pixels, const struct notes *notes,
                            struct error *error);

/* From a scan's detector to the grid that is wanted of it: --rows, --bin, --size and --voxel. It
 * starts as zeros, and must not move. */
struct framing {
    struct row_window window;
    struct resampling binning;
    struct span rows; /* as in --rows, or all */
    bool is_cut;      /* the grid is some slices out of the whole, which other rows see too */
    double rise;      /* mm from the middle of the whole grid to the middle of those */
};

/* Takes the scan's geometry, or a copy, and the problem's reader of its pixels. It changes both,
 * and gives the problem its grid. */
sartre_status frame_scan(struct framing *framing, const struct scan *scan,
                         const struct options *options, struct geometry *geometry,
                         struct problem *problem, struct error *error);

/* The rows of the scan's reader that such a problem may read, and perhaps a few more. */
sartre_status framing_needed_rows(const struct scan *scan, const struct options *options,
                                  struct page_reader projections, struct span *rows,
                                  struct error *error);

/* The slices beyond each end of a cut grid whose rays are solved with it. */
int framing_context(const struct framing *framing);

#endif
