/* Whether a job's lengths are in mm or, since nothing gives the size of a pixel, in pixels. Its
 * values are then per pixel. */
#ifndef RECON_JOB_UNITS_H
#define RECON_JOB_UNITS_H

#include "recon/job/options.h"

/* `setup` is the user's, completed from the scan's file if there is one. */
bool units_are_pixels(const struct options *options, const struct scan_setup *setup);

/* With no known pixel, refuses what needs one. */
sartre_status units_check(const struct options *options, const struct scan_setup *setup,
                          struct error *error);

/* With no known pixel, says how the lengths that were stated are taken. */
void units_tell(const struct notes *notes, const struct scan_setup *setup, bool in_pixels);

/* A length for messages, such as "0.5 mm" or "2 pixels". */
struct length_text {
    char text[48];
};

struct length_text length_text(double length, int digits, bool in_pixels);

#endif
