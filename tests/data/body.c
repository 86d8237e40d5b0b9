/* The body that stands for an object wider than the field, against exact ellipses. */
#include "data/prep/body/body.h"
#include "data/phantom/phantom.h"
#include "tests/suites.h"

enum { COLUMNS = 64, VIEWS = 60 };

static struct ray ray_at(double degrees, double distance)
{
    const double c = cos(degrees * DEGREE), s = sin(degrees * DEGREE);
    return (struct ray){{distance * c + 50 * s, distance * s - 50 * c, 0}, {-3 * s, 3 * c, 0}};
}

/* Steps along a ray of ray_at, and tests each point. */
static double walked_chord(struct ellipse e, double kept, struct ray ray)
{
    enum { STEPS = 20000 };
    int inside = 0;
    for (int i = 0; i < STEPS; i++) {
        const vec3 at = vec3_sub(ray.origin, vec3_scale(-100.0 / 3 * i / STEPS, ray.direction));
        const double x = at.x - e.x, y = at.y - e.y;
        inside += hypot(at.x, at.y) > kept &&
                  hypot(e.yy * x - e.xy * y, e.xx * y - e.xy * x) < e.xx * e.yy - e.xy * e.xy;
    }
    return 100.0 * inside / STEPS;
}

START_TEST(chords_and_tails_are_those_of_the_ellipse)
{
    const struct ellipse ellipse = {3, -2, 21, 4, 15};
    for (int degrees = 0; degrees < 360; degrees += 50) {
        const struct ray edge = ray_at(degrees, 8);
        const double chord = walked_chord(ellipse, 0, edge);
        ck_assert_double_eq_tol(ellipse_chord(ellipse, 0, edge), chord, 0.02);
        ck_assert_double_eq_tol(ellipse_chord(ellipse, 16, edge), walked_chord(ellipse, 16, edge),
                                0.02);
        const struct tail tail = ellipse_tail(ellipse, 1e3, edge, ray_at(degrees, 8.5), chord);
        for (int i = 0; i < 40; i += 7)
            ck_assert_double_eq_tol(chord * tail_at(tail, (float)i),
                                    walked_chord(ellipse, 0, ray_at(degrees, 8 + 0.5 * i)), 0.1);
    }
}
END_TEST

struct slice {
    struct geometry geometry;
    struct image rays;
};

/* A full turn of one row, in which the ellipsoids' unit is 32 mm, about the field's radius. */
static struct slice slice_of(const struct ellipsoid *parts, int count, enum beam beam,
                             double center)
{
    struct slice slice;
    double angles[VIEWS];
    for (int i = 0; i < VIEWS; i++)
        angles[i] = 360.0 * i / VIEWS;
    OK(geometry_standard(&slice.geometry, beam, COLUMNS, VIEWS, ERROR));
    slice.geometry.rows = 1;
    struct orbit orbit = orbit_standard(beam, COLUMNS);
    orbit.center = center, orbit.center_row = 0;
    geometry_fill_orbit(&slice.geometry, &orbit, angles);
    OK(phantom_project((struct phantom){parts, .count = count},
                       &(struct grid){COLUMNS, COLUMNS, COLUMNS, 1, 1}, &slice.geometry,
                       &slice.rays, ERROR));
    return slice;
}

/* Frees the slice. */
static struct body body_of(struct slice slice, double width)
{
    struct body body = {0};
    const struct page_reader reader = reader_of(&slice.rays);
    OK(body_find(&body, &reader, &slice.geometry, width, ERROR));
    geometry_free(&slice.geometry);
    image_free(&slice.rays);
    return body;
}

START_TEST(the_section_is_found_from_the_rays)
{
    static const struct {
        struct ellipsoid object;
        enum beam beam;
        double center;
    } scans[] = {{{0.02, {1.1, 1.1, 9}, {0, 0, 0}, 0}, BEAM_PARALLEL, 31.5},
                 {{2e3, {5, 5, 9}, {0, 0, 0}, 0}, BEAM_PARALLEL, 31.5},
                 {{0.02, {2, 2, 9}, {0.5, -0.3, 0}, 0}, BEAM_FAN, 31.5},
                 {{0.02, {1.7, 0.8, 9}, {0, 0.1, 0}, 30}, BEAM_FAN, 33},
                 {{0.02, {2.4, 2.4, 9}, {0, 0, 0}, 0}, BEAM_FAN, 10}};
    const struct ellipsoid object = scans[_i].object;
    const struct slice slice = slice_of(&object, 1, scans[_i].beam, scans[_i].center);
    for (int i = 0; i < COLUMNS; i++) /* a lost view, and a dead column at the side */
        image_row(&slice.rays, 7, 0)[i] = image_row(&slice.rays, i % VIEWS, 0)[1] = NAN;
    const struct body body = body_of(slice, WIDTH_AUTO);
    const struct ellipse found = body.sections[0];
    const double width = 32 * (object.radii.x + object.radii.y);
    ck_assert_int_eq(body.count, 1);
    ck_assert_double_eq_tol(ellipse_width(found) / width, 1, 0.04);
    BELOW(hypot(found.x - 32 * object.centre.x, found.y - 32 * object.centre.y), 0.02 * width);
    ck_assert_double_eq_tol(hypot(found.xx - found.yy, 2 * found.xy),
                            32 * (object.radii.x - object.radii.y), 0.04 * width);
}
END_TEST

START_TEST(a_stated_width_is_kept)
{
    const struct ellipsoid object = {0.02, {2, 2, 9}, {0, 0, 0}, 0};
    const struct body body = body_of(slice_of(&object, 1, BEAM_FAN, 31.5), 90);
    ck_assert_double_eq_tol(ellipse_width(body.sections[0]), 90, 0.1);
}
END_TEST

/* Nor does the near side of an offset detector count, or one view with a flash. */
START_TEST(an_object_that_fits_has_no_body)
{
    const struct ellipsoid object = {0.02, {0.9, 0.8, 9}, {0, 0, 0}, 0};
    const struct slice slice = slice_of(&object, 1, BEAM_PARALLEL, _i ? 12 : 31.5);
    for (int i = 0; i < COLUMNS; i++)
        slice.rays.values[i] += 0.5F;
    ck_assert_int_eq(body_of(slice, WIDTH_AUTO).count, 0);
}
END_TEST

/* Such as the rows above the object. */
START_TEST(noisy_air_has_no_body)
{
    const struct ellipsoid object = {0.02, {0.9, 0.8, 9}, {0, 0, 0}, 0};
    struct slice slice = slice_of(&object, 1, BEAM_PARALLEL, 31.5);
    random_fill(&slice.rays, 1, -0.01F, 0.01F);
    ck_assert_int_eq(body_of(slice, WIDTH_AUTO).count, 0);
}
END_TEST

Suite *body_suite(void)
{
    Suite *suite;
    TCase *tests = new_case(&suite, "body");
    tcase_add_test(tests, chords_and_tails_are_those_of_the_ellipse);
    tcase_add_loop_test(tests, the_section_is_found_from_the_rays, 0, 5);
    tcase_add_test(tests, a_stated_width_is_kept);
    tcase_add_loop_test(tests, an_object_that_fits_has_no_body, 0, 2);
    tcase_add_test(tests, noisy_air_has_no_body);
    return suite;
}
