#include "recon/cli/report.h"

/* JSON has no NaN or infinity. */
static json_t *number_or_null(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

static json_t *list_devices(const struct device_list *devices, const struct usage *usage)
{
    json_t *list = json_array();
    for (int i = 0; i < devices->count; i++) {
        const struct device_info *info = &devices->entries[i];
        const struct device_usage *use = &usage->devices[i];
        json_array_append_new(
            list, json_pack("{s:s, s:i, s:s, s:I, s:[i,i], s:s?}", "name", info->name, "index",
                            info->index, "platform", info->platform_name, "peak_bytes",
                            (json_int_t)use->peak_bytes, "slices", use->slices.first,
                            use->slices.end, "kernels", use->kernels));
    }
    return list;
}

json_t *report_job(const struct geometry *geometry, const struct orbit *orbit,
                   const struct grid *grid, const struct hardware *hardware,
                   const struct usage *usage)
{
    // clang-format off
    return json_pack("{s:s, s:s, s:i, s:o, s:o, s:{s:[i,i,i], s:f, s:f}, s:o, s:{s:s, s:I}}",
        "version", SARTRE_VERSION,
        "beam", beam_names[geometry->beam],
        "views", geometry->view_count,
        "center", number_or_null(orbit->center),
        "center_row", number_or_null(orbit->center_row),
        "grid", "size", grid->nx, grid->ny, grid->nz, "voxel", grid->voxel, "spacing", grid->spacing,
        "devices", list_devices(&hardware->devices, usage),
        "exchange", "strategy", usage->strategy, "bytes", (json_int_t)usage->exchanged_bytes);
    // clang-format on
}

static json_t *list_iterations(const struct outcome *outcome)
{
    json_t *list = json_array();
    for (int i = 0; i < outcome->iteration_count; i++)
        json_array_append_new(list,
                              json_pack("{s:f, s:f}", "residual", outcome->iterations[i].residual,
                                        "seconds", outcome->iterations[i].seconds));
    return list;
}

json_t *report_reconstruction(const struct scan *scan, const struct problem *problem,
                              const struct method *method, const struct hardware *hardware,
                              const struct outcome *outcome)
{
    const struct grid solved = grid_extend(problem->grid, problem->margins);
    json_t *report =
        report_job(problem->geometry, &scan->orbit, &problem->grid, hardware, &outcome->usage);
    // clang-format off
    json_t *more = json_pack("{s:[i,i,i], s:I, s:s, s:i, s:f, s:o, s:o, s:o}",
        "solved_size", solved.nx, solved.ny, solved.nz,
        "dropped_rays", (json_int_t)scan->dropped_rays,
        "algorithm", algorithm_names[method->algorithm],
        "subsets", method->subsets,
        "relax", method->relax,
        "min", number_or_null(method->low),
        "max", number_or_null(method->high),
        "iterations", list_iterations(outcome));
    // clang-format on
    if (json_object_update_new(report, more) == 0)
        return report;
    json_decref(report);
    return NULL;
}
