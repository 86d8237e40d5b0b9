#include "recon/job/report.h"

#include "recon/job/run/host_memory.h"
#include "recon/solvers/settings.h"

#include <string.h>

json_t *report_merge(json_t *report, json_t *more)
{
    if (json_object_update_new(report, more) == 0)
        return report;
    json_decref(report);
    return NULL;
}

// clang-format off
static json_t *list_devices(const struct hardware *hardware, const struct usage *usage)
{
    json_t *list = json_array();
    for (int i = 0; i < hardware->devices.count; i++) {
        const struct device_info *info = &hardware->devices.entries[i];
        const struct device_usage *use = &usage->devices[i];
        json_array_append_new(list, json_pack("{s:s, s:i, s:i, s:s, s:f, s:I, s:I, s:[i,i], s:i, s:s, s:I, s:s?}",
            "name", info->name,
            "index", info->index,
            "rank", info->rank,
            "platform", info->platform_name,
            "weight", hardware_weight(hardware, i),
            "planned_bytes", (json_int_t)use->planned_bytes,
            "peak_bytes", (json_int_t)use->peak_bytes,
            "slices", use->slices.first, use->slices.end,
            "slabs", use->slab_count,
            "streams", streaming_names[use->streaming],
            "streamed_bytes", (json_int_t)use->host_bytes,
            "kernels", use->kernels));
    }
    return list;
}

json_t *report_port(struct port_figures port)
{
    return json_pack("{s:f, s:f}", "bandwidth", port.bandwidth, "latency", port.latency);
}

json_t *report_gsm_design(const struct gsm_design *design)
{
    return json_pack("{s:I, s:I, s:i, s:o, s:o, s:s}",
        "capacity", (json_int_t)design->capacity,
        "chunk", (json_int_t)gsm_chunk(design),
        "channels", design->channels,
        "dedicated", report_port(design->dedicated),
        "common", report_port(design->common),
        "arbiter", arbiter_names[design->arbiter]);
}

static json_t *describe_gsm(const struct gsm_statistics *gsm)
{
    json_t *channels = json_array();
    for (int i = 0; i < gsm->channel_count; i++) {
        const struct channel_statistics *channel = &gsm->channels[i];
        json_array_append_new(channels, json_pack("{s:I, s:I, s:f, s:f, s:I, s:f, s:f}",
            "bytes", (json_int_t)channel->bytes,
            "chunks", (json_int_t)channel->chunks,
            "mean_occupancy", channel_occupancy(gsm, i),
            "peak_occupancy", (double)channel->peak_bytes / (double)channel->capacity,
            "stalls", (json_int_t)channel->stalls,
            "stall_seconds", channel->stall_seconds,
            "arbiter_seconds", channel->arbiter_seconds));
    }
    return json_pack("{s:f, s:o}", "modelled_seconds", gsm->seconds, "channels", channels);
}

json_t *report_exchange(const struct usage *usage)
{
    const struct exchange_summary *exchange = &usage->exchange;
    json_t *trials = json_object();
    for (int i = 0; strategy_at(i); i++)
        if (exchange->trials[i] > 0)
            json_object_set_new(trials, strategy_name(strategy_at(i)),
                                json_real(exchange->trials[i]));
    return json_pack("{s:s, s:I, s:I, s:s, s:s, s:s, s:b, s:s, s:o, s:o*}",
        "strategy", exchange->strategy,
        "bytes", (json_int_t)exchange->bytes,
        "planned_bytes_an_iteration", (json_int_t)usage->planned_bytes,
        "sync", sync_names[usage->sync],
        "contexts", contexts_names[exchange->contexts],
        "path", exchange->path,
        "emulated", exchange->emulated,
        "driver_staging", exchange->may_be_staged ? "unknown" : "none",
        "trial_seconds", trials,
        "gsm", exchange->gsm.channel_count > 0 ? describe_gsm(&exchange->gsm) : NULL);
}

json_t *report_job(const struct geometry *geometry, const struct orbit *orbit,
                   const struct grid *grid, bool in_pixels, const struct hardware *hardware,
                   const struct usage *usage)
{
    return json_pack("{s:s, s:s, s:i, s:o, s:o, s:f, s:{s:[i,i,i], s:f, s:f, s:s}, s:o, s:o*, s:o*}",
        "version", SARTRE_VERSION,
        "beam", beam_names[geometry->beam],
        "views", geometry->view_count,
        "center", number_or_null(orbit->center),
        "center_row", number_or_null(orbit->center_row),
        "tilt", orbit->tilt,
        "grid", "size", grid->nx, grid->ny, grid->nz, "voxel", grid->voxel,
                "spacing", grid->spacing, "unit", in_pixels ? "pixel" : "mm",
        "devices", list_devices(hardware, usage),
        "exchange", usage->exchange.strategy ? report_exchange(usage) : NULL,
        "gsm_design", usage->exchange.gsm.channel_count > 0
                          ? report_gsm_design(&hardware->exchange.gsm) : NULL);
}
// clang-format on

static json_t *list_iterations(const struct run_record *record)
{
    json_t *list = json_array();
    for (int i = 0; i < record->iteration_count; i++)
        json_array_append_new(list,
                              json_pack("{s:f, s:f}", "residual", record->iterations[i].residual,
                                        "seconds", record->iterations[i].seconds));
    return list;
}

/* The key of a setting is its name with underscores. A list of the iterations has their key. */
static json_t *report_method(const struct method *method)
{
    json_t *values = settings_values(method, SETTINGS_ALL), *report = json_object(), *value;
    const char *name;
    json_object_del(values, "iterations");
    json_object_foreach (values, name, value) {
        char key[32];
        snprintf(key, sizeof key, "%s", name);
        for (char *dash = key; (dash = strchr(dash, '-'));)
            *dash = '_';
        json_object_set(report, key, value);
    }
    json_decref(values);
    return report;
}

static json_t *report_widths(const struct body *body)
{
    double widths[2];
    body_widths(body, widths);
    return body->count > 0 ? json_pack("[f,f]", widths[0], widths[1]) : json_null();
}

json_t *report_plan(const struct job *job, const struct usage *usage)
{
    const struct problem *problem = &job->problem;
    const struct grid solved = grid_extend(problem->grid, problem->margins);
    json_t *plan = json_pack("{s:[i,i,i], s:o, s:i, s:i, s:I}", "solved_size", solved.nx, solved.ny,
                             solved.nz, "object_width", report_widths(&job->body), "chunks",
                             usage->chunk_count, "chunk_slices", usage->chunk_height,
                             "host_planned_bytes", (json_int_t)usage->host_bytes);
    return report_merge(report_job(problem->geometry, &job->scan.orbit, &job->framing.region.grid,
                                   job->in_pixels, &job->hardware, usage),
                        report_merge(plan, report_method(&job->method)));
}

json_t *report_reconstruction(const struct job *job, const struct run_record *record)
{
    return report_merge(report_plan(job, &record->usage),
                        json_pack("{s:I, s:I, s:I, s:I, s:o}", "metal_voxels",
                                  (json_int_t)job->metal.voxels.count, "host_peak_bytes",
                                  (json_int_t)host_peak(), "dropped_rays",
                                  (json_int_t)scan_dropped_rays(&job->scan), "clipped_voxels",
                                  (json_int_t)outputs_clipped(&job->outputs), "iterations",
                                  list_iterations(record)));
}

json_t *report_settings(const struct job *job, const struct options *options)
{
    const struct centering *found = &job->centering;
    return json_pack("{s:s, s:o, s:s?, s:b, s:o}", "format", job->scan.format, "center_found",
                     number_or_null(found->center), "center_doubt",
                     isnan(found->center) ? NULL : found->doubt, "fits_opposite_direction",
                     found->reversed, "settings", settings_of(job, options));
}
