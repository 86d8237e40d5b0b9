/* Results that appear whole or not at all. Each is written in a hidden folder at its place,
 * and moved there once all have been written. */
#ifndef DATA_IO_OUTPUT_H
#define DATA_IO_OUTPUT_H

#include "data/io/paths.h"
#include "data/io/tiff_write.h"
#include "data/stream.h"

#include <limits.h>

struct output {
    const char *path;        /* NULL if it is not wanted */
    const char *page_prefix; /* if it is a folder, with one file a page */
    /* Guests are other processes. They put pages in turn, into the draft that their host has begun.
     */
    enum { OUTPUT_OWN, OUTPUT_HOST, OUTPUT_GUEST } sharing;
    bool made_folder;
    char parent[PATH_MAX]; /* the folder that is to hold its files */
    char draft[PATH_MAX];  /* the hidden folder, while there is one */

    struct tiff_scale scale;
    struct tiff_writer writer;
};

/* Before any work: refuses a path that cannot be written, that is among the `inputs`, or that
 * exists unless `force` is set. With a `page_prefix` it is an image, and may be a folder. */
sartre_status output_claim(struct output *output, const char *path, const char *page_prefix,
                           bool force, const struct paths *inputs, struct error *error);

/* In place of a claim, for a guest. It needs its host's `draft` before the first page. */
void output_visit(struct output *output, const char *path, const char *page_prefix);

/* A folder output that is new exists only from here until it is discarded, unless it is committed.
 * Claiming does this itself. Other outputs may lie inside it, if they are discarded first. */
sartre_status output_make_folder(struct output *output, struct error *error);

/* Whether two outputs would be written to one place. */
bool output_collides(const struct output *a, const struct output *b);

/* It refuses values that are not finite. A scale with no range gets that of the values. */
struct page_writer output_writer(struct output *output, struct tiff_scale scale);

sartre_status output_write(struct output *output, const void *bytes, size_t size,
                           struct error *error);

/* Moves what was written into place. In a folder, it replaces an earlier result's pages only. */
sartre_status output_commit(struct output *output, struct error *error);

/* Removes whatever was written and not committed. A guest does so too, for its host may be killed.
 */
void output_discard(struct output *output);

#endif
