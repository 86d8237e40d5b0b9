/* One slice at a range of centres of rotation, to choose among by eye. */
#include "recon/job/run/run.h"

#include <string.h>

struct work {
    struct problem problem;
    struct geometry geometry;
    struct selection selection;
    struct image rows;
    struct run_record record;
};

/* The few rows that see the slice are read once. */
static sartre_status keep_rows(struct work *work, struct error *error)
{
    struct problem *problem = &work->problem;
    struct margins unused;
    TRY(geometry_copy(&work->geometry, problem->geometry, error));
    problem->geometry = &work->geometry;
    /* A fan's slice must be one of its rows. */
    if (work->geometry.beam == BEAM_FAN && problem->grid.nz % 2 == 0)
        geometry_lower(&work->geometry, problem->grid.spacing / 2);
    problem->grid.nz = 1;
    TRY(extend_for_grid(1, 0, 0, &work->selection, &problem->projections, &work->geometry,
                        &problem->grid, &unused, error));
    problem->outside.first += work->selection.window.first;
    TRY(reader_load(&problem->projections, &work->rows, error));
    problem->projections = reader_of(&work->rows);
    return SARTRE_OK;
}

static sartre_status sweep_with(struct work *work, const struct method *method,
                                const struct hardware *hardware, struct shifts shifts,
                                struct image *slices, struct error *error)
{
    TRY(keep_rows(work, error));
    TRY(image_create(slices, work->problem.grid.nx, work->problem.grid.ny, shifts.count, error));
    for (int page = 0; page < shifts.count; page++) {
        geometry_move_axis(&work->geometry, page == 0 ? shifts.first : shifts.step);
        record_free(&work->record);
        TRY(reconstruct((struct run){&work->problem, method, .hardware = hardware}, &work->record,
                        error));
        memcpy(image_row(slices, page, 0), work->record.volume.values,
               (size_t)image_count(&work->record.volume) * sizeof *slices->values);
    }
    return SARTRE_OK;
}

sartre_status sweep_centers(const struct problem *problem, const struct method *method,
                            const struct hardware *hardware, struct shifts shifts,
                            struct image *slices, struct error *error)
{
    struct work work = {.problem = *problem};
    const sartre_status status = sweep_with(&work, method, hardware, shifts, slices, error);
    record_free(&work.record);
    image_free(&work.rows);
    selection_free(&work.selection);
    geometry_free(&work.geometry);
    return status;
}
