/* A device that fails must end the whole run with its cause, and leave no worker waiting.
 * The linker routes the product's launches through the wrapper below. */
#include "tests/suites.h"

#include <stdatomic.h>

static atomic_int launches_left = -1;

typedef cl_int launcher(cl_command_queue queue, cl_kernel kernel, cl_uint axes,
                        const size_t *offset, const size_t *items, const size_t *group,
                        cl_uint wait_count, const cl_event *waits, cl_event *event);
launcher real_launch __asm__("__real_clEnqueueNDRangeKernel");
launcher failing_launch __asm__("__wrap_clEnqueueNDRangeKernel");

cl_int failing_launch(cl_command_queue queue, cl_kernel kernel, cl_uint axes, const size_t *offset,
                      const size_t *items, const size_t *group, cl_uint wait_count,
                      const cl_event *waits, cl_event *event)
{
    if (launches_left-- == 0)
        return CL_OUT_OF_RESOURCES;
    return real_launch(queue, kernel, axes, offset, items, group, wait_count, waits, event);
}

START_TEST(a_failed_launch_ends_the_run_with_its_cause)
{
    struct scene scene = scene_create(SCENE_CONE, 16, 8);
    const struct problem problem = scene_problem(&scene);
    const struct method method = test_method(2, 2);
    struct outcome outcome = {0};
    struct hardware *hardware = test_hardware(3, KERNELS_PORTABLE);
    hardware->exchange.strategy = strategy_at(_i % STRATEGY_COUNT);
    launches_left = 7 * _i;
    FAILED(reconstruct(&problem, &method, hardware, NULL, &outcome, ERROR), "CL_OUT_OF_RESOURCES");
    outcome_free(&outcome);
    scene_free(&scene);
}
END_TEST

Suite *faults_suite(void)
{
    Suite *suite;
    TCase *tests = new_case(&suite, "faults");
    tcase_add_loop_test(tests, a_failed_launch_ends_the_run_with_its_cause, 0, 15);
    return suite;
}
