/* The checkpoint file: some numbers and a stack of pages, each part with a CRC-32. It is written
 * under another name and then renamed, so the folder always holds a whole one or none.
 * docs/large-jobs.md has the layout. */
#ifndef RECON_CHECKPOINT_FILE_H
#define RECON_CHECKPOINT_FILE_H

#include "data/io/files/paths.h"
#include "data/stream.h"

/* Starts as zeros. */
struct checkpoint {
    char path[PATH_MAX], draft[PATH_MAX]; /* the latter while one is being written */
    bool is_open, is_claimed;
    int file, folder;   /* the latter holds the lock */
    struct image shape; /* with no values */
    double *numbers;    /* if it was read */
    int number_count;
};

/* Names the file, and says whether it exists. A chunk's is named after its slices, and for a whole
 * job they are empty. */
sartre_status checkpoint_locate(struct checkpoint *checkpoint, const char *folder,
                                struct span slices, bool *exists, struct error *error);

/* The slices of the first chunk that the folder holds, or else none. */
struct span checkpoint_first_chunk(const char *folder);

/* Whether a checkpoint, or the draft of one, has this name in its folder. */
bool is_checkpoint_name(const char *name);

/* Appends the files that have such names. A folder that does not exist has none. */
sartre_status checkpoint_list(const char *folder, struct paths *files, struct error *error);

/* Removes all checkpoints from the folder of one that has been begun, but for its draft. */
sartre_status checkpoint_clear(const struct checkpoint *begun, struct error *error);

/* Makes the folder and locks it, until the release. Refuses one that is in use or cannot be
 * written, but not one that is only full. */
sartre_status checkpoint_claim(struct checkpoint *checkpoint, const char *folder,
                               struct error *error);
void checkpoint_release(struct checkpoint *checkpoint);

/* A damaged file is refused: here, or by the reader when it meets the damage. */
sartre_status checkpoint_open(struct checkpoint *checkpoint, struct error *error);
sartre_status checkpoint_get(const struct checkpoint *checkpoint, int page, float *values,
                             struct error *error);

/* Pages may be put in any order, and by several threads. Other processes may join in; each
 * flushes before the first commits. */
sartre_status checkpoint_begin(struct checkpoint *checkpoint, struct image shape,
                               const double *numbers, int number_count, struct error *error);
sartre_status checkpoint_join(struct checkpoint *checkpoint, struct image shape, int number_count,
                              struct error *error);
sartre_status checkpoint_put(const struct checkpoint *checkpoint, int page, const float *values,
                             struct error *error);
sartre_status checkpoint_flush(const struct checkpoint *checkpoint, struct error *error);
sartre_status checkpoint_commit(struct checkpoint *checkpoint, bool replaces, struct error *error);

/* Removes a draft. The checkpoint can then be opened or begun again. */
void checkpoint_close(struct checkpoint *checkpoint);

#endif
