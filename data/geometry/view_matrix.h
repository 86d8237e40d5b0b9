/* A scan in the grid's own coordinates, which is all that the plan and the kernels know of it.
 * Voxel (x, y, z) is centred on those integers, with y counting down the image as rows do. */
#ifndef DATA_GEOMETRY_VIEW_MATRIX_H
#define DATA_GEOMETRY_VIEW_MATRIX_H

#include "data/geometry/geometry.h"

/* A linear function of a point: slope . point + offset. */
struct plane {
    vec3 slope;
    double offset;
};

static inline double plane_at(struct plane plane, vec3 point)
{
    return vec3_dot(plane.slope, point) + plane.offset;
}

/* One view as two maps: from a pixel to its ray, and from a point to its pixel. */
struct view_matrix {
    /* The ray of a pixel is corner + column * per_column + row * per_row. */
    struct ray corner, per_column, per_row;
    /* A point lands on column `column / depth` and, in a cone, on row `row / depth`; other beams
     * do not divide the row. The depth is 0 at the source and 1 at the origin. */
    struct plane column, row, depth;
};

/* How closely all views line up with the grid, from least to most. Faster kernels rely on it. */
enum alignment {
    ALIGNMENT_NONE,
    ALIGNMENT_UPRIGHT, /* detector columns run along z, and no ray is steeper than 35 degrees */
    ALIGNMENT_STACK    /* each row sees exactly one slice */
};

struct view_matrices {
    enum beam beam;
    int columns, rows, count, fades[2];
    struct grid grid;
    /* The voxels along x, y and z of the volume that the grid is a part of. Planes are chosen and
     * grouped for that, so that a region has the very values of the whole. */
    struct span whole[3];
    struct span held; /* the slices that are on the devices: all, unless the operator says less */
    enum alignment alignment;
    double lowered; /* as in the geometry, but in slices */
    int row_shift;  /* in a stack, the row that sees slice 0 */
    struct view_matrix *views;
};

/* Refuses a grid that reaches the source. */
sartre_status matrices_create(struct view_matrices *matrices, const struct geometry *geometry,
                              const struct grid *grid, struct error *error);
void matrices_free(struct view_matrices *matrices);

double matrix_column(const struct view_matrix *matrix, vec3 point);
double matrix_row(const struct view_matrices *matrices, int view, vec3 point);

/* Bounds on how a box of voxels projects, in any view, in the grid or up to its size beyond it. */
struct stretch {
    double columns, rows; /* the most that the box spans, if it touches the detector */
};

struct stretch matrices_stretch(const struct view_matrices *matrices, vec3 box);

/* The detector rows that forward or back projection touches for these slices, perhaps none. */
struct span matrices_shadow(const struct view_matrices *matrices, int view, struct span slices);

#endif
