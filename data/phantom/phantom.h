/* Objects made of ellipsoids, whose projections are known exactly. */
#ifndef DATA_PHANTOM_PHANTOM_H
#define DATA_PHANTOM_PHANTOM_H

#include "data/geometry/geometry.h"
#include "data/image.h"
#include "data/stream.h"

/* Lengths are in the grid's half-widths: the grid runs from -1 to 1 along each axis. */
struct ellipsoid {
    double value; /* 1/mm, added to whatever else lies there */
    vec3 radii, centre;
    double angle; /* degrees about z, from +x towards +y */
};

struct phantom {
    const struct ellipsoid *ellipsoids;
    int count;
    /* This many of them, the last ones, are blobs. A blob has no edge: at r times its radius it
     * holds (1 - r^2)^2 of its value. */
    int blobs;
};

/* The 3D Shepp-Logan head with the usual raised contrast: skull 1, brain 0.2. */
struct phantom phantom_shepp_logan(void);

/* Creates the volume. A voxel holds the phantom's mean over its cell. */
sartre_status phantom_volume(struct phantom phantom, const struct grid *grid, struct image *volume,
                             struct error *error);

/* Creates the projections: the exact line integral through each pixel's centre. */
sartre_status phantom_project(struct phantom phantom, const struct grid *grid,
                              const struct geometry *geometry, struct image *projections,
                              struct error *error);

/* A phantom placed on a grid. Its members are private. */
struct drawing {
    struct ball *balls;
    int count;
    const struct grid *grid;
    const struct geometry *geometry;
    struct image *image;
};

sartre_status drawing_create(struct drawing *drawing, struct phantom phantom,
                             const struct grid *grid, const struct geometry *geometry,
                             struct error *error);

/* The line integrals of some rows of a view, for rays that lie `across` columns and `down` rows
 * from the pixels' centres. */
sartre_status drawing_project(const struct drawing *drawing, int view, struct span rows,
                              double across, double down, float *values, struct error *error);

/* A grid of few slices is meant to show sections, so nothing is averaged along z in it. */
static inline bool grid_shows_sections(const struct grid *grid)
{
    return grid->nz < 16;
}

/* A reader of phantom_project's values. The drawing, the grid and the geometry must outlive it. */
sartre_status phantom_reader(struct drawing *drawing, struct phantom phantom,
                             const struct grid *grid, const struct geometry *geometry,
                             struct page_reader *reader, struct error *error);
void drawing_free(struct drawing *drawing);

/* `name` is shepp-logan (or NULL), defrise, foam, textured, metal, or else a path. Only foam and
 * textured use the seed. */
sartre_status phantom_open(struct phantom *phantom, const char *name, int seed,
                           struct error *error);

/* Frees a phantom that phantom_open filled, or one that is zeros. */
void phantom_free(struct phantom *phantom);

enum { FOAM_VOIDS = 500 };

enum { MAX_ELLIPSOIDS = 10000 };

/* Reads a file of ellipsoids into an array with room for MAX_ELLIPSOIDS. */
sartre_status ellipsoids_read(const char *path, struct ellipsoid *ellipsoids, int *count,
                              struct error *error);

#endif
