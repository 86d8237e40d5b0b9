/* Joseph's method, and SART's backprojection that interpolates at each voxel's centre. */
#include "tests/reference/model.h"

static double tent(double distance)
{
    return fmax(0, 1 - fabs(distance));
}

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
        if (weight > 0) {
            equation->voxels[equation->count] = index;
            equation->weights[equation->count++] = weight;
        }
    }
}

void joseph_equation(const struct model *model, struct ray ray, struct equation *equation)
{
    const vec3 heading = ray.direction;
    int major = fabs(heading.x) > 1.0001 * fabs(heading.y) ? 0 : 1;
    if (fabs(heading.z) > 1.0001 * fmax(fabs(heading.x), fabs(heading.y)))
        major = 2;
    if (model->size[major] > MAX_TERMS / 4)
        ck_abort_msg("the grid is too large for MAX_TERMS");
    equation->count = 0;
    for (int plane = 0; plane < model->size[major]; plane++) {
        const double mm = (plane - vec3_at(ray.origin, major)) / vec3_at(heading, major);
        const vec3 point = vec3_step(ray.origin, mm, heading);
        double at[3] = {point.x, point.y, point.z};
        at[major] = plane;
        add_sample(equation, model, at, 1 / fabs(vec3_at(heading, major)));
    }
}

double equation_value(const struct equation *equation, const double *volume)
{
    double sum = 0;
    for (int i = 0; i < equation->count; i++)
        sum += equation->weights[i] * volume[equation->voxels[i]];
    return sum;
}

static void project(const struct model *model, int view_index, double *volume, double *rays)
{
    const struct view view = view_in_voxels(model, view_index);
    for (int64_t pixel = 0; pixel < model->pixels; pixel++) {
        struct equation equation;
        joseph_equation(model, ray_of(model, &view, pixel), &equation);
        rays[pixel] += equation_value(&equation, volume);
    }
}

static void transpose(const struct model *model, int view_index, double *volume, double *rays)
{
    const struct view view = view_in_voxels(model, view_index);
    for (int64_t pixel = 0; pixel < model->pixels; pixel++) {
        struct equation equation;
        joseph_equation(model, ray_of(model, &view, pixel), &equation);
        for (int i = 0; i < equation.count; i++)
            volume[equation.voxels[i]] += equation.weights[i] * rays[pixel];
    }
}

/* Only stacks come here, so the rays' density grows as the magnification, and not as its square. */
static void smear(const struct model *model, int view_index, double *sums, double *weights,
                  double *rays)
{
    const struct geometry *geometry = model->geometry;
    const struct view view = view_in_voxels(model, view_index);
    for (int64_t voxel = 0; voxel < model->voxels; voxel++) {
        const vec3 centre = voxel_centre(model, voxel);
        const double density = magnification_at(model, &view, centre);
        double at[2];
        find_pixel(model, &view, centre, at);
        for (int row = MAX((int)floor(at[1]), 0); row < fmin(at[1] + 1, geometry->rows); row++)
            for (int column = MAX((int)floor(at[0]), 0);
                 column < fmin(at[0] + 1, geometry->columns); column++) {
                const double share = density * tent(at[1] - row) * tent(at[0] - column);
                sums[voxel] += share * rays[row * geometry->columns + column];
                weights[voxel] += share * fade_at(geometry, column);
            }
    }
}

const struct discretisation by_joseph = {project, transpose, smear};
