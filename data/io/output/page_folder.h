/* A folder that holds an image as one numbered TIFF a page, such as slice_0000.tif, and perhaps
 * other files. */
#ifndef DATA_IO_OUTPUT_PAGE_FOLDER_H
#define DATA_IO_OUTPUT_PAGE_FOLDER_H

#include "data/io/files/paths.h"

struct page_name {
    char text[64];
};

/* Of that page, among so many. */
struct page_name page_name(const char *prefix, int page, int pages);
bool is_page(const char *prefix, const char *path);

/* Appends its pages. A folder that does not exist has none. */
sartre_status page_folder_list(const char *folder, const char *prefix, struct paths *pages,
                               struct error *error);

/* The pages that `draft`, a folder inside `folder`, holds are to take the place of any there. */
struct handover {
    const char *folder; /* absolute, and through no link */
    const char *prefix, *draft;
    bool replaces;

    /* What came of it. */
    bool refused; /* there are pages that may not be replaced, so nothing has changed */
    int removed;
};

/* Moves the pages one by one. Until all are there, the folder also holds a page that is no TIFF, so
 * that no program reads a part of an image for the whole. A failure puts the old pages back. */
sartre_status page_folder_move_in(struct handover *handover, struct error *error);

/* Sets `refused` and `removed` for the pages that this folder holds now. */
sartre_status handover_survey(struct handover *handover, const char *folder, struct error *error);

/* Removes a folder of this program's own making, with the files in it. */
void remove_draft(const char *folder);

/* A folder that cannot have a stand-in gets its pages by page_folder_move_in: a mount point, one
 * whose parent cannot be written, or one on a disk with no links. */
sartre_status stand_in_hand_over(struct handover *handover, struct error *error);

/* Finishes what a killed run has left of a handover to this folder, if anything. */
void stand_in_recover(const char *folder);

#endif
