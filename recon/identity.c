#include "recon/identity.h"

#include "data/checksum.h"
#include "data/sample.h"

#include <stdlib.h>

const char *const mark_names[] = {"geometry", "grid", "algorithm settings", "data"};

static sartre_status read_and_note(const void *context, int view, struct span rows, float *values,
                                   struct error *error)
{
    const struct identity *identity = context;
    const struct page_reader *from = &identity->from;
    const int64_t columns = from->columns;
    TRY(from->read(from->context, view, rows, values, error));
    FOR_SPAN (row, rows)
        atomic_store_explicit(&identity->row_sums[(int64_t)view * from->rows + row],
                              checksum(0, values + (row - rows.first) * columns, 4 * columns),
                              memory_order_relaxed);
    return SARTRE_OK;
}

static void add_page(void *context, const struct image *page)
{
    uint32_t *sum = context;
    *sum = checksum(*sum, page->values, 4 * image_count(page));
}

sartre_status identity_begin(struct identity *identity, const struct problem *problem,
                             const struct method *method, struct page_reader *reader,
                             struct error *error)
{
    const struct geometry *geometry = problem->geometry;
    const struct grid *grid = &problem->grid;
    const double detector[] = {geometry->beam, geometry->columns, geometry->rows};
    const double sizes[] = {grid->nx,
                            grid->ny,
                            grid->nz,
                            grid->voxel,
                            grid->spacing,
                            problem->margins.around,
                            problem->margins.above};
    const double settings[] = {method->algorithm,
                               method->subsets,
                               method->relax,
                               method->decay,
                               method->low,
                               method->high,
                               method->momentum == MOMENTUM_ON,
                               method->tv,
                               method->start,
                               method->start == START_FBP ? method->window : 0};
    uint32_t *marks = identity->marks;
    marks[MARK_GEOMETRY] = checksum(checksum(0, detector, sizeof detector), geometry->views,
                                    geometry->view_count * (int64_t)sizeof *geometry->views);
    marks[MARK_GRID] = checksum(0, sizes, sizeof sizes);
    marks[MARK_METHOD] = checksum(0, settings, sizeof settings);
    if (method->start == START_GIVEN)
        TRY(sample_each_page(&problem->start, (struct span){0, grid->nz}, add_page,
                             &marks[MARK_METHOD], error));
    identity->from = *reader = problem->projections;
    reader->read = read_and_note;
    reader->context = identity;
    return ALLOCATE(identity->row_sums, (int64_t)reader->pages * reader->rows, error);
}

void identity_finish(struct identity *identity, const struct ranks *ranks)
{
    ranks_combine(ranks, MAX_UNSIGNED, identity->row_sums,
                  (int64_t)identity->from.pages * identity->from.rows);
    identity->marks[MARK_DATA] =
        checksum(0, identity->row_sums, INT64_C(4) * identity->from.pages * identity->from.rows);
}

void identity_free(struct identity *identity)
{
    free(identity->row_sums);
}
