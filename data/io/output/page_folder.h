/* Folders that hold one numbered TIFF a page, such as slice_0000.tif, and perhaps other files. */
#ifndef DATA_IO_OUTPUT_PAGE_FOLDER_H
#define DATA_IO_OUTPUT_PAGE_FOLDER_H

#include "data/io/files/paths.h"

struct page_name {
    char text[64];
};

/* The file name of a page. The total number of pages sets how many digits it has. */
struct page_name page_name(const char *prefix, int page, int pages);
bool is_page(const char *prefix, const char *path);

/* Appends the paths of the folder's pages. A folder that does not exist has none. */
sartre_status page_folder_list(const char *folder, const char *prefix, struct paths *pages,
                               struct error *error);

/* A request to replace the pages in `folder` with those in `draft`, which is a folder inside it. */
struct handover {
    const char *folder; /* absolute, and through no link */
    const char *prefix, *draft;
    bool replaces;

    /* The outcome. */
    bool refused; /* there are pages that may not be replaced, so nothing has changed */
    int removed;
};

/* Moves the pages in one by one. Meanwhile the folder also holds a flag, a page that is no TIFF, so
 * that no program takes a part of the image for the whole. A failure puts the old pages back. */
sartre_status page_folder_move_in(struct handover *handover, struct error *error);

/* Sets `refused` and `removed` for the pages that this folder holds now. */
sartre_status handover_survey(struct handover *handover, const char *folder, struct error *error);

/* Removes a folder that this program made, with everything in it. */
void remove_draft(const char *folder);

/* Replaces all the pages at one stroke (see stand_in.c). Falls back on page_folder_move_in for a
 * mount point, a folder whose parent cannot be written, or a disk with no hard links. */
sartre_status stand_in_hand_over(struct handover *handover, struct error *error);

/* Finishes what a killed run has left of a handover to this folder, if anything. */
void stand_in_recover(const char *folder);

#endif
