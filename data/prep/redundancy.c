#include "data/prep/redundancy.h"

#include "data/geometry/circle.h"
#include "data/image.h"

#include <stdlib.h>

/* The widest gaps in the angles, in degrees, that the views beside them may bridge: where conjugate
 * rays could fill the gap instead, in a parallel half turn, and with an offset detector. */
enum { SMALL_GAP = 5, PARALLEL_GAP = 20, OFFSET_GAP = 90 };

/* A ray's weight fades over ARC_FADE degrees, or over up to SIDE_FADE of the detector's width. */
static const double ARC_FADE = 30, SIDE_FADE = 0.2;

static double radius_of(vec3 point)
{
    return hypot(point.x, point.y);
}

static bool is_level(vec3 direction)
{
    return fabs(direction.z) < sin(10 * DEGREE) * vec3_length(direction);
}

const char *orbit_defect(const struct geometry *geometry)
{
    const struct view *first = geometry->views;
    const double pixel = geometry_pitch(geometry).row;
    for (const struct view *view = first; view < first + geometry->view_count; view++) {
        if (!is_level(view->u) || !is_level(vec3_cross(view->u, view->v)) ||
            (geometry->beam == BEAM_PARALLEL && !is_level(view->source)))
            return "the detector or the beam is tilted by over 10 degrees";
        const double climb = geometry->beam == BEAM_CONE ? view->source.z - first->source.z
                                                         : view->detector.z - first->detector.z;
        if (fabs(climb) > fmax(2, 0.05 * geometry->rows) * pixel + geometry->sway)
            return "the scan moves along the axis";
    }
    return NULL;
}

/* How far a ray passes from the axis, and on which side. */
static double distance_of(const struct geometry *geometry, int view, double column)
{
    const struct ray ray = geometry_ray(geometry, view, column, (geometry->rows - 1) / 2.0);
    return ray_axis_distance(ray);
}

double redundancy_slant(const struct view *view)
{
    return vec3_cross(view->source, view->v).z / vec3_cross(view->source, view->u).z;
}

struct tour {
    struct station *stations;
    double widest_step; /* a wider gap lies outside the scan, and counts as only this much */
};

static double gap_after(const struct redundancy *redundancy, const struct tour *tour, int i)
{
    const int count = redundancy->geometry->view_count;
    return fmin(circle_gap(tour->stations, count, i, redundancy->period), tour->widest_step);
}

/* Sorts the views, and finds the arc that they cover. If one gap is far wider than the rest,
 * returns by how many degrees. It lies outside the scan if that is over `bridged`. */
static double find_arc(struct redundancy *redundancy, struct tour *tour, double bridged)
{
    const struct geometry *geometry = redundancy->geometry;
    const double period = redundancy->period;
    for (int i = 0; i < geometry->view_count; i++)
        tour->stations[i] =
            (struct station){circle_wrap(view_angle(&geometry->views[i]), period), i};
    circle_sort(tour->stations, geometry->view_count);
    tour->widest_step = INFINITY;
    double widest = 0, second = 0, resumption = 0;
    for (int i = 0; i < geometry->view_count; i++) {
        const double gap = gap_after(redundancy, tour, i);
        resumption = gap > widest ? tour->stations[i].angle + gap : resumption;
        second = fmax(second, fmin(gap, widest));
        widest = fmax(widest, gap);
    }
    redundancy->arc = period;
    const bool stands_out = second > 1e-3 && widest > 2.5 * second;
    const double excess = stands_out ? widest - second : 0;
    if (excess > bridged) {
        redundancy->start = resumption - second / 2;
        redundancy->arc = period - widest + second;
        tour->widest_step = second;
    }
    return excess;
}

/* Each angle stands for half the gaps beside it, and views at one angle share that. Under a half
 * turn, the spacings are stretched to total 180 degrees, which keeps the mean value. */
static void find_spacings(const struct redundancy *redundancy, const struct tour *tour,
                          double *spacings)
{
    const int count = redundancy->geometry->view_count;
    const double stretch = fmax(1, 180 / redundancy->arc);
    int before = 0;
    while (before + 1 < count && gap_after(redundancy, tour, before) < 1e-3)
        before++;
    double angle = gap_after(redundancy, tour, before) / 2;
    for (int first = before + 1, i = first; i <= before + count; i++) {
        const double gap = gap_after(redundancy, tour, i % count);
        if (gap < 1e-3 && i < before + count) {
            angle += gap;
            continue;
        }
        for (int j = first; j <= i; j++)
            spacings[tour->stations[j % count].view] =
                (angle + gap / 2) * stretch * DEGREE / (i + 1 - first);
        first = i + 1;
        angle = gap / 2;
    }
}

static void find_sides(struct redundancy *redundancy)
{
    const struct geometry *geometry = redundancy->geometry;
    double left = 0, right = 0, slant = 0;
    for (int view = 0; view < geometry->view_count; view++) {
        left += distance_of(geometry, view, -0.5) / geometry->view_count;
        right += distance_of(geometry, view, geometry->columns - 0.5) / geometry->view_count;
        slant += redundancy_slant(&geometry->views[view]) / geometry->view_count;
    }
    redundancy->near = fabs(left) < fabs(right) ? left : right;
    redundancy->far = fabs(left) < fabs(right) ? right : left;
    /* At least half of the overlap is kept, so that a few rows with none do not spoil the rest. */
    const double swing =
        fabs(slant * (right - left)) / geometry->columns * (geometry->rows - 1) / 2;
    redundancy->nearest =
        redundancy->near - copysign(fmin(swing, fabs(redundancy->near) / 2), redundancy->near);
    redundancy->offset = redundancy->arc == 360 &&
                         fabs(left + right) > fabs(left - right) * (0.01 + 1.0 / geometry->columns);
}

bool redundancy_is_far_off(const struct redundancy *redundancy)
{
    return fabs(redundancy->far) > 2 * fabs(redundancy->near);
}

sartre_status redundancy_find(struct redundancy *redundancy, const struct geometry *geometry,
                              double *spacings, struct error *error)
{
    *redundancy = (struct redundancy){.geometry = geometry, .period = 360};
    struct tour tour;
    TRY(ALLOCATE(tour.stations, geometry->view_count, error));
    const double missing = find_arc(redundancy, &tour, OFFSET_GAP);
    find_sides(redundancy);
    /* A slight offset matters less than a gap that opposite rays could fill. */
    redundancy->offset &= missing <= SMALL_GAP || redundancy_is_far_off(redundancy);
    if (!redundancy->offset && geometry->beam == BEAM_PARALLEL) {
        redundancy->period = 180;
        find_arc(redundancy, &tour, PARALLEL_GAP);
    } else if (!redundancy->offset) {
        find_arc(redundancy, &tour, SMALL_GAP);
    }
    if (spacings)
        find_spacings(redundancy, &tour, spacings);
    free(tour.stations);
    return SARTRE_OK;
}

/* A smooth step from 0 at 0 to 1 at 1, level at both ends. */
static double ease(double fraction)
{
    const double sine = sin(M_PI / 2 * fmin(fmax(fraction, 0), 1));
    return sine * sine;
}

/* A ray's weight before it is shared with its conjugate. It fades towards the ends of an arc, or
 * towards the near side of an offset detector. */
static double claim(const struct redundancy *redundancy, double angle, double distance)
{
    const double along = circle_wrap(angle - redundancy->start, 360);
    if (redundancy->arc < 360)
        return ease(fmin(along, redundancy->arc - along) / ARC_FADE);
    const double width = redundancy->far - redundancy->near;
    const double overlap = fmax(-2 * redundancy->nearest / width, 1e-9);
    return redundancy->offset
               ? ease((distance - redundancy->nearest) / width / fmin(overlap, SIDE_FADE))
               : 1;
}

double redundancy_share(const struct redundancy *redundancy, int view, double column)
{
    const struct geometry *geometry = redundancy->geometry;
    if (redundancy->period == 180)
        return 1;
    const double angle = view_angle(&geometry->views[view]);
    const double distance = distance_of(geometry, view, column);
    const double fan = geometry->beam == BEAM_PARALLEL
                           ? 0
                           : asin(distance / radius_of(geometry->views[view].source)) / DEGREE;
    const double own = claim(redundancy, angle, distance);
    return own > 0 ? own / (own + claim(redundancy, angle + 180 - 2 * fan, -distance)) : 0;
}

/* Whether the scan is a full circle with the axis far off centre. */
static bool is_offset_circle(const struct redundancy *redundancy)
{
    return redundancy->offset && redundancy_is_far_off(redundancy) &&
           !orbit_defect(redundancy->geometry);
}

sartre_status widen_for_offset(struct grid *grid, const struct geometry *geometry,
                               struct error *error)
{
    struct redundancy redundancy;
    TRY(redundancy_find(&redundancy, geometry, NULL, error));
    const double factor = 2 * redundancy.far / (redundancy.far - redundancy.near);
    if (is_offset_circle(&redundancy))
        grid->nx = grid->ny = (int)fmin(round(factor * grid->nx), MAX_DIMENSION);
    return SARTRE_OK;
}

/* The fade spans the whole overlap, so that a line's two rays together weigh as much as one. */
sartre_status fade_for_offset(struct geometry *geometry, struct error *error)
{
    struct redundancy redundancy;
    TRY(redundancy_find(&redundancy, geometry, NULL, error));
    const bool near_is_last =
        fabs(distance_of(geometry, 0, 0)) > fabs(distance_of(geometry, 0, geometry->columns - 1));
    const double overlap = fmax(-2 * redundancy.near / (redundancy.far - redundancy.near), 0);
    if (is_offset_circle(&redundancy))
        geometry->fades[near_is_last] = (int)(overlap * geometry->columns);
    return SARTRE_OK;
}
