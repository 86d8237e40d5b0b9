/* Grey TIFFs, read as float32 and written so that ImageJ opens them at the right scale. These are
 * the slots of tiff_format; see struct format. */
#ifndef DATA_IO_TIFF_TIFF_H
#define DATA_IO_TIFF_TIFF_H

#include "data/io/format.h"

#include <tiffio.h>

sartre_status tiff_open_images(struct sequence *sequence, enum page_use use,
                               const struct notes *notes, struct error *error);
sartre_status tiff_read_settings(const char *path, char **settings, struct error *error);
sartre_status tiff_create(const struct volume_file *file, struct error *error);
sartre_status tiff_write_pages(const struct volume_file *file, int first, const struct image *pages,
                               struct error *error);

/* A libtiff handle that keeps libtiff's complaints for our messages, and off the terminal. */
struct tiff_file {
    TIFF *tiff;
    char complaint[256]; /* libtiff's first error, if any */
};

/* `tiff` is NULL if opening failed. The structure must not move while the file is open. */
void tiff_file_open(struct tiff_file *file, const char *path, const char *mode);
void tiff_file_close(struct tiff_file *file);

/* The rest is what indexing a TIFF's pages and reading them share. */

struct page {
    const char *path;
    uint64_t directory; /* the offset of its directory in the file */
    int following; /* if not 0, it has no directory, and lies so many images after that one's */
    uint16_t orientation; /* the first page's tag, or 0. It holds for a page that has none */
    double offset, step;  /* if the step is not 0, a sample stands for offset + step * sample */
};

/* How a file's description arranges its pages. An axis that it lacks counts as 1. */
struct page_axes {
    const char *path;
    double channels;
    double length;  /* of the longest other axis, such as z or time */
    double repeats; /* the product of the remaining axes */
};

/* The index of a sequence's pages. All have one size, once their Orientation is applied. */
struct pages {
    struct page *list;
    int count, capacity;
    int width, height;
    double voxel, voxel_pixels; /* as in struct sequence, from the first page */
    struct page_axes axes;      /* of the file with the most channels and repeats */
    struct depth_check depths;
    const char *inverted; /* the first file whose integers count down from white, or NULL */
};

/* Converts `count` samples, `stride` samples apart, in the host's byte order. */
typedef void sample_reader(const void *samples, int bits, int stride, int count, float *values);

/* The reader for a SampleFormat and BitsPerSample, or NULL if Sartre has none. */
sample_reader *sample_reader_for(int format, int bits);

struct page_format {
    uint32_t width, height; /* as stored */
    uint16_t bits, channels, photometric, planar;
    bool is_integer;
    bool inverted; /* its samples are integers of which 0 is white */

    /* These come from the Orientation tag. The flips apply after the transposing. */
    bool transposed, rows_flipped, columns_flipped;
    int columns, rows; /* of the upright image */
    sample_reader *read;
};

/* Opens a file at the directory with this offset, or at the first if it is 0. */
sartre_status tiff_open_input(struct tiff_file *file, const char *path, uint64_t directory,
                              struct error *error);

/* Reads the format of the current directory. Refuses what is not a grey image. */
sartre_status tiff_read_format(TIFF *tiff, const struct page *page, struct page_format *format,
                               struct error *error);

/* What follows `key` in a description that ImageJ could have written, or "". */
const char *tiff_imagej_value(TIFF *tiff, const char *key);

/* What the description of the current directory says of the pages' axes. */
struct page_axes tiff_read_axes(TIFF *tiff, const struct page_format *format);

/* How many pages the description promises, if they may lack directories of their own; else 0. */
long tiff_promised_pages(TIFF *tiff);

/* Refuses pages that mix channels or, if they are to be a scan, that run along two axes. */
sartre_status tiff_check_axes(const struct pages *pages, enum page_use use, struct error *error);

/* The `read` of a page_reader whose context is a struct pages. */
sartre_status tiff_read_page(const void *context, int page, struct span rows, float *values,
                             struct error *error);

/* Refuses the file as damaged, quoting libtiff's complaint. */
sartre_status tiff_damaged(const char *path, const struct tiff_file *file, struct error *error);

#endif
