/* NeXus volumes, as the HDF5 library alone reads them. */
#include "tests/cli/shell.h"
#include "tests/data/volumes.h"
#include "tests/suites.h"

#ifdef HAVE_HDF5
#include "tests/hdf5_files.h"

#include <stdio.h>

/* A field of /entry/data, which the caller frees. */
static double *load_field(const char *name, int64_t count)
{
    const hid_t file = H5Fopen("v.h5", H5F_ACC_RDONLY, H5P_DEFAULT);
    const hid_t id = H5Dopen2(file, path_join("entry/data", name).text, H5P_DEFAULT);
    const hid_t space = H5Dget_space(id);
    ck_assert_int_eq(H5Sget_simple_extent_npoints(space), count);
    double *numbers = malloc(sizeof *numbers * (size_t)count);
    ck_assert(H5Dread(id, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, numbers) >= 0);
    H5Sclose(space);
    H5Dclose(id);
    H5Fclose(file);
    return numbers;
}

static double first_of(const char *name, int count)
{
    double *numbers = load_field(name, count);
    const double first = numbers[0];
    free(numbers);
    return first;
}

START_TEST(the_values_and_the_axes_are_those_written)
{
    struct metadata metadata;
    struct image volume = random_volume(_i, &metadata);
    save_in_batches("v.h5", &volume, metadata, _i);
    expect_read_back("v.h5", &volume, metadata);
    const double offset = metadata.sixteen_bits ? first_of("data_offset", 1) : 0;
    const double factor = metadata.sixteen_bits ? first_of("data_scaling_factor", 1) : 1;
    double *stored = load_field("data", image_count(&volume));
    int wrong = 0;
    for (int64_t i = 0; i < image_count(&volume); i++)
        wrong += !(fabs((stored[i] + offset) * factor - volume.values[i]) <= rounding_of(metadata));
    ck_assert_int_eq(wrong, 0);
    ck_assert_double_eq_tol(first_of("x", volume.columns), -0.00625 * (volume.columns - 1), 1e-12);
    ck_assert_double_eq_tol(first_of("y", volume.rows), 0.00625 * (volume.rows - 1), 1e-12);
    ck_assert_double_eq_tol(first_of("z", volume.pages), -0.01 * (volume.pages - 1), 1e-12);
    free(stored);
    image_free(&volume);
}
END_TEST

/* The region's first voxel is the whole volume's column 14, row 13 and slice 38. */
START_TEST(a_region_keeps_its_place)
{
    shell(0, "sartre phantom --size 24x24x60 --views 20 --projections p.tif");
    const char *job = "sartre reconstruct p.tif --views 20 --pixel 2 --algorithm fbp --force";
    shell(0, "%s --size 8x6x4 --origin 12,-8,20 -o v.h5", job);
    ck_assert_double_eq_tol(first_of("x", 8), 2 * (14 - 11.5), 1e-9);
    ck_assert_double_eq_tol(first_of("y", 6), 2 * (11.5 - 13), 1e-9);
    ck_assert_double_eq_tol(first_of("z", 4), 2 * (38 - 29.5), 1e-9);
#ifdef HAVE_BLOSC
    shell(0, "sartre reconstruct --config v.h5 -o v.zarr");
    const double first[] = {38 - 29.5, 13 - 11.5, 14 - 11.5};
    for (int axis = 0; axis < COUNT(first); axis++) {
        char key[128];
        snprintf(key, sizeof key,
                 "multiscales/0/datasets/0/coordinateTransformations/1/translation/%d", axis);
        ck_assert_double_eq_tol(report_number("v.zarr/.zattrs", key), 2 * first[axis], 1e-9);
    }
#endif
    shell(0, "%s --size 8x6x4 --rows 38:42 -o v.h5", job);
    ck_assert_double_eq_tol(first_of("z", 4), 2 * (38 - 29.5), 1e-9);
}
END_TEST

START_TEST(a_scan_is_not_taken_for_a_volume)
{
    save_numbers("scan.h5", "exchange/theta", (double[]){0, 90}, 2, NULL);
    expect_words(shell(2, "sartre metrics scan.h5 scan.h5"), "scan.h5");
    expect_words(shell(2, "sartre reconstruct --config scan.h5 -o v.tif"), "records no settings");
    expect_words(shell(2, "sartre phantom -o v.h5::/data"), "end the name in");
}
END_TEST

#else

START_TEST(nexus_is_refused_with_the_remedy)
{
    expect_words(shell(2, "sartre phantom -o v.h5"), "install libhdf5-dev");
}
END_TEST

#endif

Suite *nexus_volume_suite(void)
{
    Suite *suite;
    TCase *tests = new_case(&suite, "nexus_volume");
#ifdef HAVE_HDF5
    tcase_add_loop_test(tests, the_values_and_the_axes_are_those_written, 0, 10);
    tcase_add_test(tests, a_region_keeps_its_place);
    tcase_add_test(tests, a_scan_is_not_taken_for_a_volume);
#else
    tcase_add_test(tests, nexus_is_refused_with_the_remedy);
#endif
    return suite;
}
