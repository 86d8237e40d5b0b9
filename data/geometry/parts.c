#include "data/geometry/parts.h"

void geometry_stack_parts(struct geometry *geometry, const struct parts *parts)
{
    double low = INFINITY, high = -INFINITY;
    for (int i = 0; i < parts->count; i++)
        low = fmin(low, parts->list[i].height), high = fmax(high, parts->list[i].height);
    for (int i = 0; parts->count > 0 && i < geometry->view_count; i++) {
        const struct part *part = &parts->list[i / (geometry->view_count / parts->count)];
        struct view *view = &geometry->views[i];
        const double rise = part->height - (low + high) / 2;
        view->detector = vec3_step(view->detector, -part->offset, view->u);
        view->detector.z += rise;
        view->source.z += geometry->beam == BEAM_PARALLEL ? 0 : rise;
    }
}
