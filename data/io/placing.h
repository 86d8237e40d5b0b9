/* Giving a file or a folder a name without taking that name from another. What returns a bool sets
 * errno when it fails. */
#ifndef DATA_IO_PLACING_H
#define DATA_IO_PLACING_H

#include "data/io/paths.h"

/* Whether anything has this name, if only a link to nowhere. */
bool name_is_taken(const char *path);

/* Renames, but fails with EEXIST if the name is taken. */
bool move_if_free(const char *from, const char *to);

/* Renames to the first that is free of name.new.tif, name.new2.tif and so on, for name.tif. */
bool move_beside(const char *from, const char *taken, struct long_path *moved);

/* Makes a folder with such a name. */
bool make_folder_beside(const char *taken, struct long_path *made);

#endif
