/* Keeping flats and darks out of the views, by their files' names. */
#ifndef DATA_IO_REFERENCES_H
#define DATA_IO_REFERENCES_H

#include "data/io/paths.h"

/* Adds to `excluded` the TIFFs that are named like flats or darks and lie beside others in the
 * inputs' folders, and says how to use those that were not there yet. */
sartre_status references_set_aside(const struct paths *inputs, struct paths *excluded,
                                   const struct notes *notes, struct error *error);

/* Refuses views among which a pattern has put flats or darks. */
sartre_status references_check(const struct paths *views, const struct paths *flats,
                               const struct paths *darks, struct error *error);

#endif
