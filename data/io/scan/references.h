/* Finds and opens a scan's flats and darks, and tells when each flat was taken. */
#ifndef DATA_IO_SCAN_REFERENCES_H
#define DATA_IO_SCAN_REFERENCES_H

#include "data/io/numbering.h"
#include "data/io/scan/scan.h"

enum role { ROLE_VIEW, ROLE_FLAT, ROLE_DARK, ROLE_COUNT };

/* Opens the scan's flats or darks from images, HDF5 datasets or scan files. Flats also get their
 * moments, if their names tell them. */
sartre_status references_open(struct scan *scan, enum role role, const struct paths *inputs,
                              const struct notes *notes, struct error *error);

/* Gives the flats their moments, if they are numbered in one series with the views. */
void references_place_by_numbers(struct scan *scan, const struct numbering *numbering);

/* Gives the flats their moments from the places of their frames in the views' own dataset. */
sartre_status references_place_by_frames(struct scan *scan, struct error *error);

/* The rest judges files by their names. */

/* BEFORE_SCAN or AFTER_SCAN if the name of the file, or else of its folder, says so; or NaN. */
double moment_by_name(const char *path);

/* Looks among the scan's inputs for images that are named like flats or darks, and opens them as
 * such if the options leave that open and the names leave no doubt. `excluded` has the files that
 * were given as flats or darks, and gains all others that are not views. */
sartre_status references_find(struct scan *scan, struct paths *excluded, const struct notes *notes,
                              struct error *error);

/* Refuses a list of views into which a shell pattern has put flats or darks. */
sartre_status references_check(const struct paths *views, const struct paths *flats,
                               const struct paths *darks, struct error *error);

#endif
