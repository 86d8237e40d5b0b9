/* A user's file of weights, with one value for each ray of a scan. */
#ifndef DATA_IO_SCAN_WEIGHT_FILE_H
#define DATA_IO_SCAN_WEIGHT_FILE_H

#include "data/io/scan/scan.h"

/* Starts as zeros, and must not move. */
struct weight_file {
    struct sequence pages;
    enum page_layout layout;
    struct span rows; /* of the detector, as the scan reads them */
    struct row_cache *cache;
    /* weight_file_read finds these in the whole file, so that every part of a job gets the same. */
    double largest, mean;
    bool has_zeros;
};

/* Reads no pixels, but refuses a file whose shape is not that of the scan's whole detector.
 * An `array` that is not NULL stands in for the file. */
sartre_status weight_file_open(struct weight_file *file, const char *path,
                               const struct image *array, const struct scan *scan,
                               const struct notes *notes, struct error *error);

/* Checks every weight, and gives a reader of the scan's rays' variances: the largest weight divided
 * by each, or NaN for a weight of 0. `scan` is the scan's reader, which is told of the memory. */
sartre_status weight_file_read(struct weight_file *file, struct page_reader *scan,
                               struct page_reader *variances, struct error *error);
void weight_file_close(struct weight_file *file);

#endif
