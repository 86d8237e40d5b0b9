#include "recon/operator/images.h"
#include "recon/operator/timing.h"
#include "tests/cli/shell.h"
#include "tests/faults/sites.h"
#include "tests/suites.h"

#include <stdio.h>

START_TEST(gpus_are_chosen_wherever_they_are_listed)
{
    static struct device_list all = {
        3, {{0, .is_cpu = true}, {1, .is_gpu = true}, {2, .is_gpu = true}}};
    static struct device_list chosen;
    OK(devices_select(&all, NULL, DEVICES_DEFAULT, &chosen, NULL, ERROR));
    ck_assert(chosen.count == 2 && chosen.entries[0].index == 1 && chosen.entries[1].index == 2);
    OK(devices_select(&all, (int[]){2, 0, 2}, 3, &chosen, NULL, ERROR));
    ck_assert(chosen.count == 3 && chosen.entries[1].is_cpu && chosen.entries[2].index == 2);
    REFUSED(devices_select(&all, (int[]){3}, 1, &chosen, NULL, ERROR), "no device 3");

    all.entries[1].is_gpu = all.entries[2].is_gpu = false;
    OK(devices_select(&all, NULL, DEVICES_DEFAULT, &chosen, NULL, ERROR));
    ck_assert_int_eq(chosen.count, 1);
    OK(devices_select(&all, NULL, DEVICES_ALL, &chosen, NULL, ERROR));
    ck_assert_int_eq(chosen.count, 3);
}
END_TEST

START_TEST(a_failed_build_reports_the_compilers_log)
{
    struct device device;
    struct kernel kernel = {.name = "broken"};
    OK(device_open(&device, test_hardware(1, KERNELS_AUTO)->devices.entries, 0, NULL, false,
                   ERROR));
    FAILED(kernels_build(&device, (const char *[]){"kernel void broken() {\nmissing_name = 1; }"},
                         1, "", &kernel, 1, ERROR),
           "missing_name");
    ck_assert_ptr_null(strchr(test_error.message, '\n'));
    device_close(&device);
}
END_TEST

static char heard[8192];

static void hear(void *context, sartre_message_kind kind, const char *text)
{
    (void)context;
    if (kind == SARTRE_WARNING)
        snprintf(heard + strlen(heard), sizeof heard - strlen(heard), "%s\n", text);
}

/* A device that claims to know PTX, and whose compiler rejects the first so many programs. */
static struct hardware *rejecting(int programs)
{
    struct hardware *hardware = test_hardware(1, KERNELS_GPU);
    hardware->devices.entries->compute_capability = 90;
    hardware->notes = (struct notes){hear, NULL};
    heard[0] = 0;
    builds_reject(programs);
    return hardware;
}

START_TEST(rejected_kernels_fall_back_on_no_ptx_and_then_on_portable_ones)
{
    struct scene scene = scene_create(SCENE_PARALLEL, 10, 5);
    const struct method method = test_method(1, 1);
    struct run_record got = scene_solve(&scene, method, rejecting(_i));
    ck_assert(strstr(heard, "--kernels no-ptx") && strstr(heard, "could not build"));
    ck_assert_int_eq(strstr(heard, "--kernels portable") != NULL, _i == 2);
    struct run_record expected =
        scene_solve(&scene, method, test_hardware(1, _i == 1 ? KERNELS_NO_PTX : KERNELS_PORTABLE));
    ck_assert(relative_error(&got.volume, &expected.volume) == 0);
    record_free(&got);
    record_free(&expected);
    scene_free(&scene);
}
END_TEST

START_TEST(a_job_fails_if_the_portable_kernels_are_rejected_too)
{
    struct scene scene = scene_create(SCENE_PARALLEL, 10, 5);
    struct linear_operator *op = NULL;
    struct timing timing = {0};
    FAILED(operator_for_images(&op, rejecting(3), &scene.geometry, &scene.grid, ERROR),
           "could not build");
    FAILED(time_workers(&timing, rejecting(3), &scene.geometry, &scene.grid, 1, ERROR),
           "could not build");
    ck_assert(strstr(heard, "--kernels no-ptx") && strstr(heard, "--kernels portable"));
    operator_free(op);
    timing_free(&timing);
    ck_assert_int_eq(opencl_objects(), 0);
    scene_free(&scene);
}
END_TEST

START_TEST(unlike_devices_are_measured_once_and_like_ones_never)
{
    setenv("XDG_CACHE_HOME", "cache", 1);
    struct hardware *hardware = test_hardware(3, KERNELS_PORTABLE);
    OK(weigh_devices(hardware, BEAM_CONE, NULL, ERROR));
    ck_assert(hardware->weights[0] == 0 && hardware->weights[2] == 0);

    hardware->devices.entries[2].compute_units++;
    hardware->devices.entries[2].node++;
    OK(weigh_devices(hardware, BEAM_CONE, NULL, ERROR));
    const double first = hardware->weights[0], last = hardware->weights[2];
    ck_assert(first > 0 && last > 0 && hardware->weights[1] == first);
    OK(weigh_devices(hardware, BEAM_CONE, NULL, ERROR));
    ck_assert(hardware->weights[0] == first && hardware->weights[2] == last);
    unsetenv("XDG_CACHE_HOME");
}
END_TEST

#define HOMELESS "touch file && env -u XDG_CACHE_HOME -u POCL_CACHE_DIR HOME=$PWD/file TMPDIR=$PWD "

START_TEST(an_unwritable_home_hides_no_device)
{
    shell(0, "sartre devices | cut -c -28,41- >usual && " HOMELESS "sartre devices >homeless && "
             "cut -c -28,41- homeless | cmp - usual && test $(stat -c %%a sartre-pocl-*) = 700");
    /* A folder in which others could plant code is not used. */
    shell(0, "rm -r sartre-pocl-* && mkdir -m 777 sartre-pocl-$(id -u) && " HOMELESS
             "sartre devices; rmdir sartre-pocl-*");
}
END_TEST

Suite *discovery_suite(void)
{
    Suite *suite;
    TCase *tests = new_case(&suite, "discovery");
    tcase_add_test(tests, gpus_are_chosen_wherever_they_are_listed);
    tcase_add_test(tests, a_failed_build_reports_the_compilers_log);
    tcase_add_loop_test(tests, rejected_kernels_fall_back_on_no_ptx_and_then_on_portable_ones, 1,
                        3);
    tcase_add_test(tests, a_job_fails_if_the_portable_kernels_are_rejected_too);
    tcase_add_test(tests, unlike_devices_are_measured_once_and_like_ones_never);
    tcase_add_test(tests, an_unwritable_home_hides_no_device);
    return suite;
}
