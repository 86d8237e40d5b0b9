/* The TIFFs that files, folders and patterns stand for. */
#ifndef DATA_IO_INPUTS_H
#define DATA_IO_INPUTS_H

#include "data/io/files/paths.h"

/* Whether both are TIFFs whose paths differ only in their numbers and suffixes. */
bool same_series(const char *a, const char *b);

/* Appends the files that the inputs stand for, less the `excluded` ones. Of a folder, that is the
 * longest series of TIFFs whose names differ only in their numbers. */
sartre_status inputs_expand(struct paths *files, const struct paths *inputs,
                            const struct paths *excluded, const struct notes *notes,
                            struct error *error);

/* For views whose angles nothing states: refuses a series with a gap in its numbers. */
sartre_status inputs_check_gaps(const struct paths *views, const struct paths *references,
                                struct error *error);

/* Adds to `excluded` the TIFFs that are named like flats or darks and lie beside others in the
 * inputs' folders, and says how to use those that were not there yet. */
sartre_status references_set_aside(const struct paths *inputs, struct paths *excluded,
                                   const struct notes *notes, struct error *error);

/* Refuses views among which a pattern has put flats or darks. */
sartre_status references_check(const struct paths *views, const struct paths *flats,
                               const struct paths *darks, struct error *error);

#endif
