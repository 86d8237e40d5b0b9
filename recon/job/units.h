/* Whether a job's lengths are in mm or, since nothing gives the size of a pixel, in pixels. Its
 * values are then per pixel. */
#ifndef RECON_JOB_UNITS_H
#define RECON_JOB_UNITS_H

#include "recon/job/options.h"

/* `setup` is the user's, completed from the scan's file if there is one. */
bool units_know_pixel(const struct scan_setup *setup);

/* Of a scan that is made up, for which --voxel alone is enough to give a length. */
bool units_are_pixels(const struct options *options, const struct scan_setup *setup);

/* With no known pixel, refuses what needs one. */
sartre_status units_check(const struct options *options, const struct scan *scan,
                          struct error *error);

/* With no known pixel, says how the lengths that were stated are taken. */
void units_tell(const struct notes *notes, const struct scan_setup *setup, bool in_pixels);

/* A stored volume, read in a job's unit. It must not move. */
struct converted {
    struct page_reader reader, from;
    float factor;
};

/* If the volume was reconstructed in the other unit, each voxel keeps what it absorbs. Any other
 * volume, such as a phantom, keeps its values. The sequence must outlive the result. */
sartre_status units_convert(struct converted *converted, const struct sequence *volume,
                            const struct grid *grid, bool in_pixels, const struct notes *notes,
                            struct error *error);

/* A length for messages, such as "0.5 mm" or "2 pixels". */
struct length_text {
    char text[48];
};

struct length_text length_text(double length, int digits, bool in_pixels);

#endif
