/* Penalised weighted least squares by Condat and Vu's primal-dual method, on the normal equations
 * as a dense matrix. It shares no step with FISTA: it has no subsets, no momentum and one step
 * size. */
#include "tests/reference.h"
#include "tests/reference/model.h"

/* The misfit's gradient is matrix x - right. */
struct normal_equations {
    double *matrix, *right;
};

static void add_view(const struct model *model, const struct problem *problem, int view,
                     struct normal_equations sums)
{
    const int64_t n = model->voxels, m = model->pixels;
    const float *measured = image_row(problem->projections.context, view, 0);
    const float *weights = image_row(problem->weights.context, view, 0);
    const double scale = 1 / (pow(problem->grid.voxel, 2) * model->geometry->view_count);
    double *unit = zeros(n), *shadows = zeros(n * m);
    for (int64_t i = 0; i < n; i++) {
        unit[i] = 1;
        model->discretisation->project(model, view, unit, shadows + i * m);
        unit[i] = 0;
    }
    for (int64_t ray = 0; ray < m; ray++)
        for (int64_t i = 0; i < n; i++) {
            const double term = scale * weights[ray] * shadows[i * m + ray];
            if (term == 0 || isnan(measured[ray]))
                continue;
            sums.right[i] += term * measured[ray];
            for (int64_t j = 0; j < n; j++)
                sums.matrix[i * n + j] += term * shadows[j * m + ray];
        }
    free(unit);
    free(shadows);
}

/* The next voxel along an axis. The last one is its own. */
static int64_t next_voxel(const struct model *model, int64_t voxel, int axis)
{
    const int64_t strides[] = {1, model->size[0], (int64_t)model->size[0] * model->size[1]};
    return voxel +
           (voxel / strides[axis] % model->size[axis] + 1 < model->size[axis] ? strides[axis] : 0);
}

static void find_gradient(const struct model *model, struct normal_equations sums, double quadratic,
                          const double *x, const double *dual, double *gradient)
{
    const int64_t n = model->voxels;
    for (int64_t i = 0; i < n; i++) {
        double sum = -sums.right[i];
        for (int64_t j = 0; j < n; j++)
            sum += sums.matrix[i * n + j] * x[j];
        gradient[i] = sum;
    }
    for (int64_t i = 0; i < 3 * n; i++) {
        const int64_t voxel = i / 3, next = next_voxel(model, voxel, (int)(i % 3));
        const double pull = dual[i] + quadratic * (x[next] - x[voxel]);
        gradient[next] += pull;
        gradient[voxel] -= pull;
    }
}

static void raise_dual(const struct model *model, struct penalty penalty, double step,
                       const double *x, double *dual)
{
    for (int64_t voxel = 0; penalty.weight > 0 && voxel < model->voxels; voxel++, dual += 3) {
        for (int axis = 0; axis < 3; axis++)
            dual[axis] = (dual[axis] + step * (x[next_voxel(model, voxel, axis)] - x[voxel])) /
                         (1 + step * penalty.edge / penalty.weight);
        const double size = vec3_length((vec3){dual[0], dual[1], dual[2]});
        for (int axis = 0; axis < 3; axis++)
            dual[axis] /= fmax(size / penalty.weight, 1);
    }
}

struct image reference_minimise(const struct problem *problem, struct penalty penalty,
                                struct limits limits)
{
    const struct model model = model_of(problem->geometry, &problem->grid);
    const int64_t n = model.voxels;
    const struct normal_equations sums = {zeros(n * n), zeros(n)};
    for (int view = 0; view < model.geometry->view_count; view++)
        add_view(&model, problem, view, sums);
    double norm = 0, *x = zeros(n), *ahead = zeros(n), *dual = zeros(3 * n), change = 1, size = 0;
    for (int64_t i = 0; i < n * n; i++)
        norm += sums.matrix[i] * sums.matrix[i];
    /* Frobenius' norm bounds the matrix's, and 12 that of the differences' square. */
    const double dual_step = sqrt(norm) / 12, step = 1 / (2 * sqrt(norm) + 12 * penalty.quadratic);
    for (int steps = 0; change > 1e-16 * size; steps++) {
        if (steps > 100000)
            ck_abort_msg("the reference does not converge");
        find_gradient(&model, sums, penalty.quadratic, x, dual, ahead);
        change = size = 0;
        for (int64_t i = 0; i < n; i++) {
            const double next = fmin(fmax(x[i] - step * ahead[i], limits.low), limits.high);
            change += (next - x[i]) * (next - x[i]);
            size += next * next;
            ahead[i] = 2 * next - x[i];
            x[i] = next;
        }
        raise_dual(&model, penalty, dual_step, ahead, dual);
    }
    free(sums.matrix);
    free(sums.right);
    free(ahead);
    free(dual);
    return image_of(x, model.size[0], model.size[1], model.size[2]);
}
