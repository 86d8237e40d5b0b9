/* Replacing all the pages in a folder at one stroke, so that a kill leaves the old image or the
 * new.
 *
 * A stand-in is built beside the folder, out of links to the new pages and to all else that the
 * folder holds. The two swap names. The folder gets its new pages while it is out of sight, and
 * they swap back. So it stays the same folder, with its owner and its rights, also for a shell that
 * is in it. */
#ifndef DATA_IO_STAND_IN_H
#define DATA_IO_STAND_IN_H

#include "data/io/page_folder.h"

/* A folder that cannot have a stand-in gets its pages by page_folder_move_in: a mount point, one
 * whose parent cannot be written, or one on a disk with no links. */
sartre_status stand_in_hand_over(struct handover *handover, struct error *error);

/* Finishes what a killed run has left of a handover to this folder, if anything. */
void stand_in_recover(const char *folder);

#endif
