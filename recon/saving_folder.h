/* A job's hold on its folder of checkpoints, through all of its chunks. With no folder, these
 * functions do nothing. */
#ifndef RECON_SAVING_FOLDER_H
#define RECON_SAVING_FOLDER_H

#include "recon/checkpoint/file.h"
#include "recon/reconstruct.h"

/* Starts as zeros. */
struct saving_folder {
    struct checkpoint first; /* of those that are there; it also holds the lock */
    bool clears;             /* the first save that succeeds removes all that are there */
    bool failing;            /* the last save failed, and that has been said */
};

/* Looks, and changes nothing there. The settings get the folder as their `state`, and a job that
 * resumes gets the `height` of the chunks that were saved. */
sartre_status saving_folder_inspect(struct saving_folder *folder, struct saving *settings,
                                    bool is_stack, int slices, int *height, struct error *error);

/* Once the job is sure to start. All ranks must call it. */
sartre_status saving_folder_claim(struct saving_folder *folder, const struct saving *settings,
                                  const struct ranks *ranks, struct error *error);
void saving_folder_release(struct saving_folder *folder);

#endif
