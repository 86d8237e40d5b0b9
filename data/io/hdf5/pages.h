/* The frames of an HDF5 dataset as a stack. Only for builds with HAVE_HDF5. */
#ifndef DATA_IO_HDF5_PAGES_H
#define DATA_IO_HDF5_PAGES_H

#include "data/io/hdf5/file.h"
#include "data/io/stack.h"
#include "data/io/table.h"

/* Of a dataset [frame][row][column], or of a single frame. With `keys`, which has a number for each
 * frame, only those that have this `key`. The stack stays empty if there are none. */
sartre_status hdf5_stack_open(struct stack *stack, const struct hdf5_group *group, const char *name,
                              const struct table *keys, int key, struct error *error);

#endif
