#include "data/schedule.h"

#include <stdlib.h>

struct keyed {
    int64_t key;
    int index;
};

static int by_key(const void *left, const void *right)
{
    const struct keyed *a = left, *b = right;
    return a->key != b->key ? (a->key > b->key) - (a->key < b->key) : a->index - b->index;
}

static void sort_by_angle(struct keyed *sorted, const struct geometry *geometry)
{
    const int64_t per_degree = 10000;
    const int64_t turn = (geometry->beam == BEAM_PARALLEL ? 180 : 360) * per_degree;
    for (int i = 0; i < geometry->view_count; i++) {
        const double angle = view_angle(&geometry->views[i], geometry->beam);
        sorted[i] = (struct keyed){(llround(angle * (double)per_degree) + turn) % turn, i};
    }
    qsort(sorted, (size_t)geometry->view_count, sizeof *sorted, by_key);
}

/* Multiples of the golden ratio, modulo 1, each fall in one of the widest gaps left so far.
 * The rank of the n-th multiple is where the n-th subset starts among the sorted views. */
static void sort_by_golden_ratio(struct keyed *sorted, int count)
{
    for (int i = 0; i < count; i++)
        sorted[i] = (struct keyed){i * INT64_C(2654435769) % (INT64_C(1) << 32), i};
    qsort(sorted, (size_t)count, sizeof *sorted, by_key);
    for (int rank = 0; rank < count; rank++)
        sorted[rank] = (struct keyed){sorted[rank].index, rank};
    qsort(sorted, (size_t)count, sizeof *sorted, by_key);
}

sartre_status schedule_create(struct schedule *schedule, const struct geometry *geometry,
                              int subset_count, struct error *error)
{
    const int view_count = geometry->view_count;
    *schedule = (struct schedule){.view_count = view_count, .subset_count = subset_count};
    TRY(ALLOCATE(schedule->views, view_count, error));
    TRY(ALLOCATE(schedule->subsets, subset_count, error));
    struct keyed *by_angle;
    TRY(ALLOCATE(by_angle, view_count + subset_count, error));
    struct keyed *starts = by_angle + view_count;
    sort_by_angle(by_angle, geometry);
    sort_by_golden_ratio(starts, subset_count);

    int step = 0;
    for (int subset = 0; subset < subset_count; subset++) {
        const int first = step;
        for (int rank = starts[subset].index; rank < view_count; rank += subset_count)
            schedule->views[step++] = by_angle[rank].index;
        schedule->subsets[subset] = (struct span){first, step};
    }
    free(by_angle);
    return SARTRE_OK;
}

void schedule_free(struct schedule *schedule)
{
    free(schedule->views);
    free(schedule->subsets);
    *schedule = (struct schedule){0};
}
