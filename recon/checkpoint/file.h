/* The checkpoint file: a header and then records of floats, each with a CRC-32. It is written
 * under another name and then renamed, so the folder always holds a whole one or none.
 * docs/internals.md has the layout. */
#ifndef RECON_CHECKPOINT_FILE_H
#define RECON_CHECKPOINT_FILE_H

#include "data/io/files/paths.h"
#include "data/stream.h"

#include <jansson.h>

/* Starts as zeros. */
struct checkpoint_file {
    char path[PATH_MAX], draft[PATH_MAX]; /* the latter while one is being written */
    bool is_open, is_claimed;
    int descriptor, lock;
    int64_t header_bytes;
    /* checkpoint_open sets the rest. */
    int version;
    struct image shape; /* of the volume, with no values; format 1 counts the pages of all arrays */
    json_t *header;
    int64_t data_bytes; /* of all records */
};

/* Records of one size, such as an array's. The first section starts with zeros in the first two. */
struct section {
    int64_t offset, first; /* the bytes and the number of all earlier records */
    int64_t floats;        /* in each record */
};

/* The section that starts so many records further on. */
struct section section_after(struct section section, int64_t records);

/* Names the file, and says whether it exists. A chunk's is named after its slices, and for a whole
 * job they are empty. */
sartre_status checkpoint_locate(struct checkpoint_file *file, const char *folder,
                                struct span slices, bool *exists, struct error *error);

/* The slices of the folder's first chunk that holds this slice or later ones, or else none. */
struct span checkpoint_first_chunk(const char *folder, int slice);

/* The slices in a chunk's name, or else none. */
struct span checkpoint_chunk_named(const char *name);

/* Whether a file begins as a checkpoint does, whatever its name. */
bool checkpoint_recognises(const char *path);

/* Whether a checkpoint, or the draft of one, has this name in its folder. */
bool is_checkpoint_name(const char *name);

/* Appends the files that have such names. A folder that does not exist has none. */
sartre_status checkpoint_list(const char *folder, struct paths *files, struct error *error);

/* Removes all checkpoints from the folder of one that has been begun, but for its draft. */
sartre_status checkpoint_clear(const struct checkpoint_file *begun, struct error *error);

/* Makes the folder and locks it, until the release. Refuses one that is in use or cannot be
 * written, but not one that is only full. */
sartre_status checkpoint_claim(struct checkpoint_file *file, const char *folder,
                               struct error *error);
void checkpoint_release(struct checkpoint_file *file);

/* A damaged file is refused: here, or by checkpoint_get when it meets the damage. */
sartre_status checkpoint_open(struct checkpoint_file *file, struct error *error);
sartre_status checkpoint_get(const struct checkpoint_file *file, struct section section,
                             int64_t record, float *values, struct error *error);

/* checkpoint_begin takes the header over. Records may then be put in any order, and by several
 * threads. Other processes may join in, with `header_bytes` set; each flushes before the commit. */
sartre_status checkpoint_begin(struct checkpoint_file *file, struct image shape, json_t *header,
                               int64_t data_bytes, struct error *error);
sartre_status checkpoint_join(struct checkpoint_file *file, struct error *error);
sartre_status checkpoint_put(const struct checkpoint_file *file, struct section section,
                             int64_t record, const float *values, struct error *error);
sartre_status checkpoint_flush(const struct checkpoint_file *file, struct error *error);
sartre_status checkpoint_commit(struct checkpoint_file *file, bool replaces, struct error *error);

/* Removes a draft. The checkpoint can then be opened or begun again. */
void checkpoint_close(struct checkpoint_file *file);

#endif
