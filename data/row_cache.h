/* A cache for files, such as sinograms, that give one detector row of all views more cheaply than
 * one view. Rows are loaded when a view first asks for them, and stay until it is emptied. */
#ifndef DATA_ROW_CACHE_H
#define DATA_ROW_CACHE_H

#include "data/image.h"
#include "data/span.h"

/* Creates the image of these rows, with a page a view. */
typedef sartre_status row_loader(const void *context, struct span rows, struct image *image,
                                 struct error *error);

struct row_cache;

/* Rows are loaded `block_rows` at a time. */
sartre_status row_cache_create(struct row_cache **created, int rows, int block_rows,
                               row_loader *load, const void *context, struct error *error);
void row_cache_free(struct row_cache *cache);

/* Several threads may read at once, and then share the loading. */
sartre_status row_cache_read(struct row_cache *cache, int view, struct span rows, float *values,
                             struct error *error);

/* Empties the cache if it holds more than `most` bytes. No thread may be reading. */
void row_cache_trim(struct row_cache *cache, int64_t most);

#endif
