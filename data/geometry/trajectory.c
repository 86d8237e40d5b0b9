#include "data/geometry/trajectory.h"

void geometry_shift_views(struct geometry *geometry, const double *shifts)
{
    double low = 0, high = 0;
    for (int i = 0; shifts && i < geometry->view_count; i++, shifts += SHIFT_NUMBERS) {
        struct view *view = &geometry->views[i];
        const vec3 shift = vec3_step(vec3_scale(shifts[0], view->u), shifts[1], view->v);
        view->detector = vec3_sub(view->detector, shift);
        low = fmin(low, shift.z * view_reduction(view, geometry->beam));
        high = fmax(high, shift.z * view_reduction(view, geometry->beam));
    }
    geometry->sway = high - low;
}

/* Turns a vector about an axis of unit length. */
static vec3 turned(vec3 a, vec3 axis, double degrees)
{
    const vec3 along = vec3_scale(vec3_dot(a, axis), axis);
    return vec3_step(vec3_step(along, cos(degrees * DEGREE), vec3_sub(a, along)),
                     sin(degrees * DEGREE), vec3_cross(axis, a));
}

/* The source and the detector turn together, about the point where the central ray meets the axis.
 * Then they move along the axis until the pixel that saw the origin sees it again. */
static void lean(struct view *view, enum beam beam, double degrees)
{
    const double angle = view_angle(view) * DEGREE;
    const vec3 hinge = {cos(angle), sin(angle), 0};
    const vec3 pivot = {0, 0, beam == BEAM_CONE ? view->source.z : 0};
    const vec3 source = turned(vec3_sub(view->source, pivot), hinge, degrees);
    const vec3 origin = turned(vec3_scale(-1, pivot), hinge, degrees);
    const vec3 seen = ray_nearest_axis((struct ray){origin, vec3_sub(origin, source)});
    *view = (struct view){vec3_sub(source, seen),
                          vec3_sub(turned(vec3_sub(view->detector, pivot), hinge, degrees), seen),
                          turned(view->u, hinge, degrees), turned(view->v, hinge, degrees)};
}

/* A stage may count its angles modulo a turn. They are then taken to go on in short steps. */
static void wind(struct geometry *geometry, double pitch, const double *angles)
{
    double low = INFINITY, high = -INFINITY;
    for (int i = 0; i < geometry->view_count; i++)
        low = fmin(low, angles[i]), high = fmax(high, angles[i]);
    const double period = high - low <= 360 ? 360 : INFINITY;
    double angle = low = high = 0;
    for (int i = 0; i < geometry->view_count; i++) {
        struct view *view = &geometry->views[i];
        angle += remainder(angles[i] - angles[MAX(i - 1, 0)], period);
        low = fmin(low, angle), high = fmax(high, angle);
        view->detector.z += pitch * angle / 360;
        view->source.z += geometry->beam == BEAM_PARALLEL ? 0 : pitch * angle / 360;
    }
    geometry_lower(geometry, pitch * (low + high) / 720);
}

void geometry_follow(struct geometry *geometry, struct trajectory trajectory, const double *angles)
{
    for (int i = 0; trajectory.laminography != 0 && i < geometry->view_count; i++)
        lean(&geometry->views[i], geometry->beam, trajectory.laminography);
    if (trajectory.pitch != 0)
        wind(geometry, trajectory.pitch, angles);
}
