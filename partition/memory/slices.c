#include "partition/memory/slices.h"

#include "data/threads.h"
#include "partition/memory/arithmetic.h"

static sartre_status download(struct store *store, int half, struct operand operand, struct box box,
                              struct error *error)
{
    TRY(store_reorder(store, operand, box, false, 1, (struct place){store->scratch, 0}, error));
    return staging_download(&store->staging, half, scratch_conduit(store), box_bytes(box), error);
}

/* The slices of a box, cut into batches that fit the scratch buffer and the staging. */
struct batches {
    struct box all;
    int size, count;
    int below; /* the slices of the grid under the host's volume */
};

enum { MOST_SLICES = 2 * REORDER_RUN };

static struct batches batches_of(const struct layout *layout, struct box box,
                                 const struct grid *window)
{
    const int nz = layout->plan->matrices->grid.nz;
    box = box_window(box, nz, window);
    const int64_t room = MIN(layout->scratch_bytes, layout->staging_bytes);
    const int size = (int)MIN(room / (INT64_C(4) * box.nx * box.ny), MOST_SLICES);
    return (struct batches){box, size, divide_up(box.depth, size), (nz - window->nz) / 2};
}

static struct box batch_at(const struct batches *batches, int index)
{
    const int first = batches->all.first_z + index * batches->size;
    return box_cut(batches->all, (struct span){first, first + batches->size});
}

struct slice_reading {
    const struct page_reader *reader;
    int first;
    struct image pages;
};

static sartre_status read_slice(void *context, int page, struct error *error)
{
    const struct slice_reading *job = context;
    return job->reader->read(job->reader->context, job->first + page,
                             (struct span){0, job->pages.rows}, image_row(&job->pages, page, 0),
                             error);
}

sartre_status slab_load_slices(struct store *store, int slab, const struct array *array,
                               const struct page_reader *volume, struct error *error)
{
    const struct layout *layout = &store->layouts[slab];
    const struct grid window = {volume->columns, volume->rows, .nz = volume->pages};
    const struct batches batches = batches_of(layout, layout_volume(layout, array), &window);
    struct operand operand;
    TRY(store_take(store, slab, array, 0, USE_CHANGE, &operand, error));
    for (int i = 0; i < batches.count; i++) {
        const struct box box = batch_at(&batches, i);
        struct slice_reading job = {
            volume,
            box.first_z - batches.below,
            {box.nx, box.ny, box.depth, store->staging.halves[i % 2].memory}};
        TRY(staging_await(&store->staging, i % 2, error));
        TRY(threads_try(box.depth, read_slice, &job, error));
        TRY(staging_upload(&store->staging, i % 2, 0, scratch_conduit(store), box_bytes(box),
                           error));
        TRY(store_reorder(store, operand, box, true, 1, (struct place){store->scratch, 0}, error));
    }
    return SARTRE_OK;
}

sartre_status slab_save_slices(struct store *store, int slab, const struct array *array,
                               const struct grid *window, const struct page_writer *writer,
                               struct error *error)
{
    const struct layout *layout = &store->layouts[slab];
    const struct batches batches =
        batches_of(layout, box_cut(layout_volume(layout, array), layout->slab->own), window);
    struct operand operand;
    TRY(store_take(store, slab, array, 0, USE_READ, &operand, error));
    for (int i = -1; i < batches.count; i++) {
        if (i + 1 < batches.count)
            TRY(download(store, (i + 1) % 2, operand, batch_at(&batches, i + 1), error));
        if (i < 0)
            continue;
        const struct box box = batch_at(&batches, i);
        const struct image pages = {box.nx, box.ny, box.depth, store->staging.halves[i % 2].memory};
        TRY(staging_await(&store->staging, i % 2, error));
        TRY(writer->put(writer->context, box.first_z - batches.below, &pages, error));
    }
    return SARTRE_OK;
}

sartre_status slab_export_slice(struct store *store, int slab, const struct array *array, int slice,
                                struct place to, struct error *error)
{
    const struct box box = layout_volume(&store->layouts[slab], array);
    struct operand operand;
    TRY(store_take(store, slab, array, 0, USE_READ, &operand, error));
    return store_reorder(store, operand, box_cut(box, (struct span){slice, slice + 1}), false, 1,
                         to, error);
}
