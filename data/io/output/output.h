/* Results that appear whole or not at all. Each is written in a hidden folder at its place,
 * and moved there once all have been written. */
#ifndef DATA_IO_OUTPUT_OUTPUT_H
#define DATA_IO_OUTPUT_OUTPUT_H

#include "data/io/files/file_set.h"
#include "data/io/format.h"

#include <stdatomic.h>

struct output {
    const char *path;        /* NULL if it is not wanted */
    const char *page_prefix; /* if it is a folder, with one file a page */
    bool is_image;
    const struct format *format; /* of an image; NULL if no format has its suffix */
    bool replaces;               /* what has its name */
    bool is_guest; /* it only adds pages to a draft that another process, its host, has begun */
    bool made_folder;
    struct long_path place; /* its absolute path */
    char draft[PATH_MAX];   /* the hidden folder, while there is one */

    struct metadata metadata;
    struct image shape;

    /* What came of it. */
    _Atomic int64_t clipped[2]; /* values that lay below and above what 16 bits span */
    bool diverted;              /* its name was taken during the run, so `place` is another */
    int removed;                /* pages of an earlier image */
};

/* With a `page_prefix` it is an image, and is a folder if the path names one. */
void output_name(struct output *output, const char *path, const char *page_prefix, bool replaces);

/* Before any work: refuses a path that cannot be written, that is among the `inputs` or what other
 * outputs have `written` there, or that exists and may not be replaced. Adds its own files to the
 * `written`. A guest makes no claim, but needs its host's `draft` before the first page. */
sartre_status output_claim(struct output *output, const struct file_set *inputs,
                           struct file_set *written, struct error *error);

/* A folder output that is new exists only from here until it is discarded, unless it is committed.
 * Claiming does this itself. Other outputs may lie inside it, if they are discarded first. */
sartre_status output_make_folder(struct output *output, struct error *error);

/* The folder that is to hold its file or its pages. */
struct long_path output_folder(const struct output *output);

/* Whether the path is, or leads to, its file or a page of it. */
bool output_writes(const struct output *output, const char *path);

/* Whether two outputs would be written to one place. */
bool output_collides(const struct output *a, const struct output *b);

/* It refuses values that are not finite. A scale with no range gets that of the values. */
struct page_writer output_writer(struct output *output, struct metadata metadata);

sartre_status output_write(struct output *output, const void *bytes, size_t size,
                           struct error *error);

/* Moves what was written into place. In a folder, it replaces an earlier result's pages only.
 * Where it may not replace what is there by now, it is diverted. */
sartre_status output_commit(struct output *output, struct error *error);

/* Removes whatever was written and not committed. A guest does so too, for its host may be killed.
 */
void output_discard(struct output *output);

/* Refuses an output that has been claimed, if so. `inputs` are the files, folders and patterns as
 * they were given, and `sequences`, ending with NULL, are what they stood for. */
sartre_status rereading_check(const struct output *output, const struct paths *inputs,
                              const struct sequence *const *sequences, struct error *error);

#endif
