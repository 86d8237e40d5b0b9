/* In a laminography and in a helix, how fast a point moves from row to row depends only on its
 * column. So the sum of a row changes by what flows in from the rows beside it. This file checks
 * the sign of that flow. */
#include "data/prep/consistency/consistency.h"
#include "data/prep/consistency/pyramid.h"

enum { PAIRS = 24, SIDE = 48 };

/* The correlation over the rows between the change of their sums, from one page to the next, and
 * the change that the flow predicts. The flow is in rows, at column 0 and for each column more. */
static double correlate(const struct image *views, int first, double flow, double per_column)
{
    double products = 0, squares[2] = {0, 0};
    for (int row = 1; row < views->rows; row++) {
        double seen = 0, predicted = 0;
        for (int page = 0; page < 2; page++) {
            const float *above = image_row(views, first + page, row - 1);
            const float *below = image_row(views, first + page, row);
            for (int i = 0; i < views->columns; i++) {
                if (isnan(above[i] + below[i]))
                    continue;
                seen += (page ? 1.0 : -1.0) * (above[i] + below[i]);
                predicted += (flow + per_column * i) * (above[i] - below[i]);
            }
        }
        products += seen * predicted;
        squares[0] += seen * seen, squares[1] += predicted * predicted;
    }
    return squares[0] * squares[1] > 0 ? products / sqrt(squares[0] * squares[1]) : 0;
}

sartre_status motion_judge(const struct turning *scan, struct trajectory trajectory, int *sign,
                           struct error *error)
{
    const struct page_reader *reader = &scan->projections;
    const int views = reader->pages, bin = MAX(MIN(reader->columns, reader->rows) / SIDE, 1);
    const double magnification = scan->beam == BEAM_CONE ? scan->orbit.sdd / scan->orbit.sod : 1;
    const double lean = trajectory.laminography * DEGREE;
    /* In binned rows for each degree. */
    const double per_column = sin(lean) * DEGREE;
    const double at_axis =
        -trajectory.pitch / 360 * cos(lean) * magnification / scan->orbit.pixel / bin;
    *sign = 0;
    if (views < 2 * PAIRS || reader->rows < 4)
        return SARTRE_OK;
    /* The views of a pair are about half a row of movement apart. */
    const double fastest = fabs(at_axis) + fabs(per_column) * reader->columns / bin / 2;
    const double step = fabs(remainder(scan->angles[views / 2] - scan->angles[views / 2 - 1], 360));
    const int lag = (int)fmax(fmin(fmin(0.5 / fastest, 30) / step, views / 8.0), 1);
    struct term terms[2 * PAIRS];
    for (int i = 0; i < 2 * PAIRS; i++)
        terms[i] = (struct term){i, i / 2 * (views - lag) / PAIRS + i % 2 * lag, 1};
    struct pyramid small = {0};
    const sartre_status status = pyramid_read(&small, reader, bin, terms, 2 * PAIRS, error);
    double mean = 0, squares = 0;
    for (int i = 0; i < 2 * PAIRS && status == SARTRE_OK; i += 2) {
        const double degrees =
            remainder(scan->angles[terms[i + 1].view] - scan->angles[terms[i].view], 360);
        const double flow = at_axis - per_column * binned_place(scan->orbit.center, bin);
        const double correlation = correlate(small.levels, i, degrees * flow, degrees * per_column);
        mean += correlation / PAIRS, squares += correlation * correlation / PAIRS;
    }
    pyramid_free(&small);
    if (fabs(mean) > fmax(0.2, 5 * sqrt(fmax(squares - mean * mean, 0) / PAIRS)))
        *sign = mean > 0 ? 1 : -1;
    return status;
}
