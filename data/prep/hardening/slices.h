/* Small reconstructions of the sections, by filtered backprojection on the host. That is linear, so
 * the slices for a sum of curves are the sum of the slices for each. */
#ifndef DATA_PREP_HARDENING_SLICES_H
#define DATA_PREP_HARDENING_SLICES_H

#include "data/prep/hardening/blend.h"
#include "data/prep/hardening/sections.h"

enum { MAX_SLICE_SIZE = 256 };

/* Voxels that lie this far apart have independent noise. */
enum { NEW_NOISE = 4 };

/* It starts as zeros. */
struct slices {
    int size, count;
    /* [slice][y][x], in a unit of their own. The field is the circle that slices_hold. */
    struct responses *voxels;
    /* The same with every other view negated, which leaves the noise and the streaks. */
    struct responses *grain;

    const struct level_sections *sections;
    int bin, first_column;  /* of the binned rows, which lie evenly about the axis */
    double filled;          /* the part of their width that the shadow covers */
    double voxel;           /* in mm */
    struct fan *fans;       /* [view] */
    struct responses *rows; /* [section][view][bin] */
};

static inline int slices_voxels(const struct slices *slices)
{
    return slices->count * slices->size * slices->size;
}

/* Whether a voxel lies in the field, at least `margin` voxels from its rim. */
static inline bool slices_hold(const struct slices *slices, int x, int y, int margin)
{
    const int across = 2 * x + 1 - slices->size, down = 2 * y + 1 - slices->size;
    const int width = slices->size - 3 - 2 * margin;
    return width > 0 && across * across + down * down <= width * width;
}

/* Reconstructs the sections once with each of the blend_curves. */
sartre_status slices_create(struct slices *slices, const struct level_sections *sections,
                            struct error *error);
void slices_free(struct slices *slices);

/* The sum of each curve over the rays of bin t. */
struct responses slices_binned_ray(const struct slices *slices, int section, int view, int t);

#endif
