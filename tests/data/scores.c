#include "data/metrics/scores.h"
#include "tests/suites.h"

/* From scikit-image 0.26.0 and numpy.corrcoef, on the images of fill_pair as float64. */
static const struct known {
    int columns, rows, pages;
    double range;
    struct scores scores;
} known[] = {
    {40, 150, 1, 0, {0.185714467, 0.365813697, 20.6308534, 0.534661574, 0.979231588}},
    {23, 19, 3, 0, {0.182360719, 0.351420384, 21.2024954, 0.567403483, 0.979671678}},
    {20, 17, 12, 0, {0.166680049, 0.269296605, 23.6739765, 0.658756835, 0.982163968}},
    {9, 140, 7, 5, {0.176547789, 0.311971010, 29.0421544, 0.721388910, 0.981372232}},
    {7, 7, 7, 0, {0.129186376, 0.164365107, 20.0377796, 0.934868606, 0.941311058}},
};

struct images {
    struct image a, b;
};

static struct images pair_create(int columns, int rows, int pages)
{
    struct images pair;
    OK(image_create(&pair.a, columns, rows, pages, ERROR));
    OK(image_create(&pair.b, columns, rows, pages, ERROR));
    return pair;
}

static void pair_free(struct images *pair)
{
    image_free(&pair->a);
    image_free(&pair->b);
}

static void fill_pair(const struct images *pair)
{
    for (int z = 0; z < pair->a.pages; z++)
        for (int y = 0; y < pair->a.rows; y++)
            for (int x = 0; x < pair->a.columns; x++) {
                const float b = (float)(sin(0.3 * x + 0.1 * z) * cos(0.2 * y) + 0.05 * z);
                image_row(&pair->b, z, y)[x] = b;
                image_row(&pair->a, z, y)[x] =
                    (float)(0.9 * b + 0.03 * ((7 * x + 13 * y * y + 5 * z * x) % 11));
            }
}

START_TEST(scores_are_those_of_scikit_image)
{
    const struct known *wanted = &known[_i];
    struct images pair = pair_create(wanted->columns, wanted->rows, wanted->pages);
    struct scores got;
    fill_pair(&pair);
    OK(scores_of(&pair.a, &pair.b, wanted->range, &got, ERROR));
    ck_assert_double_eq_tol(got.rmse, wanted->scores.rmse, 1e-8);
    ck_assert_double_eq_tol(got.error, wanted->scores.error, 1e-8);
    ck_assert_double_eq_tol(got.psnr, wanted->scores.psnr, 1e-6);
    ck_assert_double_eq_tol(got.ssim, wanted->scores.ssim, 1e-8);
    ck_assert_double_eq_tol(got.correlation, wanted->scores.correlation, 1e-8);
    pair_free(&pair);
}
END_TEST

START_TEST(constant_tiny_and_broken_images_are_scored_or_refused)
{
    float ones[] = {1, 1, 1}, twos[] = {2, 2, 2}, broken[] = {1, NAN, 1};
    const struct image one = {3, 1, 1, ones}, two = {3, 1, 1, twos}, bad = {3, 1, 1, broken};
    struct scores got;
    OK(scores_of(&one, &two, 0, &got, ERROR));
    ck_assert_double_eq_tol(got.psnr, 20 * log10(2), 1e-12);
    ck_assert_double_eq_tol(got.ssim, 4.0004 / 5.0004, 1e-12);
    ck_assert(got.rmse == 1 && got.error == 0.5 && got.correlation == 0);
    OK(scores_of(&one, &one, 0, &got, ERROR));
    ck_assert(got.rmse == 0 && isinf(got.psnr) && got.ssim == 1 && got.correlation == 1);
    REFUSED(scores_of(&bad, &one, 0, &got, ERROR), "the image has values that are NaN");
    REFUSED(scores_of(&one, &bad, 0, &got, ERROR), "the reference has values that are NaN");
    REFUSED(scores_of(&one, &(struct image){1, 3, 1, ones}, 0, &got, ERROR), "is 1 x 3 x 1");
}
END_TEST

static void add_wave(const struct image *image, vec3 frequency, double degrees)
{
    for (int z = 0; z < image->pages; z++)
        for (int y = 0; y < image->rows; y++)
            for (int x = 0; x < image->columns; x++)
                image_row(image, z, y)[x] +=
                    (float)cos(2 * M_PI * vec3_dot(frequency, (vec3){x, y, z}) + degrees * DEGREE);
}

/* Two waves correlate as the cosine of the phase between them. Shells are 1/32 apart. */
START_TEST(waves_correlate_by_their_phase_in_their_own_shell)
{
    static const int shapes[][3] = {{32, 32, 1}, {64, 32, 3}, {32, 32, 32}, {64, 32, 16}};
    struct images pair = pair_create(shapes[_i][0], shapes[_i][1], shapes[_i][2]);
    const bool deep = pair.a.pages >= 16;
    const vec3 fifth = {3.0 / 32, deep ? 0 : -4.0 / 32, deep ? 4.0 / 32 : 0};
    add_wave(&pair.a, fifth, 0);
    add_wave(&pair.b, fifth, 180);
    add_wave(&pair.a, (vec3){0, 9.0 / 32, 0}, 0);
    add_wave(&pair.b, (vec3){0, 9.0 / 32, 0}, 60);
    add_wave(&pair.a, (vec3){9.0 / 32, 0, 0}, 0);
    add_wave(&pair.b, (vec3){9.0 / 32, 0, 0}, 0);
    add_wave(&pair.a, (vec3){12.0 / 32, 0, 0}, 0);
    struct shells shells;
    OK(shells_of(&pair.a, &pair.b, &shells, ERROR));
    ck_assert(shells.count == 16 && shells.rings == !deep);
    for (int i = 1; i <= shells.count; i++) {
        const double wanted = i == 5 ? -1 : i == 9 ? (0.5 + 1) / 2 : i != 12;
        ck_assert_double_eq(shells.list[i - 1].frequency, i / 32.0);
        ck_assert_double_eq_tol(shells.list[i - 1].correlation, wanted, 1e-5);
    }
    ck_assert_double_eq_tol(shells_resolution(&shells, 0.5), 32 / 4.25, 1e-4);
    ck_assert(isnan(shells_resolution(&shells, -2)));
    shells_free(&shells);
    pair_free(&pair);
}
END_TEST

/* White noise, against itself plus as much again, gives 1 / sqrt(2) at every frequency. */
START_TEST(added_noise_lowers_every_shell_alike)
{
    struct images pair = pair_create(45, 45, 45);
    random_fill(&pair.a, 1, -1, 1);
    random_fill(&pair.b, 2, -1, 1);
    for (int64_t i = 0; i < image_count(&pair.a); i++)
        pair.a.values[i] += pair.b.values[i] + 100;
    struct shells shells;
    OK(shells_of(&pair.a, &pair.b, &shells, ERROR));
    ck_assert_int_eq(shells.count, 22);
    ck_assert_int_eq(shells.list[0].samples, 6 + 12); /* across faces and edges */
    for (int i = 0; i < shells.count; i++)
        ck_assert_double_eq_tol(shells.list[i].correlation, M_SQRT1_2,
                                2 / sqrt((double)shells.list[i].samples));
    shells_free(&shells);
    pair_free(&pair);
}
END_TEST

Suite *scores_suite(void)
{
    Suite *suite;
    TCase *tests = new_case(&suite, "scores");
    tcase_add_loop_test(tests, scores_are_those_of_scikit_image, 0, COUNT(known));
    tcase_add_test(tests, constant_tiny_and_broken_images_are_scored_or_refused);
    tcase_add_loop_test(tests, waves_correlate_by_their_phase_in_their_own_shell, 0, 4);
    tcase_add_test(tests, added_noise_lowers_every_shell_alike);
    return suite;
}
