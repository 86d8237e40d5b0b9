/* What the oracle's files share. Points are in voxel indices, volumes are [z][y][x] in 1/mm, and a
 * view's rays are [row][column]. */
#ifndef TESTS_REFERENCE_MODEL_H
#define TESTS_REFERENCE_MODEL_H

#include "data/geometry/facing_filters.h"
#include "tests/support.h"

struct model {
    const struct geometry *geometry;
    const struct discretisation *discretisation;
    int size[3];
    double step[3];                /* mm from voxel to voxel; y runs against the rows */
    int64_t voxels, pixels;        /* of the grid, and of one view */
    enum filtering_for correcting; /* SART's filter for the present subset */
};

/* Each function adds one view's part to its outputs. */
struct discretisation {
    void (*project)(const struct model *model, int view, double *volume, double *rays);
    void (*transpose)(const struct model *model, int view, double *volume, double *rays);
    /* SART's backprojection, and the weights that it is divided by. */
    void (*smear)(const struct model *model, int view, double *sums, double *weights, double *rays);
};

extern const struct discretisation by_joseph, by_screens;

/* Chooses Joseph's method if each row sees exactly one slice, and otherwise screens. */
struct model model_of(const struct geometry *geometry, const struct grid *grid);

/* The caller frees them. */
double *zeros(int64_t count);

/* Frees the values. */
struct image image_of(double *values, int columns, int rows, int pages);

/* A view's twelve numbers in voxel indices, with `detector` at the pixel (0, 0). */
struct view view_in_voxels(const struct model *model, int view);

/* The direction of the ray through a point. In a divergent beam it is as long as the way there from
 * the source. */
vec3 heading_at(const struct model *model, const struct view *view, vec3 point);

/* The column and the row that a point lands on. */
void find_pixel(const struct model *model, const struct view *view, vec3 point, double pixel[2]);

/* How much larger a thing at this point appears than one at the grid's centre. */
double magnification_at(const struct model *model, const struct view *view, vec3 point);

vec3 voxel_centre(const struct model *model, int64_t index);
double millimetres(const struct model *model, vec3 way);

/* SART's and ART's weight of a column. */
double fade_at(const struct geometry *geometry, int column);

static inline double volume_of(vec3 a, vec3 b, vec3 c)
{
    return vec3_dot(a, vec3_cross(b, c));
}

/* A ray through a pixel, with a direction that covers 1 mm. */
struct ray ray_of(const struct model *model, const struct view *view, int64_t pixel);

/* One row of the projection matrix of Joseph's method. */
enum { MAX_TERMS = 4 * 256 };

struct equation {
    int count;
    int64_t voxels[MAX_TERMS];
    double weights[MAX_TERMS]; /* mm */
};

void joseph_equation(const struct model *model, struct ray ray, struct equation *equation);
double equation_value(const struct equation *equation, const double *volume);

#endif
