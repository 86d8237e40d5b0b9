#include "data/io/files/file_set.h"

#include <stdlib.h>
#include <sys/stat.h>

struct file_identity {
    dev_t device;
    ino_t inode;
};

static bool identify(const char *path, struct file_identity *identity)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return false;
    *identity = (struct file_identity){status.st_dev, status.st_ino};
    return true;
}

static int compare(const void *left, const void *right)
{
    const struct file_identity *a = left, *b = right;
    if (a->device != b->device)
        return a->device < b->device ? -1 : 1;
    return (a->inode > b->inode) - (a->inode < b->inode);
}

sartre_status file_set_add(struct file_set *set, const struct paths *paths, struct error *error)
{
    if (paths->count == 0)
        return SARTRE_OK;
    struct file_identity *list =
        realloc(set->list, ((size_t)set->count + (size_t)paths->count) * sizeof *list);
    if (!list)
        return FAIL(error, "out of host memory for a list of files");
    set->list = list;
    for (int i = 0; i < paths->count; i++)
        set->count += identify(paths->list[i], &list[set->count]);
    qsort(list, (size_t)set->count, sizeof *list, compare);
    return SARTRE_OK;
}

bool file_set_holds(const struct file_set *set, const char *path)
{
    struct file_identity wanted;
    return set->count > 0 && identify(path, &wanted) &&
           bsearch(&wanted, set->list, (size_t)set->count, sizeof wanted, compare);
}

void file_set_free(struct file_set *set)
{
    free(set->list);
    *set = (struct file_set){0};
}

bool same_file(const char *a, const char *b)
{
    struct file_identity first, second;
    return identify(a, &first) && identify(b, &second) && compare(&first, &second) == 0;
}
