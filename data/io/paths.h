/* Lists of file names, and the TIFFs that files, folders and patterns stand for. */
#ifndef DATA_IO_PATHS_H
#define DATA_IO_PATHS_H

#include "data/error.h"

#include <stdbool.h>

struct paths {
    char **list;
    int count;
};

/* Appends a path made as by printf. */
PRINTF_LIKE(3)
sartre_status paths_add(struct paths *paths, struct error *error, const char *format, ...);
void paths_free(struct paths *paths);

/* Whether the list names this file or folder, by whatever path. */
bool paths_hold(const struct paths *paths, const char *path);

/* Appends the folder's entries in numeric order, but for hidden ones. */
sartre_status paths_list_folder(struct paths *paths, const char *folder, struct error *error);

bool is_folder(const char *path);

/* Whether it ends with one of the suffixes, in any case. The list ends with NULL. */
bool has_suffix(const char *path, const char *const *suffixes);
bool has_tiff_suffix(const char *path);
const char *base_name(const char *path);

/* Whether both are TIFFs whose paths differ only in their numbers and suffixes. */
bool same_series(const char *a, const char *b);

/* Appends the files that the inputs stand for, less the `excluded` ones. Of a folder, that is the
 * longest series of TIFFs whose names differ only in their numbers. */
sartre_status paths_expand(struct paths *files, const struct paths *inputs,
                           const struct paths *excluded, const struct notes *notes,
                           struct error *error);

#endif
