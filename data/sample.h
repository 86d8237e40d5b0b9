/* Samples of a reader's pages, taken within the reader's memory limit. */
#ifndef DATA_SAMPLE_H
#define DATA_SAMPLE_H

#include "data/stream.h"

enum { SAMPLED_VIEWS = 16, GLANCED_ROWS = 64 };

/* Creates an image of these rows, which must ascend, in these views. */
sartre_status sample_views(const struct page_reader *reader, const int *views, int pages,
                           const int *rows, int count, struct image *sample, struct error *error);

/* The same in up to SAMPLED_VIEWS evenly spread views. */
sartre_status sample_rows(const struct page_reader *reader, const int *rows, int count,
                          struct image *sample, struct error *error);

/* Like sample_rows, for up to GLANCED_ROWS rows spread from the first to the last. */
sartre_status sample_glance(const struct page_reader *reader, struct image *sample,
                            struct error *error);

/* Which of `rows` rows the glance has at this index. */
int sample_glanced_row(int rows, int index);

/* Reads these pages one at a time, and calls `look` with each. */
sartre_status sample_each_page(const struct page_reader *reader, struct span pages,
                               void (*look)(void *context, const struct image *page), void *context,
                               struct error *error);

sartre_status sample_statistics(const struct page_reader *reader, struct span pages,
                                struct statistics *values, struct error *error);

#endif
