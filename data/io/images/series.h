/* What the simple image formats share: files that each hold one or more pages of one size. */
#ifndef DATA_IO_IMAGES_SERIES_H
#define DATA_IO_IMAGES_SERIES_H

#include "data/io/format.h"

struct series_file {
    const char *path;
    struct image shape; /* with no values */
    struct raw_layout raw;
    int bits; /* of its integers, if they are unscaled and may differ from file to file; or 0 */
};

/* Each call opens the file and closes it again, so threads may read at once. */
struct series_codec {
    sartre_status (*measure)(struct series_file *file, struct error *error); /* fills the shape */
    sartre_status (*read)(const struct series_file *file, int page, struct span rows, float *values,
                          struct error *error);
};

/* Does a format's `open_images`. */
sartre_status series_open(const struct series_codec *codec, struct sequence *sequence,
                          enum page_use use, struct error *error);

/* For a codec's `measure`: sets the shape, unless a side is 0 or over the limit. */
sartre_status series_set_shape(struct series_file *file, int64_t columns, int64_t rows,
                               int64_t pages, struct error *error);

#endif
