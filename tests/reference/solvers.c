/* The oracle's entry points: whole scans, SART, ART and CGLS, over either discretisation. */
#include "data/prep/view_weights.h"
#include "tests/reference.h"
#include "tests/reference/model.h"

static double *doubles_of(const struct image *image)
{
    double *values = zeros(image_count(image));
    for (int64_t i = 0; i < image_count(image); i++)
        values[i] = image->values[i];
    return values;
}

struct image image_of(double *values, int columns, int rows, int pages)
{
    struct image image;
    OK(image_create(&image, columns, rows, pages, ERROR));
    for (int64_t i = 0; i < image_count(&image); i++)
        image.values[i] = (float)values[i];
    free(values);
    return image;
}

static void project_all(const struct model *model, double *volume, double *rays)
{
    memset(rays, 0, (size_t)(model->pixels * model->geometry->view_count) * sizeof *rays);
    for (int view = 0; view < model->geometry->view_count; view++)
        model->discretisation->project(model, view, volume, rays + view * model->pixels);
}

static void transpose_all(const struct model *model, double *volume, double *rays)
{
    memset(volume, 0, (size_t)model->voxels * sizeof *volume);
    for (int view = 0; view < model->geometry->view_count; view++)
        model->discretisation->transpose(model, view, volume, rays + view * model->pixels);
}

static struct image project_image(const struct model *model, const struct image *volume)
{
    const struct geometry *geometry = model->geometry;
    double *voxels = doubles_of(volume), *rays = zeros(model->pixels * geometry->view_count);
    project_all(model, voxels, rays);
    free(voxels);
    return image_of(rays, geometry->columns, geometry->rows, geometry->view_count);
}

struct image reference_project(const struct geometry *geometry, const struct grid *grid,
                               const struct image *volume)
{
    const struct model model = model_of(geometry, grid);
    return project_image(&model, volume);
}

struct image reference_project_rays(const struct geometry *geometry, const struct grid *grid,
                                    const struct image *volume)
{
    struct model model = model_of(geometry, grid);
    model.discretisation = &by_joseph;
    return project_image(&model, volume);
}

struct image reference_transpose(const struct geometry *geometry, const struct grid *grid,
                                 const struct image *projections)
{
    const struct model model = model_of(geometry, grid);
    double *voxels = zeros(model.voxels), *rays = doubles_of(projections);
    transpose_all(&model, voxels, rays);
    free(rays);
    return image_of(voxels, grid->nx, grid->ny, grid->nz);
}

/* ---- SART and ART ---- */

struct sweep {
    const struct model *model;
    const struct problem *problem;
    const struct method *method;
    double *volume;
    double relax;
    double misfit, energy; /* the sums of the squared differences and measured values so far */
};

static double measured_at(const struct sweep *sweep, int view, int64_t pixel)
{
    return image_row(sweep->problem->projections.context, view, 0)[pixel];
}

/* Counts a ray's difference, and returns it faded. */
static double take_difference(struct sweep *sweep, int view, int64_t pixel, double projected)
{
    const struct geometry *geometry = sweep->model->geometry;
    const double value = measured_at(sweep, view, pixel);
    if (isnan(value))
        return 0;
    sweep->misfit += (value - projected) * (value - projected);
    sweep->energy += value * value;
    return fade_at(geometry, (int)(pixel % geometry->columns)) * (value - projected);
}

static void update(const struct sweep *sweep, int64_t voxel, double change)
{
    const struct method *method = sweep->method;
    sweep->volume[voxel] =
        fmin(fmax(sweep->volume[voxel] + sweep->relax * change, method->limits.low),
             method->limits.high);
}

static double least_length(const struct model *model)
{
    return (1 + MIN(model->size[0], model->size[1]) / 8.0) * model->step[0];
}

static double ray_length(const struct model *model, struct ray ray)
{
    double enter = -INFINITY, leave = INFINITY;
    for (int axis = 0; axis < 3; axis++) {
        const double point = vec3_at(ray.origin, axis), heading = vec3_at(ray.direction, axis);
        const double a = (-1 - point) / heading, b = (model->size[axis] - point) / heading;
        enter = fmax(enter, fmin(a, b));
        leave = fmin(leave, fmax(a, b));
    }
    return fmax(leave - enter, least_length(model));
}

static void apply_subset(struct sweep *sweep, const struct schedule *schedule, struct span steps)
{
    const struct model *model = sweep->model;
    double *sums = zeros(model->voxels), *weights = zeros(model->voxels);
    FOR_SPAN (step, steps) {
        const int index = schedule->views[step];
        const struct view view = view_in_voxels(model, index);
        double *rays = zeros(model->pixels), *densities = zeros(model->voxels);
        model->discretisation->project(model, index, sweep->volume, rays);
        for (int64_t pixel = 0; pixel < model->pixels; pixel++)
            rays[pixel] = schedule->weights[step] *
                          take_difference(sweep, index, pixel, rays[pixel]) /
                          ray_length(model, ray_of(model, &view, pixel));
        model->discretisation->smear(model, index, sums, densities, rays);
        for (int64_t voxel = 0; voxel < model->voxels; voxel++)
            weights[voxel] += schedule->weights[step] * densities[voxel];
        free(rays);
        free(densities);
    }
    for (int64_t voxel = 0; voxel < model->voxels; voxel++)
        update(sweep, voxel, sums[voxel] / fmax(weights[voxel], 0.125));
    free(sums);
    free(weights);
}

static void kaczmarz(struct sweep *sweep, int view_index, int64_t pixel)
{
    if (isnan(measured_at(sweep, view_index, pixel)))
        return;
    const struct model *model = sweep->model;
    const struct view view = view_in_voxels(model, view_index);
    struct equation equation;
    joseph_equation(model, ray_of(model, &view, pixel), &equation);
    double norm = 0;
    for (int i = 0; i < equation.count; i++)
        norm += equation.weights[i] * equation.weights[i];
    const double step =
        take_difference(sweep, view_index, pixel, equation_value(&equation, sweep->volume)) /
        fmax(norm, least_length(model) * model->step[0] / 4);
    for (int i = 0; i < equation.count; i++)
        update(sweep, equation.voxels[i], step * equation.weights[i]);
}

/* One ray at a time, class after class. */
static void apply_rays(struct sweep *sweep, int view)
{
    struct view_matrices matrices;
    OK(matrices_create(&matrices, sweep->problem->geometry, &sweep->problem->grid, ERROR));
    struct classes classes;
    OK(classes_for(&matrices, &classes, ERROR));
    for (int index = 0; index < classes_count(classes); index++)
        for (int row = index / classes.columns; row < matrices.rows; row += classes.rows)
            for (int column = index % classes.columns; column < matrices.columns;
                 column += classes.columns)
                kaczmarz(sweep, view, (int64_t)row * matrices.columns + column);
    matrices_free(&matrices);
}

/* Returns the last iteration's relative residual. */
static double iterate(struct sweep sweep)
{
    const struct method *method = sweep.method;
    struct model model = *sweep.model;
    sweep.model = &model;
    struct view_matrices matrices;
    OK(matrices_create(&matrices, sweep.problem->geometry, &sweep.problem->grid, ERROR));
    const struct overshoots overshoots = facing_overshoots(&matrices);
    matrices_free(&matrices);
    struct schedule schedule;
    OK(schedule_create(&schedule, sweep.model->geometry, method->subsets, ERROR));
    if (method->algorithm == ALGORITHM_OS_SART)
        OK(weigh_by_angle(&schedule, model.geometry, ERROR));
    for (int64_t i = 0; i < sweep.model->voxels; i++)
        sweep.volume[i] = fmax(method->limits.low, 0);
    for (int iteration = 0; iteration < method->iterations; iteration++) {
        sweep.misfit = sweep.energy = 0;
        for (int subset = 0; subset < method->subsets; subset++) {
            const struct span steps = schedule.subsets[subset];
            const double tapered = method->taper * method->subsets;
            sweep.relax = method->relax * fmin((method->subsets - subset) / tapered, 1);
            model.correcting = facing_correction(overshoots, span_count(steps), sweep.relax);
            if (method->algorithm == ALGORITHM_ART)
                apply_rays(&sweep, schedule.views[steps.first]);
            else
                apply_subset(&sweep, &schedule, steps);
        }
    }
    schedule_free(&schedule);
    return sqrt(sweep.misfit / sweep.energy);
}

/* ---- CGLS ---- */

/* Clears the rays that were not measured, and returns the sum of the others' squares. */
static double keep_measured(const struct image *measured, double *rays)
{
    double squares = 0;
    for (int64_t i = 0; i < image_count(measured); i++) {
        rays[i] = isnan(measured->values[i]) ? 0 : rays[i];
        squares += rays[i] * rays[i];
    }
    return squares;
}

/* Returns the relative residual. */
static double cgls(const struct model *model, const struct image *measured, int iterations,
                   double *x)
{
    const int64_t n = model->voxels, m = image_count(measured);
    double *r = doubles_of(measured), *q = zeros(m), *p = zeros(n), *s = zeros(n), last = INFINITY;
    const double energy = keep_measured(measured, r);
    for (int iteration = 0; iteration < iterations; iteration++) {
        transpose_all(model, s, r);
        double gamma = 0;
        for (int64_t i = 0; i < n; i++)
            gamma += s[i] * s[i];
        for (int64_t i = 0; i < n; i++)
            p[i] = s[i] + gamma / last * p[i];
        last = gamma;
        project_all(model, p, q);
        const double alpha = gamma / keep_measured(measured, q);
        for (int64_t i = 0; i < n; i++)
            x[i] += alpha * p[i];
        for (int64_t i = 0; i < m; i++)
            r[i] -= alpha * q[i];
    }
    const double misfit = keep_measured(measured, r);
    free(r);
    free(q);
    free(p);
    free(s);
    return sqrt(misfit / energy);
}

struct image reference_solve(const struct problem *problem, const struct method *method,
                             double *residual)
{
    const struct model model = model_of(problem->geometry, &problem->grid);
    double *volume = zeros(model.voxels);
    *residual = method->algorithm == ALGORITHM_CGLS
                    ? cgls(&model, problem->projections.context, method->iterations, volume)
                    : iterate((struct sweep){&model, problem, method, .volume = volume});
    return image_of(volume, model.size[0], model.size[1], model.size[2]);
}
