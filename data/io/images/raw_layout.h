/* How pixels lie in a file that does not say so itself. */
#ifndef DATA_IO_IMAGES_RAW_LAYOUT_H
#define DATA_IO_IMAGES_RAW_LAYOUT_H

#include <stdbool.h>
#include <stdint.h>

/* A file is `header` bytes, and then whole pages, row by row. Zeros mean that none is stated. */
struct raw_layout {
    int columns, rows;
    char kind; /* of a sample: 'u', 'i' or 'f' */
    int bytes; /* of a sample */
    bool big_endian;
    int64_t header;
};

/* Reads COLUMNSxROWS:TYPE[:HEADER], such as 2048x2048:uint16. Returns false for other text. */
bool raw_layout_parse(const char *text, struct raw_layout *layout);

/* Converts samples of this layout to floats. It may change the samples. */
void raw_convert(const struct raw_layout *layout, void *samples, int64_t count, float *values);

#endif
