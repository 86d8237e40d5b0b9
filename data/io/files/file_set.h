/* Sets of files, compared by device and inode, so that links and spellings make no difference. */
#ifndef DATA_IO_FILES_FILE_SET_H
#define DATA_IO_FILES_FILE_SET_H

#include "data/io/files/paths.h"

/* Starts as zeros. */
struct file_set {
    struct file_identity *list;
    int count;
};

/* Adds those of the paths that exist. */
sartre_status file_set_add(struct file_set *set, const struct paths *paths, struct error *error);
bool file_set_holds(const struct file_set *set, const char *path);
void file_set_free(struct file_set *set);

/* Whether both exist, and are one file or folder. */
bool same_file(const char *a, const char *b);

#endif
