/* A job's hold on its folder of checkpoints, through all of its chunks. With no folder, these
 * functions do nothing. */
#ifndef RECON_CHECKPOINT_FOLDER_H
#define RECON_CHECKPOINT_FOLDER_H

#include "data/prep/extent.h"
#include "partition/device/ranks.h"
#include "recon/checkpoint/file.h"

/* A checkpoint is saved every so many iterations or else every few minutes, after the last
 * iteration, and when the run is cancelled. */
struct checkpointing {
    const char *folder;
    int every;
    bool resume, replace; /* what to do with a checkpoint that is there */
    const char *settings; /* NULL, or the job's recorded settings, as JSON */
};

/* Starts with the first two members. */
struct checkpoint_folder {
    struct checkpointing wanted;
    const struct notes *notes;
    struct checkpoint_file first; /* of those that are there; it also holds the lock */
    bool clears;                  /* the first save that succeeds removes all that are there */
    bool failing;                 /* the last save failed, and that has been said */
};

/* Ends every refusal to resume. */
#define OR_INIT "or give it to --init, with another --checkpoint folder"

/* Looks, and changes nothing there. A job that resumes gets the `height` of the saved chunks. */
sartre_status checkpoint_folder_inspect(struct checkpoint_folder *folder, int slices, int *height,
                                        struct error *error);

/* Once the job is sure to start. All ranks must call it. */
sartre_status checkpoint_folder_claim(struct checkpoint_folder *folder, const struct ranks *ranks,
                                      struct error *error);

bool checkpoint_is_resumed(const struct checkpointing *wanted);

/* The next two tell what a run that resumes is to take over, so that it need not find the same
 * again. They pass over a checkpoint that is damaged or of another job: opening it says so. */

/* The recorded settings, or NULL. Release them. */
json_t *checkpoint_recall_settings(const struct checkpointing *wanted);
void checkpoint_recall_margins(const struct checkpointing *wanted, const struct grid *grid,
                               struct margins *margins);

#endif
