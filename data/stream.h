/* Images that pass by a few pages at a time, so that the host need never hold one whole. */
#ifndef DATA_STREAM_H
#define DATA_STREAM_H

#include "data/row_cache.h"

/* Processes that read the same images, and share out a pass over all rows. Zeros are one alone. */
struct peers {
    int index, others;
    /* Each gets the sums of all their floats, or doubles. */
    void (*add)(const void *context, void *values, int64_t count, bool doubles);
    const void *context;
};

/* What reading takes of the host's memory, in bytes. A reader over a reader passes it on. */
struct reader_memory {
    int64_t held;            /* throughout */
    int64_t room;            /* for a pass over many rows, at any one time; 0 for no limit */
    struct row_cache *cache; /* NULL, or what the rows come through */
    int64_t row_bytes;       /* that each row brings into it */
    struct peers peers;
};

/* Any rows of any page on demand. Several threads may read at once, and a page more than once. */
struct page_reader {
    int columns, rows, pages;
    sartre_status (*read)(const void *context, int page, struct span rows, float *values,
                          struct error *error);
    const void *context;
    struct reader_memory memory;
};

/* The image must outlive the reader. */
struct page_reader reader_of(const struct image *image);

/* Some rows of another reader. */
struct row_window {
    struct page_reader from;
    int first;
};

/* Replaces the reader by one of these rows, which lasts as long as the window. */
void reader_keep_rows(struct page_reader *reader, struct span rows, struct row_window *window);

/* How many rows of so many pages fit the reader's room at once; at least 1. */
int reader_band(const struct page_reader *reader, int pages);

/* This process's part of these rows in such a pass. What it finds there is then added to what its
 * peers have. */
struct span reader_share(const struct page_reader *reader, struct span rows);
void reader_pool(const struct page_reader *reader, void *values, int64_t count, bool doubles);

/* Between such bands, and after the last: gives back what exceeds the room. */
void reader_rest(const struct page_reader *reader);

/* Fills an image of the reader's width with the pages and rows from these on, in threads. */
sartre_status reader_fill(const struct page_reader *reader, int first_page, int first_row,
                          const struct image *image, struct error *error);

/* Creates an image of all the reader's pages. */
sartre_status reader_load(const struct page_reader *reader, struct image *image,
                          struct error *error);

/* Hears what the image will be (a shape with no values), and then gets its pages in order. The
 * range of the values is NaN if it is not known yet. */
struct page_writer {
    sartre_status (*begin)(void *context, struct image shape, struct statistics values,
                           struct error *error);
    sartre_status (*put)(void *context, int first, const struct image *pages, struct error *error);
    void *context;
};

/* For a writer's `begin`: fails unless all values are finite. */
sartre_status writer_check_finite(struct image shape, struct statistics values,
                                  struct error *error);

/* Creates and fills the image. */
struct page_writer writer_into(struct image *image);

/* Fills an image that is there, and of the right shape. */
struct page_writer writer_over(struct image *image);

struct writers {
    struct page_writer list[3];
    int count;
};

/* They must outlive it. */
struct page_writer writer_to_all(struct writers *writers);

sartre_status writer_take(const struct page_writer *writer, const struct image *image,
                          struct error *error);

#endif
