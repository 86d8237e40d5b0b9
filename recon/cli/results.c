#include "recon/cli/results.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>

static void discard_all(struct results *results)
{
    for (int i = RESULT_COUNT - 1; i >= 0; i--)
        output_discard(&results->outputs[i]);
}

static sartre_status claim_all(struct results *results, const char *const paths[RESULT_COUNT],
                               const struct options *options, const struct stack *const *stacks,
                               struct paths *inputs, struct error *error)
{
    static const char *const page_prefixes[RESULT_COUNT] = {"slice_", "view_"};
    const char *text = options->setup.vectors ? options->setup.vectors : options->setup.angles;
    if (text)
        TRY(paths_add(inputs, error, "%s", text));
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
    *results = (struct results){0};
    const sartre_status status = claim_all(results, paths, options, stacks, &inputs, error);
    discard_all(results);
    paths_free(&inputs);
    return status;
}

static sartre_status write_projections(struct output *output, const struct image *projections,
                                       struct error *error)
{
    /* A single row goes out as its sinogram, which is how one page is read. */
    struct image pages = *projections;
    if (pages.rows == 1)
        pages = (struct image){pages.columns, pages.pages, 1, pages.values};
    return output_write_image(output, &pages, (struct tiff_scale){0}, error);
}

char *json_text(json_t *value, bool indented)
{
    char *bare = json_dumps(value, JSON_INDENT(indented ? 2 : 0) | JSON_REAL_PRECISION(12)), *text;
    if (!bare || asprintf(&text, "%s\n", bare) < 0)
        text = NULL;
    free(bare);
    json_decref(value);
    return text;
}

static sartre_status write_all(struct output *outputs, struct contents contents,
                               struct error *error)
{
    for (int i = 0; i < RESULT_COUNT; i++)
        TRY(output_make_folder(&outputs[i], error));
    if (outputs[RESULT_VOLUME].path) {
        const struct tiff_scale scale = {
            .pixel = contents.grid->voxel, .spacing = contents.grid->spacing, .value_unit = "1/mm"};
        TRY(output_write_image(&outputs[RESULT_VOLUME], contents.volume, scale, error));
    }
    if (outputs[RESULT_PROJECTIONS].path)
        TRY(write_projections(&outputs[RESULT_PROJECTIONS], contents.projections, error));
    for (int i = RESULT_REPORT; i < RESULT_COUNT; i++) {
        if (outputs[i].path && !contents.texts[i])
            return FAIL(error, "%s: out of host memory while composing it", outputs[i].path);
        TRY(output_write_text(&outputs[i], contents.texts[i], error));
    }
    return SARTRE_OK;
}

static atomic_int caught_signal; /* a handler can reach nothing else */

static void remember(int number)
{
    caught_signal = number;
}

sartre_status results_deliver(struct results *results, struct contents contents, bool quiet,
                              struct error *error)
{
    /* Until here a signal could end the program and leave nothing behind. */
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    for (int i = 0; i < COUNT(signals); i++)
        if (signal(signals[i], remember) == SIG_IGN)
            signal(signals[i], SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);

    sartre_status status = write_all(results->outputs, contents, error);
    if (status == SARTRE_OK && caught_signal)
        status = FAIL(error, "interrupted while writing, so nothing was kept");
    for (int i = 0; i < RESULT_COUNT; i++) {
        struct output *output = &results->outputs[i];
        if (status == SARTRE_OK)
            status = output_commit(output, error);
        if (status == SARTRE_OK && output->path && !quiet)
            fprintf(stderr, "wrote   %s\n", output->path);
        free(contents.texts[i]);
    }
    discard_all(results);
    return status;
}
