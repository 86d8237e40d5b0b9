/* A job's unit of length. It is the mm or, if nothing gives a pixel's size, the detector pixel.
 * Attenuation is then per pixel. */
#ifndef RECON_JOB_UNITS_H
#define RECON_JOB_UNITS_H

#include "recon/job/options.h"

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

#endif
