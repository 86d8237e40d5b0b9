/* An array of float32 pages on the host, stored [page][row][column].
 *
 * Projections: a page is a view. NaN marks a ray that is left out.
 *
 * Volumes: a page is a slice along +z, row 0 is the largest y, and columns follow +x. */
#ifndef DATA_IMAGE_H
#define DATA_IMAGE_H

#include "data/error.h"

/* The limit on pages, on rows and on columns. An image's size in bytes then fits 63 bits. */
enum { MAX_DIMENSION = 1000000 };

struct image {
    int columns, rows, pages;
    float *values;
};

sartre_status image_check_shape(const struct image *image, struct error *error);

/* Allocates an image of zeros. */
sartre_status image_create(struct image *image, int columns, int rows, int pages,
                           struct error *error);
void image_free(struct image *image);

static inline int64_t image_count(const struct image *image)
{
    return (int64_t)image->pages * image->rows * image->columns;
}

static inline float *image_row(const struct image *image, int page, int row)
{
    return image->values + ((int64_t)page * image->rows + row) * image->columns;
}

/* |a - b| / |b| for images of one size, or 0 if they are equal. */
double image_difference(const struct image *a, const struct image *b);

/* The sum of the products of two images of one size. */
double image_dot(const struct image *a, const struct image *b);

/* The largest magnitude among the values that are not NaN, and whether any is NaN. */
struct magnitude {
    float largest;
    bool has_nan;
};

struct magnitude magnitude_of(const float *values, int64_t count);

struct statistics {
    float low, high; /* of the finite values; zeros if there are none */
    int64_t finite;
};

struct statistics statistics_merge(struct statistics a, struct statistics b);
struct statistics image_statistics(const struct image *image);

#endif
