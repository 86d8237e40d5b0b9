#include "recon/cli/command.h"
#include "recon/cli/display/scorecard.h"

enum { IMAGE, REFERENCE, INPUTS };

struct work {
    struct sequence sequences[INPUTS];
    struct image images[INPUTS];
    struct scorecard card;
};

/* The voxel in mm: the reference's, or else the image's. Warns if the two differ. */
static double common_voxel(const struct work *work, const struct notes *notes)
{
    const struct sequence *image = &work->sequences[IMAGE];
    const struct sequence *reference = &work->sequences[REFERENCE];
    const double own = fmax(image->voxel, image->voxel_pixels);
    const double other = fmax(reference->voxel, reference->voxel_pixels);
    if (own > 0 && other > 0 && fabs(own / other - 1) > 1e-3)
        warn(notes, "warning: the image has voxels of %s, but the reference's are %s",
             length_text(own, 6, image->voxel == 0).text,
             length_text(other, 6, reference->voxel == 0).text);
    return reference->voxel > 0 ? reference->voxel : image->voxel;
}

static sartre_status score(const struct options *options, struct work *work, struct error *error)
{
    const struct image *image = &work->images[IMAGE], *reference = &work->images[REFERENCE];
    char *const *names = options->source.inputs.list;
    struct scorecard *card = &work->card;
    for (int i = 0; i < INPUTS; i++)
        TRY(sequence_read(&work->sequences[i], LAYOUT_PROJECTIONS,
                          (struct span){0, work->sequences[i].stored.rows}, &work->images[i],
                          error));
    card->range = options->data_range > 0 ? options->data_range : scores_range(reference);
    const sartre_status status = scores_of(image, reference, card->range, &card->scores, error);
    if (status == SARTRE_BAD_INPUT)
        return REFUSE(error, "%s against %s: %s", names[IMAGE], names[REFERENCE], error->message);
    TRY(status);
    card->voxel = common_voxel(work, &options->observer.notes);
    return shells_of(image, reference, &card->shells, error);
}

static sartre_status run(const struct options *options, struct error *error)
{
    struct work work = {0};
    const struct paths *inputs = &options->source.inputs;
    if (inputs->count < INPUTS)
        return REFUSE(error, "no reference given; usage: sartre metrics A B");
    sartre_status status;
    for (int i = 0; i < INPUTS; i++)
        ATTEMPT(sequence_open(&work.sequences[i], &(struct paths){&inputs->list[i], 1},
                              &(struct paths){0}, &options->observer.notes, error));
    struct outputs outputs;
    const char *paths[OUT_COUNT] = {[OUT_REPORT] = options->report, [OUT_CSV] = options->csv};
    const struct sequence *sequences[] = {&work.sequences[IMAGE], &work.sequences[REFERENCE], NULL};
    ATTEMPT(outputs_claim(&outputs, paths, options, sequences, error));

    ATTEMPT(score(options, &work, error));
    scorecard_print(&work.card);
    const struct contents contents = {
        .texts = {[OUT_REPORT] = json_text(scorecard_json(&work.card), true),
                  [OUT_CSV] = text_of(scorecard_csv, &work.card)}};
    ATTEMPT(outputs_deliver(&outputs, contents, error));
    status = scores_check(&work.card.scores, options, error);
clean_up:
    shells_free(&work.card.shells);
    for (int i = 0; i < INPUTS; i++) {
        image_free(&work.images[i]);
        sequence_close(&work.sequences[i]);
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
    .description =
        "Scores the image A against the reference B. Each is a TIFF or a folder of slices, and\n"
        "both have one shape. If a limit is missed, the exit status is 1.",
    .examples = "  sartre metrics volume.tif truth.tif --min-ssim 0.9\n"
                "  sartre metrics odd/ even/ --csv shells.csv",
    .run = run,
};
