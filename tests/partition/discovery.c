#include "recon/operator/timing.h"
#include "tests/suites.h"

START_TEST(gpus_are_chosen_wherever_they_are_listed)
{
    static struct device_list all = {
        3, {{0, .is_cpu = true}, {1, .is_gpu = true}, {2, .is_gpu = true}}};
    static struct device_list chosen;
    OK(devices_select(&all, NULL, DEVICES_DEFAULT, &chosen, ERROR));
    ck_assert(chosen.count == 2 && chosen.entries[0].index == 1 && chosen.entries[1].index == 2);
    OK(devices_select(&all, (int[]){2, 0, 2}, 3, &chosen, ERROR));
    ck_assert(chosen.count == 3 && chosen.entries[1].is_cpu && chosen.entries[2].index == 2);
    REFUSED(devices_select(&all, (int[]){3}, 1, &chosen, ERROR), "no device 3");

    all.entries[1].is_gpu = all.entries[2].is_gpu = false;
    OK(devices_select(&all, NULL, DEVICES_DEFAULT, &chosen, ERROR));
    ck_assert_int_eq(chosen.count, 1);
    OK(devices_select(&all, NULL, DEVICES_ALL, &chosen, ERROR));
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

START_TEST(unlike_devices_are_measured_once_and_like_ones_never)
{
    setenv("XDG_CACHE_HOME", "cache", 1);
    struct hardware *hardware = test_hardware(3, KERNELS_PORTABLE);
    OK(weigh_devices(hardware, BEAM_CONE, NULL, ERROR));
    ck_assert(hardware->weights[0] == 0 && hardware->weights[2] == 0);

    hardware->devices.entries[2].compute_units++;
    hardware->devices.entries[2].index++;
    OK(weigh_devices(hardware, BEAM_CONE, NULL, ERROR));
    const double first = hardware->weights[0], last = hardware->weights[2];
    ck_assert(first > 0 && last > 0 && hardware->weights[1] == first);
    OK(weigh_devices(hardware, BEAM_CONE, NULL, ERROR));
    ck_assert(hardware->weights[0] == first && hardware->weights[2] == last);
    unsetenv("XDG_CACHE_HOME");
}
END_TEST

Suite *discovery_suite(void)
{
    Suite *suite;
    TCase *tests = new_case(&suite, "discovery");
    tcase_add_test(tests, gpus_are_chosen_wherever_they_are_listed);
    tcase_add_test(tests, a_failed_build_reports_the_compilers_log);
    tcase_add_test(tests, unlike_devices_are_measured_once_and_like_ones_never);
    return suite;
}
