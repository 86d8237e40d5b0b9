#include "data/io/files/placing.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool name_is_taken(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0;
}

/* NFS has no RENAME_NOREPLACE, so this uses link(), which never replaces. For a folder, or on a
 * disk with no links, it reserves the name with an empty folder or file first. */
bool move_if_free(const char *from, const char *to)
{
    if (link(from, to) == 0) {
        unlink(from);
        return true;
    }
    const bool folder = is_folder(from);
    const int made =
        folder ? mkdir(to, 0777) : open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (made < 0)
        return false;
    if (!folder)
        close(made);
    if (rename(from, to) == 0)
        return true;
    const int cause = errno;
    remove(to);
    errno = cause;
    return false;
}

bool swap_names(const char *a, const char *b, const char *passing)
{
    if (renameat2(AT_FDCWD, a, AT_FDCWD, b, RENAME_EXCHANGE) == 0)
        return true;
    if (rename(a, passing) != 0)
        return false;
    const bool swapped = rename(b, a) == 0;
    const int cause = errno;
    rename(passing, swapped ? b : a);
    errno = cause;
    return swapped;
}

static struct long_path spare_name(const char *taken, int attempt)
{
    enum { LONGEST_STEM = 200, LONGEST_SUFFIX = 16 }; /* so that the name stays within NAME_MAX */
    const char *name = base_name(taken), *suffix = strrchr(name, '.');
    if (!suffix || suffix == name || strlen(suffix) > LONGEST_SUFFIX)
        suffix = name + strlen(name);
    const int stem = suffix - name < LONGEST_STEM ? (int)(suffix - name) : LONGEST_STEM;
    char number[16] = "";
    if (attempt > 1)
        snprintf(number, sizeof number, "%d", attempt);
    struct long_path spare;
    snprintf(spare.text, sizeof spare.text, "%.*s%snew%s%s", (int)(name - taken) + stem, taken,
             stem > 0 ? "." : "", number, suffix);
    return spare;
}

bool move_beside(const char *from, const char *taken, struct long_path *moved)
{
    for (int attempt = 1;; attempt++) {
        *moved = spare_name(taken, attempt);
        if (from ? move_if_free(from, moved->text) : mkdir(moved->text, 0777) == 0)
            return true;
        if (errno != EEXIST)
            return false;
    }
}
