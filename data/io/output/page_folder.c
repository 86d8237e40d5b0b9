#include "data/io/output/page_folder.h"

#include "data/io/files/placing.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { UNFINISHED = 999999999 }; /* the number of the flag, a page that is no TIFF */

struct page_name page_name(const char *prefix, int page, int pages)
{
    struct page_name name;
    snprintf(name.text, sizeof name.text, "%s%0*d.tif", prefix, pages > 10000 ? 6 : 4, page);
    return name;
}

bool is_page(const char *prefix, const char *path)
{
    const char *name = base_name(path);
    const size_t length = strlen(prefix);
    if (strncmp(name, prefix, length) != 0)
        return false;
    const size_t digits = strspn(name + length, "0123456789");
    return digits > 0 && strcmp(name + length + digits, ".tif") == 0;
}

sartre_status page_folder_list(const char *folder, const char *prefix, struct paths *pages,
                               struct error *error)
{
    struct paths entries = {0};
    sartre_status status =
        is_folder(folder) ? paths_list_folder(&entries, folder, error) : SARTRE_OK;
    for (int i = 0; i < entries.count && status == SARTRE_OK; i++)
        if (is_page(prefix, entries.list[i]))
            status = paths_add(pages, error, "%s", entries.list[i]);
    paths_free(&entries);
    return status;
}

static bool is_flag(const char *prefix, const char *path)
{
    return strcmp(base_name(path), page_name(prefix, UNFINISHED, 1).text) == 0;
}

static void judge(struct handover *handover, const struct paths *old)
{
    handover->removed = 0;
    for (int i = 0; i < old->count; i++) {
        handover->refused |= !handover->replaces || is_folder(old->list[i]);
        handover->removed += !is_flag(handover->prefix, old->list[i]);
    }
}

sartre_status handover_survey(struct handover *handover, const char *folder, struct error *error)
{
    struct paths old = {0};
    const sartre_status status = page_folder_list(folder, handover->prefix, &old, error);
    judge(handover, &old);
    paths_free(&old);
    return status;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    remove(path);
    return 0;
}

void remove_draft(const char *folder)
{
    enum { OPEN_FOLDERS = 8 };
    nftw(folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

/* Returns how many it has moved. */
static int move_pages(const struct paths *pages, const char *prefix, const char *folder)
{
    int moved = 0;
    for (; moved < pages->count; moved++) {
        const char *page = pages->list[moved];
        if (!is_flag(prefix, page) && !move_if_free(page, path_join(folder, base_name(page)).text))
            break;
    }
    return moved;
}

static bool move_back(const struct paths *pages, int moved, const char *prefix, const char *folder)
{
    bool all = true;
    for (int i = 0; i < moved; i++) {
        const char *page = pages->list[i];
        all &= is_flag(prefix, page) || move_if_free(path_join(folder, base_name(page)).text, page);
    }
    return all;
}

static bool raise_flag(const char *path)
{
    FILE *flag = fopen(path, "wx");
    if (!flag)
        return errno == EEXIST;
    fputs("Sartre was stopped while it moved pages into this folder. Run it again, with --force.\n",
          flag);
    fclose(flag);
    return true;
}

/* Returns 0, or the errno of the failure. */
static int exchange_pages(const struct handover *handover, const struct paths *old,
                          const struct paths *new)
{
    const char *folder = handover->folder, *prefix = handover->prefix;
    const struct long_path flag = path_join(folder, page_name(prefix, UNFINISHED, 1).text);
    struct long_path holder = path_join(folder, ".sartre-XXXXXX");
    const bool was_unfinished = name_is_taken(flag.text);
    if (!mkdtemp(holder.text))
        return errno;
    const bool raised = raise_flag(flag.text);
    const int out = raised ? move_pages(old, prefix, holder.text) : 0;
    const int in = raised && out == old->count ? move_pages(new, prefix, folder) : 0;
    const int cause = in == new->count ? 0 : errno;
    if (cause && !(move_back(new, in, prefix, folder) && move_back(old, out, prefix, holder.text)))
        return cause;
    if (!cause || !was_unfinished)
        unlink(flag.text);
    remove_draft(holder.text);
    return cause;
}

static sartre_status move_in(struct handover *handover, struct paths *old, struct paths *new,
                             struct error *error)
{
    TRY(page_folder_list(handover->folder, handover->prefix, old, error));
    TRY(page_folder_list(handover->draft, handover->prefix, new, error));
    judge(handover, old);
    const int cause = handover->refused ? 0 : exchange_pages(handover, old, new);
    handover->refused |= cause == EEXIST;
    errno = cause;
    return cause == 0 || handover->refused ? SARTRE_OK : cannot_write(handover->folder, error);
}

sartre_status page_folder_move_in(struct handover *handover, struct error *error)
{
    struct paths old = {0}, new = {0};
    const sartre_status status = move_in(handover, &old, &new, error);
    paths_free(&old);
    paths_free(&new);
    return status;
}
