#include "data/prep/redundancy.h"

#include <stdlib.h>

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
        if (fabs(climb) > fmax(2, 0.05 * geometry->rows) * pixel)
            return "the scan moves along the axis";
    }
    return NULL;
}

static double angle_of(const struct view *view)
{
    return atan2(view->source.x, -view->source.y) / DEGREE;
}

/* From 0 up to the period. */
static double wrap(double angle, double period)
{
    return angle - period * floor(angle / period);
}

/* How far a ray passes from the axis, and on which side. */
static double distance_of(const struct geometry *geometry, int view, double column)
{
    const struct ray ray = geometry_ray(geometry, view, column, (geometry->rows - 1) / 2.0);
    return vec3_cross(ray.origin, ray.direction).z / radius_of(ray.direction);
}

struct stop {
    double angle, gap; /* the latter: to the next */
    int view;
};

static int by_angle(const void *left, const void *right)
{
    const struct stop *a = left, *b = right;
    return a->angle != b->angle ? (a->angle > b->angle) - (a->angle < b->angle) : a->view - b->view;
}

/* Sorts the views round the circle. A gap far wider than the rest lies outside the scan. */
static void find_arc(struct redundancy *redundancy, struct stop *stops)
{
    const int count = redundancy->geometry->view_count;
    const double period = redundancy->period;
    for (int i = 0; i < count; i++)
        stops[i] = (struct stop){wrap(angle_of(&redundancy->geometry->views[i]), period), 0, i};
    qsort(stops, (size_t)count, sizeof *stops, by_angle);
    struct stop *widest = stops;
    double second = 0;
    for (int i = 0; i < count; i++) {
        stops[i].gap =
            (i + 1 < count ? stops[i + 1].angle : stops->angle + period) - stops[i].angle;
        widest = stops[i].gap > widest->gap ? &stops[i] : widest;
    }
    for (int i = 0; i < count; i++)
        second = &stops[i] == widest ? second : fmax(second, stops[i].gap);
    redundancy->arc = period;
    if (second > 1e-3 && widest->gap > fmax(2.5 * second, 5)) {
        redundancy->start = widest->angle + widest->gap - second / 2;
        redundancy->arc = period - widest->gap + second;
        widest->gap = second;
    }
}

/* Each angle stands for half the gaps beside it, and views at one angle share that. */
static void find_spacings(struct redundancy *redundancy, const struct stop *stops)
{
    const int count = redundancy->geometry->view_count;
    int before = 0;
    while (before + 1 < count && stops[before].gap < 1e-3)
        before++;
    double angle = stops[before].gap / 2;
    for (int first = before + 1, i = first; i <= before + count; i++) {
        const double gap = stops[i % count].gap;
        if (gap < 1e-3 && i < before + count) {
            angle += gap;
            continue;
        }
        for (int j = first; j <= i; j++)
            redundancy->spacings[stops[j % count].view] =
                (angle + gap / 2) * DEGREE / (i + 1 - first);
        first = i + 1;
        angle = gap / 2;
    }
}

static void find_sides(struct redundancy *redundancy)
{
    const struct geometry *geometry = redundancy->geometry;
    double left = 0, right = 0;
    for (int view = 0; view < geometry->view_count; view++) {
        left += distance_of(geometry, view, -0.5) / geometry->view_count;
        right += distance_of(geometry, view, geometry->columns - 0.5) / geometry->view_count;
    }
    redundancy->near = fabs(left) < fabs(right) ? left : right;
    redundancy->far = fabs(left) < fabs(right) ? right : left;
    redundancy->offset = redundancy->arc > 270 &&
                         fabs(left + right) > fabs(left - right) * (0.01 + 1.0 / geometry->columns);
}

sartre_status redundancy_create(struct redundancy *redundancy, const struct geometry *geometry,
                                struct error *error)
{
    *redundancy = (struct redundancy){.geometry = geometry, .period = 360};
    TRY(ALLOCATE(redundancy->spacings, geometry->view_count, error));
    struct stop *stops;
    TRY(ALLOCATE(stops, geometry->view_count, error));
    find_arc(redundancy, stops);
    find_sides(redundancy);
    if (geometry->beam == BEAM_PARALLEL && !redundancy->offset) {
        redundancy->period = 180;
        find_arc(redundancy, stops);
    }
    find_spacings(redundancy, stops);
    free(stops);
    return SARTRE_OK;
}

void redundancy_free(struct redundancy *redundancy)
{
    free(redundancy->spacings);
    redundancy->spacings = NULL;
}

/* From 0 at 0 to 1 at 1, level at both ends. */
static double ease(double fraction)
{
    const double sine = sin(M_PI / 2 * fmin(fmax(fraction, 0), 1));
    return sine * sine;
}

/* A ray's claim on its line fades towards the ends of an arc, and towards the near side of an
 * offset detector. */
static double claim(const struct redundancy *redundancy, double angle, double distance)
{
    const double along = wrap(angle - redundancy->start, 360);
    const double in_arc =
        redundancy->arc < 360 ? ease(fmin(along, redundancy->arc - along) / 30) : 1;
    if (!redundancy->offset)
        return in_arc;
    const double width = redundancy->far - redundancy->near;
    const double overlap = fmax(-2 * redundancy->near / width, 1e-9);
    return in_arc * ease((distance - redundancy->near) / width / fmin(overlap, 0.2));
}

double redundancy_share(const struct redundancy *redundancy, int view, double column)
{
    const struct geometry *geometry = redundancy->geometry;
    if (redundancy->period == 180)
        return 1;
    const double angle = angle_of(&geometry->views[view]);
    const double distance = distance_of(geometry, view, column);
    const double fan = geometry->beam == BEAM_PARALLEL
                           ? 0
                           : asin(distance / radius_of(geometry->views[view].source)) / DEGREE;
    const double own = claim(redundancy, angle, distance);
    return own > 0 ? own / (own + claim(redundancy, angle + 180 - 2 * fan, -distance)) : 0;
}
