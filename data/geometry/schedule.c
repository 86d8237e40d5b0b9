#include "data/geometry/schedule.h"

#include "data/geometry/circle.h"

#include <stdlib.h>

/* Sorts by angle, in units of 1e-4 degrees. Opposite parallel views count as the same angle. */
static void sort_by_angle(struct station *sorted, const struct geometry *geometry)
{
    const double period = geometry->beam == BEAM_PARALLEL ? 180 : 360;
    for (int i = 0; i < geometry->view_count; i++) {
        const double angle = remainder(view_angle(&geometry->views[i]), period);
        sorted[i] = (struct station){circle_wrap(round(angle * 1e4), period * 1e4), i};
    }
    circle_sort(sorted, geometry->view_count);
}

/* Multiples of the golden ratio, modulo 1, each fall in one of the widest gaps left so far.
 * The rank of the n-th multiple is where the n-th subset starts among the sorted views. */
static void sort_by_golden_ratio(struct station *sorted, int count)
{
    for (int i = 0; i < count; i++)
        sorted[i] = (struct station){(uint32_t)i * UINT32_C(2654435769), i};
    circle_sort(sorted, count);
    for (int rank = 0; rank < count; rank++)
        sorted[rank] = (struct station){sorted[rank].view, rank};
    circle_sort(sorted, count);
}

/* Opposite views of a cone go through the same planes of voxels, and share a device's cache if they
 * are projected together. In a subset of a few views they are made neighbours, so that they also
 * stay together in its waves. This is the place by angle of the view that comes `i`th. */
static int place_in_subset(const struct geometry *geometry, int i, int count)
{
    return geometry->beam == BEAM_CONE && count <= 8 ? i / 2 + i % 2 * ((count + 1) / 2) : i;
}

sartre_status schedule_create(struct schedule *schedule, const struct geometry *geometry,
                              int subset_count, struct error *error)
{
    const int view_count = geometry->view_count;
    *schedule = (struct schedule){.view_count = view_count, .subset_count = subset_count};
    TRY(ALLOCATE(schedule->views, view_count, error));
    TRY(ALLOCATE(schedule->weights, view_count, error));
    for (int step = 0; step < view_count; step++)
        schedule->weights[step] = 1;
    TRY(ALLOCATE(schedule->subsets, subset_count, error));
    struct station *by_angle;
    TRY(ALLOCATE(by_angle, view_count + subset_count, error));
    struct station *starts = by_angle + view_count;
    sort_by_angle(by_angle, geometry);
    sort_by_golden_ratio(starts, subset_count);

    int step = 0;
    for (int subset = 0; subset < subset_count; subset++) {
        const int first = step, start = starts[subset].view;
        const int count = (view_count - start + subset_count - 1) / subset_count;
        for (int i = 0; i < count; i++)
            schedule->views[step++] =
                by_angle[start + place_in_subset(geometry, i, count) * subset_count].view;
        schedule->subsets[subset] = (struct span){first, step};
    }
    free(by_angle);
    return SARTRE_OK;
}

sartre_status schedule_in_batches(struct schedule *schedule, const struct geometry *geometry,
                                  int batch_count, struct error *error)
{
    const int64_t view_count = geometry->view_count;
    TRY(schedule_create(schedule, geometry, 1, error));
    free(schedule->subsets);
    TRY(ALLOCATE(schedule->subsets, batch_count, error));
    schedule->subset_count = batch_count;
    for (int i = 0; i < batch_count; i++)
        schedule->subsets[i] = (struct span){(int)(view_count * i / batch_count),
                                             (int)(view_count * (i + 1) / batch_count)};
    return SARTRE_OK;
}

void schedule_free(struct schedule *schedule)
{
    free(schedule->views);
    free(schedule->weights);
    free(schedule->subsets);
    *schedule = (struct schedule){0};
}
