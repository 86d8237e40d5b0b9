#include "tests/reference.h"

#include "tests/support.h"

struct model {
    const struct geometry *geometry;
    int size[3];
    double step[3]; /* mm from voxel to voxel; y runs against the rows */
    double *voxels;
};

static struct model model_create(const struct geometry *geometry, const struct grid *grid)
{
    struct model model = {
        geometry, {grid->nx, grid->ny, grid->nz}, {grid->voxel, -grid->voxel, grid->spacing}, NULL};
    OK(ALLOCATE(model.voxels, (int64_t)grid->nx * grid->ny * grid->nz, ERROR));
    return model;
}

static double tent(double distance)
{
    return fmax(0, 1 - fabs(distance));
}

/* A pixel's ray in voxel indices, with a direction that covers 1 mm. */
static void find_ray(const struct model *model, int view_index, int row, int column,
                     double point[3], double direction[3])
{
    const struct geometry *geometry = model->geometry;
    const struct view *view = &geometry->views[view_index];
    vec3 pixel = vec3_step(view->detector, column - (geometry->columns - 1) / 2.0, view->u);
    pixel = vec3_step(pixel, row - (geometry->rows - 1) / 2.0, view->v);
    vec3 along = geometry->beam == BEAM_PARALLEL ? view->source : vec3_sub(pixel, view->source);
    if (geometry->beam == BEAM_FAN)
        along.z = 0;
    const double place[3] = {pixel.x, pixel.y, pixel.z}, heading[3] = {along.x, along.y, along.z};
    for (int axis = 0; axis < 3; axis++) {
        point[axis] = place[axis] / model->step[axis] + (model->size[axis] - 1) / 2.0;
        direction[axis] = heading[axis] / vec3_length(along) / model->step[axis];
    }
}

/* Trilinear, and 0 outside the grid. */
static double interpolate(const struct model *model, const double at[3])
{
    double sum = 0;
    for (int corner = 0; corner < 8; corner++) {
        int64_t index = 0;
        double weight = 1;
        for (int axis = 2; axis >= 0; axis--) {
            const int i = (int)floor(at[axis]) + (corner >> axis & 1);
            weight *= i >= 0 && i < model->size[axis] ? tent(at[axis] - i) : 0;
            index = index * model->size[axis] + i;
        }
        sum += weight > 0 ? weight * model->voxels[index] : 0;
    }
    return sum;
}

static double joseph(const struct model *model, int view, int row, int column)
{
    double point[3], direction[3], sum = 0;
    find_ray(model, view, row, column, point, direction);
    int major = fabs(direction[0]) > 1.0001 * fabs(direction[1]) ? 0 : 1;
    if (fabs(direction[2]) > 1.0001 * fmax(fabs(direction[0]), fabs(direction[1])))
        major = 2;
    for (int plane = 0; plane < model->size[major]; plane++) {
        const double mm = (plane - point[major]) / direction[major];
        double at[3];
        for (int axis = 0; axis < 3; axis++)
            at[axis] = axis == major ? plane : point[axis] + mm * direction[axis];
        sum += interpolate(model, at);
    }
    return sum / fabs(direction[major]);
}

static double ray_length(const struct model *model, int view, int row, int column)
{
    double point[3], direction[3], enter = -INFINITY, leave = INFINITY;
    find_ray(model, view, row, column, point, direction);
    for (int axis = 0; axis < 3; axis++) {
        const double a = (-1 - point[axis]) / direction[axis];
        const double b = (model->size[axis] - point[axis]) / direction[axis];
        enter = fmax(enter, fmin(a, b));
        leave = fmin(leave, fmax(a, b));
    }
    return fmax(leave - enter, (1 + MIN(model->size[0], model->size[1]) / 8.0) * model->step[0]);
}

static double volume_of(vec3 a, vec3 b, vec3 c)
{
    return vec3_dot(a, vec3_cross(b, c));
}

/* Adds one view's residuals at a point, and their weight. Cramer's rule finds the pixel. */
static void gather(const struct geometry *geometry, int view_index, const double *residuals,
                   vec3 point, double *sum, double *weight)
{
    const struct view *view = &geometry->views[view_index];
    const enum beam beam = geometry->beam;
    vec3 along = beam == BEAM_PARALLEL ? view->source : vec3_sub(point, view->source);
    if (beam == BEAM_FAN)
        along.z = 0;
    const vec3 offset = vec3_sub(point, view->detector);
    const double whole = volume_of(view->u, view->v, along);
    const double u = volume_of(offset, view->v, along) / whole + (geometry->columns - 1) / 2.0;
    const double v = volume_of(view->u, offset, along) / whole + (geometry->rows - 1) / 2.0;
    const double nearness = fabs(volume_of(view->u, view->v, view->source) / whole);
    const double density = beam == BEAM_CONE ? nearness * nearness : nearness;
    for (int row = MAX((int)floor(v), 0); row < fmin(v + 1, geometry->rows); row++)
        for (int column = MAX((int)floor(u), 0); column < fmin(u + 1, geometry->columns);
             column++) {
            const double share = density * tent(v - row) * tent(u - column);
            *sum +=
                share * residuals[((int64_t)view_index * geometry->rows + row) * geometry->columns +
                                  column];
            *weight += share;
        }
}

static void correct(struct model *model, const struct method *method, const int *views, int count,
                    const double *residuals)
{
    double *voxel = model->voxels;
    for (int z = 0; z < model->size[2]; z++)
        for (int y = 0; y < model->size[1]; y++)
            for (int x = 0; x < model->size[0]; x++, voxel++) {
                const vec3 point = {(x - (model->size[0] - 1) / 2.0) * model->step[0],
                                    (y - (model->size[1] - 1) / 2.0) * model->step[1],
                                    (z - (model->size[2] - 1) / 2.0) * model->step[2]};
                double sum = 0, weight = 0;
                for (int i = 0; i < count; i++)
                    gather(model->geometry, views[i], residuals, point, &sum, &weight);
                *voxel += method->relax * sum / fmax(weight, 0.125);
                *voxel = fmin(fmax(*voxel, method->low), method->high);
            }
}

/* Adds the squares of the differences and of the measured values to `squares`. */
static void find_residuals(const struct model *model, const struct problem *problem, int view,
                           double *residuals, double squares[2])
{
    const struct image *measured = problem->projections.context;
    for (int row = 0; row < measured->rows; row++)
        for (int column = 0; column < measured->columns; column++) {
            const float *value = image_row(measured, view, row) + column;
            if (isnan(*value))
                continue;
            const double difference = *value - joseph(model, view, row, column);
            const double weight = problem->column_weights ? problem->column_weights[column] : 1;
            residuals[value - measured->values] =
                weight * difference / ray_length(model, view, row, column);
            squares[0] += difference * difference;
            squares[1] += (double)*value * *value;
        }
}

struct image reference_solve(const struct problem *problem, const struct method *method,
                             double *residual)
{
    struct model model = model_create(problem->geometry, &problem->grid);
    struct schedule schedule;
    double *residuals;
    OK(schedule_create(&schedule, problem->geometry, method->subsets, ERROR));
    OK(ALLOCATE(residuals, image_count(problem->projections.context), ERROR));
    for (int iteration = 0; iteration < method->iterations; iteration++) {
        double squares[2] = {0, 0};
        for (int subset = 0; subset < method->subsets; subset++) {
            const struct span steps = schedule.subsets[subset];
            FOR_SPAN (step, steps)
                find_residuals(&model, problem, schedule.views[step], residuals, squares);
            correct(&model, method, schedule.views + steps.first, span_count(steps), residuals);
        }
        *residual = sqrt(squares[0] / squares[1]);
    }
    struct image volume;
    OK(image_create(&volume, model.size[0], model.size[1], model.size[2], ERROR));
    for (int64_t i = 0; i < image_count(&volume); i++)
        volume.values[i] = (float)model.voxels[i];
    free(residuals);
    free(model.voxels);
    schedule_free(&schedule);
    return volume;
}

struct image reference_project(const struct geometry *geometry, const struct grid *grid,
                               const struct image *volume)
{
    struct model model = model_create(geometry, grid);
    for (int64_t i = 0; i < image_count(volume); i++)
        model.voxels[i] = volume->values[i];
    struct image projections;
    OK(image_create(&projections, geometry->columns, geometry->rows, geometry->view_count, ERROR));
    for (int view = 0; view < geometry->view_count; view++)
        for (int row = 0; row < geometry->rows; row++)
            for (int column = 0; column < geometry->columns; column++)
                image_row(&projections, view, row)[column] =
                    (float)joseph(&model, view, row, column);
    free(model.voxels);
    return projections;
}
