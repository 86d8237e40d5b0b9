#include "data/prep/consistency/arc.h"

#include <math.h>
#include <stdlib.h>

#define WIDEST_BLEND 45.0 /* views further apart than this are not interpolated */

static double gap_after(const struct arc *arc, int i)
{
    return circle_gap(arc->stations, arc->count, i, 360);
}

static void start_after_widest_gap(struct arc *arc)
{
    circle_sort(arc->stations, arc->count);
    int widest = arc->count - 1;
    for (int i = 0; i < arc->count; i++)
        widest = gap_after(arc, i) > gap_after(arc, widest) + SAME_ANGLE ? i : widest;
    const double start = arc->stations[(widest + 1) % arc->count].angle;
    for (int i = 0; i < arc->count; i++)
        arc->stations[i].angle = circle_wrap(arc->stations[i].angle - start, 360);
    circle_sort(arc->stations, arc->count);
}

static void thin(struct arc *arc, double spacing)
{
    const struct station last = arc->stations[arc->count - 1];
    int kept = 1;
    for (int i = 1; i < arc->count; i++)
        if (arc->stations[i].angle - arc->stations[kept - 1].angle >= spacing)
            arc->stations[kept++] = arc->stations[i];
    if (kept > 1)
        arc->stations[kept - 1] = last;
    arc->count = kept;
}

sartre_status arc_create(struct arc *arc, const double *angles, int count, int limit,
                         struct error *error)
{
    *arc = (struct arc){0};
    TRY(ALLOCATE(arc->stations, count, error));
    for (int view = 0; view < count; view++)
        if (isfinite(angles[view]))
            arc->stations[arc->count++] = (struct station){circle_wrap(angles[view], 360), view};
    if (arc->count == 0)
        return SARTRE_OK;
    start_after_widest_gap(arc);
    arc->length = arc->stations[arc->count - 1].angle;
    thin(arc, fmax(0.99 * arc->length / limit, SAME_ANGLE));
    for (int i = 0; i + 1 < arc->count; i++)
        arc->step = fmax(arc->step, gap_after(arc, i));
    arc->closed = arc->length > 180 && 360 - arc->length < 2.5 * arc->step;
    return SARTRE_OK;
}

void arc_free(struct arc *arc)
{
    free(arc->stations);
    *arc = (struct arc){0};
}

void arc_spread_evenly(struct arc *arc)
{
    arc->step = 360.0 / arc->count;
    for (int i = 0; i < arc->count; i++)
        arc->stations[i].angle = i * arc->step;
    arc->length = 360 - arc->step;
    arc->closed = true;
}

double arc_shortfall(const struct arc *arc)
{
    return fmax(180 - arc->length, 0);
}

static int first_of_two(int merged, int count)
{
    return 2 * merged + (4 * merged >= count ? count % 2 : 0);
}

void arc_halve(struct arc *arc, struct image *sinograms)
{
    const struct image whole = *sinograms;
    struct station *stations = arc->stations;
    const double start = (stations[0].angle + stations[1].angle) / 2;
    sinograms->rows = arc->count = whole.rows / 2;
    for (int i = 0; i < arc->count; i++) {
        const struct station *two = stations + first_of_two(i, whole.rows);
        stations[i] = (struct station){(two[0].angle + two[1].angle) / 2 - start, two->view};
    }
    arc->length = stations[arc->count - 1].angle;
    arc->step *= 2;
    for (int band = 0; band < whole.pages; band++)
        for (int row = 0; row < arc->count; row++) {
            const float *two = image_row(&whole, band, first_of_two(row, whole.rows));
            float *mean = image_row(sinograms, band, row);
            for (int i = 0; i < whole.columns; i++)
                mean[i] = (two[i] + two[whole.columns + i]) / 2;
        }
}

/* Extrapolates from an end, using a second station far enough inside not to magnify the noise. */
static struct blend extrapolate(const struct arc *arc, int end, int inwards, double beyond)
{
    const double reach = arc_shortfall(arc) / 2 + SAME_ANGLE;
    double base = 0;
    int inner = end;
    while (base < 1.5 * reach && inner + inwards >= 0 && inner + inwards < arc->count) {
        inner += inwards;
        base = fabs(arc->stations[inner].angle - arc->stations[end].angle);
    }
    return (struct blend){end, inner, beyond <= reach ? (float)(-beyond / base) : NAN};
}

struct blend arc_blend(const struct arc *arc, double angle)
{
    angle = angle >= 0 && angle < 360 ? angle : circle_wrap(angle, 360);
    if (!arc->closed && angle > arc->length)
        return angle - arc->length < 360 - angle
                   ? extrapolate(arc, arc->count - 1, -1, angle - arc->length)
                   : extrapolate(arc, 0, 1, 360 - angle);
    /* Stations are about evenly spread, so the search starts close. */
    int low = (int)fmin(angle / arc->length * (arc->count - 1), arc->count - 1);
    while (arc->stations[low].angle > angle)
        low--;
    while (low + 1 < arc->count && arc->stations[low + 1].angle <= angle)
        low++;
    const double gap = gap_after(arc, low), past = angle - arc->stations[low].angle;
    const bool known = gap <= WIDEST_BLEND || past < SAME_ANGLE;
    return (struct blend){low, (low + 1) % arc->count, known ? (float)(past / gap) : NAN};
}
