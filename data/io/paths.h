/* Lists of file names. */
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

/* In numeric order: p_9 comes before p_10. */
void paths_sort_from(struct paths *paths, int first);

/* Appends the folder's entries in numeric order, but for hidden ones. */
sartre_status paths_list_folder(struct paths *paths, const char *folder, struct error *error);

bool is_folder(const char *path);

/* Whether it ends with one of the suffixes, in any case. The list ends with NULL. */
bool has_suffix(const char *path, const char *const *suffixes);
bool has_tiff_suffix(const char *path);
const char *base_name(const char *path);

#endif
