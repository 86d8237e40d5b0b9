/* One slab's slices on their way to or from the host, where a volume is stored slice by slice. */
#ifndef PARTITION_MEMORY_SLICES_H
#define PARTITION_MEMORY_SLICES_H

#include "data/stream.h"
#include "partition/memory/store.h"

/* A volume that is smaller than the grid is its middle. Loading fills all the slices that the slab
 * holds, and saving puts its own slices, with no call of the writer's `begin`. */
sartre_status slab_load_slices(struct store *store, int slab, const struct array *array,
                               const struct page_reader *volume, struct error *error);
sartre_status slab_save_slices(struct store *store, int slab, const struct array *array,
                               const struct grid *window, const struct page_writer *writer,
                               struct error *error);

/* Copies one slice to another buffer of the device, as [y][x]. */
sartre_status slab_export_slice(struct store *store, int slab, const struct array *array, int slice,
                                struct place to, struct error *error);

#endif
