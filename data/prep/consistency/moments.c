/* Tests the Helgason-Ludwig conditions. If the object stays within the detector, all its parallel
 * projections have the same mass, their centroids follow a sinusoid about the axis, and their
 * central moment of order k has only the harmonics k, k - 2, ... of the angle. Unlike conjugate
 * rays, these need no half turn, but they do need values that are linear in the object. */
#include "data/prep/consistency/fit.h"

#include "data/geometry/vec3.h"

#include <stdlib.h>
#include <string.h>

enum { ORDERS = 5, LEAST_DIRECTIONS = 7, MAX_DIRECTIONS = 128 };

/* Limits for air, as fractions of the thickest ray: its level, and how much it may change from view
 * to view or differ from the columns beside it. */
static const double AIR_LEVEL = 0.02, AIR_CHANGE = 0.004;

/* The bias, in columns, that even the best centroid is assumed to have. */
static const double LEAST_BIAS = 0.005;

/* The mean of some columns of a view, over all bands. */
static double mean_in(const struct image *sinograms, int view, struct span columns)
{
    double sum = 0;
    for (int band = 0; band < sinograms->pages; band++)
        FOR_SPAN (column, columns)
            sum += image_row(sinograms, band, view)[column];
    return sum / (sinograms->pages * span_count(columns));
}

/* The statistics of mean_in over the views. */
struct strip {
    double mean, variance, noise; /* `noise` is the variance from one view to the next */
};

static struct strip strip_of(const struct image *sinograms, struct span columns)
{
    double sum = 0, squares = 0, steps = 0, last = 0;
    for (int view = 0; view < sinograms->rows; view++) {
        const double value = mean_in(sinograms, view, columns);
        sum += value;
        squares += value * value;
        steps += view > 0 ? pow(value - last, 2) : 0;
        last = value;
    }
    const double mean = sum / sinograms->rows;
    return (struct strip){mean, squares / sinograms->rows - mean * mean,
                          steps / (2 * sinograms->rows)};
}

/* The level of the air at one side, or NaN if the object reaches that side. */
static double air_at(const struct image *sinograms, bool last, double peak)
{
    const int width = divide_up(sinograms->columns, 64), end = sinograms->columns;
    const struct span edge = {0, width}, next = {width, 2 * width};
    const struct strip outer = strip_of(sinograms, last ? span_mirror(edge, end) : edge);
    const struct strip inner = strip_of(sinograms, last ? span_mirror(next, end) : next);
    const double chance = 4 * sqrt(outer.noise / sinograms->rows);
    const bool still = outer.variance < 1.5 * outer.noise + pow(AIR_CHANGE * peak, 2);
    const bool level = fabs(outer.mean) < AIR_LEVEL * peak ||
                       fabs(inner.mean - outer.mean) < AIR_CHANGE * peak + chance;
    return still && level && outer.mean < peak / 3 ? outer.mean : NAN;
}

/* The columns that the object ever shadows, and a few more. Other columns would only add noise,
 * above all to the higher moments. */
static struct span shadow_of(const struct image *sinograms, const double air[2], double peak)
{
    struct span shadow = {sinograms->columns, 0};
    for (int i = 0; i < sinograms->columns; i++) {
        const struct strip strip = strip_of(sinograms, (struct span){i, i + 1});
        const double floor = fmax(air[0], air[1]) + AIR_CHANGE * peak / 4;
        if (strip.mean > floor + 4 * sqrt(strip.noise / sinograms->rows))
            shadow = (struct span){MIN(shadow.first, i), i + 1};
    }
    const int more = 1 + MAX(span_count(shadow), 0) / 16;
    return span_intersect((struct span){shadow.first - more, shadow.end + more},
                          (struct span){0, sinograms->columns});
}

struct series {
    struct span shadow;
    int count;
    double angles[MAX_DIRECTIONS]; /* radians */
    double moments[ORDERS][MAX_DIRECTIONS];
};

/* What each column contributes to a parallel projection. */
struct column {
    double angle, position, weight, air;
};

static void describe_columns(struct column *columns, int count, struct fan fan, const double air[2])
{
    for (int i = 0; i < count; i++) {
        const double angle = fan_angle(fan, i), cosine = cos(angle * DEGREE);
        columns[i] = (struct column){angle, (i - fan.center) * cosine, pow(cosine, 3),
                                     air[0] + (air[1] - air[0]) * i / (count - 1)};
    }
}

/* Adds the mass, the centroid and the central moments of one direction, unless it lacks a ray. */
static void add_direction(struct series *series, const struct image *sinograms,
                          const struct arc *arc, const struct column *columns, double angle)
{
    double sums[ORDERS] = {0};
    struct blend blend = {0};
    FOR_SPAN (i, series->shadow) {
        if (i == series->shadow.first || columns[i].angle != columns[i - 1].angle)
            blend = arc_blend(arc, angle + columns[i].angle);
        double term = 0;
        for (int band = 0; band < sinograms->pages; band++)
            term += (blend_value(sinograms, band, i, blend) - columns[i].air) * columns[i].weight;
        for (int order = 0; order < ORDERS; order++) {
            sums[order] += term;
            term *= columns[i].position;
        }
    }
    if (!(sums[0] > 0))
        return;
    const double c = sums[1] / sums[0], m2 = sums[2] / sums[0], m3 = sums[3] / sums[0];
    const double moments[ORDERS] = {sums[0], c, m2 - c * c, m3 - 3 * c * m2 + 2 * c * c * c,
                                    sums[4] / sums[0] - 4 * c * m3 + 6 * c * c * m2 -
                                        3 * pow(c, 4)};
    for (int order = 0; order < ORDERS; order++)
        series->moments[order][series->count] = moments[order];
    series->angles[series->count++] = angle * DEGREE;
}

/* Collects the moments of parallel projections. A fan's are rebinned from several views, so only
 * directions far enough inside the arc to have all their rays are used. */
static void collect(struct series *series, const struct image *sinograms, const struct arc *arc,
                    const struct column *columns)
{
    const double left = columns[series->shadow.first].angle,
                 right = columns[series->shadow.end - 1].angle;
    const double first = -fmin(left, right), last = arc->length - fmax(left, right);
    const int count = MIN(arc->count, MAX_DIRECTIONS);
    for (int i = 0; i < count; i++) {
        const double angle = arc->stations[i * (arc->count - 1) / (count - 1)].angle;
        if (arc->closed || (angle >= first && angle <= last))
            add_direction(series, sinograms, arc, columns, angle);
    }
}

static double dot(const double *a, const double *b, int count)
{
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

/* Subtracts from the values their part along the vector `axis`, and returns its coefficient. */
static double remove_part(double *values, const double *axis, int count)
{
    const double length = dot(axis, axis, count);
    const double factor = length > 1e-12 ? dot(values, axis, count) / length : 0;
    for (int i = 0; i < count; i++)
        values[i] -= factor * axis[i];
    return factor;
}

struct harmonic_fit {
    double constant, weight; /* the constant's variance is the residuals' divided by `weight` */
    double residuals[MAX_DIRECTIONS];
};

/* Fits an order's harmonics by Gram-Schmidt. Even orders allow a constant, as does the centroid,
 * whose constant is the axis. It is fitted last, so that its coefficient is final. */
static struct harmonic_fit fit_harmonics(const struct series *series, int order)
{
    struct harmonic_fit fit = {0};
    double axes[ORDERS][MAX_DIRECTIONS];
    const int waves = order + order % 2, terms = waves + (order != 3), count = series->count;
    memcpy(fit.residuals, series->moments[order], sizeof fit.residuals);
    for (int term = 0; term < terms; term++) {
        const int harmonic = term < waves ? order - term / 2 * 2 : 0;
        for (int i = 0; i < count; i++)
            axes[term][i] = (term % 2 ? sin : cos)(harmonic * series->angles[i]);
        for (int earlier = 0; earlier < term; earlier++)
            remove_part(axes[term], axes[earlier], count);
        fit.constant = remove_part(fit.residuals, axes[term], count);
        fit.weight = dot(axes[term], axes[term], count);
    }
    return fit;
}

static double mean_of(const double *values, int count)
{
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += values[i];
    return sum / count;
}

/* The part of the residuals' variance that neighbours share, which more views do not lessen. */
static double smooth_variance(const double *residuals, int count)
{
    return fmax(dot(residuals, residuals + 1, count - 1) / count, 0);
}

static struct moments_fit judge(const struct series *series, struct fan fan)
{
    const int count = series->count;
    const double mass = mean_of(series->moments[0], count);
    const double size = sqrt(fmax(mean_of(series->moments[2], count), 1e-3));
    const double radius =
        span_count(series->shadow) - fmin(2 * size, span_count(series->shadow) / 2.0);
    struct moments_fit fit = {.usable = true};
    double unexplained = 0, smooth = 0, variation = 0, squares = 0, weight = 0;
    for (int order = 0; order < ORDERS; order++) {
        /* In these units, noise changes all orders about alike. */
        const double unit = order == 0 ? mass : pow(radius, order) / sqrt(2 * order + 1);
        const double *values = series->moments[order], mean = mean_of(values, count);
        const struct harmonic_fit harmonics = fit_harmonics(series, order);
        const double own = dot(harmonics.residuals, harmonics.residuals, count);
        unexplained += own / (unit * unit);
        smooth += count * smooth_variance(harmonics.residuals, count) / (unit * unit);
        for (int i = 0; i < count; i++)
            variation += pow((values[i] - mean) / unit, 2);
        if (order == 0)
            fit.mass_change = sqrt(own / count) / mass;
        if (order == 1)
            fit.center = fan.center + harmonics.constant, squares = own, weight = harmonics.weight;
    }
    /* An error in the other orders also biases the centroids, where the fit may hide it. */
    const double hidden = smooth / count * radius * radius / 8 + LEAST_BIAS * LEAST_BIAS;
    fit.uncertainty = sqrt((squares / (count - 3) + count * hidden) / weight);
    fit.misfit = variation > 1e-10 * count ? fmin(unexplained / variation, 1) : 1;
    fit.samples = unexplained > 0
                      ? fmax(4 * count * (unexplained - smooth) / (unexplained + 8 * smooth), 4)
                      : 4;
    return fit;
}

static sartre_status fit_level(const struct image *sinograms, const struct arc *arc, struct fan fan,
                               struct moments_fit *fit, struct error *error)
{
    *fit = (struct moments_fit){.misfit = 1, .center = fan.center, .uncertainty = INFINITY};
    const double peak = image_statistics(sinograms).high;
    const double air[2] = {air_at(sinograms, false, peak), air_at(sinograms, true, peak)};
    if (isunordered(air[0], air[1]) || arc->count < LEAST_DIRECTIONS)
        return SARTRE_OK;
    struct column *columns;
    TRY(ALLOCATE(columns, sinograms->columns, error));
    describe_columns(columns, sinograms->columns, fan, air);
    struct series series = {.shadow = shadow_of(sinograms, air, peak)};
    if (span_count(series.shadow) > 0)
        collect(&series, sinograms, arc, columns);
    free(columns);
    if (series.count >= LEAST_DIRECTIONS)
        *fit = judge(&series, fan);
    return SARTRE_OK;
}

/* Whether the source drifts: the air on both sides then stays flat, but rises and falls as one. */
static bool drifts(const struct image *sinograms, double peak)
{
    const int width = divide_up(sinograms->columns, 64), end = sinograms->columns;
    double steps = 0, levels = 0, sum = 0;
    for (int view = 0; view < sinograms->rows; view++) {
        const double left = mean_in(sinograms, view, (struct span){0, width});
        const double right = mean_in(sinograms, view, (struct span){end - width, end});
        const double inner = mean_in(sinograms, view, (struct span){2 * width, 3 * width});
        steps += fmax(pow(left - right, 2), pow(left - inner, 2)) / sinograms->rows;
        levels += pow((left + right) / 2, 2) / sinograms->rows;
        sum += (left + right) / 2 / sinograms->rows;
    }
    return levels - sum * sum > 2 * steps + pow(AIR_CHANGE * peak / 4, 2) && sum < peak / 3;
}

sartre_status moments_fit(const struct image *sinograms, const struct arc *arc, struct fan fan,
                          struct moments_fit *fit, struct error *error)
{
    const int width = divide_up(sinograms->columns, 64), end = sinograms->columns;
    if (!drifts(sinograms, image_statistics(sinograms).high))
        return fit_level(sinograms, arc, fan, fit, error);
    struct image level;
    TRY(image_create(&level, end, sinograms->rows, sinograms->pages, error));
    for (int view = 0; view < level.rows; view++) {
        const double air = mean_in(sinograms, view, (struct span){0, 3 * width}) * 0.75 +
                           mean_in(sinograms, view, (struct span){end - width, end}) * 0.25;
        for (int band = 0; band < level.pages; band++)
            for (int i = 0; i < end; i++)
                image_row(&level, band, view)[i] = image_row(sinograms, band, view)[i] - (float)air;
    }
    const sartre_status status = fit_level(&level, arc, fan, fit, error);
    fit->uncertainty *= 4; /* a beam that drifts is seldom flat, which no residual shows */
    image_free(&level);
    return status;
}
