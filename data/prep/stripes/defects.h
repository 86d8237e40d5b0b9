/* Finds the pixels of a detector row that no correction can save: those that do not respond, and
 * those so erratic that their neighbours tell more about their rays than they do. */
#ifndef DATA_PREP_STRIPES_DEFECTS_H
#define DATA_PREP_STRIPES_DEFECTS_H

#include "data/image.h"

#include <stdbool.h>

/* The sinogram is one page, with a row for each view. Sets `defective` for such columns, and leaves
 * them out of the sinogram. Up to `width` dead pixels may lie side by side. */
sartre_status defects_leave_out(const struct image *sinogram, double axis, int width,
                                bool *defective, struct error *error);

#endif
