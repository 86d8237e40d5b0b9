/* Zeiss .txrm files. */
#include "tests/compound_files.h"
#include "tests/data/opening.h"
#include "tests/files.h"
#include "tests/suites.h"

#include <stdio.h>
#include <unistd.h>

enum { PIXELS = ROWS * COLUMNS, MOST_VIEWS = 103 };

#define WHOLE(name, value)                                                                         \
    {                                                                                              \
        "ImageInfo", name, &(uint32_t){value}, 4                                                   \
    }
#define FLOATS(folder, name, ...)                                                                  \
    {                                                                                              \
        folder, name, (float[]){__VA_ARGS__}, sizeof((float[]){__VA_ARGS__})                       \
    }
#define EACH(name, value) FLOATS("ImageInfo", name, value, value, value, value, value, value)
#define SAVE(path, views, ...) save_scan(path, views, (struct saved_stream[]){__VA_ARGS__, {0}})
#define LABORATORY EACH("StoRADistance", -40), EACH("DtoRADistance", 120)

/* Beyond the last of `counts`, the first view comes again. `more` ends with zeros. */
static void save_scan(const char *path, int views, const struct saved_stream *more)
{
    static uint16_t samples[VIEWS * PIXELS];
    static float angles[MOST_VIEWS];
    static char names[MOST_VIEWS][16];
    for (int i = 0; i < VIEWS * PIXELS; i++)
        samples[i] = (uint16_t)counts.values[i];
    struct saved_stream streams[MOST_VIEWS + 32] = {WHOLE("ImageWidth", COLUMNS),
                                                    WHOLE("ImageHeight", ROWS),
                                                    WHOLE("DataType", 5),
                                                    WHOLE("NoOfImages", (uint32_t)views),
                                                    FLOATS("ImageInfo", "pixelsize", 5),
                                                    {"ImageInfo", "Angles", angles, sizeof angles}};
    int count = 6;
    while (more->name)
        streams[count++] = *more++;
    for (int view = 0; view < views; view++) {
        angles[view] = (float)(60 * view - 180);
        snprintf(names[view], sizeof names[view], "Image%d", view + 1);
        streams[count++] = (struct saved_stream){
            view < 100 ? "ImageData1" : "ImageData2", names[view],
            samples + (ptrdiff_t)(view % VIEWS) * PIXELS, sizeof *samples * PIXELS};
    }
    ck_assert(save_compound(path, streams, count));
}

#ifdef HAVE_OLE
static struct saved_stream flat_stream(const char *folder, const char *name)
{
    static float flat[PIXELS];
    fill_page(&(struct image){COLUMNS, ROWS, 1, flat}, 0, FLAT);
    return (struct saved_stream){folder, name, flat, sizeof flat};
}

#define REFERENCE(folder, name) {folder, "DataType", &(uint32_t){10}, 4}, flat_stream(folder, name)

START_TEST(a_laboratory_scan_brings_its_flat_geometry_and_shifts)
{
    SAVE("a.txrm", VIEWS, LABORATORY, REFERENCE("ReferenceData", "Image"),
         FLOATS("alignment", "x-shifts", 0, 1.5F, 0, 0, 0, 0),
         FLOATS("alignment", "y-shifts", 0, 0, -2, 0, 0, 0));
    source.crop.rows = (struct span){_i, ROWS};
    OK(open_scan("a.txrm"));
    expect_cone(40, 160, 0.02);
    expect_angles(-180, 60);
    expect_integrals(FLAT, 0);

    /* An image that must move to higher columns was taken by a detector that stood there. */
    struct geometry shifted;
    OK(geometry_copy(&shifted, &scan.geometry, ERROR));
    setup.shifts = "none";
    OK(open_scan("a.txrm"));
    for (int i = 0; i < VIEWS; i++) {
        const struct view *view = &scan.geometry.views[i];
        const vec3 move = vec3_sub(shifted.views[i].detector, view->detector);
        ck_assert_double_eq_tol(vec3_dot(move, view->u) / 0.0004, i == 1 ? 1.5 : 0, 1e-5);
        ck_assert_double_eq_tol(vec3_dot(move, view->v) / 0.0004, i == 2 ? -2 : 0, 1e-5);
    }
    geometry_free(&shifted);
}
END_TEST

START_TEST(a_microscope_with_placeholders_has_a_parallel_beam)
{
    SAVE("a.txrm", VIEWS, EACH("StoRADistance", 1), EACH("DtoRADistance", 1));
    SAVE("b.txrm", VIEWS, LABORATORY, WHOLE("XrayGeometry", 0));
    OK(open_scan(_i ? "a.txrm" : "b.txrm"));
    ck_assert(scan.geometry.beam == BEAM_PARALLEL && scan.flat_count == 0);
    ck_assert_double_eq_tol(scan.orbit.pixel, 0.005, 1e-9);
}
END_TEST

START_TEST(views_beyond_a_hundred_are_in_the_next_folder)
{
    SAVE("a.txrm", MOST_VIEWS, WHOLE("ImagesTaken", MOST_VIEWS - 1));
    OK(open_scan("a.txrm"));
    ck_assert(scan.geometry.view_count == MOST_VIEWS - 1 && strstr(said, "stopped after 102"));
    float values[PIXELS];
    OK(scan.views.stored.read(scan.views.stored.context, 101, (struct span){0, ROWS}, values,
                              ERROR));
    ck_assert_mem_eq(values, image_row(&counts, 101 % VIEWS, 0), sizeof values);
}
END_TEST

START_TEST(views_are_scaled_to_the_flats_exposure)
{
    SAVE("a.txrm", VIEWS, EACH("ExpTimes", 2), REFERENCE("ReferenceData", "Image"),
         FLOATS("ReferenceData", "ExpTime", 1));
    OK(open_scan("a.txrm"));
    expect_integrals(2 * FLAT, 0);
}
END_TEST

START_TEST(flats_may_be_several_or_in_a_file_of_their_own)
{
    SAVE("a.txrm", VIEWS, LABORATORY, REFERENCE("MultiReferenceData", "Image1"),
         flat_stream("MultiReferenceData", "Image2"));
    OK(open_scan("a.txrm"));
    ck_assert_int_eq(scan.flat_count, 2);
    expect_integrals(FLAT, 0);

    const float first = counts.values[0];
    SAVE("flat.xrm", 1, LABORATORY);
    source.flats = (struct paths){(char *[]){"flat.xrm"}, 1};
    OK(open_scan("a.txrm"));
    float row[COLUMNS];
    OK(scan.flats.stored.read(scan.flats.stored.context, 0, (struct span){0, 1}, row, ERROR));
    ck_assert(scan.flat_count == 1 && row[0] == first);
}
END_TEST

START_TEST(unusable_files_are_refused_with_the_cause)
{
    SAVE("a.txrm", VIEWS, FLOATS("ImageInfo", "StoRADistance", 40, 40, 50, 40, 40, 40));
    REFUSED(open_scan("a.txrm"), "StoRADistance changes");
    SAVE("a.txrm", VIEWS, FLOATS("Alignment", "X-Shifts", 1, 2));
    REFUSED(open_scan("a.txrm"), "X-Shifts is missing or too short");
    SAVE("a.txrm", VIEWS, FLOATS("ReferenceData", "Image", 1, 2));
    REFUSED(open_scan("a.txrm"), "give --flats");
    ck_assert_int_eq(truncate("a.txrm", 9000), 0);
    REFUSED(open_scan("a.txrm"), "cut short");
    SAVE("a.xrm", 1, LABORATORY);
    REFUSED(open_scan("a.xrm"), "one radiograph");
}
END_TEST
#else
START_TEST(a_build_without_the_library_says_so)
{
    SAVE("a.txrm", VIEWS, LABORATORY);
    REFUSED(open_scan("a.txrm"), "libolecf-dev");
}
END_TEST
#endif

Suite *zeiss_suite(void)
{
    Suite *suite;
    TCase *tests = new_scan_case(&suite, "zeiss");
#ifdef HAVE_OLE
    tcase_add_loop_test(tests, a_laboratory_scan_brings_its_flat_geometry_and_shifts, 0, 2);
    tcase_add_loop_test(tests, a_microscope_with_placeholders_has_a_parallel_beam, 0, 2);
    tcase_add_test(tests, views_beyond_a_hundred_are_in_the_next_folder);
    tcase_add_test(tests, views_are_scaled_to_the_flats_exposure);
    tcase_add_test(tests, flats_may_be_several_or_in_a_file_of_their_own);
    tcase_add_test(tests, unusable_files_are_refused_with_the_cause);
#else
    tcase_add_test(tests, a_build_without_the_library_says_so);
#endif
    return suite;
}
