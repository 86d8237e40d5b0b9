/* Whatever goes wrong: one line that names the cause, the right status, and no file touched. */
#include "tests/cli/shell.h"
#include "tests/suites.h"

#define RUN "sartre reconstruct views.tif --layout projections "
#define RUN_OUT RUN "-o out.tif "

static const struct {
    int status;
    const char *line, *words;
} cases[] = {
    {2, "sartre", "no command"},
    {2, "sartre rebuild", "not a command"},
    {2, "sartre bench cone-13", "not a job"},
    {2, "sartre compare --size 16x16x1 --extend none", "as many slices"},
    {2, RUN, "-o"},
    {2, "sartre reconstruct -o out.tif", "no input"},
    {2, "sartre reconstruct nothing.tif -o out.tif", "nothing.tif: no such file"},
    {2, RUN_OUT "--iteration 3", "not an option"},
    {2, RUN_OUT "--iterations", "needs a value"},
    {2, RUN_OUT "--iterations 2.5", "whole number"},
    {2, RUN_OUT "--pixel 0,5", "such as 12.5"},
    {2, RUN_OUT "--pixel nan", "positive"},
    {2, RUN_OUT "--relax 2", "below 2"},
    {2, RUN_OUT "--beam helix", "parallel|fan|cone"},
    {2, RUN_OUT "--sod 100", "--beam cone"},
    {2, RUN_OUT "--beam cone --sod 100", "--sdd"},
    {2, RUN_OUT "--beam cone --sod 100 --sdd 50", "less than --sod"},
    {2, RUN_OUT "--beam cone --sod 5 --sdd 5", "reaches the source"},
    {2, RUN_OUT "--beam fan --sod 100 --sdd 200 --size 8x8x3", "a slice for each detector row"},
    {2, RUN_OUT "--center 500", "off the detector"},
    {2, RUN_OUT "--rows 3:99", "0:15"},
    {2, RUN_OUT "--subsets 9", "8 views"},
    {2, RUN_OUT "--algorithm sirt --subsets 4", "os-sart"},
    {2, RUN_OUT "--min 2 --max 1", "below --max"},
    {2, RUN_OUT "--angles vectors.txt", "96 angles, but there are 8 views"},
    {2, RUN_OUT "--angles views.tif", "UTF-8"},
    {2, RUN_OUT "--vectors vectors.txt", "--beam cone"},
    {2, RUN_OUT "--vectors vectors.txt --center 3", "whole geometry"},
    {2, RUN_OUT "--darks truth.tif", "--flats or --white"},
    {2, RUN_OUT "--flats truth.tif --white auto", "only one"},
    {2, RUN_OUT "--flats truth.tif", "truth.tif: is 17 x 14"},
    {2, RUN_OUT "--devices 63", "no device 63"},
    {2, RUN_OUT "--devices 0,0 --weights 1", "--weights"},
    {2, RUN_OUT "--size 100000x100000x1000", "the job needs"},
    {2, RUN_OUT "--report out.tif", "two outputs"},
    {2, RUN_OUT "--report missing/r.json", "cannot be written"},
    {2, RUN "-o out/ --report out", "not a plain file"},
    {2, RUN_OUT "--range 0:180 --center 11 --devices 0,0 --exchange peer --contexts per-device",
     "needs one context"},
    {2, RUN_OUT "--range 0:180 --center 11 --devices 0,0 --exchange gsm --gsm-capacity 8",
     "--gsm-capacity"},
    {2, RUN_OUT "--gsm-chunk 4Q", "such as 4096"},
    {2, RUN_OUT "--size 100000x100000x1000 --devices 0,0 --sync iteration", "--sync subset"},
    {2, RUN "-o out.png", ".tif"},
    {2, RUN "-o truth.tif", "--force"},
    {2, RUN "-o ./views.tif --force", "is an input too"},
    {1, "OCL_ICD_VENDORS=$PWD OCL_ICD_FILENAMES= " RUN_OUT, "no OpenCL device"},
    {1, "ulimit -f 8; sartre phantom --size 32 -o truth.tif --force", "truth.tif: writing failed"},
    {1, "ulimit -f 8; sartre phantom --size 64 -o out/", "out/: writing failed"},
};

START_TEST(is_refused)
{
    struct scene scene = scene_create(SCENE_CONE, 16, 8);
    save_scene(&scene);
    const char *printed = shell(cases[_i].status, "%s", cases[_i].line);
    ck_assert_msg(strstr(printed, cases[_i].words) && strchr(printed, '\n')[1] == 0,
                  "'%s' printed: %.900s", cases[_i].line, printed);
    ck_assert_int_eq(count_entries("."), 3);
    struct image truth = load_tiff("truth.tif");
    ck_assert_double_eq(relative_error(&truth, &scene.truth), 0);
    image_free(&truth);
    scene_free(&scene);
}
END_TEST

Suite *refusals_suite(void)
{
    Suite *suite;
    tcase_add_loop_test(new_case(&suite, "refusals"), is_refused, 0, COUNT(cases));
    return suite;
}
