
#include "recon/job/outputs.h"

#include <stdlib.h>
#include <string.h>

void outputs_discard(struct outputs *outputs)
{
    for (int i = OUT_COUNT - 1; i >= 0; i--)
        output_discard(&outputs->files[i]);
}

sartre_status outputs_claim(struct outputs *outputs, const char *const paths[OUT_COUNT],
                            const struct options *options, const struct sequence *const *sequences,
                            struct error *error)
{
    static const char *const page_prefixes[OUT_COUNT] = {"slice_", "view_"};
    const struct ranks *ranks = &options->ranks;
    *outputs = (struct outputs){.observer = options->observer,
                                .ranks = *ranks,
                                .sixteen_bits = options->sixteen_bits,
                                .window = {options->window[0], options->window[1]}};
    for (int i = 0; i < OUT_COUNT; i++)
        output_name(&outputs->files[i], ranks->rank == 0 || i == OUT_VOLUME ? paths[i] : NULL,
                    page_prefixes[i], options->force);
    const sartre_status status =
        ranks->rank == 0 ? claims_make(outputs->files, OUT_COUNT, options, sequences, error)
                         : SARTRE_OK;
    outputs_discard(outputs);
    outputs->files[OUT_VOLUME].is_guest = ranks->rank > 0;
    return status;
}

static sartre_status go_on_writing(const struct outputs *outputs, struct error *error)
{
    return observer_cancels(&outputs->observer, (sartre_progress){.stage = SARTRE_WRITING})
               ? CANCEL(error, "interrupted while writing, so no output was kept")
               : SARTRE_OK;
}

/* Makes the output folders. Until this call, a killed process leaves nothing behind. */
static sartre_status start_writing(struct outputs *outputs, struct error *error)
{
    TRY(go_on_writing(outputs, error));
    for (int i = 0; i < OUT_COUNT; i++)
        TRY(output_make_folder(&outputs->files[i], error));
    return SARTRE_OK;
}

static sartre_status begin_volume(void *context, struct image shape, struct statistics values,
                                  struct error *error)
{
    struct outputs *outputs = context;
    TRY(start_writing(outputs, error));
    outputs->files[OUT_VOLUME].metadata.settings = outputs->settings;
    TRY(outputs->volume.begin(outputs->volume.context, shape, values, error));
    ranks_share(&outputs->ranks, outputs->files[OUT_VOLUME].draft, PATH_MAX);
    return SARTRE_OK;
}

static sartre_status put_slices(void *context, int first, const struct image *pages,
                                struct error *error)
{
    const struct outputs *outputs = context;
    TRY(go_on_writing(outputs, error));
    return outputs->volume.put(outputs->volume.context, first, pages, error);
}

struct page_writer outputs_volume_writer(struct outputs *outputs, const struct grid *grid,
                                         bool in_pixels)
{
    const struct metadata metadata = {.pixel = grid->voxel,
                                      .spacing = grid->spacing,
                                      .middle = outputs->middle,
                                      .in_pixels = in_pixels,
                                      .value_unit = in_pixels ? "1/pixel" : "1/mm",
                                      .low = outputs->window[0],
                                      .high = outputs->window[1],
                                      .sixteen_bits = outputs->sixteen_bits};
    outputs->volume = output_writer(&outputs->files[OUT_VOLUME], metadata);
    return (struct page_writer){begin_volume, put_slices, outputs};
}

/* On NFS, machines that write one file at once can spoil the page of memory in which their parts
 * meet. So neighbours take turns, and all do if a slice is too small to keep the others apart. */
int outputs_turns(const struct outputs *outputs, const struct grid *grid)
{
    enum { LARGEST_PAGE = 64 << 10 };
    const struct output *volume = &outputs->files[OUT_VOLUME];
    if (volume->page_prefix)
        return 1;
    if (!volume->format || !volume->format->writes_in_place)
        return 0;
    if (outputs->ranks.node_others == outputs->ranks.others)
        return 1;
    return (int64_t)sizeof(uint16_t) * grid->nx * grid->ny >= LARGEST_PAGE ? 2 : 0;
}

void outputs_pool(struct outputs *outputs)
{
    struct output *volume = &outputs->files[OUT_VOLUME];
    double clipped[] = {(double)volume->clipped[0], (double)volume->clipped[1]};
    ranks_combine(&outputs->ranks, SUM_DOUBLES, clipped, COUNT(clipped));
    for (int i = 0; i < COUNT(clipped); i++)
        volume->clipped[i] = (int64_t)clipped[i];
    if (outputs->ranks.rank > 0)
        volume->draft[0] = 0; /* the first rank commits it */
}

int64_t outputs_clipped(const struct outputs *outputs)
{
    const struct output *volume = &outputs->files[OUT_VOLUME];
    return volume->clipped[0] + volume->clipped[1];
}

static sartre_status write_projections(struct output *output, const struct image *projections,
                                       struct error *error)
{
    /* A scan of one row is written as its sinogram, which is how one page is read back. */
    struct image pages = *projections;
    if (pages.rows == 1)
        pages = (struct image){pages.columns, pages.pages, 1, pages.values};
    const struct page_writer writer = output_writer(output, (struct metadata){0});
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

static sartre_status write_all(struct outputs *outputs, struct contents contents,
                               struct error *error)
{
    struct output *files = outputs->files;
    bool any = false;
    for (int i = 0; i < OUT_COUNT; i++)
        any |= files[i].path != NULL;
    if (!any)
        return SARTRE_OK;
    TRY(start_writing(outputs, error));
    if (files[OUT_VOLUME].path && contents.volume) {
        const struct page_writer writer =
            outputs_volume_writer(outputs, contents.grid, contents.in_pixels);
        TRY(writer_take(&writer, contents.volume, error));
    }
    if (files[OUT_PROJECTIONS].path)
        TRY(write_projections(&files[OUT_PROJECTIONS], contents.projections, error));
    TRY(write_bytes(&files[OUT_PREVIEW], contents.preview.bytes, contents.preview.size, error));
    for (int i = OUT_REPORT; i < OUT_COUNT; i++) {
        const char *text = contents.texts[i];
        TRY(write_bytes(&files[i], text, text ? strlen(text) : 0, error));
    }
    return go_on_writing(outputs, error);
}

static void tell_written(const struct notes *notes, const struct output *output)
{
    const int64_t below = output->clipped[0], above = output->clipped[1];
    if (below + above > 0)
        warn(notes,
             "warning: clipped %lld voxels to fit 16 bits, %lld below and %lld above --window "
             "%g:%g; a wider one keeps them",
             (long long)below + above, (long long)below, (long long)above, output->metadata.low,
             output->metadata.high);
    if (output->diverted)
        tell(notes, SARTRE_SUMMARY, "wrote   %s", output->place.text);
    else if (output->removed > 0)
        tell(notes, SARTRE_SUMMARY, "wrote   %s, in place of %d old %.*s%s", output->path,
             output->removed, (int)strlen(output->page_prefix) - 1, output->page_prefix,
             output->removed > 1 ? "s" : "");
    else
        tell(notes, SARTRE_SUMMARY, "wrote   %s", output->path);
}

/* Fails if an output was diverted, lest a script take the file that has its name for the result. */
static sartre_status check_diverted(const struct outputs *outputs, struct error *error)
{
    error->message[0] = 0;
    for (const struct output *output = outputs->files; output < outputs->files + OUT_COUNT;
         output++)
        if (output->diverted)
            error_set(
                error,
                "%s%s%s: was taken during the run and is left as it is, so the new result is in %s",
                error->message, error->message[0] ? "; " : "", output->path, output->place.text);
    return error->message[0] ? SARTRE_FAILED : SARTRE_OK;
}

sartre_status outputs_deliver(struct outputs *outputs, struct contents contents,
                              struct error *error)
{
    sartre_status status = write_all(outputs, contents, error);
    for (int i = 0; i < OUT_COUNT; i++) {
        struct output *output = &outputs->files[i];
        if (status == SARTRE_OK)
            status = output_commit(output, error);
        if (status == SARTRE_OK && output->path)
            tell_written(&outputs->observer.notes, output);
        free(contents.texts[i]);
    }
    free(contents.preview.bytes);
    outputs_discard(outputs);
    return status == SARTRE_OK ? check_diverted(outputs, error) : status;
}
