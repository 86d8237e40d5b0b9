/* The pixels of a written image, as all formats store them: float32, or 16-bit levels. */
#ifndef DATA_IO_OUTPUT_PIXELS_H
#define DATA_IO_OUTPUT_PIXELS_H

#include "data/io/format.h"

static inline int pixel_bytes(const struct metadata *metadata)
{
    return metadata->sixteen_bits ? 2 : 4;
}

static inline int64_t page_bytes(const struct image *image, const struct metadata *metadata)
{
    return (int64_t)pixel_bytes(metadata) * image->rows * image->columns;
}

/* A level stands for the value metadata.low + level * level_step. */
double level_step(const struct metadata *metadata);
void to_levels(const float *values, int64_t count, const struct metadata *metadata,
               uint16_t *levels);

/* A format's write_pages, for a file whose pages follow each other from the byte `start` on. */
sartre_status pixels_write(const struct volume_file *file, int64_t start, int first,
                           const struct image *pages, struct error *error);

/* Fails with errno as the cause or, if that is 0, with a library's complaint. */
sartre_status writing_failed(const struct volume_file *file, const char *complaint,
                             struct error *error);

#endif
