/* Renaming without replacing anything by accident. Each function that fails sets errno. */
#ifndef DATA_IO_FILES_PLACING_H
#define DATA_IO_FILES_PLACING_H

#include "data/io/files/paths.h"

/* Whether anything has this name, if only a link to nowhere. */
bool name_is_taken(const char *path);

/* Renames, but fails with EEXIST if the name is taken. */
bool move_if_free(const char *from, const char *to);

/* Exchanges two names. NFS cannot do that in one step, so there `a` goes by way of `passing`, and
 * for a moment one of the names is missing. */
bool swap_names(const char *a, const char *b, const char *passing);

/* For a `taken` name.tif, renames `from` to the first that is free of name.new.tif, name.new2.tif
 * and so on. If `from` is NULL, makes an empty folder there. */
bool move_beside(const char *from, const char *taken, struct long_path *moved);

#endif
