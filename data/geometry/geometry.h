/* Where the rays of a scan run, and the grid that they cross. Lengths are in mm and angles in
 * degrees. The rotation axis is z, and the grid is centred on the origin unless the geometry
 * names another `middle`. */
#ifndef DATA_GEOMETRY_GEOMETRY_H
#define DATA_GEOMETRY_GEOMETRY_H

#include "data/error.h"
#include "data/geometry/vec3.h"
#include "data/span.h"

/* A fan beam diverges along a row only: each detector row is a scan of its own slice. */
enum beam { BEAM_PARALLEL, BEAM_FAN, BEAM_CONE };

extern const char *const beam_names[];

/* The twelve numbers of one view, in ASTRA's order. */
struct view {
    vec3 source;   /* for a parallel beam, the direction of the rays */
    vec3 detector; /* the detector's middle */
    vec3 u, v;     /* from one column to the next, and from one row to the next */
};

struct geometry {
    enum beam beam;
    int columns, rows, view_count;
    struct view *views;
    /* For an offset detector: SART and ART fade the rays' weight linearly to 0 over fades[0]
     * columns at the start of a row, and fades[1] at its end. */
    int fades[2];
    double sway;    /* the range in mm over which shifts of single views move them along the axis */
    double lowered; /* the mm by which geometry_for_slices has moved it */
    double middle[2]; /* the x and y of the grid's middle */
    /* If the grid is a region of a volume on the axis, that volume's width; otherwise 0. */
    double whole_width;
};

struct grid {
    int nx, ny, nz;
    double voxel;   /* along x and y */
    double spacing; /* along z: equal to `voxel`, but in a fan beam the rows' spacing */
};

/* A circular scan. */
struct orbit {
    double sod, sdd; /* from the source to the axis and to the detector; unused if parallel */
    double pixel;
    double center;     /* the column that the axis projects onto */
    double center_row; /* the row that the source's plane hits */
    /* The detector's roll about pixel (center, center_row). If it is positive, the axis leans
     * towards higher columns in later rows. */
    double tilt;
};

/* A point on a ray, and its direction (of any length). */
struct ray {
    vec3 origin, direction;
};

/* The caller fills the views, or has geometry_fill_orbit do it. */
sartre_status geometry_create(struct geometry *geometry, enum beam beam, int columns, int rows,
                              int view_count, struct error *error);
sartre_status geometry_copy(struct geometry *copy, const struct geometry *geometry,
                            struct error *error);
void geometry_free(struct geometry *geometry);

/* Fills the views of a circular scan, with the middle row at z = 0 where it crosses the axis. */
void geometry_fill_orbit(struct geometry *geometry, const struct orbit *orbit,
                         const double *angles);

/* The benchmarks' scan of a cube of `size` voxels of 1 mm. The detector is size x size. Unless
 * parallel, SOD is 3 x size and SDD 6 x size. It has 720 views for each 512 columns. */
struct orbit orbit_standard(enum beam beam, int size);
int standard_views(int size);
sartre_status geometry_standard(struct geometry *geometry, enum beam beam, int size, int view_count,
                                struct error *error);

/* Crops the detector, leaving the kept pixels where they are. Spans beyond its edges enlarge it. */
void geometry_crop(struct geometry *geometry, struct span columns, struct span rows);

/* Moves the whole scan down the axis, so that the grid is centred this many mm higher in it. */
void geometry_lower(struct geometry *geometry, double distance);

/* Copies the geometry, moved along z so that these slices become a grid centred on the origin. */
sartre_status geometry_for_slices(struct geometry *copy, const struct geometry *geometry,
                                  const struct grid *grid, struct span slices, struct error *error);

/* Slides the detector, so that the axis lands this many mm further along its rows. */
void geometry_move_axis(struct geometry *geometry, double distance);

/* Why this view cannot be used, or NULL. */
const char *view_defect(const struct view *view, enum beam beam);

/* The factor by which a length on the detector shrinks at the origin: SOD/SDD, or 1. */
double view_reduction(const struct view *view, enum beam beam);

/* The direction of the view round the axis, from -180 to 180. */
double view_angle(const struct view *view);

/* The ray through a pixel. Origin and direction are both linear in column and row. */
struct ray geometry_ray(const struct geometry *geometry, int view, double column, double row);

/* The point at which a ray passes closest to the axis. */
vec3 ray_nearest_axis(struct ray ray);

/* The z of ray_nearest_axis for the ray through this pixel, averaged over the views. */
double geometry_height(const struct geometry *geometry, double column, double row);

/* A pixel's mean width and height as seen at the origin. */
struct pitch {
    double column, row;
};

struct pitch geometry_pitch(const struct geometry *geometry);

/* About how many views see a point of the axis: all of them, unless the scan travels along it. */
double geometry_sightings(const struct geometry *geometry);

/* A grid of columns x columns x rows voxels, or fewer if coarse voxels would reach beyond the
 * detector's field. A `voxel` of 0 means a pixel's width at the origin. */
struct grid grid_default(const struct geometry *geometry, double voxel);

/* The number of slices needed: the grid's own or, if the scan travels along the axis as a helix
 * does, enough to hold all that the detector sees of the axis. */
int slices_for_travel(struct grid grid, const struct geometry *geometry);

/* The signed distance at which a ray passes the axis, seen from above. */
static inline double ray_axis_distance(struct ray ray)
{
    return vec3_cross(ray.origin, ray.direction).z / hypot(ray.direction.x, ray.direction.y);
}

#endif
