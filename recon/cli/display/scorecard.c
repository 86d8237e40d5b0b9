#include "recon/cli/display/scorecard.h"

static void print_resolution(const struct scorecard *card, struct threshold threshold)
{
    const double voxels = shells_resolution(&card->shells, threshold.value);
    const double shown = isnan(voxels) ? 2 : voxels;
    printf("%s at %s      %.4g voxels", card->shells.rings ? "FRC" : "FSC", threshold.name, shown);
    if (card->voxel > 0)
        printf(", %.4g mm", shown * card->voxel);
    puts(isnan(voxels) ? " (the grid's limit: it never falls that low)" : "");
}

void scorecard_print(const struct scorecard *card)
{
    const struct scores *scores = &card->scores;
    printf("RMSE            %.6g\n", scores->rmse);
    printf("relative error  %.6g\n", scores->error);
    printf("PSNR            %.6g dB, for a range of %.6g\n", scores->psnr, card->range);
    printf("SSIM            %.6f\n", scores->ssim);
    printf("correlation     %.6f\n", scores->correlation);
    for (int i = 0; i < THRESHOLD_COUNT; i++)
        print_resolution(card, thresholds[i]);
    fflush(stdout); /* before any message about them */
}

void scorecard_csv(FILE *file, const void *subject)
{
    const struct scorecard *card = subject;
    fputs("cycles_per_voxel,cycles_per_mm,correlation,samples\n", file);
    for (int i = 0; i < card->shells.count; i++) {
        const struct shell *shell = &card->shells.list[i];
        fprintf(file, "%.9g,", shell->frequency);
        if (card->voxel > 0)
            fprintf(file, "%.9g", shell->frequency / card->voxel);
        fprintf(file, ",%.9g,%lld\n", shell->correlation, (long long)shell->samples);
    }
}

sartre_status scores_check(const struct scores *scores, const struct options *options,
                           struct error *error)
{
    const struct limit {
        const char *score, *option;
        double value, bound;
        bool upper;
    } limits[] = {{"RMSE", "--max-rmse", scores->rmse, options->max_rmse, true},
                  {"relative error", "--max-error", scores->error, options->max_error, true},
                  {"PSNR", "--min-psnr", scores->psnr, options->min_psnr, false},
                  {"SSIM", "--min-ssim", scores->ssim, options->min_ssim, false}};
    sartre_status status = SARTRE_OK;
    for (const struct limit *limit = limits; limit < limits + COUNT(limits); limit++) {
        const bool met = limit->upper ? limit->value <= limit->bound : limit->value >= limit->bound;
        if (limit->bound > 0 && !met)
            status = FAIL(error, "%s%s%s %.6g is %s %s %g", status ? error->message : "",
                          status ? "; " : "", limit->score, limit->value,
                          limit->upper ? "above" : "below", limit->option, limit->bound);
    }
    return status;
}
