/* OME-Zarr, as Jansson and Blosc alone read it. */
#include "tests/cli/shell.h"
#include "tests/data/volumes.h"
#include "tests/suites.h"

#ifdef HAVE_BLOSC
#include <blosc.h>

static void unpack_chunk(const char *path, void *numbers, int bytes)
{
    static char packed[3 << 20];
    FILE *file = fopen(path, "rb");
    ck_assert_msg(file, "no %s", path);
    ck_assert_uint_gt(fread(packed, 1, sizeof packed, file), 0);
    fclose(file);
    ck_assert_int_eq(blosc_decompress_ctx(packed, numbers, (size_t)bytes, 1), bytes);
}

/* The numbers as they are stored. */
static struct image load_level(int level)
{
    char path[64];
    snprintf(path, sizeof path, "v.zarr/%d/.zarray", level);
    json_t *array = json_load_file(path, 0, NULL);
    struct image all, chunk;
    const char *type;
    ck_assert(json_unpack(array, "{s[iii] s[iii] ss}", "shape", &all.pages, &all.rows, &all.columns,
                          "chunks", &chunk.pages, &chunk.rows, &chunk.columns, "dtype",
                          &type) == 0);
    const bool floats = strcmp(type, "<f4") == 0;
    json_decref(array);
    OK(image_create(&all, all.columns, all.rows, all.pages, ERROR));
    OK(image_create(&chunk, chunk.columns, chunk.rows, chunk.pages, ERROR));
    const int count = (int)image_count(&chunk), across = divide_up(all.columns, chunk.columns);
    int strays = 0; /* in the padding, where they would be bits of the heap */
    const int tiles = across * divide_up(all.rows, chunk.rows);
    for (int index = 0; index < tiles * divide_up(all.pages, chunk.pages); index++) {
        const int k = index / tiles, j = index % tiles / across, i = index % across;
        snprintf(path, sizeof path, "v.zarr/%d/%d/%d/%d", level, k, j, i);
        unpack_chunk(path, chunk.values, count * (floats ? 4 : 2));
        for (int n = 0; n < count; n++) {
            const int x = i * chunk.columns + n % chunk.columns;
            const int y = j * chunk.rows + n / chunk.columns % chunk.rows;
            const int z = k * chunk.pages + n / chunk.columns / chunk.rows;
            if (x >= all.columns || y >= all.rows || z >= all.pages)
                strays += floats && chunk.values[n] != 0;
            else
                image_row(&all, z, y)[x] =
                    floats ? chunk.values[n] : (float)((uint16_t *)(void *)chunk.values)[n];
        }
    }
    ck_assert_int_eq(strays, 0);
    image_free(&chunk);
    return all;
}

/* Replaces the image with the means of the voxels that fall into each cube of two a side. */
static void halve(struct image *image)
{
    struct image sums, counts;
    OK(image_create(&sums, (image->columns + 1) / 2, (image->rows + 1) / 2, (image->pages + 1) / 2,
                    ERROR));
    OK(image_create(&counts, sums.columns, sums.rows, sums.pages, ERROR));
    for (int z = 0; z < image->pages; z++)
        for (int y = 0; y < image->rows; y++)
            for (int x = 0; x < image->columns; x++) {
                image_row(&sums, z / 2, y / 2)[x / 2] += image_row(image, z, y)[x];
                image_row(&counts, z / 2, y / 2)[x / 2]++;
            }
    for (int64_t i = 0; i < image_count(&sums); i++)
        sums.values[i] /= counts.values[i];
    image_free(&counts);
    image_free(image);
    *image = sums;
}

static double transformed(int level, const char *kind, int axis)
{
    char path[128];
    snprintf(path, sizeof path, "multiscales/0/datasets/%d/coordinateTransformations/%s/%d", level,
             kind, axis);
    return report_number("v.zarr/.zattrs", path);
}

START_TEST(every_level_holds_the_means_of_the_one_before)
{
    struct metadata metadata;
    struct image volume = random_volume(_i, &metadata);
    save_in_batches("v.zarr", &volume, metadata, _i);
    expect_read_back("v.zarr", &volume, metadata);
    const bool levels = metadata.sixteen_bits;
    const double offset = levels ? report_number("v.zarr/.zattrs", "sartre/value_offset") : 0;
    const double step = levels ? report_number("v.zarr/.zattrs", "sartre/value_step") : 1;
    const int count = (int)report_number("v.zarr/.zattrs", "multiscales/0/datasets");
    ck_assert_int_eq(count_entries("v.zarr"), count + 2);
    const int whole[] = {volume.pages, volume.rows, volume.columns};
    double voxel[] = {metadata.spacing, metadata.pixel, metadata.pixel};
    for (int level = 0; level < count; level++) {
        const int sides[] = {volume.pages, volume.rows, volume.columns};
        ck_assert((MAX(sides[0], MAX(sides[1], sides[2])) <= 32) == (level == count - 1));
        for (int axis = 0; axis < COUNT(sides); axis++) {
            const double edge = -whole[axis] * (axis ? metadata.pixel : metadata.spacing) / 2;
            ck_assert_double_eq_tol(transformed(level, "0/scale", axis), voxel[axis], 1e-12);
            ck_assert_double_eq_tol(transformed(level, "1/translation", axis) - voxel[axis] / 2,
                                    edge, 1e-12);
            voxel[axis] *= sides[axis] > 1 ? 2 : 1;
        }
        struct image stored = load_level(level);
        ck_assert(stored.pages == sides[0] && stored.rows == sides[1] &&
                  stored.columns == sides[2]);
        int wrong = 0;
        for (int64_t i = 0; i < image_count(&stored); i++)
            wrong += !(fabs(offset + step * stored.values[i] - volume.values[i]) <=
                       rounding_of(metadata) + (level ? 1e-6 : 0));
        ck_assert_int_eq(wrong, 0);
        image_free(&stored);
        halve(&volume);
    }
    image_free(&volume);
}
END_TEST

static const struct {
    const char *harm, *words;
} harms[] = {
    {"rm 0/0/1/2", "0/0/1/2: No such file or directory; copy the whole volume again"},
    {"truncate -s -1 0/0/0/1", "0/0/0/1: is damaged or cut short"},
    {": >0/0/0/0", "is damaged or cut short"},
    {"cp 3/0/0/0 0/0/0/0", "is damaged or cut short"},
    {"sed -i 's/<f4/>f4/' 0/.zarray", "is not float32 or uint16"},
    {"sed -i 's/blosc/gzip/' 0/.zarray", "compressed by Blosc alone"},
    {"sed -i 's/ 128/ 12800/' 0/.zarray", "chunks of at most"},
    {"sed -i 's/\"z\"/\"c\"/' .zattrs", "just the axes z, y and x"},
    {"echo { >.zattrs", "is not JSON"},
    {"touch zarr.json", "version 3"},
};

START_TEST(a_harmed_or_foreign_volume_is_refused_with_the_cause)
{
    struct metadata metadata;
    struct image volume = random_volume(0, &metadata), read = {0};
    save_in_batches("v.zarr", &volume, metadata, 0);
    shell(0, "cd v.zarr && %s", harms[_i].harm);
    REFUSED(read_pages("v.zarr", 0, &read), harms[_i].words);
    image_free(&read);
    image_free(&volume);
}
END_TEST

/* Other programs leave out the chunks that hold only the fill value. */
START_TEST(another_program_may_leave_chunks_out)
{
    struct metadata metadata;
    struct image volume = random_volume(0, &metadata);
    save_in_batches("v.zarr", &volume, metadata, 0);
    shell(0,
          "cd v.zarr && rm 0/0/0/0 && sed -i 's/sartre/other/; s/millimeter/micrometer/' .zattrs");
    for (int page = 0; page < volume.pages; page++)
        for (int row = 0; row < 128; row++)
            memset(image_row(&volume, page, row), 0, 128 * sizeof(float));
    save_tiff("v.tif", &volume);
    shell(0, "sartre metrics v.zarr/ v.tif --max-error 1e-9");
    struct sequence sequence = {0};
    OK(sequence_open(&sequence, &(struct paths){(char *[]){"v.zarr"}, 1}, &(struct paths){0}, NULL,
                     ERROR));
    ck_assert_double_eq_tol(sequence.voxel, metadata.pixel / 1000, 1e-15);
    sequence_close(&sequence);
    image_free(&volume);
}
END_TEST

START_TEST(only_a_volume_that_is_all_our_own_is_replaced)
{
    const char *make = "sartre phantom --quiet -o v.zarr";
    shell(0, "%s --size 40 && touch v.zarr/.DS_Store", make);
    expect_words(shell(2, "%s --size 8", make), "add --force");
    expect_words(shell(2, "%s --size 8 --force --projections v.zarr/p.tif", make), "two outputs");
    shell(0, "mkdir v.zarr/labels");
    expect_words(shell(2, "%s --size 8 --force", make), "files that Sartre did not write");
    shell(0, "rmdir v.zarr/labels && %s/ --size 8 --force", make);
    ck_assert_int_eq(count_entries("v.zarr"), 3);
    ck_assert_int_eq(count_entries("."), 1);
}
END_TEST

#else

START_TEST(zarr_is_refused_with_the_remedy)
{
    expect_words(shell(2, "sartre phantom -o v.zarr"), "install libblosc-dev");
    expect_words(shell(2, "sartre metrics v.zarr v.zarr"), "install libblosc-dev");
}
END_TEST

#endif

Suite *zarr_suite(void)
{
    Suite *suite;
    TCase *tests = new_case(&suite, "zarr");
#ifdef HAVE_BLOSC
    tcase_add_loop_test(tests, every_level_holds_the_means_of_the_one_before, 0, 20);
    tcase_add_loop_test(tests, a_harmed_or_foreign_volume_is_refused_with_the_cause, 0,
                        COUNT(harms));
    tcase_add_test(tests, another_program_may_leave_chunks_out);
    tcase_add_test(tests, only_a_volume_that_is_all_our_own_is_replaced);
#else
    tcase_add_test(tests, zarr_is_refused_with_the_remedy);
#endif
    return suite;
}
