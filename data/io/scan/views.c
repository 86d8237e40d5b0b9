#include "data/io/scan/views.h"

#include <stdlib.h>
#include <string.h>

struct scan_setup scan_setup_default(void)
{
    return (struct scan_setup){.orbit = {NAN, NAN, NAN, NAN, NAN, 0}, .range = {NAN, NAN}};
}

bool setup_states_views(const struct scan_setup *setup)
{
    return setup->angles || setup->vectors || !isnan(setup->range[0]);
}

sartre_status setup_list_views(struct scan_setup *setup, const struct table *views,
                               struct error *error)
{
    if (setup_states_views(setup) || setup->unit == UNIT_RADIANS)
        return REFUSE(error, "the views were given as an array; leave out --angles, --range, "
                             "--angle-unit and --vectors");
    *(views->columns == 1 ? &setup->angles : &setup->vectors) = "the array of views";
    setup->unit = UNIT_DEGREES;
    setup->listed = views;
    return SARTRE_OK;
}

static double stated_or(double value, double otherwise)
{
    return isnan(value) ? otherwise : value;
}

void setup_complete(struct scan_setup *setup, enum beam beam, struct orbit known)
{
    struct orbit *orbit = &setup->orbit;
    if (!setup->beam_stated && beam != BEAM_PARALLEL) {
        setup->beam = beam;
        setup->beam_stated = true;
    }
    if (setup->vectors)
        return;
    if (setup->beam != BEAM_PARALLEL) {
        orbit->sod = stated_or(orbit->sod, known.sod);
        orbit->sdd = stated_or(orbit->sdd, known.sdd);
        orbit->center_row = stated_or(orbit->center_row, known.center_row);
    } else if (beam != BEAM_PARALLEL) { /* a cone taken for parallel keeps its scale at the axis */
        known.pixel *= known.sod / known.sdd;
    }
    orbit->pixel = stated_or(orbit->pixel, known.pixel);
}

static sartre_status check_setup(const struct scan_setup *setup, struct error *error)
{
    const struct orbit *orbit = &setup->orbit;
    const bool distances = !isnan(orbit->sod) || !isnan(orbit->sdd);
    if ((setup->angles != NULL) + (setup->vectors != NULL) + !isnan(setup->range[0]) > 1)
        return REFUSE(error, "give only one of --angles, --range and --vectors");
    if (setup->endpoint && isnan(setup->range[0]))
        return REFUSE(error, "--endpoint says that a range includes its end; add --range");
    if (setup->vectors && (distances || !isnan(orbit->pixel) || !isnan(orbit->center) ||
                           setup->center_auto || setup->tilt_auto || setup->center_row_auto ||
                           !isnan(orbit->center_row) || orbit->tilt != 0))
        return REFUSE(error, "--vectors is the whole geometry; leave out --sod, --sdd, --pixel, "
                             "--center, --center-row and --tilt");
    const bool is_circle = trajectory_is_circle(setup->trajectory);
    if (!is_circle && (setup->vectors || setup->beam == BEAM_FAN))
        return REFUSE(error, "--laminography and --pitch are for a cone or a parallel beam, and "
                             "stand in for --vectors; leave them out, or change those");
    if (setup->center_row_auto && (setup->beam != BEAM_CONE || !is_circle))
        return REFUSE(error, "--center-row auto is for a cone on a plain circle; state the row, or "
                             "leave it out");
    if (setup->beam == BEAM_FAN && orbit->tilt != 0)
        return REFUSE(error, "a fan beam's rows are separate slices, so it has no --tilt; leave it "
                             "out, or use --beam cone");
    if (setup->vectors && setup->beam == BEAM_FAN)
        return REFUSE(error, "--vectors is for cone or parallel beams; describe a fan as "
                             "--beam cone with one row");
    if (setup->beam == BEAM_PARALLEL && distances)
        return REFUSE(error,
                      "a parallel beam has no --sod or --sdd; add --beam cone or --beam fan");
    if (setup->beam != BEAM_PARALLEL && !setup->vectors && (isnan(orbit->sod) || isnan(orbit->sdd)))
        return REFUSE(error, "a fan or cone beam needs --sod and --sdd, the source's distances in "
                             "mm to the axis and to the detector");
    if (orbit->sdd < orbit->sod)
        return REFUSE(error, "--sdd %g is less than --sod %g; both are measured from the source",
                      orbit->sdd, orbit->sod);
    return SARTRE_OK;
}

sartre_status views_read(const struct scan_setup *setup, struct view_counts possible,
                         struct table *table, struct error *error)
{
    TRY(check_setup(setup, error));
    const char *path = setup->vectors ? setup->vectors : setup->angles;
    const int width = setup->vectors ? VECTOR_NUMBERS : 1;
    if (!path)
        return SARTRE_OK;
    if (setup->listed) {
        const int views = setup->listed->lines;
        if (possible.count == 1 && views != possible.counts[0])
            return REFUSE(error, "%s: has %d, but the scan has %d; give one for each view", path,
                          views, possible.counts[0]);
        return table_create(table, setup->listed->values, views, width, error);
    }
    return setup->vectors
               ? view_file_read(path, width, possible, table, error)
               : angle_file_read(path, possible, setup->unit != UNIT_UNSTATED, table, error);
}

/* The column onto which the origin projects. */
static double origin_column(const struct geometry *geometry, const struct view *view)
{
    const vec3 across = vec3_cross(view->source, view->v);
    return (geometry->columns - 1) / 2.0 -
           vec3_dot(view->detector, across) / vec3_dot(view->u, across);
}

static sartre_status fill_vectors(const struct scan_setup *setup, const struct table *table,
                                  struct geometry *geometry, struct orbit *used,
                                  struct error *error)
{
    _Static_assert(sizeof(struct view) == VECTOR_NUMBERS * sizeof(double), "a view is its numbers");
    memcpy(geometry->views, table->values, (size_t)geometry->view_count * sizeof(struct view));
    used->center = 0;
    for (int i = 0; i < geometry->view_count; i++) {
        const struct view *view = &geometry->views[i];
        if (!setup->beam_stated && fabs(vec3_length(view->source) - 1) > 0.1)
            return REFUSE(error,
                          "%s: its first three columns look like source positions, not unit "
                          "ray directions; add --beam cone, or --beam parallel",
                          setup->vectors);
        const char *defect = view_defect(view, geometry->beam);
        if (defect)
            return REFUSE(error, "%s, view %d: %s; check the order of the columns, and --beam",
                          setup->vectors, i + 1, defect);
        used->center += origin_column(geometry, view) / geometry->view_count;
    }
    return SARTRE_OK;
}

/* Rounds so that angles give the same volume, bit for bit, whether they were saved as text or in
 * binary. A ray a million pixels from the axis moves by less than a pixel. */
static double rounded_angle(double degrees)
{
    return round(degrees * 1e4) / 1e4;
}

/* Angles that span less than this need a stated unit. It is just over a full turn in radians. */
static const double LEAST_DEGREES = 6.4;

bool views_may_be_radians(const struct scan_setup *setup, const struct table *table)
{
    double low = setup->range[0], high = setup->range[1];
    for (int i = 0; i < table->lines; i++) {
        low = fmin(low, table->values[i]);
        high = fmax(high, table->values[i]);
    }
    return setup->unit == UNIT_UNSTATED && !setup->vectors && fabs(high - low) > 0.9 * M_PI &&
           fabs(high - low) < LEAST_DEGREES;
}

sartre_status views_check_movement(const struct scan_setup *setup, const struct table *table,
                                   struct error *error)
{
    /* An encoder that stands still jitters by less than this many degrees. */
    const double jitter = 0.02, degree = setup->unit == UNIT_RADIANS ? DEGREE : 1;
    const char *name = setup->angles ? setup->angles : "the input";
    bool moves = table->lines < 2, differs = false;
    for (int i = 1; i < table->lines; i++) {
        const double turned = (table->values[i] - table->values[0]) / degree;
        moves |= fabs(remainder(turned, 360)) > jitter;
        differs |= fabs(turned) > jitter;
    }
    if (!moves && differs)
        return REFUSE(error,
                      "%s: its %d angles are whole turns apart, so they may be in another unit; "
                      "give them in degrees, or head them with their unit, as in 'angle (mdeg)'",
                      name, table->lines);
    if (!moves)
        return REFUSE(error,
                      "%s: all %d angles are the same; give the true ones with --angles or --range",
                      name, table->lines);
    return SARTRE_OK;
}

sartre_status views_to_angles(const struct scan_setup *setup, const struct table *table, int count,
                              double **angles, struct error *error)
{
    const bool ranged = !isnan(setup->range[0]), listed = table->lines > 0;
    const double first = ranged ? setup->range[0] : 0;
    const bool is_half = setup->beam == BEAM_PARALLEL && trajectory_is_circle(setup->trajectory);
    const double end = ranged ? setup->range[1] : is_half ? 180 : 360;
    const double degree = setup->unit == UNIT_RADIANS && (ranged || listed) ? DEGREE : 1;
    double low = INFINITY, high = -INFINITY;
    TRY(ALLOCATE(*angles, count, error));
    for (int i = 0; i < count; i++) {
        const double angle =
            listed ? rounded_angle(table->values[i] / degree)
                   : (first + (end - first) * i / MAX(count - setup->endpoint, 1)) / degree;
        low = fmin(low, angle);
        high = fmax(high, angle);
        (*angles)[i] = angle;
    }
    if (setup->unit == UNIT_UNSTATED && count > 1 && high - low < LEAST_DEGREES)
        return REFUSE(error,
                      "%s: the angles span only %.3g, so they look like radians; add "
                      "--angle-unit rad, or --angle-unit deg",
                      setup->angles ? setup->angles
                      : ranged      ? "--range"
                                    : "the input",
                      high - low);
    return SARTRE_OK;
}

sartre_status views_to_geometry(const struct scan_setup *setup, const struct table *table,
                                int columns, int rows, int view_count, struct geometry *geometry,
                                struct orbit *used, struct error *error)
{
    TRY(geometry_create(geometry, setup->beam, columns, rows, view_count, error));
    *used = setup->orbit;
    if (setup->vectors)
        return fill_vectors(setup, table, geometry, used, error);

    used->pixel = stated_or(used->pixel, 1);
    used->center = stated_or(setup->center_auto ? NAN : used->center, (columns - 1) / 2.0);
    used->center_row = stated_or(used->center_row, (rows - 1) / 2.0);
    if (used->center < -0.5 || used->center > columns - 0.5)
        return REFUSE(error, "--center %g is off the detector; give the axis's column, 0 to %d",
                      used->center, columns - 1);
    double *angles = NULL;
    const sartre_status status = views_to_angles(setup, table, view_count, &angles, error);
    if (status == SARTRE_OK) {
        geometry_fill_orbit(geometry, used, angles);
        geometry_follow(geometry, setup->trajectory, angles);
    }
    free(angles);
    return status;
}
