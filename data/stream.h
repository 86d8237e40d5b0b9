/* Images that pass by a few pages at a time, so that the host need never hold one whole. */
#ifndef DATA_STREAM_H
#define DATA_STREAM_H

#include "data/row_cache.h"

/* MPI processes that read the same images, and divide a pass over all rows among themselves. Zeros
 * stand for a process that works alone. */
struct peers {
    int index, others;
    /* Replaces the floats, or doubles, with their sums over all the processes. */
    void (*add)(const void *context, void *values, int64_t count, bool doubles);
    const void *context;
};

/* The host memory that reading takes, in bytes. A reader that wraps another inherits this. */
struct reader_memory {
    int64_t held;            /* in use for as long as the reader lasts */
    int64_t room;            /* the most that a pass over many rows may hold; 0 for no limit */
    struct row_cache *cache; /* the cache that rows are read through, or NULL */
    int64_t row_bytes;       /* what one detector row adds to that cache */
    struct peers peers;
    struct row_cache *second_cache; /* that of a file of weights, if the scan has one too */
};

/* Gives any rows of any page on demand. Threads may read at once, and read a page repeatedly. */
struct page_reader {
    int columns, rows, pages;
    sartre_status (*read)(const void *context, int page, struct span rows, float *values,
                          struct error *error);
    const void *context;
    struct reader_memory memory;
};

/* A reader of an image in memory, which must outlive it. */
struct page_reader reader_of(const struct image *image);

/* The state of a reader that gives only some rows of another reader. */
struct row_window {
    struct page_reader from;
    int first;
};

/* Narrows the reader to these rows. The window must outlive it. */
void reader_keep_rows(struct page_reader *reader, struct span rows, struct row_window *window);

/* The same for some of its pages. */
struct view_window {
    struct page_reader from;
    int first;
};

void reader_keep_views(struct page_reader *reader, struct span views, struct view_window *window);

/* The state of a reader that fails once another thread has set a flag. */
struct cancellable {
    struct page_reader from;
    const atomic_bool *cancelled;
};

/* Makes the reader such a one. The state must outlive it. */
void reader_heed(struct page_reader *reader, const atomic_bool *cancelled,
                 struct cancellable *state);

/* How many rows of `pages` pages fit the reader's room at once; at least 1. */
int reader_band(const struct page_reader *reader, int pages);

/* reader_share gives this process's part of a pass over these rows. reader_pool then sums the
 * results of the pass over all the peers. */
struct span reader_share(const struct page_reader *reader, struct span rows);
void reader_pool(const struct page_reader *reader, void *values, int64_t count, bool doubles);

/* Call after each band of rows. Empties the reader's cache if it has outgrown the room. */
void reader_rest(const struct page_reader *reader);

/* Fills an image of the reader's width with the pages and rows from these on, in threads. */
sartre_status reader_fill(const struct page_reader *reader, int first_page, int first_row,
                          const struct image *image, struct error *error);

/* Fills an image with these rows of all pages, and keeps a cache of sinograms within its room. */
sartre_status reader_fill_by_bands(const struct page_reader *reader, struct span rows,
                                   const struct image *views, struct error *error);

/* Creates an image of all the reader's pages. */
sartre_status reader_load(const struct page_reader *reader, struct image *image,
                          struct error *error);

/* Receives an image in pieces. `begin` gets its shape (with no values) and its statistics, whose
 * range is NaN if it is not known yet. `put` then gets the pages in order. */
struct page_writer {
    sartre_status (*begin)(void *context, struct image shape, struct statistics values,
                           struct error *error);
    sartre_status (*put)(void *context, int first, const struct image *pages, struct error *error);
    void *context;
};

/* For a writer's `begin`: fails unless all values are finite. */
sartre_status writer_check_finite(struct image shape, struct statistics values,
                                  struct error *error);

/* A writer that creates the image and fills it. */
struct page_writer writer_into(struct image *image);

/* A writer that fills an existing image, which must have the right shape. */
struct page_writer writer_over(struct image *image);

struct writers {
    struct page_writer list[3];
    int count;
};

/* A writer that passes everything on to each of these writers, which must outlive it. */
struct page_writer writer_to_all(struct writers *writers);

/* Gives a whole image to a writer. */
sartre_status writer_take(const struct page_writer *writer, const struct image *image,
                          struct error *error);

#endif
