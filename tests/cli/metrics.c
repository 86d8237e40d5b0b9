#include "tests/cli/shell.h"
#include "tests/suites.h"

#define SAYS(printed, words) ck_assert_ptr_nonnull(strstr(printed, words))

START_TEST(limits_decide_the_status_and_outputs_are_kept)
{
    float a[] = {0, 3, 4, 1}, b[] = {0, 3, 4, 0};
    save_tiff("a.tif", &(struct image){2, 2, 1, a});
    save_tiff("b.tif", &(struct image){2, 2, 1, b});
    SAYS(shell(0, "sartre metrics a.tif b.tif --max-rmse 0.5 --max-error 0.21 --min-psnr 18 "
                  "--min-ssim 0.9 2>/dev/null"),
         "RMSE            0.5\nrelative error  0.2\nPSNR            18.0618 dB");
    SAYS(shell(1, "sartre metrics a.tif b.tif --max-error 0.1 --min-psnr 21 --data-range 5 "
                  "--report r.json"),
         "relative error 0.2 is above --max-error 0.1; PSNR 20 is below --min-psnr 21\n");
    ck_assert_double_eq_tol(report_number("r.json", "psnr"), 20, 1e-9);
    SAYS(shell(1, "sartre metrics a.tif b.tif --max-rmse 0.4"), "--max-rmse");
    SAYS(shell(1, "sartre metrics a.tif b.tif --min-ssim 0.999"), "--min-ssim");
}
END_TEST

START_TEST(a_folder_equals_its_stack_and_has_a_voxel_size)
{
    shell(0, "for name in a/ b.tif; do sartre phantom --size 16 --voxel 0.25 -o $name; done");
    SAYS(shell(0, "sartre metrics a b.tif --min-psnr 999 --report r.json --csv s.csv"),
         "FSC at 0.5      2 voxels, 0.5 mm");
    SAYS(shell(0, "cat r.json"), "\"psnr\": null");
    ck_assert_double_eq(report_number("r.json", "shells"), 8);
    ck_assert_str_eq(shell(0, "sed -n 2p s.csv"), "0.0625,0.25,1,18\n");
}
END_TEST

START_TEST(what_cannot_be_scored_is_refused)
{
    float values[] = {0, 1, 2, INFINITY};
    save_tiff("a.tif", &(struct image){2, 1, 1, values});
    save_tiff("b.tif", &(struct image){1, 2, 1, values});
    save_tiff("c.tif", &(struct image){2, 1, 1, values + 2});
    SAYS(shell(2, "sartre metrics a.tif"), "no reference");
    SAYS(shell(2, "sartre metrics a.tif b.tif --report r.json"), "is 2 x 1 x 1, but");
    SAYS(shell(2, "sartre metrics a.tif c.tif"), "c.tif: the reference has values that are NaN");
    SAYS(shell(2, "sartre metrics a.tif b.tif --csv b.tif --force"), "is an input too");
    ck_assert_int_eq(count_entries("."), 3);
}
END_TEST

START_TEST(phantoms_follow_their_name_file_and_seed)
{
    shell(0, "for n in 0 1 2; do sartre phantom --size 24 --phantom foam --seed $((n / 2)) "
             "--photons 1000 -o v$n.tif --projections p$n.tif; done");
    ck_assert(file_error("v0.tif", "v1.tif") == 0 && file_error("p0.tif", "p1.tif") == 0);
    ck_assert_double_gt(file_error("v0.tif", "v2.tif"), 0.1);
    shell(0, "sartre phantom --size 24 --phantom foam --projections exact.tif");
    ck_assert_double_gt(file_error("p0.tif", "exact.tif"), 0.01);

    write_text("list.tif", "1 1 1 1 0 0 0\n");
    SAYS(shell(2, "sartre phantom --phantom list.tif -o list.tif --force"), "is an input too");
    SAYS(shell(2, "sartre phantom --phantom fome -o x.tif"), "shepp-logan, defrise, foam");
    SAYS(shell(2, "sartre phantom --photons 10 -o x.tif"), "add --projections");
}
END_TEST

Suite *metrics_suite(void)
{
    Suite *suite;
    TCase *tests = new_case(&suite, "metrics");
    tcase_add_test(tests, limits_decide_the_status_and_outputs_are_kept);
    tcase_add_test(tests, a_folder_equals_its_stack_and_has_a_voxel_size);
    tcase_add_test(tests, what_cannot_be_scored_is_refused);
    tcase_add_test(tests, phantoms_follow_their_name_file_and_seed);
    return suite;
}
