#include "data/prep/view_weights.h"

#include "data/prep/order.h"
#include "data/prep/redundancy.h"

#include <stdlib.h>

/* A view beside a missing wedge cannot stand for it, so this many of the largest angles are cut
 * down to the next. */
enum { WEDGE_SIDES = 16 };

/* Angles that differ by less are those of an even scan, with an encoder's jitter or rounding. */
static const double EVEN = 1.2;

/* `weights` stays NULL if all are equal. The caller frees it, also after a failure. */
static sartre_status find_weights(const struct geometry *geometry, double **weights,
                                  struct error *error)
{
    const int count = geometry->view_count;
    if (orbit_defect(geometry))
        return SARTRE_OK;
    struct redundancy redundancy;
    float *sorted;
    TRY(ALLOCATE(*weights, count, error));
    TRY(redundancy_find(&redundancy, geometry, *weights, error));
    TRY(ALLOCATE(sorted, count, error));
    for (int i = 0; i < count; i++)
        sorted[i] = (float)(*weights)[i];
    const int ends = MIN(WEDGE_SIDES, count / 4);
    const double low = order_rank(sorted, count, ends);
    const double high = order_rank(sorted, count, count - 1 - ends);
    free(sorted);
    for (int i = 0; i < count; i++)
        (*weights)[i] = fmin((*weights)[i], high);
    if (!(high > EVEN * low)) {
        free(*weights);
        *weights = NULL;
    }
    return SARTRE_OK;
}

sartre_status weigh_by_angle(struct schedule *schedule, const struct geometry *geometry,
                             struct error *error)
{
    double *weights = NULL;
    const sartre_status status = find_weights(geometry, &weights, error);
    for (int i = 0; status == SARTRE_OK && weights && i < schedule->subset_count; i++) {
        const struct span steps = schedule->subsets[i];
        double mean = 0;
        FOR_SPAN (step, steps)
            mean += weights[schedule->views[step]] / span_count(steps);
        FOR_SPAN (step, steps)
            schedule->weights[step] = (float)(weights[schedule->views[step]] / mean);
    }
    free(weights);
    return status;
}

sartre_status effective_views(const struct geometry *geometry, double *views, struct error *error)
{
    double *weights = NULL, sum = 0, squares = 0;
    const sartre_status status = find_weights(geometry, &weights, error);
    for (int i = 0; weights && i < geometry->view_count; i++)
        sum += weights[i], squares += weights[i] * weights[i];
    *views = squares > 0 ? sum * sum / squares : geometry->view_count;
    free(weights);
    return status;
}
