/* Works out which image files the user's files, folders and patterns stand for. */
#ifndef DATA_IO_INPUTS_H
#define DATA_IO_INPUTS_H

#include "data/io/files/file_set.h"
#include "data/io/numbering.h"

/* Whether both are image files whose paths differ only in their numbers and suffixes. */
bool same_series(const char *a, const char *b);

/* Sorts the files from index `first` on, if they are all of one series. Otherwise they stay as they
 * are, and `numbering` gets zeros. */
sartre_status inputs_sort(struct paths *files, int first, struct numbering *numbering,
                          struct error *error);

/* Appends the files that match a pattern, if any. */
sartre_status inputs_match(struct paths *files, const char *pattern, struct error *error);

/* Appends the files that the inputs stand for, less the `excluded` ones. A folder stands for its
 * longest series of images whose names differ only in their numbers. They are sorted as by
 * inputs_sort. */
sartre_status inputs_expand(struct paths *files, const struct paths *inputs,
                            const struct paths *excluded, struct numbering *numbering,
                            const struct notes *notes, struct error *error);

#endif
