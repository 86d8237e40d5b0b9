/* A scan's corrected line integrals, and the settings that describe their geometry. */
#include "recon/api/handle.h"
#include "recon/job/job.h"

static json_t *list_numbers(const double *numbers, int count)
{
    json_t *list = json_array();
    for (int i = 0; i < count; i++)
        json_array_append_new(list, json_real(numbers[i]));
    return list;
}

static json_t *describe_vectors(const struct geometry *geometry)
{
    json_t *list = json_array();
    for (int i = 0; i < geometry->view_count; i++) {
        const struct view view = geometry->views[i];
        const vec3 parts[] = {view.source, view.detector, view.u, view.v};
        double numbers[VECTOR_NUMBERS];
        for (int k = 0; k < VECTOR_NUMBERS; k++)
            numbers[k] = vec3_at(parts[k / 3], k % 3);
        json_array_append_new(list, list_numbers(numbers, VECTOR_NUMBERS));
    }
    return json_pack("{s:s, s:o}", "beam", beam_names[geometry->beam], "vectors", list);
}

/* The orbit as that of a detector which has only the scan's columns and these rows. */
static json_t *describe_orbit(const struct job *job, struct span rows)
{
    const struct scan *scan = &job->scan;
    const struct orbit *orbit = &scan->orbit;
    const bool diverges = scan->geometry.beam != BEAM_PARALLEL;
    const bool has_plane = scan->geometry.beam == BEAM_CONE || orbit->tilt != 0;
    // clang-format off
    return json_pack("{s:s, s:o, s:f, s:o*, s:f, s:o*, s:o*, s:o*}",
        "beam", beam_names[scan->geometry.beam],
        "angles", list_numbers(scan->angles, scan->geometry.view_count),
        "center", orbit->center - scan->columns.first,
        "center-row", has_plane ? json_real(orbit->center_row - rows.first) : NULL,
        "tilt", orbit->tilt,
        "pixel", job->in_pixels ? NULL : json_real(orbit->pixel),
        "sod", diverges ? json_real(orbit->sod) : NULL,
        "sdd", diverges ? json_real(orbit->sdd) : NULL);
    // clang-format on
}

static sartre_status read_scan(sartre_job *handle, struct options *options, void *context)
{
    struct new_array *views = context;
    struct error *error = &handle->error;
    struct job job = {0};
    TRY(arrays_check_scan(options, error));
    TRY(refuse_given(options, (const char *[]){"bin", "metal", "center-sweep", NULL},
                     "is only for reconstructing", error));
    sartre_status status;
    ATTEMPT(job_read(&job, options, error));
    struct scan *scan = &job.scan;
    const struct page_reader *reader = &job.problem.projections;
    const struct span rows = span_count(options->rows) > 0 ? options->rows : scan->rows;
    const struct span own = {rows.first - scan->rows.first, rows.end - scan->rows.first};
    ATTEMPT(new_array_create(
        views, (struct image){reader->columns, span_count(rows), reader->pages, NULL}, error));
    ATTEMPT(reader_fill_by_bands(reader, own, &views->image, error));
    geometry_crop(&scan->geometry, (struct span){0, reader->columns}, own);
    const bool is_orbit = scan_is_circle(scan) && !scan->shifts.values;
    status = handle_report(handle, is_orbit ? describe_orbit(&job, rows)
                                            : describe_vectors(&scan->geometry));
clean_up:
    job_close(&job);
    return status;
}

sartre_status sartre_read_scan(sartre_job *job, const float *projections, sartre_shape scan,
                               sartre_allocator *allocator, void *context)
{
    const struct image views = image_over(projections, scan);
    handle_clear_report(job);
    return handle_run(job, projections ? &views : NULL, read_scan,
                      &(struct new_array){.allocator = allocator, context});
}
