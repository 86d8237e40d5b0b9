#include "data/prep/coverage.h"

#include "data/geometry/circle.h"
#include "data/prep/redundancy.h"

#include <stdlib.h>

#define SLIGHT 5.0 /* a lack of fewer degrees than this is not reported */

struct tour {
    const struct geometry *geometry;
    struct station *stations; /* room for two a view */
    double step;              /* the usual angle from view to view */
};

/* The 80th percentile of the gaps between distinct angles. */
static double usual_step(const struct geometry *geometry, struct station *stations)
{
    const int count = geometry->view_count;
    struct station *gaps = stations + count;
    int distinct = 0;
    for (int i = 0; i < count; i++)
        stations[i] = (struct station){circle_wrap(view_angle(&geometry->views[i]), 360), i};
    circle_sort(stations, count);
    for (int i = 0; i < count; i++)
        if (circle_gap(stations, count, i, 360) > SAME_ANGLE)
            gaps[distinct++] = (struct station){circle_gap(stations, count, i, 360), i};
    circle_sort(gaps, distinct);
    return distinct > 0 ? gaps[(distinct - 1) * 4 / 5].angle : 360;
}

/* The degrees of direction that lack a line at this signed distance from the axis. With
 * `both_sides`, the opposite side of the detector reaches far enough to measure such lines too. */
static double missing_at(const struct tour *tour, double distance, bool both_sides)
{
    const struct geometry *geometry = tour->geometry;
    int count = 0;
    for (const struct view *view = geometry->views; view < geometry->views + geometry->view_count;
         view++) {
        const double sine = distance / hypot(view->source.x, view->source.y);
        const double fan = geometry->beam == BEAM_PARALLEL ? 0 : asin(sine) / DEGREE;
        tour->stations[count++].angle = circle_wrap(view_angle(view) - fan, 360);
        if (both_sides)
            tour->stations[count++].angle = circle_wrap(view_angle(view) + fan + 180, 360);
    }
    circle_sort(tour->stations, count);
    /* Angles at random leave gaps of several usual steps. */
    const double widest = fmax(fmin(5 * tour->step, 2.5 * tour->step + SLIGHT), SLIGHT);
    double missing = 0;
    for (int i = 0; i < count; i++) {
        const double gap = circle_gap(tour->stations, count, i, 360);
        missing += gap > widest ? gap - tour->step : 0;
    }
    return missing / 2 > SLIGHT ? missing / 2 : 0;
}

sartre_status coverage_of(const struct geometry *geometry, const struct grid *grid,
                          struct coverage *coverage, struct error *error)
{
    *coverage = (struct coverage){0, 0, 0};
    if (orbit_defect(geometry))
        return SARTRE_OK;
    struct redundancy sides;
    TRY(redundancy_find(&sides, geometry, NULL, error));
    struct tour tour = {.geometry = geometry};
    TRY(ALLOCATE(tour.stations, 2 * (int64_t)geometry->view_count, error));
    tour.step = usual_step(geometry, tour.stations);
    const double radius =
        MAX(grid->nx, grid->ny) * grid->voxel / 2 + hypot(geometry->middle[0], geometry->middle[1]);
    coverage->near = fabs(sides.near);
    coverage->missing =
        fmax(missing_at(&tour, 0, true), missing_at(&tour, fmin(coverage->near, radius), true));
    if (redundancy_is_far_off(&sides) && coverage->near < radius)
        coverage->missing_far = missing_at(&tour, sides.far, false);
    free(tour.stations);
    return SARTRE_OK;
}
