#include "recon/job/results.h"

#include <stdlib.h>
#include <string.h>

void results_discard(struct results *results)
{
    for (int i = RESULT_COUNT - 1; i >= 0; i--)
        output_discard(&results->outputs[i]);
}

static sartre_status claim_all(struct results *results, const char *const paths[RESULT_COUNT],
                               const struct options *options, const struct stack *const *stacks,
                               struct paths *inputs, struct error *error)
{
    static const char *const page_prefixes[RESULT_COUNT] = {"slice_", "view_"};
    const char *texts[] = {options->setup.vectors, options->setup.angles, options->phantom,
                           options->config};
    for (int i = 0; i < COUNT(texts); i++)
        if (texts[i])
            TRY(paths_add(inputs, error, "%s", texts[i]));
    if (options->ranks.rank > 0) {
        output_visit(&results->outputs[RESULT_VOLUME], paths[RESULT_VOLUME],
                     page_prefixes[RESULT_VOLUME]);
        return SARTRE_OK;
    }
    for (; *stacks; stacks++)
        for (int i = 0; i < (*stacks)->files.count; i++)
            TRY(paths_add(inputs, error, "%s", (*stacks)->files.list[i]));
    for (int i = 0; i < RESULT_COUNT; i++) {
        TRY(output_claim(&results->outputs[i], paths[i], page_prefixes[i], options->force, inputs,
                         error));
        for (int j = 0; j < i; j++)
            if (output_collides(&results->outputs[i], &results->outputs[j]))
                return REFUSE(error, "%s: is named for two outputs; give each its own", paths[i]);
    }
    return SARTRE_OK;
}

sartre_status results_claim(struct results *results, const char *const paths[RESULT_COUNT],
                            const struct options *options, const struct stack *const *stacks,
                            struct error *error)
{
    struct paths inputs = {0};
    *results = (struct results){.listener = options->listener,
                                .sixteen_bits = options->sixteen_bits,
                                .window = {options->window[0], options->window[1]}};
    const sartre_status status = claim_all(results, paths, options, stacks, &inputs, error);
    results_discard(results);
    paths_free(&inputs);
    results->ranks = options->ranks;
    if (options->ranks.rank == 0 && options->ranks.others > 0)
        results->outputs[RESULT_VOLUME].sharing = OUTPUT_HOST;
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

sartre_status results_deliver(struct results *results, struct contents contents,
                              struct error *error)
{
    sartre_status status = write_all(results, contents, error);
    for (int i = 0; i < RESULT_COUNT; i++) {
        struct output *output = &results->outputs[i];
        if (status == SARTRE_OK)
            status = output_commit(output, error);
        if (status == SARTRE_OK && output->path)
            tell(&results->listener.notes, SARTRE_SUMMARY, "wrote   %s", output->path);
        free(contents.texts[i]);
    }
    free(contents.preview.bytes);
    results_discard(results);
    return status;
}
