/* What all suites share: assertions, seeded random numbers, scenes and devices. */
#ifndef TESTS_SUPPORT_H
#define TESTS_SUPPORT_H

#include "data/phantom/dice.h"
#include "recon/job/run/run.h"
#include "recon/settings/values.h"

#include <check.h>
#include <stdlib.h>
#include <string.h>

/* The last argument of the calls inside OK and REFUSED. */
extern struct error test_error;
#define ERROR (&test_error)

static inline void expect_status(sartre_status got, sartre_status wanted, const char *words,
                                 const char *file, int line)
{
    const char *message = got == SARTRE_OK ? "" : test_error.message;
    ck_assert_msg(got == wanted && strstr(message, words),
                  "%s:%d: status %d '%.600s', expected %d '%s'", file, line, got, message, wanted,
                  words);
}

#define OK(call) expect_status(call, SARTRE_OK, "", __FILE__, __LINE__)
#define REFUSED(call, words) expect_status(call, SARTRE_BAD_INPUT, words, __FILE__, __LINE__)
#define FAILED(call, words) expect_status(call, SARTRE_FAILED, words, __FILE__, __LINE__)

/* Fails on NaN too. */
#define BELOW(value, limit) ck_assert_double_lt(value, limit)

/* A suite with one case, whose tests each run in an empty folder of their own. */
TCase *new_case(Suite **suite, const char *name);
TCase *add_case(Suite *suite, const char *name);
void write_text(const char *path, const char *text);

double random_between(struct dice *dice, double low, double high);
int random_int(struct dice *dice, int low, int high); /* both included */
void random_fill(struct image *image, uint64_t seed, double low, double high);

/* |a - b| / |b| */
double relative_error(const struct image *a, const struct image *b);

/* Small scans with odd sizes, an axis off centre and uneven angles. */
enum scene_kind {
    SCENE_PARALLEL,
    SCENE_FAN,
    SCENE_CONE,
    SCENE_PARALLEL_COARSE, /* its slices are not its rows */
    SCENE_HELIX,
    SCENE_FLIPPED, /* detector rows run downwards */
    SCENE_TILTED,
    SCENE_LAMINOGRAPHY, /* some rays are steeper than 45 degrees */
    SCENE_COUNT,

    /* These strain the projectors. Not all of them determine their volume. */
    SCENE_TILTED_PARALLEL = SCENE_COUNT,
    SCENE_TURNED_90, /* the detector, in its own plane */
    SCENE_TURNED_50,
    SCENE_TOMOSYNTHESIS, /* the source swings above a level detector */
    SCENE_NEAR_SOURCE,   /* it passes the grid's corners at a tenth of the grid's width */
    SCENE_FINE_PIXELS,   /* a third of a voxel */
    SCENE_COARSE_PIXELS, /* two voxels */
    SCENE_LONG_GRID,     /* nine times as long as it is wide */
    SCENE_FULL_COUNT
};

struct scene {
    struct geometry geometry;
    struct grid grid;
    struct image truth, projections; /* of a lopsided phantom, both analytic */
};

/* The grid is about `size` voxels wide. */
struct scene scene_create(enum scene_kind kind, int size, int views);
void scene_free(struct scene *scene);

/* This many slabs on the default device. The result lasts until the next call. */
struct hardware *test_hardware(int slabs, enum kernels kernels);

/* The same, dealt out over all the devices of all platforms. */
struct hardware *mixed_hardware(int slabs);

/* The same, over the devices of the default one's platform. */
struct hardware *separate_hardware(int slabs);

enum { STRATEGY_COUNT = 5 };

/* Plain OS-SART from zero, with voxels that are not negative. */
struct method test_method(int subsets, int iterations);
struct problem scene_problem(const struct scene *scene);
struct run_record scene_solve(const struct scene *scene, struct method method,
                              const struct hardware *hardware);

/* The scene's truth projected, and its projections backprojected. The caller frees the images. */
struct image scene_project(const struct scene *scene, const struct hardware *hardware,
                           struct usage *usage);
struct image scene_backproject(const struct scene *scene, const struct hardware *hardware);

#endif
