#include "recon/cli/command.h"
#include "recon/cli/display/scorecard.h"

enum { IMAGE, REFERENCE, INPUTS };

/* The voxel in mm: the reference's, or else the image's. Warns if the two differ. */
static double common_voxel(const struct sequence *image, const struct sequence *reference,
                           const struct notes *notes)
{
    const double own = fmax(image->voxel, image->voxel_pixels);
    const double other = fmax(reference->voxel, reference->voxel_pixels);
    if (own > 0 && other > 0 && fabs(own / other - 1) > 1e-3)
        warn(notes, "warning: the image has voxels of %s, but the reference's are %s",
             length_text(own, 6, image->voxel == 0).text,
             length_text(other, 6, reference->voxel == 0).text);
    return reference->voxel > 0 ? reference->voxel : image->voxel;
}

static sartre_status run(const struct options *options, struct error *error)
{
    char **names = options->source.inputs.list;
    if (options->source.inputs.count < INPUTS)
        return REFUSE(error, "no reference given; usage: sartre metrics A B");
    struct sequence files[INPUTS] = {0};
    struct image images[INPUTS] = {0};
    struct scorecard card = {0};
    sartre_status status;
    for (int i = 0; i < INPUTS; i++)
        ATTEMPT(sequence_open(&files[i], &(struct paths){&names[i], 1}, &(struct paths){0},
                              &options->observer.notes, error));
    struct outputs outputs;
    const char *paths[OUT_COUNT] = {[OUT_REPORT] = options->report, [OUT_CSV] = options->csv};
    const struct sequence *sequences[] = {&files[IMAGE], &files[REFERENCE], NULL};
    ATTEMPT(outputs_claim(&outputs, paths, options, sequences, error));

    for (int i = 0; i < INPUTS; i++)
        ATTEMPT(sequence_read(&files[i], LAYOUT_PROJECTIONS, (struct span){0, files[i].stored.rows},
                              &images[i], error));
    status = scorecard_fill(&card, &images[IMAGE], &images[REFERENCE], options->data_range, error);
    if (status == SARTRE_BAD_INPUT)
        error_set(error, "%s against %s: %s", names[IMAGE], names[REFERENCE], error->message);
    if (status != SARTRE_OK)
        goto clean_up;
    card.voxel = common_voxel(&files[IMAGE], &files[REFERENCE], &options->observer.notes);

    scorecard_print(&card);
    const struct contents contents = {
        .texts = {[OUT_REPORT] = json_text(scorecard_json(&card), true),
                  [OUT_CSV] = text_of(scorecard_csv, &card)}};
    ATTEMPT(outputs_deliver(&outputs, contents, error));
    status = scores_check(&card.scores, options, error);
clean_up:
    shells_free(&card.shells);
    for (int i = 0; i < INPUTS; i++) {
        image_free(&images[i]);
        sequence_close(&files[i]);
    }
    return status;
}

const struct command metrics_command = {
    .name = "metrics",
    .flag = FOR_METRICS,
    .min_inputs = 1,
    .max_inputs = INPUTS,
    .usage = "A B [options]",
    .summary = "RMSE, PSNR, SSIM and Fourier shell correlation",
    .description = "Scores the image A against the reference B. Each is a .tif, .h5, .zarr or "
                   "folder of slices,\n"
                   "and both have one shape. If a limit is missed, the exit status is 1.",
    .examples = "  sartre metrics volume.tif truth.tif --min-ssim 0.9\n"
                "  sartre metrics odd/ even/ --csv shells.csv",
    .run = run,
};
