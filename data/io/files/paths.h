/* File names, and lists of them. */
#ifndef DATA_IO_FILES_PATHS_H
#define DATA_IO_FILES_PATHS_H

#include "data/error.h"

#include <limits.h>
#include <stdbool.h>

struct paths {
    char **list;
    int count;
};

/* Appends a path made as by printf. */
PRINTF_LIKE(3)
sartre_status paths_add(struct paths *paths, struct error *error, const char *format, ...);
void paths_free(struct paths *paths);

/* Like strcmp, but in numeric order: p_9 comes before p_10. */
int paths_compare(const char *left, const char *right);

/* Sorts the paths from index `first` on in numeric order. */
void paths_sort_from(struct paths *paths, int first);

/* Appends the folder's entries in numeric order, leaving out hidden ones. */
sartre_status paths_list_folder(struct paths *paths, const char *folder, struct error *error);

bool is_folder(const char *path);

/* Whether the path ends with one of the suffixes, in any letter case. The list ends with NULL. */
bool has_suffix(const char *path, const char *const *suffixes);
const char *base_name(const char *path);

/* Room for a folder, a slash and a name. */
struct long_path {
    char text[2 * PATH_MAX];
};

struct long_path path_join(const char *folder, const char *name);

/* The path without its last name, or "." if it has only one. */
struct long_path folder_of(const char *path);

/* Replaces a leading ~ or ~user with that home folder, which no shell does in a settings file or
 * after an equals sign. A file that really has that name keeps it. */
struct long_path path_from_home(const char *path);

/* Makes a path absolute, and resolves the links in its folder. The last name is left as it is, and
 * need not exist. If the folder cannot be found, the result is empty and errno is set. */
struct long_path path_placed(const char *path);

/* Like path_placed, but it also follows a link in the last name, even one that leads nowhere. */
struct long_path path_followed(const char *path);

/* Names for a message, with commas between. Zeros are an empty list. */
struct name_list {
    char text[1024];
    int count; /* of all that were added, though the text ends with "and more" after the eighth */
};

void name_list_add(struct name_list *list, const char *name);

/* Fails with a message that the path cannot be written, with errno as the cause. */
sartre_status cannot_write(const char *path, struct error *error);

#endif
