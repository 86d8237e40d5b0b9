/* Where the rays run. */
#include "tests/reference/model.h"

double *zeros(int64_t count)
{
    double *values;
    OK(ALLOCATE(values, count, ERROR));
    return values;
}

static vec3 grid_centre(const struct model *model)
{
    return (vec3){(model->size[0] - 1) / 2.0, (model->size[1] - 1) / 2.0,
                  (model->size[2] - 1) / 2.0};
}

static vec3 in_voxels(const struct model *model, vec3 way)
{
    return (vec3){way.x / model->step[0], way.y / model->step[1], way.z / model->step[2]};
}

double millimetres(const struct model *model, vec3 way)
{
    return vec3_length(
        (vec3){way.x * model->step[0], way.y * model->step[1], way.z * model->step[2]});
}

vec3 voxel_centre(const struct model *model, int64_t index)
{
    const int64_t line = index / model->size[0], slice = line / model->size[1];
    return (vec3){(double)(index % model->size[0]), (double)(line % model->size[1]), (double)slice};
}

struct view view_in_voxels(const struct model *model, int view)
{
    const struct geometry *geometry = model->geometry;
    const struct view *given = &geometry->views[view];
    const vec3 corner =
        vec3_step(vec3_step(given->detector, (1 - geometry->columns) / 2.0, given->u),
                  (1 - geometry->rows) / 2.0, given->v);
    return (struct view){vec3_step(in_voxels(model, given->source), geometry->beam != BEAM_PARALLEL,
                                   grid_centre(model)),
                         vec3_step(in_voxels(model, corner), 1, grid_centre(model)),
                         in_voxels(model, given->u), in_voxels(model, given->v)};
}

vec3 heading_at(const struct model *model, const struct view *view, vec3 point)
{
    const enum beam beam = model->geometry->beam;
    vec3 heading = beam == BEAM_PARALLEL ? view->source : vec3_sub(point, view->source);
    if (beam == BEAM_FAN)
        heading.z = 0;
    return heading;
}

/* By Cramer's rule. */
void find_pixel(const struct model *model, const struct view *view, vec3 point, double pixel[2])
{
    const vec3 heading = heading_at(model, view, point), offset = vec3_sub(point, view->detector);
    const double whole = volume_of(view->u, view->v, heading);
    pixel[0] = volume_of(offset, view->v, heading) / whole;
    pixel[1] = volume_of(view->u, offset, heading) / whole;
}

double magnification_at(const struct model *model, const struct view *view, vec3 point)
{
    return volume_of(view->u, view->v, heading_at(model, view, grid_centre(model))) /
           volume_of(view->u, view->v, heading_at(model, view, point));
}

struct ray ray_of(const struct model *model, const struct view *view, int64_t pixel)
{
    const int64_t row = pixel / model->geometry->columns, column = pixel % model->geometry->columns;
    const vec3 point =
        vec3_step(vec3_step(view->detector, (double)column, view->u), (double)row, view->v);
    const vec3 heading = heading_at(model, view, point);
    return (struct ray){point, vec3_scale(1 / millimetres(model, heading), heading)};
}

double fade_at(const struct geometry *geometry, int column)
{
    return fmin(1, fmin((column + 1.0) / (geometry->fades[0] + 1),
                        (geometry->columns - column) / (geometry->fades[1] + 1.0)));
}

/* The heights of a single row and a single slice do not matter. */
static bool is_stack(const struct model *model)
{
    const bool is_flat = model->geometry->rows == 1 && model->size[2] == 1;
    double shift = NAN;
    for (int i = 0; i < 8 * model->geometry->view_count; i++) {
        const struct view view = view_in_voxels(model, i / 8);
        const vec3 corner = {i & 1 ? model->size[0] : -1, i & 2 ? model->size[1] : -1,
                             is_flat ? 0
                             : i & 4 ? model->size[2]
                                     : -1};
        double pixel[2];
        find_pixel(model, &view, corner, pixel);
        shift = i == 0 ? round(pixel[1] - corner.z) : shift;
        if (fabs(pixel[1] - corner.z - shift) > 1e-4)
            return false;
    }
    return model->geometry->beam != BEAM_CONE;
}

struct model model_of(const struct geometry *geometry, const struct grid *grid)
{
    struct model model = {.geometry = geometry,
                          .size = {grid->nx, grid->ny, grid->nz},
                          .step = {grid->voxel, -grid->voxel, grid->spacing},
                          .voxels = (int64_t)grid->nx * grid->ny * grid->nz,
                          .pixels = (int64_t)geometry->columns * geometry->rows};
    model.discretisation = is_stack(&model) ? &by_joseph : &by_screens;
    return model;
}
