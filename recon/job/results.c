#include "recon/job/results.h"

#include "recon/job/claims.h"

#include <stdlib.h>
#include <string.h>

void results_discard(struct results *results)
{
    for (int i = RESULT_COUNT - 1; i >= 0; i--)
        output_discard(&results->outputs[i]);
}

sartre_status results_claim(struct results *results, const char *const paths[RESULT_COUNT],
                            const struct options *options, const struct stack *const *stacks,
                            struct error *error)
{
    static const char *const page_prefixes[RESULT_COUNT] = {"slice_", "view_"};
    const struct ranks *ranks = &options->ranks;
    *results = (struct results){.listener = options->listener,
                                .ranks = *ranks,
                                .sixteen_bits = options->sixteen_bits,
                                .window = {options->window[0], options->window[1]}};
    for (int i = 0; i < RESULT_COUNT; i++)
        output_name(&results->outputs[i], ranks->rank == 0 || i == RESULT_VOLUME ? paths[i] : NULL,
                    page_prefixes[i], options->force);
    const sartre_status status =
        ranks->rank == 0 ? claims_make(results->outputs, RESULT_COUNT, options, stacks, error)
                         : SARTRE_OK;
    results_discard(results);
    if (ranks->others > 0)
        results->outputs[RESULT_VOLUME].sharing = ranks->rank == 0 ? OUTPUT_HOST : OUTPUT_GUEST;
    return status;
}

static sartre_status go_on_writing(const struct results *results, struct error *error)
{
    return listener_cancels(&results->listener, (sartre_progress){.stage = SARTRE_WRITING})
               ? CANCEL(error, "interrupted while writing, so no output was kept")
               : SARTRE_OK;
}

/* Until here the process could end and leave nothing behind. */
static sartre_status start_writing(struct results *results, struct error *error)
{
    TRY(go_on_writing(results, error));
    for (int i = 0; i < RESULT_COUNT; i++)
        TRY(output_make_folder(&results->outputs[i], error));
    return SARTRE_OK;
}

static sartre_status begin_volume(void *context, struct image shape, struct statistics values,
                                  struct error *error)
{
    struct results *results = context;
    TRY(start_writing(results, error));
    results->outputs[RESULT_VOLUME].scale.settings = results->settings;
    TRY(results->volume.begin(results->volume.context, shape, values, error));
    ranks_share(&results->ranks, results->outputs[RESULT_VOLUME].draft, PATH_MAX);
    return SARTRE_OK;
}

static sartre_status put_slices(void *context, int first, const struct image *pages,
                                struct error *error)
{
    const struct results *results = context;
    TRY(go_on_writing(results, error));
    return results->volume.put(results->volume.context, first, pages, error);
}

struct page_writer results_volume_writer(struct results *results, const struct grid *grid,
                                         bool in_pixels)
{
    const struct tiff_scale scale = {.pixel = grid->voxel,
                                     .spacing = grid->spacing,
                                     .in_pixels = in_pixels,
                                     .value_unit = in_pixels ? "1/pixel" : "1/mm",
                                     .low = results->window[0],
                                     .high = results->window[1],
                                     .sixteen_bits = results->sixteen_bits};
    results->volume = output_writer(&results->outputs[RESULT_VOLUME], scale);
    return (struct page_writer){begin_volume, put_slices, results};
}

void results_pool(struct results *results)
{
    struct output *volume = &results->outputs[RESULT_VOLUME];
    double clipped[] = {(double)volume->clipped[0], (double)volume->clipped[1]};
    ranks_combine(&results->ranks, SUM_DOUBLES, clipped, COUNT(clipped));
    for (int i = 0; i < COUNT(clipped); i++)
        volume->clipped[i] = (int64_t)clipped[i];
    if (results->ranks.rank > 0)
        volume->draft[0] = 0; /* the first rank commits it */
}

int64_t results_clipped(const struct results *results)
{
    const struct output *volume = &results->outputs[RESULT_VOLUME];
    return volume->clipped[0] + volume->clipped[1];
}

static sartre_status write_projections(struct output *output, const struct image *projections,
                                       struct error *error)
{
    /* A single row goes out as its sinogram, which is how one page is read. */
    struct image pages = *projections;
    if (pages.rows == 1)
        pages = (struct image){pages.columns, pages.pages, 1, pages.values};
    const struct page_writer writer = output_writer(output, (struct tiff_scale){0});
    return writer_take(&writer, &pages, error);
}

static sartre_status write_bytes(struct output *output, const void *bytes, size_t size,
                                 struct error *error)
{
    if (!output->path)
        return SARTRE_OK;
    if (!bytes)
        return FAIL(error, "%s: out of host memory while composing it", output->path);
    return output_write(output, bytes, size, error);
}

static sartre_status write_all(struct results *results, struct contents contents,
                               struct error *error)
{
    struct output *outputs = results->outputs;
    bool any = false;
    for (int i = 0; i < RESULT_COUNT; i++)
        any |= outputs[i].path != NULL;
    if (!any)
        return SARTRE_OK;
    TRY(start_writing(results, error));
    if (outputs[RESULT_VOLUME].path && contents.volume) {
        const struct page_writer writer =
            results_volume_writer(results, contents.grid, contents.in_pixels);
        TRY(writer_take(&writer, contents.volume, error));
    }
    if (outputs[RESULT_PROJECTIONS].path)
        TRY(write_projections(&outputs[RESULT_PROJECTIONS], contents.projections, error));
    TRY(write_bytes(&outputs[RESULT_PREVIEW], contents.preview.bytes, contents.preview.size,
                    error));
    for (int i = RESULT_REPORT; i < RESULT_COUNT; i++) {
        const char *text = contents.texts[i];
        TRY(write_bytes(&outputs[i], text, text ? strlen(text) : 0, error));
    }
    return go_on_writing(results, error);
}

static void tell_written(const struct notes *notes, const struct output *output)
{
    const int64_t below = output->clipped[0], above = output->clipped[1];
    if (below + above > 0)
        note(notes,
             "warning: clipped %lld voxels to fit 16 bits, %lld below and %lld above --window "
             "%g:%g; a wider one keeps them",
             (long long)below + above, (long long)below, (long long)above, output->scale.low,
             output->scale.high);
    if (output->diverted)
        tell(notes, SARTRE_SUMMARY, "wrote   %s", output->place.text);
    else if (output->removed > 0)
        tell(notes, SARTRE_SUMMARY, "wrote   %s, in place of %d old %.*s%s", output->path,
             output->removed, (int)strlen(output->page_prefix) - 1, output->page_prefix,
             output->removed > 1 ? "s" : "");
    else
        tell(notes, SARTRE_SUMMARY, "wrote   %s", output->path);
}

/* A script must not take the file that appeared for this run's result, so the run fails. */
static sartre_status check_diverted(const struct results *results, struct error *error)
{
    error->message[0] = 0;
    for (const struct output *output = results->outputs; output < results->outputs + RESULT_COUNT;
         output++)
        if (output->diverted)
            error_set(
                error,
                "%s%s%s: was taken during the run and is left as it is, so the new result is in %s",
                error->message, error->message[0] ? "; " : "", output->path, output->place.text);
    return error->message[0] ? SARTRE_FAILED : SARTRE_OK;
}

sartre_status results_deliver(struct results *results, struct contents contents,
                              struct error *error)
{
    sartre_status status = write_all(results, contents, error);
    for (int i = 0; i < RESULT_COUNT; i++) {
        struct output *output = &results->outputs[i];
        if (status == SARTRE_OK)
            status = output_commit(output, error);
        if (status == SARTRE_OK && output->path)
            tell_written(&results->listener.notes, output);
        free(contents.texts[i]);
    }
    free(contents.preview.bytes);
    results_discard(results);
    return status == SARTRE_OK ? check_diverted(results, error) : status;
}
