/* Works out which image files the user's files, folders and patterns stand for. */
#ifndef DATA_IO_INPUTS_H
#define DATA_IO_INPUTS_H

#include "data/io/files/file_set.h"

/* Whether both are image files whose paths differ only in their numbers and suffixes. */
bool same_series(const char *a, const char *b);

/* Whether the files from index `first` on are all of one series. */
bool is_one_series(const struct paths *files, int first);

/* The last number in a file's name. */
long series_number(const char *path);

/* Appends the files that match a pattern, if any, less the `excluded` ones. */
sartre_status inputs_match(struct paths *files, const char *pattern,
                           const struct file_set *excluded, struct error *error);

/* Appends the files that the inputs stand for, less the `excluded` ones. A folder stands for its
 * longest series of images whose names differ only in their numbers. */
sartre_status inputs_expand(struct paths *files, const struct paths *inputs,
                            const struct paths *excluded, const struct notes *notes,
                            struct error *error);

/* Refuses a gap in the numbers of the views' files. Only for views with no stated angles. */
sartre_status inputs_check_gaps(const struct paths *views, const struct paths *references,
                                struct error *error);

#endif
