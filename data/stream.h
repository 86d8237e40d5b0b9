/* Images that pass by a few pages at a time, so that the host need never hold one whole. */
#ifndef DATA_STREAM_H
#define DATA_STREAM_H

#include "data/image.h"
#include "data/span.h"

/* Any rows of any page on demand. Several threads may read at once, and a page more than once. */
struct page_reader {
    int columns, rows, pages;
    sartre_status (*read)(const void *context, int page, struct span rows, float *values,
                          struct error *error);
    const void *context;
};

/* The image must outlive the reader. */
struct page_reader reader_of(const struct image *image);

/* Creates an image of every `stride`-th page from `first` on. */
sartre_status reader_sample(const struct page_reader *reader, int first, int stride,
                            struct image *sample, struct error *error);

/* Hears what the image will be (a shape with no values), and then gets its pages in order. */
struct page_writer {
    sartre_status (*begin)(void *context, struct image shape, struct statistics values,
                           struct error *error);
    sartre_status (*put)(void *context, int first, const struct image *pages, struct error *error);
    void *context;
};

/* Creates and fills the image. */
struct page_writer writer_into(struct image *image);

/* The two must outlive it. */
struct page_writer writer_to_both(const struct page_writer pair[2]);

sartre_status writer_take(const struct page_writer *writer, const struct image *image,
                          struct error *error);

#endif
