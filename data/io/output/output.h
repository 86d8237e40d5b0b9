/* Output files that appear whole or not at all. Each is written in a draft, which is a hidden
 * folder at its destination, and is moved into place once all have been written. */
#ifndef DATA_IO_OUTPUT_OUTPUT_H
#define DATA_IO_OUTPUT_OUTPUT_H

#include "data/io/files/file_set.h"
#include "data/io/format.h"

#include <stdatomic.h>

struct output {
    const char *path;        /* NULL if it is not wanted */
    const char *page_prefix; /* such as "slice_" for a folder with one file a page; else NULL */
    bool is_image;
    const struct format *format; /* of an image; NULL if no format has its suffix */
    bool replaces;               /* whether it may replace an existing file (--force) */
    bool is_guest; /* it only adds pages to a draft that another process, its host, has begun */
    bool made_folder;
    struct long_path place; /* its absolute path */
    char draft[PATH_MAX];   /* the hidden folder, while there is one */

    struct metadata metadata;
    struct image shape;

    /* The outcome. */
    _Atomic int64_t clipped[2]; /* how many values lay below, and above, the 16-bit range */
    bool diverted; /* its name was taken during the run, so it went to another `place` */
    int removed;   /* how many pages of an earlier image it replaced */
};

/* Starts an output. An image has a `page_prefix`, for its files' names if `path` is a folder. */
void output_name(struct output *output, const char *path, const char *page_prefix, bool replaces);

/* Before any work, refuses a path that cannot be written, is among the `inputs` or the `written`
 * files, or exists and may not be replaced. Adds the files that it will replace to `written`. A
 * guest makes no claim, but needs its host's `draft` before any page. */
sartre_status output_claim(struct output *output, const struct file_set *inputs,
                           struct file_set *written, struct error *error);

/* Makes the folder for an output of pages, as output_claim also does. Discarding removes a new
 * folder again unless pages were committed, so other outputs inside it must be discarded first. */
sartre_status output_make_folder(struct output *output, struct error *error);

/* The folder that is to hold the output's file or its pages. */
struct long_path output_folder(const struct output *output);

/* Whether the path is, or links to, the output's file, one of its pages, or within its tree. */
bool output_writes(const struct output *output, const char *path);

/* Whether two outputs would be written to one place. */
bool output_collides(const struct output *a, const struct output *b);

/* Writes the draft, and refuses values that are not finite. If the metadata's low equals its high,
 * both are taken from the values. */
struct page_writer output_writer(struct output *output, struct metadata metadata);

sartre_status output_write(struct output *output, const void *bytes, size_t size,
                           struct error *error);

/* Moves the draft into place. In a folder, only an earlier result's pages are replaced. If the name
 * was taken since the claim and may not be replaced, the output is `diverted`. */
sartre_status output_commit(struct output *output, struct error *error);

/* Removes whatever was not committed. A guest does so too, since its host may have been killed. */
void output_discard(struct output *output);

/* Refuses a claimed output that the same command would read if it ran again. `inputs` are the
 * files, folders and patterns as given, and `sequences` (ending with NULL) are what they gave. */
sartre_status rereading_check(const struct output *output, const struct paths *inputs,
                              const struct sequence *const *sequences, struct error *error);

#endif
