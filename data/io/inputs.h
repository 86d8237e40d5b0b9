/* The TIFFs that files, folders and patterns stand for. */
#ifndef DATA_IO_INPUTS_H
#define DATA_IO_INPUTS_H

#include "data/io/paths.h"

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

#endif
