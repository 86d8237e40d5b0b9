#include "tests/support.h"

#include "data/phantom/phantom.h"
#include "recon/operator/images.h"

#include <ftw.h>
#include <stdio.h>
#include <unistd.h>

struct error test_error;

static char scratch[64];

static void enter_scratch(void)
{
    snprintf(scratch, sizeof scratch, "/tmp/sartre-test-XXXXXX");
    ck_assert(mkdtemp(scratch) && chdir(scratch) == 0);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static void leave_scratch(void)
{
    ck_assert(chdir("/") == 0 && nftw(scratch, remove_entry, 8, FTW_DEPTH | FTW_PHYS) == 0);
}

TCase *add_case(Suite *suite, const char *name)
{
    TCase *tests = tcase_create(name);
    tcase_set_timeout(tests, 300);
    tcase_add_checked_fixture(tests, enter_scratch, leave_scratch);
    suite_add_tcase(suite, tests);
    return tests;
}

TCase *new_case(Suite **suite, const char *name)
{
    *suite = suite_create(name);
    return add_case(*suite, name);
}

void write_text(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");
    ck_assert(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

double random_between(struct dice *dice, double low, double high)
{
    return low + (high - low) * ldexp((double)(dice_bits(dice) >> 11), -53);
}

int random_int(struct dice *dice, int low, int high)
{
    return (int)floor(random_between(dice, low, high + 1));
}

void random_fill(struct image *image, uint64_t seed, double low, double high)
{
    struct dice dice = {seed};
    for (int64_t i = 0; i < image_count(image); i++)
        image->values[i] = (float)random_between(&dice, low, high);
}

double relative_error(const struct image *a, const struct image *b)
{
    ck_assert(a->columns == b->columns && a->rows == b->rows && a->pages == b->pages);
    double difference = 0, size = 0;
    for (int64_t i = 0; i < image_count(a); i++) {
        difference += pow((double)a->values[i] - b->values[i], 2);
        size += pow(b->values[i], 2);
    }
    return sqrt(difference / size);
}

static vec3 rotate(vec3 a, vec3 axis, double degrees)
{
    const vec3 unit = vec3_scale(1 / vec3_length(axis), axis);
    const double c = cos(degrees * DEGREE), s = sin(degrees * DEGREE);
    return vec3_step(vec3_step(vec3_scale(c, a), s, vec3_cross(unit, a)),
                     (1 - c) * vec3_dot(unit, a), unit);
}

static void roll(struct view *view, double degrees)
{
    const vec3 normal = vec3_cross(view->u, view->v);
    view->u = rotate(view->u, normal, degrees);
    view->v = rotate(view->v, normal, degrees);
}

/* Tips the whole view about the detector's rows. */
static void tip(struct view *view, double degrees)
{
    view->source = rotate(view->source, view->u, degrees);
    view->detector = rotate(view->detector, view->u, degrees);
    view->v = rotate(view->v, view->u, degrees);
}

/* `progress` runs from -1/2 to 1/2 through the scan. */
static void disturb(struct view *view, enum scene_kind kind, int size, double progress)
{
    if (kind == SCENE_HELIX) {
        view->source.z += 0.5 * size * progress;
        view->detector.z += 0.5 * size * progress;
    } else if (kind == SCENE_FLIPPED) {
        view->v = vec3_scale(-1, view->v);
    } else if (kind == SCENE_TILTED) {
        roll(view, 7);
        view->v = rotate(view->v, view->u, 4);
    } else if (kind == SCENE_LAMINOGRAPHY) {
        tip(view, 42);
    } else if (kind == SCENE_TILTED_PARALLEL) {
        tip(view, 20);
        roll(view, 7);
    } else if (kind == SCENE_TURNED_90 || kind == SCENE_TURNED_50) {
        roll(view, kind == SCENE_TURNED_90 ? 90 : 50);
    } else if (kind == SCENE_TOMOSYNTHESIS) {
        *view = (struct view){rotate((vec3){0, 0, 1.25 * size}, (vec3){0.2, 1, 0}, 60 * progress),
                              {0.9, -0.6, -0.4 * size},
                              {0.7, 0, 0},
                              {0, 0.7, 0}};
    }
}

static void create_geometry(struct geometry *geometry, enum scene_kind kind, int size, int views)
{
    const bool parallel =
        kind == SCENE_PARALLEL || kind == SCENE_PARALLEL_COARSE || kind == SCENE_TILTED_PARALLEL;
    const enum beam beam = parallel ? BEAM_PARALLEL : kind == SCENE_FAN ? BEAM_FAN : BEAM_CONE;
    const double fineness = kind == SCENE_FINE_PIXELS ? 3 : kind == SCENE_COARSE_PIXELS ? 0.5 : 1;
    const double distance = kind == SCENE_NEAR_SOURCE ? size / 3.0 : size;
    const int columns = (int)(fineness * (size + 7)),
              rows = kind == SCENE_HELIX ? size / 3 : (int)(fineness * (size - 1));
    const struct orbit orbit = {
        1.25 * distance,     2 * distance,     (parallel ? 0.5 : 0.8) / fineness,
        columns / 2.0 + 1.3, rows / 2.0 - 1.7, 0};
    double *angles;
    OK(ALLOCATE(angles, views, ERROR));
    for (int i = 0; i < views; i++)
        angles[i] = (kind == SCENE_HELIX ? 1440.0
                     : parallel          ? 180
                                         : 360) *
                    (i + sin(i) / 4) / views;
    OK(geometry_create(geometry, beam, columns, rows, views, ERROR));
    geometry_fill_orbit(geometry, &orbit, angles);
    free(angles);
    for (int i = 0; i < views; i++)
        disturb(&geometry->views[i], kind, size, (double)i / views - 0.5);
}

struct scene scene_create(enum scene_kind kind, int size, int views)
{
    static const struct ellipsoid lopsided[] = {
        {0.02, {0.8, 0.7, 0.75}, {0.05, -0.1, 0.05}, 20},
        {0.03, {0.2, 0.3, 0.3}, {0.35, 0.15, 0.3}, -35},
        {-0.015, {0.25, 0.15, 0.25}, {-0.3, -0.3, -0.3}, 60},
    };
    struct scene scene;
    create_geometry(&scene.geometry, kind, size, views);
    const double voxel = kind == SCENE_PARALLEL_COARSE ? 0.6 : 0.5;
    scene.grid = (struct grid){size + 1, size - 2, size - 1, voxel, voxel};
    if (kind == SCENE_LONG_GRID)
        scene.grid = (struct grid){3 * size + 1, size / 3, size / 2, voxel, voxel};
    const struct phantom phantom = {lopsided, .count = COUNT(lopsided)};
    OK(phantom_volume(phantom, &scene.grid, &scene.truth, ERROR));
    OK(phantom_project(phantom, &scene.grid, &scene.geometry, &scene.projections, ERROR));
    return scene;
}

void scene_free(struct scene *scene)
{
    geometry_free(&scene->geometry);
    image_free(&scene->truth);
    image_free(&scene->projections);
}

struct hardware *test_hardware(int slabs, enum kernels kernels)
{
    static struct hardware hardware;
    static struct device_list all;
    hardware = (struct hardware){.exchange = {strategy_named("host"), .gsm = gsm_design_default()},
                                 .kernels = kernels};
    OK(devices_discover(&all, NULL, ERROR));
    OK(devices_select(&all, NULL, DEVICES_DEFAULT, &hardware.devices, NULL, ERROR));
    hardware.devices.count = slabs;
    for (int i = 1; i < slabs; i++)
        hardware.devices.entries[i] = hardware.devices.entries[0];
    return &hardware;
}

struct hardware *mixed_hardware(int slabs)
{
    static struct device_list all;
    struct hardware *hardware = test_hardware(slabs, KERNELS_PORTABLE);
    OK(devices_discover(&all, NULL, ERROR));
    for (int i = 0; i < slabs; i++) {
        hardware->devices.entries[i] = all.entries[all.count - 1 - i % all.count];
        hardware->weights[i] = 1;
    }
    return hardware;
}

struct hardware *separate_hardware(int slabs)
{
    static struct device_list all;
    struct hardware *hardware = test_hardware(slabs, KERNELS_PORTABLE);
    OK(devices_discover(&all, NULL, ERROR));
    for (int i = 0, next = 0; i < slabs; i++, next++) {
        while (all.entries[next % all.count].platform != hardware->devices.entries->platform)
            next++;
        hardware->devices.entries[i] = all.entries[next % all.count];
    }
    return hardware;
}

struct method test_method(int subsets, int iterations)
{
    return (struct method){ALGORITHM_OS_SART, .subsets = subsets, .iterations = iterations,
                           .relax = 1, .limits = {0, INFINITY}};
}

struct problem scene_problem(const struct scene *scene)
{
    return (struct problem){.geometry = &scene->geometry,
                            .projections = reader_of(&scene->projections),
                            .grid = scene->grid};
}

struct run_record scene_solve(const struct scene *scene, struct method method,
                              const struct hardware *hardware)
{
    const struct problem problem = scene_problem(scene);
    struct run_record record = {0};
    OK(reconstruct((struct run){&problem, &method, .hardware = hardware}, &record, ERROR));
    return record;
}

struct image scene_project(const struct scene *scene, const struct hardware *hardware,
                           struct usage *usage)
{
    const struct geometry *scan = &scene->geometry;
    struct linear_operator *op = NULL;
    struct image views;
    OK(image_create(&views, scan->columns, scan->rows, scan->view_count, ERROR));
    OK(operator_for_images(&op, hardware, scan, &scene->grid, ERROR));
    OK(operator_project(op, &scene->truth, &views, ERROR));
    *usage = operator_usage(op);
    operator_free(op);
    return views;
}

struct image scene_backproject(const struct scene *scene, const struct hardware *hardware)
{
    struct linear_operator *op = NULL;
    struct image volume;
    OK(image_create(&volume, scene->grid.nx, scene->grid.ny, scene->grid.nz, ERROR));
    OK(operator_for_images(&op, hardware, &scene->geometry, &scene->grid, ERROR));
    OK(operator_backproject(op, &scene->projections, &volume, ERROR));
    operator_free(op);
    return volume;
}
