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
