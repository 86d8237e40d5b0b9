#include "tests/reference.h"

#include "tests/support.h"

enum { MAX_TERMS = 4 * 256 };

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
    ck_assert_int_le(MAX(MAX(grid->nx, grid->ny), grid->nz), MAX_TERMS / 4);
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

/* One row of the projection matrix. */
struct equation {
    int count;
    int64_t voxels[MAX_TERMS];
    double weights[MAX_TERMS]; /* mm */
};

/* Trilinear, and nothing outside the grid. */
static void add_sample(struct equation *equation, const struct model *model, const double at[3],
                       double length)
{
    for (int corner = 0; corner < 8; corner++) {
        int64_t index = 0;
        double weight = length;
        for (int axis = 2; axis >= 0; axis--) {
            const int i = (int)floor(at[axis]) + (corner >> axis & 1);
            weight *= i >= 0 && i < model->size[axis] ? tent(at[axis] - i) : 0;
            index = index * model->size[axis] + i;
        }
        if (weight > 0 && equation->count < MAX_TERMS) {
            equation->voxels[equation->count] = index;
            equation->weights[equation->count++] = weight;
        }
    }
}

static void joseph(const struct model *model, int view, int row, int column,
                   struct equation *equation)
{
    double point[3], direction[3];
    find_ray(model, view, row, column, point, direction);
    int major = fabs(direction[0]) > 1.0001 * fabs(direction[1]) ? 0 : 1;
    if (fabs(direction[2]) > 1.0001 * fmax(fabs(direction[0]), fabs(direction[1])))
        major = 2;
    equation->count = 0;
    for (int plane = 0; plane < model->size[major]; plane++) {
        const double mm = (plane - point[major]) / direction[major];
        double at[3];
        for (int axis = 0; axis < 3; axis++)
            at[axis] = axis == major ? plane : point[axis] + mm * direction[axis];
        add_sample(equation, model, at, 1 / fabs(direction[major]));
    }
}

static double evaluate(const struct equation *equation, const struct model *model)
{
    double sum = 0;
    for (int i = 0; i < equation->count; i++)
        sum += equation->weights[i] * model->voxels[equation->voxels[i]];
    return sum;
}

static double line_integral(const struct model *model, int view, int row, int column)
{
    struct equation equation;
    joseph(model, view, row, column, &equation);
    return evaluate(&equation, model);
}

static double least_length(const struct model *model)
{
    return (1 + MIN(model->size[0], model->size[1]) / 8.0) * model->step[0];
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
    return fmax(leave - enter, least_length(model));
}

static double fade_at(const struct geometry *geometry, int column)
{
    return fmin(1, fmin((column + 1.0) / (geometry->fades[0] + 1),
                        (geometry->columns - column) / (geometry->fades[1] + 1.0)));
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
            *weight += share * fade_at(geometry, column);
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
                *voxel = fmin(fmax(*voxel, method->limits.low), method->limits.high);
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
            const double difference = *value - line_integral(model, view, row, column);
            const double weight = fade_at(problem->geometry, column);
            residuals[value - measured->values] =
                weight * difference / ray_length(model, view, row, column);
            squares[0] += difference * difference;
            squares[1] += (double)*value * *value;
        }
}

static void kaczmarz(struct model *model, const struct problem *problem,
                     const struct method *method, const int ray[3], double squares[2])
{
    const double value = image_row(problem->projections.context, ray[0], ray[1])[ray[2]];
    if (isnan(value))
        return;
    struct equation equation;
    joseph(model, ray[0], ray[1], ray[2], &equation);
    double norm = 0;
    for (int i = 0; i < equation.count; i++)
        norm += equation.weights[i] * equation.weights[i];
    const double difference = value - evaluate(&equation, model);
    const double step = method->relax * fade_at(problem->geometry, ray[2]) * difference /
                        fmax(norm, least_length(model) * model->step[0] / 4);
    for (int i = 0; i < equation.count; i++) {
        double *voxel = &model->voxels[equation.voxels[i]];
        *voxel = fmin(fmax(*voxel + step * equation.weights[i], method->limits.low),
                      method->limits.high);
    }
    squares[0] += difference * difference;
    squares[1] += value * value;
}

/* One ray at a time, class after class. */
static void apply_rays(struct model *model, const struct problem *problem,
                       const struct method *method, int view, double squares[2])
{
    struct view_matrices matrices;
    OK(matrices_create(&matrices, problem->geometry, &problem->grid, ERROR));
    struct classes classes;
    OK(classes_for(&matrices, &classes, ERROR));
    for (int index = 0; index < classes_count(classes); index++)
        for (int row = index / classes.columns; row < matrices.rows; row += classes.rows)
            for (int column = index % classes.columns; column < matrices.columns;
                 column += classes.columns)
                kaczmarz(model, problem, method, (int[]){view, row, column}, squares);
    matrices_free(&matrices);
}

static struct image image_of(struct model model)
{
    struct image volume;
    OK(image_create(&volume, model.size[0], model.size[1], model.size[2], ERROR));
    for (int64_t i = 0; i < image_count(&volume); i++)
        volume.values[i] = (float)model.voxels[i];
    free(model.voxels);
    return volume;
}

/* rays = A voxels or, backwards, voxels += transpose(A) rays. A has no row where `measured` is NaN.
 * Returns the sum of the rays' squares. */
static double multiply(const struct model *model, const struct image *measured, double *voxels,
                       double *rays, bool backwards)
{
    double squares = 0;
    for (int i = 0; i < image_count(measured); i++) {
        struct equation row = {0};
        if (!isnan(measured->values[i]))
            joseph(model, i / measured->columns / measured->rows,
                   i / measured->columns % measured->rows, i % measured->columns, &row);
        rays[i] = backwards && !isnan(measured->values[i]) ? rays[i] : 0;
        for (int k = 0; k < row.count; k++)
            if (backwards)
                voxels[row.voxels[k]] += row.weights[k] * rays[i];
            else
                rays[i] += row.weights[k] * voxels[row.voxels[k]];
        squares += rays[i] * rays[i];
    }
    return squares;
}

/* Returns the relative residual. */
static double cgls(struct model *model, const struct image *measured, int iterations)
{
    const int64_t n = (int64_t)model->size[0] * model->size[1] * model->size[2],
                  m = image_count(measured);
    double *r, *q, *p, *s, energy = 0, misfit = 0, last = INFINITY;
    OK(ALLOCATE(r, 2 * (m + n), ERROR));
    q = r + m, p = q + m, s = p + n;
    for (int64_t i = 0; i < m; i++)
        r[i] = measured->values[i];
    for (int iteration = 0; iteration <= iterations; iteration++) {
        memset(s, 0, (size_t)n * sizeof *s);
        misfit = multiply(model, measured, s, r, true);
        energy = iteration == 0 ? misfit : energy;
        double gamma = 0;
        for (int64_t i = 0; i < n; i++)
            gamma += s[i] * s[i];
        for (int64_t i = 0; i < n; i++)
            p[i] = s[i] + gamma / last * p[i];
        last = gamma;
        const double alpha =
            iteration < iterations ? gamma / multiply(model, measured, p, q, false) : 0;
        for (int64_t i = 0; i < n; i++)
            model->voxels[i] += alpha * p[i];
        for (int64_t i = 0; i < m; i++)
            r[i] -= alpha * q[i];
    }
    free(r);
    return sqrt(misfit / energy);
}

struct image reference_solve(const struct problem *problem, const struct method *method,
                             double *residual)
{
    struct model model = model_create(problem->geometry, &problem->grid);
    if (method->algorithm == ALGORITHM_CGLS) {
        *residual = cgls(&model, problem->projections.context, method->iterations);
        return image_of(model);
    }
    struct schedule schedule;
    double *residuals;
    OK(schedule_create(&schedule, problem->geometry, method->subsets, ERROR));
    OK(ALLOCATE(residuals, image_count(problem->projections.context), ERROR));
    for (int64_t i = 0; i < (int64_t)model.size[0] * model.size[1] * model.size[2]; i++)
        model.voxels[i] = fmax(method->limits.low, 0);
    for (int iteration = 0; iteration < method->iterations; iteration++) {
        double squares[2] = {0, 0};
        for (int subset = 0; subset < method->subsets; subset++) {
            const struct span steps = schedule.subsets[subset];
            if (method->algorithm == ALGORITHM_ART) {
                apply_rays(&model, problem, method, schedule.views[steps.first], squares);
                continue;
            }
            FOR_SPAN (step, steps)
                find_residuals(&model, problem, schedule.views[step], residuals, squares);
            correct(&model, method, schedule.views + steps.first, span_count(steps), residuals);
        }
        *residual = sqrt(squares[0] / squares[1]);
    }
    free(residuals);
    schedule_free(&schedule);
    return image_of(model);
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
                    (float)line_integral(&model, view, row, column);
    free(model.voxels);
    return projections;
}
