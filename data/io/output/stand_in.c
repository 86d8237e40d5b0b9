/* Replaces all of a folder's pages at one stroke, so that a kill leaves the old image or the new.
 *
 * A stand-in is built beside the folder, out of links to the new pages and to the folder's other
 * files. The two swap names. The folder gets its new pages while it is hidden, and they swap back.
 * So it stays the same folder, with its owner and its permissions, also for a shell that is in
 * it. */
#include "data/io/output/page_folder.h"

#include "data/io/files/placing.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* This file marks the stand-in, whichever name that has, and holds the pages' prefix. It is made
 * first and removed last. Its name is unlike a draft's, since users may delete drafts. */
static const char MARK[] = ".stand-in.sartre";

struct names {
    const char *folder;
    struct long_path aside;   /* the hidden name, which the folder and the stand-in take in turn */
    struct long_path passing; /* the stand-in's name during a swap in several steps */
    struct long_path lock;
};

static struct long_path hidden_beside(const char *folder, const char *ending)
{
    const char *name = base_name(folder);
    struct long_path path;
    snprintf(path.text, sizeof path.text, "%.*s.%s.sartre-%s", (int)(name - folder), folder, name,
             ending);
    return path;
}

static struct names names_for(const char *folder)
{
    return (struct names){folder, hidden_beside(folder, "aside"), hidden_beside(folder, "passing"),
                          hidden_beside(folder, "lock")};
}

/* Waits for any other run that is handing over this folder. That run deletes the lock file at its
 * end, so a lock on a deleted file is tried again. */
static int lock(const struct names *names)
{
    for (;;) {
        struct stat status;
        const int file = open(names->lock.text, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
        if (file < 0 || flock(file, LOCK_EX) != 0 || fstat(file, &status) != 0 ||
            status.st_nlink > 0)
            return file;
        close(file);
    }
}

static void unlock(const struct names *names, int file)
{
    unlink(names->lock.text);
    close(file);
}

/* Swaps the folder and its stand-in, which now has the name `stand_in`. */
static bool swap(const struct names *names, const char *stand_in)
{
    const char *other = stand_in == names->folder ? names->aside.text : names->folder;
    return swap_names(stand_in, other, names->passing.text);
}

static bool write_mark(const char *folder, const char *prefix)
{
    FILE *file = fopen(path_join(folder, MARK).text, "wx");
    if (!file)
        return false;
    fputs(prefix, file);
    return fclose(file) == 0;
}

static bool read_mark(const char *folder, struct page_name *prefix)
{
    FILE *file = fopen(path_join(folder, MARK).text, "r");
    if (!file)
        return false;
    prefix->text[fread(prefix->text, 1, sizeof prefix->text - 1, file)] = 0;
    fclose(file);
    return true;
}

/* What for_entries does with each entry of a folder. It returns false to stop. */
typedef bool entry_step(const struct names *names, const char *prefix, const char *path);

static bool for_entries(const char *folder, entry_step *step, const struct names *names,
                        const char *prefix)
{
    DIR *entries = opendir(folder);
    if (!entries)
        return false;
    bool good = true;
    for (const struct dirent *entry; good && (entry = readdir(entries));) {
        const char *name = entry->d_name;
        if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0 && strcmp(name, MARK) != 0)
            good = step(names, prefix, path_join(folder, name).text);
    }
    closedir(entries);
    return good;
}

static bool link_page(const struct names *names, const char *prefix, const char *path)
{
    return !is_page(prefix, path) ||
           link(path, path_join(names->aside.text, base_name(path)).text) == 0;
}

static bool remove_page(const struct names *names, const char *prefix, const char *path)
{
    (void)names;
    return !is_page(prefix, path) || unlink(path) == 0;
}

/* The path from the stand-in to one of the folder's entries, while the two are swapped. */
static struct long_path way_aside(const struct names *names, const char *name)
{
    return path_join(path_join("..", base_name(names->aside.text)).text, name);
}

/* Falls back on a symbolic link, since subfolders and other users' files get no hard links. */
static bool link_other(const struct names *names, const char *prefix, const char *path)
{
    const struct long_path copy = path_join(names->aside.text, base_name(path));
    return is_page(prefix, path) || link(path, copy.text) == 0 ||
           symlink(way_aside(names, base_name(path)).text, copy.text) == 0;
}

static bool is_our_link(const struct names *names, const char *path, const char *original)
{
    struct long_path target = {0};
    struct stat a, b;
    if (readlink(path, target.text, sizeof target.text - 1) > 0 &&
        strcmp(target.text, way_aside(names, base_name(path)).text) == 0)
        return true;
    return lstat(path, &a) == 0 && lstat(original, &b) == 0 && a.st_ino == b.st_ino;
}

/* Removes our links from the stand-in. Anything that someone else put there moves to the folder. */
static bool clear_entry(const struct names *names, const char *prefix, const char *path)
{
    const struct long_path original = path_join(names->folder, base_name(path));
    struct long_path moved;
    if (is_page(prefix, path) || is_our_link(names, path, original.text))
        return unlink(path) == 0;
    return move_if_free(path, original.text) || move_beside(path, original.text, &moved);
}

/* Resumes a handover from whatever step it has reached, until the stand-in is gone. */
static bool settle(const struct names *names)
{
    const char *folder = names->folder, *aside = names->aside.text;
    struct page_name prefix;
    if (name_is_taken(names->passing.text))
        rename(names->passing.text, name_is_taken(aside) ? folder : aside);
    if (is_folder(aside) && read_mark(folder, &prefix) &&
        !(for_entries(aside, remove_page, names, prefix.text) &&
          for_entries(folder, link_page, names, prefix.text) && swap(names, folder)))
        return false;
    if (read_mark(aside, &prefix) && for_entries(aside, clear_entry, names, prefix.text))
        unlink(path_join(aside, MARK).text);
    unlink(path_join(folder, MARK).text); /* left there if the user copied a stand-in */
    return rmdir(aside) == 0 || errno == ENOENT;
}

static bool build(const struct names *names, const struct handover *handover)
{
    const char *aside = names->aside.text, *prefix = handover->prefix;
    struct stat status;
    return stat(names->folder, &status) == 0 && mkdir(aside, 0700) == 0 &&
           write_mark(aside, prefix) && for_entries(handover->draft, link_page, names, prefix) &&
           for_entries(names->folder, link_other, names, prefix) &&
           chmod(aside, (status.st_mode & 07777) | S_IRWXU) == 0;
}

static sartre_status hand_over(const struct names *names, struct handover *handover,
                               struct error *error)
{
    const bool is_clear = settle(names);
    TRY(handover_survey(handover, names->folder, error));
    if (handover->refused)
        return SARTRE_OK;
    if (!is_clear || !build(names, handover) || !swap(names, names->aside.text)) {
        settle(names);
        return page_folder_move_in(handover, error);
    }
    /* Look again: only now that the folder is hidden can no more pages appear in it. */
    const sartre_status status = handover_survey(handover, names->aside.text, error);
    if ((status != SARTRE_OK || handover->refused) && !swap(names, names->folder))
        return cannot_write(names->folder, error);
    const bool settled = settle(names);
    if (!settled && !settle(names)) /* a second try, in case the fault was passing */
        return FAIL(error,
                    "%s: has its new pages, but %s could not be cleared away (%s); the next run to "
                    "that folder tries again",
                    names->folder, names->aside.text, strerror(errno));
    return status;
}

sartre_status stand_in_hand_over(struct handover *handover, struct error *error)
{
    const struct names names = names_for(handover->folder);
    const int file = lock(&names);
    if (file < 0)
        return page_folder_move_in(handover, error);
    const sartre_status status = hand_over(&names, handover, error);
    unlock(&names, file);
    return status;
}

void stand_in_recover(const char *folder)
{
    const struct names names = names_for(folder);
    const int file =
        name_is_taken(names.aside.text) || name_is_taken(names.passing.text) ? lock(&names) : -1;
    if (file < 0)
        return;
    settle(&names);
    unlock(&names, file);
}
