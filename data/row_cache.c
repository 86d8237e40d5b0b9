#include "data/row_cache.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

struct row_cache {
    int rows, block_rows, block_count;
    row_loader *load;
    const void *context;
    struct block {
        pthread_mutex_t lock; /* held while it is being loaded */
        atomic_bool loaded;
        struct image image;
    } * blocks;
};

sartre_status row_cache_create(struct row_cache **created, int rows, int block_rows,
                               row_loader *load, const void *context, struct error *error)
{
    TRY(ALLOCATE(*created, 1, error));
    struct row_cache *cache = *created;
    *cache = (struct row_cache){rows, block_rows, .load = load, .context = context};
    TRY(ALLOCATE(cache->blocks, divide_up(rows, block_rows), error));
    while (cache->block_count < divide_up(rows, block_rows))
        pthread_mutex_init(&cache->blocks[cache->block_count++].lock, NULL);
    return SARTRE_OK;
}

void row_cache_free(struct row_cache *cache)
{
    if (!cache)
        return;
    row_cache_trim(cache, 0);
    for (int i = 0; i < cache->block_count; i++)
        pthread_mutex_destroy(&cache->blocks[i].lock);
    free(cache->blocks);
    free(cache);
}

static struct span rows_of(const struct row_cache *cache, int block)
{
    const int first = block * cache->block_rows;
    return (struct span){first, MIN(first + cache->block_rows, cache->rows)};
}

/* Unless `wait` is set, a block that another thread is loading is skipped. */
static sartre_status load_block(struct row_cache *cache, int index, bool wait, struct error *error)
{
    struct block *block = &cache->blocks[index];
    if (block->loaded || (wait ? pthread_mutex_lock : pthread_mutex_trylock)(&block->lock) != 0)
        return SARTRE_OK;
    const sartre_status status =
        block->loaded ? SARTRE_OK
                      : cache->load(cache->context, rows_of(cache, index), &block->image, error);
    if (status != SARTRE_OK)
        image_free(&block->image);
    block->loaded = status == SARTRE_OK;
    pthread_mutex_unlock(&block->lock);
    return status;
}

sartre_status row_cache_read(struct row_cache *cache, int view, struct span rows, float *values,
                             struct error *error)
{
    const struct span blocks = {rows.first / cache->block_rows,
                                divide_up(rows.end, cache->block_rows)};
    FOR_SPAN (i, blocks)
        TRY(load_block(cache, i, false, error));
    FOR_SPAN (i, blocks) {
        TRY(load_block(cache, i, true, error));
        const struct image *image = &cache->blocks[i].image;
        const struct span held = rows_of(cache, i), part = span_intersect(held, rows);
        memcpy(values + (int64_t)(part.first - rows.first) * image->columns,
               image_row(image, view, part.first - held.first),
               sizeof *values * (size_t)span_count(part) * (size_t)image->columns);
    }
    return SARTRE_OK;
}

void row_cache_trim(struct row_cache *cache, int64_t most)
{
    int64_t bytes = 0;
    for (int i = 0; i < cache->block_count; i++)
        bytes += 4 * image_count(&cache->blocks[i].image);
    for (int i = 0; i < cache->block_count && bytes > most; i++) {
        image_free(&cache->blocks[i].image);
        cache->blocks[i].loaded = false;
    }
}
