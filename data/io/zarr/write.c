/* Writes the chunks of all levels while the pages stream past.
 *
 * A layer is the chunks that share their slices, and a tile is one chunk's rows and columns. Pages
 * come a few at a time, and a layer's may come from several processes. So until its layer is whole,
 * each tile waits in a file of its own, which all layers reuse. That also keeps a layer out of the
 * host's memory. A whole layer is compressed, halved, and passed on to the next level. */
#ifdef HAVE_BLOSC
#include "data/io/zarr/zarr.h"

#include "data/io/files/bytes.h"
#include "data/io/output/page_folder.h"
#include "data/threads.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const char WAITING[] = "waiting";

struct layer {
    const struct volume_file *file;
    struct zarr_level level;
    struct span slices;  /* all of the layer's */
    struct image pages;  /* those of them that have just come */
    int waiting;         /* how many came before */
    struct image halved; /* the layer at the next level, if that is due */
};

struct tile {
    int y, x; /* counted in chunks */
    struct span rows, columns;
    struct long_path waiting;
};

static int chunks_along(const struct zarr_level *level, int axis)
{
    return divide_up(level->size[axis], level->chunk[axis]);
}

static struct span chunk_span(const struct zarr_level *level, int axis, int index)
{
    const int first = index * level->chunk[axis];
    return (struct span){first, MIN(first + level->chunk[axis], level->size[axis])};
}

static struct tile tile_of(const struct layer *layer, int index)
{
    const struct zarr_level *level = &layer->level;
    const int y = index / chunks_along(level, ZARR_X), x = index % chunks_along(level, ZARR_X);
    struct tile tile = {y, x, chunk_span(level, ZARR_Y, y), chunk_span(level, ZARR_X, x), {""}};
    snprintf(tile.waiting.text, sizeof tile.waiting.text, "%s/%s/%d.%d", layer->file->path, WAITING,
             level->index, index);
    return tile;
}

/* Copies the tile's part of the new pages into a chunk's slices, from `first` on. */
static void cut_tile(const struct layer *layer, const struct tile *tile, const struct image *chunk,
                     int first)
{
    for (int page = 0; page < layer->pages.pages; page++)
        FOR_SPAN (row, tile->rows)
            memcpy(image_row(chunk, first + page, row - tile->rows.first),
                   image_row(&layer->pages, page, row) + tile->columns.first,
                   sizeof(float) * (size_t)span_count(tile->columns));
}

static bool make_folder(const char *path)
{
    return mkdir(path, 0777) == 0 || errno == EEXIST;
}

static sartre_status keep_tile(void *context, int index, struct error *error)
{
    const struct layer *layer = context;
    const struct tile tile = tile_of(layer, index);
    const int *side = layer->level.chunk;
    const int64_t slice = INT64_C(4) * side[ZARR_Y] * side[ZARR_X];
    struct image part;
    TRY(image_create(&part, side[ZARR_X], side[ZARR_Y], layer->pages.pages, error));
    cut_tile(layer, &tile, &part, 0);
    const bool kept =
        zarr_write_file(tile.waiting.text, part.values, slice * part.pages, slice * layer->waiting);
    const sartre_status status = kept ? SARTRE_OK : writing_failed(layer->file, "", error);
    image_free(&part);
    return status;
}

static bool fetch_tile(const struct layer *layer, const struct tile *tile,
                       const struct image *chunk)
{
    if (layer->waiting == 0)
        return true;
    errno = 0;
    const int file = open(tile->waiting.text, O_RDONLY | O_CLOEXEC);
    const int64_t bytes = INT64_C(4) * chunk->rows * chunk->columns * layer->waiting;
    return close_written(file, file >= 0 && read_fully(file, (char *)chunk->values, bytes, 0));
}

/* At the end of an odd side the last voxel counts twice, which gives the mean of those there are.
 */
static void halve_tile(const struct layer *layer, const struct tile *tile,
                       const struct image *chunk)
{
    const int depth = span_count(layer->slices), rows = span_count(tile->rows);
    const int columns = span_count(tile->columns);
    for (int z = 0; z < depth; z += 2)
        for (int y = 0; y < rows; y += 2) {
            const int z1 = MIN(z + 1, depth - 1), y1 = MIN(y + 1, rows - 1);
            const float *a = image_row(chunk, z, y), *b = image_row(chunk, z, y1),
                        *c = image_row(chunk, z1, y), *d = image_row(chunk, z1, y1);
            float *means = image_row(&layer->halved, z / 2, (tile->rows.first + y) / 2) +
                           tile->columns.first / 2;
            for (int x = 0; x < columns; x += 2) {
                const int x1 = MIN(x + 1, columns - 1);
                means[x / 2] =
                    ((a[x] + b[x]) + (c[x] + d[x]) + ((a[x1] + b[x1]) + (c[x1] + d[x1]))) / 8;
            }
        }
}

/* Makes the chunk's two folders too. */
static bool write_chunk(const struct layer *layer, const struct tile *tile, const char *bytes,
                        int count)
{
    struct long_path path;
    snprintf(path.text, sizeof path.text, "%s/%d/%d/%d/%d", layer->file->path, layer->level.index,
             layer->slices.first / layer->level.chunk[ZARR_Z], tile->y, tile->x);
    const struct long_path folder = folder_of(path.text);
    return (is_folder(folder.text) ||
            (make_folder(folder_of(folder.text).text) && make_folder(folder.text))) &&
           zarr_write_file(path.text, bytes, count, 0);
}

/* A chunk at the array's edge is padded with zeros. Each of its slices is one of Blosc's blocks, so
 * that a reader can unpack it alone. */
static sartre_status finish_tile(void *context, int index, struct error *error)
{
    const struct layer *layer = context;
    const struct metadata *metadata = &layer->file->metadata;
    const struct tile tile = tile_of(layer, index);
    const int *side = layer->level.chunk;
    struct image chunk = {side[ZARR_X], side[ZARR_Y], side[ZARR_Z], NULL};
    const int64_t count = image_count(&chunk);
    const size_t bytes = (size_t)(count * pixel_bytes(metadata));
    const size_t block = (size_t)(count / chunk.pages); /* for LZ4, Blosc counts it in pixels */
    /* The second half takes the packed bytes, after the levels if there are any. */
    TRY(ALLOCATE(chunk.values, 2 * count + BLOSC_MAX_OVERHEAD, error));
    uint16_t *levels = metadata->sixteen_bits ? (void *)(chunk.values + count) : NULL;
    char *packed = levels ? (void *)(levels + count) : (void *)(chunk.values + count);
    bool written = fetch_tile(layer, &tile, &chunk);
    if (written) {
        cut_tile(layer, &tile, &chunk, layer->waiting);
        if (layer->halved.values)
            halve_tile(layer, &tile, &chunk);
        if (levels)
            to_levels(chunk.values, count, metadata, levels);
        errno = 0;
        const int size =
            blosc_compress_ctx(ZARR_EFFORT, BLOSC_SHUFFLE, (size_t)pixel_bytes(metadata), bytes,
                               levels ? (void *)levels : chunk.values, packed,
                               bytes + BLOSC_MAX_OVERHEAD, ZARR_CODEC, block, 1);
        written = size > 0 && write_chunk(layer, &tile, packed, size);
    }
    const sartre_status status =
        written ? SARTRE_OK : writing_failed(layer->file, "a chunk could not be packed", error);
    image_free(&chunk);
    return status;
}

/* Takes pages that lie within one layer. `halved` gets the next level's, if they complete it. */
static sartre_status add_to_layer(const struct volume_file *file, struct zarr_level level,
                                  int first, struct image pages, struct image *halved,
                                  struct error *error)
{
    const struct span slices = chunk_span(&level, ZARR_Z, first / level.chunk[ZARR_Z]);
    struct layer layer = {file, level, slices, pages, .waiting = first - slices.first};
    const int tiles = chunks_along(&level, ZARR_Y) * chunks_along(&level, ZARR_X);
    if (first + pages.pages < slices.end)
        return make_folder(path_join(file->path, WAITING).text)
                   ? threads_try(tiles, keep_tile, &layer, error)
                   : writing_failed(file, "", error);
    if (!level.is_last)
        TRY(image_create(halved, divide_up(pages.columns, 2), divide_up(pages.rows, 2),
                         divide_up(span_count(slices), 2), error));
    layer.halved = *halved;
    return threads_try(tiles, finish_tile, &layer, error);
}

/* Half a layer lies within one layer of the next level. */
static sartre_status add_to_levels(const struct volume_file *file, int first, struct image pages,
                                   struct error *error)
{
    sartre_status status = SARTRE_OK;
    for (int index = 0; pages.values; index++) {
        const struct zarr_level level = zarr_level_of(&file->shape, index);
        struct image halved = {0};
        status = add_to_layer(file, level, first, pages, &halved, error);
        if (index > 0)
            image_free(&pages);
        if (status != SARTRE_OK)
            image_free(&halved);
        pages = halved;
        first = (first - first % level.chunk[ZARR_Z]) / 2;
    }
    return status;
}

sartre_status zarr_write_pages(const struct volume_file *file, int first, const struct image *pages,
                               struct error *error)
{
    const int depth = zarr_level_of(&file->shape, 0).chunk[ZARR_Z];
    for (int done = 0, count; done < pages->pages; done += count) {
        count = MIN(pages->pages - done, depth - (first + done) % depth);
        const struct image part = {pages->columns, pages->rows, count, image_row(pages, done, 0)};
        TRY(add_to_levels(file, first + done, part, error));
    }
    return SARTRE_OK;
}

sartre_status zarr_finish(const struct volume_file *file, struct error *error)
{
    const struct long_path waiting = path_join(file->path, WAITING);
    remove_draft(waiting.text);
    return is_folder(waiting.text) ? cannot_write(file->name, error) : SARTRE_OK;
}
#endif
