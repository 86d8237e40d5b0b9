#include "recon/cli/study/bench.h"

#include "data/geometry/trajectory.h"
#include "data/phantom/phantom.h"
#include "recon/operator/timing.h"

#include <stdlib.h>

const struct bench_job *bench_job_at(int index)
{
    static const struct bench_job jobs[] = {
        {"cone-512", BEAM_CONE, .size = 512},
        {"cone-1024", BEAM_CONE, .size = 1024},
        {"cone-512-sart", BEAM_CONE, .size = 512, .algorithm = ALGORITHM_SART},
        {"cone-512-sirt", BEAM_CONE, .size = 512, .algorithm = ALGORITHM_SIRT},
        {"parallel-512", BEAM_PARALLEL, .size = 512},
        {"parallel-1024", BEAM_PARALLEL, .size = 1024},
        {"cone-500-real", BEAM_CONE, .size = 500, .pose = POSE_REAL},
        {"cone-1001-real", BEAM_CONE, .size = 1001, .pose = POSE_REAL},
        {"parallel-500-real", BEAM_PARALLEL, .size = 500, .pose = POSE_REAL},
        {"parallel-1001-real", BEAM_PARALLEL, .size = 1001, .pose = POSE_REAL},
        {"cone-512-tilt", BEAM_CONE, .size = 512, .pose = POSE_TILT},
        {"cone-512-helix", BEAM_CONE, .size = 512, .pose = POSE_HELIX},
        {"cone-512-laminography", BEAM_CONE, .size = 512, .pose = POSE_LAMINOGRAPHY},
        {"cone-512-wide", BEAM_CONE, .size = 512, .pose = POSE_WIDE},
        {"parallel-512-tilt", BEAM_PARALLEL, .size = 512, .pose = POSE_TILT},
        {"cone-512-art", BEAM_CONE, .size = 512, .algorithm = ALGORITHM_ART},
        {"cone-1024-720", BEAM_CONE, .size = 1024, .views = 720, .on_request = true},
        {"cone-2048", BEAM_CONE, .size = 2048, .views = 1440, .on_request = true},
        {"fbp-lab", BEAM_CONE, 1000, ALGORITHM_FBP, .views = 1571, .on_request = true},
        {"fbp-beamline", BEAM_PARALLEL, 2048, ALGORITHM_FBP, .slices = 256, .views = 1800,
         .on_request = true},
        {"fbp-beamline-stripes", BEAM_PARALLEL, 2048, ALGORITHM_FBP, .slices = 256, .views = 1800,
         .on_request = true, .corrects = true},
        {"cpu-sirt", BEAM_PARALLEL, 256, ALGORITHM_SIRT, .slices = 32, .views = 180},
    };
    return index < COUNT(jobs) ? &jobs[index] : NULL;
}

struct stage {
    struct geometry geometry;
    struct drawing drawing;
    struct problem problem;
    struct method method;
    struct image truth;
    struct run_record records[2];
    struct timing timing;
};

static void stage_free(struct stage *stage)
{
    timing_free(&stage->timing);
    record_free(&stage->records[0]);
    record_free(&stage->records[1]);
    image_free(&stage->truth);
    drawing_free(&stage->drawing);
    geometry_free(&stage->geometry);
}

static sartre_status take_pose(struct geometry *geometry, enum scan_pose pose, struct error *error)
{
    const bool real = pose == POSE_REAL;
    const int size = geometry->columns, count = geometry->view_count;
    const double range = geometry->beam == BEAM_PARALLEL ? 180 : pose == POSE_HELIX ? 720 : 360;
    double *angles;
    TRY(ALLOCATE(angles, count, error));
    for (int i = 0; i < count; i++)
        angles[i] = range * (i + (real ? 0.4 * sin(i) : 0)) / count;
    struct orbit orbit = orbit_standard(geometry->beam, size);
    orbit.center += real ? 0.02 * size + 0.3 : 0;
    orbit.tilt = pose == POSE_TILT ? 1 : 0;
    if (pose == POSE_WIDE) {
        orbit.sod = 1.5 * size;
        orbit.sdd = 2 * orbit.sod;
    }
    geometry_fill_orbit(geometry, &orbit, angles);
    const struct trajectory trajectory = {pose == POSE_LAMINOGRAPHY ? 30 : 0,
                                          pose == POSE_HELIX ? size / 2.0 : 0};
    geometry_follow(geometry, trajectory, angles);
    free(angles);
    return SARTRE_OK;
}

static sartre_status stage_job(struct stage *stage, struct bench_job job, int size, int iterations,
                               struct error *error)
{
    const int views = job.views ? divide_up(job.views * size, job.size) : standard_views(size);
    struct geometry *geometry = &stage->geometry;
    TRY(geometry_standard(geometry, job.beam, size, views, error));
    if (job.pose != POSE_STANDARD)
        TRY(take_pose(geometry, job.pose, error));
    geometry->rows = job.slices ? job.slices : size;

    struct problem *problem = &stage->problem;
    *problem = (struct problem){.geometry = geometry, .grid = {size, size, geometry->rows, 1, 1}};
    TRY(phantom_reader(&stage->drawing, phantom_shepp_logan(), &problem->grid, geometry,
                       &problem->projections, error));
    stage->method = method_default();
    stage->method.algorithm = job.algorithm;
    stage->method.iterations = iterations;
    stage->method.subsets = job.algorithm == ALGORITHM_OS_SART ? MIN(30, views) : 0;
    static const double relaxations[] = {[ALGORITHM_OS_SART] = 1,
                                         [ALGORITHM_SART] = 0.3,
                                         [ALGORITHM_SIRT] = 1.5,
                                         [ALGORITHM_ART] = 0.1};
    stage->method.relax = relaxations[job.algorithm];
    stage->method.momentum = MOMENTUM_OFF;
    return method_complete(&stage->method, geometry, &problem->grid, error);
}

static sartre_status time_slabs(struct stage *stage, const struct hardware *hardware, int slabs,
                                double *slowest, struct error *error)
{
    struct hardware cut;
    hardware_repeat(&cut, hardware, 0, slabs);
    TRY(time_workers(&stage->timing, &cut, &stage->geometry, &stage->problem.grid,
                     stage->method.subsets, error));
    *slowest = slowest_worker(&stage->timing);
    return SARTRE_OK;
}

static sartre_status time_job(struct stage *stage, const struct hardware *hardware,
                              struct bench_result *result, struct error *error)
{
    struct run_record *record = stage->records;
    TRY(reconstruct((struct run){&stage->problem, &stage->method, .hardware = hardware}, record,
                    error));
    TRY(phantom_volume(phantom_shepp_logan(), &stage->problem.grid, &stage->truth, error));
    struct iteration_times times;
    TRY(record_times(record, &times, error));
    const double voxels = (double)image_count(&stage->truth), views = stage->geometry.view_count;
    const double rays = views * stage->geometry.rows * stage->geometry.columns;
    result->grid = stage->problem.grid;
    result->views = stage->geometry.view_count;
    result->seconds = times.seconds.median;
    result->gups = 2 * voxels * views / result->seconds / 1e9;
    result->error = image_difference(&record->volume, &stage->truth);
    for (int i = 0; i < hardware->devices.count; i++)
        result->memory +=
            (double)record->usage.devices[i].peak_bytes / (4 * (2.5 * voxels + 1.3 * rays));
    return SARTRE_OK;
}

static sartre_status check_job(struct stage *stage, const struct hardware *hardware,
                               struct bench_result *result, struct error *error)
{
    struct hardware portable;
    hardware_repeat(&portable, hardware, 0, 1);
    portable.kernels = KERNELS_PORTABLE;
    const struct image *tuned = &stage->records[0].volume, *plain = &stage->records[1].volume;
    TRY(reconstruct((struct run){&stage->problem, &stage->method, .hardware = hardware},
                    &stage->records[0], error));
    TRY(reconstruct((struct run){&stage->problem, &stage->method, .hardware = &portable},
                    &stage->records[1], error));
    TRY(phantom_volume(phantom_shepp_logan(), &stage->problem.grid, &stage->truth, error));
    result->check_difference = image_difference(tuned, plain);
    result->check_excess =
        image_difference(tuned, &stage->truth) / image_difference(plain, &stage->truth) - 1;
    /* An empty volume has an error of 1. */
    result->passed =
        result->check_difference < 1e-3 && result->check_excess < 1e-3 && result->error < 0.95;
    return SARTRE_OK;
}

sartre_status bench_run(struct bench_job job, struct bench_settings settings,
                        const struct hardware *hardware, struct bench_result *result,
                        struct error *error)
{
    const int size = settings.size ? settings.size : job.size;
    *result = (struct bench_result){.check_size = MIN(size, settings.check_size)};
    struct stage stage = {0}, small = {0};
    sartre_status status = stage_job(&stage, job, size, settings.iterations, error);
    if (status == SARTRE_OK)
        status = time_job(&stage, hardware, result, error);
    if (status == SARTRE_OK && settings.slabs > 0)
        status = time_slabs(&stage, hardware, settings.slabs, &result->slowest_slab, error);
    stage_free(&stage);
    if (status == SARTRE_OK)
        status = stage_job(&small, job, result->check_size, 20, error);
    struct hardware checked = *hardware;
    if (settings.slabs > 0) /* thin slabs have kernels of their own */
        hardware_repeat(&checked, hardware, 0, settings.slabs);
    if (status == SARTRE_OK)
        status = check_job(&small, &checked, result, error);
    stage_free(&small);
    return status;
}
