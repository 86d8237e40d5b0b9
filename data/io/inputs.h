/* Works out which image files the user's files, folders and patterns stand for. */
#ifndef DATA_IO_INPUTS_H
#define DATA_IO_INPUTS_H

#include "data/io/files/paths.h"

/* Whether both are image files whose paths differ only in their numbers and suffixes. */
bool same_series(const char *a, const char *b);

/* Appends the files that the inputs stand for, less the `excluded` ones. A folder stands for its
 * longest series of images whose names differ only in their numbers. */
sartre_status inputs_expand(struct paths *files, const struct paths *inputs,
                            const struct paths *excluded, const struct notes *notes,
                            struct error *error);

/* Refuses a gap in the numbers of the views' files. Only for views with no stated angles. */
sartre_status inputs_check_gaps(const struct paths *views, const struct paths *references,
                                struct error *error);

/* Adds to `excluded` the images in the inputs' folders that are named like flats or darks and lie
 * beside views. For those that were not in `excluded` yet, a warning says how to use them. */
sartre_status references_set_aside(const struct paths *inputs, struct paths *excluded,
                                   const struct notes *notes, struct error *error);

/* Refuses a list of views into which a shell pattern has put flats or darks. */
sartre_status references_check(const struct paths *views, const struct paths *flats,
                               const struct paths *darks, struct error *error);

#endif
