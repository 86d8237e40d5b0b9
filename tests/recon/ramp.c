/* The devices' filtered rows, against a convolution in float64. */
#include "recon/operator/ramp.h"
#include "recon/operator/transfer.h"
#include "tests/suites.h"

#include <pthread.h>

static double window_at(enum window window, double frequency)
{
    const double phase = M_PI * frequency;
    return (double[]){1, sin(phase) / phase, cos(phase), 0.54 + 0.46 * cos(2 * phase),
                      0.5 + 0.5 * cos(2 * phase)}[window];
}

/* The inverse Fourier transform of the windowed ramp, by Gauss's rule with two points. */
static double tap_at(enum window window, double cutoff, int lag)
{
    enum { STEPS = 2000 };
    double sum = 0;
    for (int step = 0; step < STEPS; step++)
        for (int side = -1; side <= 1; side += 2) {
            const double frequency = (step + 0.5 + side / sqrt(12)) / (2 * STEPS);
            sum +=
                frequency * window_at(window, frequency) * cos(2 * M_PI * cutoff * frequency * lag);
        }
    return cutoff * cutoff * sum / (2 * STEPS);
}

/* That of the middle row's ray at the same distance from the axis, interpolated between columns. */
static double share_of(const struct filtering *job, int view, int column, int row)
{
    const struct geometry *geometry = job->redundancy.geometry;
    const double shift =
        redundancy_slant(&geometry->views[view]) * (row - (geometry->rows - 1) / 2.0);
    const double at = fmin(fmax(column + shift, -job->fade), geometry->columns + job->fade - 1);
    return (floor(at) + 1 - at) * redundancy_share(&job->redundancy, view, floor(at)) +
           (at - floor(at)) * redundancy_share(&job->redundancy, view, floor(at) + 1);
}

/* Feldkamp's weight times the measured value. The column may lie beyond the detector. */
static double weighted(const struct scene *scene, const struct filtering *job, int view, int column,
                       int row)
{
    const struct geometry *geometry = &scene->geometry;
    const struct view *pose = &geometry->views[view];
    const vec3 normal = vec3_cross(pose->u, pose->v),
               outwards = {pose->source.x, pose->source.y, 0};
    const vec3 ray = geometry_ray(geometry, view, column, row).direction;
    const int nearest = MIN(MAX(column, 0), geometry->columns - 1);
    return image_row(&scene->projections, view, row)[nearest] *
           cos(M_PI / 2 * (column - nearest) / job->fade) * job->spacings[view] *
           share_of(job, view, column, row) /
           (vec3_length(pose->u) * view_reduction(pose, geometry->beam)) *
           fabs(vec3_dot(ray, outwards) / vec3_length(ray) * vec3_length(normal) /
                vec3_dot(pose->source, normal));
}

enum { MOST_COLUMNS = 256 };

struct judge {
    const struct scene *scene;
    const struct filtering *filtering;
    double taps[MOST_COLUMNS];
    double worst; /* of the rows' relative errors */
    double largest, bound;
    int rows;
};

static sartre_status judge_rows(void *context, int view, struct span rows, const float *values,
                                struct error *error)
{
    (void)error;
    struct judge *judge = context;
    const struct filtering *job = judge->filtering;
    const struct span line = {-job->fade, job->from.columns + job->fade};
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    FOR_SPAN (row, rows) {
        const int source = MIN(MAX(row + job->rows.first, 0), job->from.rows - 1);
        double inputs[MOST_COLUMNS], squares = 0, size = 0;
        FOR_SPAN (i, line)
            inputs[i - line.first] = weighted(judge->scene, job, view, i, source);
        FOR_SPAN (column, job->columns) {
            double sum = 0;
            FOR_SPAN (i, line)
                sum += inputs[i - line.first] * judge->taps[abs(column - i)];
            squares += pow(*values++ - sum, 2);
            size += sum * sum;
            judge->largest = fmax(judge->largest, fabs(sum));
        }
        judge->worst = isnan(squares) ? INFINITY : fmax(judge->worst, sqrt(squares / size));
        judge->rows++;
    }
    pthread_mutex_unlock(&lock);
    return SARTRE_OK;
}

static sartre_status note_bound(void *context, int subset, double largest, struct error *error)
{
    (void)subset, (void)error;
    struct judge *judge = context;
    judge->bound = fmax(judge->bound, largest);
    return SARTRE_OK;
}

static const struct trial {
    enum scene_kind scene;
    int size;
    enum window window;
    enum kernels kernels;
    bool has_local_memory;
    double cutoff;
} trials[] = {
    {SCENE_CONE, 38, WINDOW_RAMP, KERNELS_AUTO, true, 1},
    {SCENE_PARALLEL, 19, WINDOW_SHEPP_LOGAN, KERNELS_AUTO, true, 0.5},
    {SCENE_FAN, 38, WINDOW_COSINE, KERNELS_AUTO, true, 1},
    {SCENE_TILTED, 19, WINDOW_HAMMING, KERNELS_AUTO, false, 1},
    {SCENE_CONE, 19, WINDOW_HANN, KERNELS_NO_PTX, true, 0.3},
    {SCENE_FLIPPED, 38, WINDOW_RAMP, KERNELS_NO_PTX, true, 1},
    {SCENE_CONE, 38, WINDOW_HANN, KERNELS_NO_PTX, false, 1},
};

/* Each row is judged alone, so one that is huge must not disturb its neighbours. */
START_TEST(filtered_rows_match_float64)
{
    static const struct array filtered = {"filtered", .kind = ARRAY_RAYS};
    const struct trial trial = trials[_i];
    struct scene scene = scene_create(trial.scene, trial.size, 13);
    random_fill(&scene.projections, 5, 0, 1);
    image_row(&scene.projections, 3, scene.projections.rows / 2)[7] = 1e9F;
    const struct page_reader views = reader_of(&scene.projections);
    struct filtering filtering;
    OK(filtering_create(&filtering, &views, &scene.geometry, &scene.grid, trial.window,
                        (struct body_rows){0}, ERROR));
    filtering.cutoff = trial.cutoff;
    struct judge judge = {&scene, .filtering = &filtering};
    ck_assert_int_le(filtering.length, MOST_COLUMNS);
    for (int lag = 0; lag < filtering.length / 2; lag++)
        judge.taps[lag] = tap_at(trial.window, trial.cutoff, lag);

    struct hardware *hardware = test_hardware(1, trial.kernels);
    hardware->devices.entries->local_memory *= trial.has_local_memory;
    struct demands demands = {.rounds = ROUNDS_NONE, .filtering = &filtering};
    arrays_add(&demands.arrays, &filtered);
    struct linear_operator *op;
    OK(operator_plan(&op, hardware, &filtering.geometry, &scene.grid, demands, ERROR));
    OK(operator_open(op, ERROR));
    struct ramp ramp = ramp_plan(&filtering, op->stores->device->info, trial.kernels);
    ck_assert(trial.has_local_memory || ramp.local_points == 0);
    OK(ramp_open(&ramp, op->stores, ERROR));
    OK(slab_load_bands(op->stores, op->pair.layouts, ramp_source(&ramp),
                       (struct ray_target){&filtered, NULL, note_bound, &judge}, ERROR));
    OK(operator_dump(op, &filtered, (struct row_writer){judge_rows, &judge}, ERROR));

    ck_assert_int_ge(judge.rows, 13 * (int64_t)scene.grid.nz / 2);
    BELOW(judge.worst, 2e-6);
    BELOW(judge.largest, judge.bound);
    BELOW(judge.bound, 30 * judge.largest / (trial.cutoff * trial.cutoff));
    ramp_close(&ramp, op->stores);
    operator_free(op);
    filtering_free(&filtering);
    scene_free(&scene);
}
END_TEST

Suite *ramp_suite(void)
{
    Suite *suite;
    tcase_add_loop_test(new_case(&suite, "ramp"), filtered_rows_match_float64, 0, COUNT(trials));
    return suite;
}
