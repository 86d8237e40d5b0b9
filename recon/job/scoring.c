#include "recon/job/scoring.h"

#include "recon/job/report.h"

const struct threshold thresholds[THRESHOLD_COUNT] = {{"0.5", 0.5}, {"1/7", 1.0 / 7}};

sartre_status scorecard_fill(struct scorecard *card, const struct image *image,
                             const struct image *reference, double range, struct error *error)
{
    card->range = range > 0 ? range : scores_range(reference);
    TRY(scores_of(image, reference, card->range, &card->scores, error));
    return shells_of(image, reference, &card->shells, error);
}

json_t *scores_json(const struct scores *scores)
{
    return json_pack("{so so so so so}", "rmse", number_or_null(scores->rmse), "error",
                     number_or_null(scores->error), "psnr", number_or_null(scores->psnr), "ssim",
                     number_or_null(scores->ssim), "correlation",
                     number_or_null(scores->correlation));
}

json_t *scorecard_json(const struct scorecard *card)
{
    const double voxel = card->voxel > 0 ? card->voxel : NAN;
    json_t *resolutions = json_array(), *shells = json_array();
    for (int i = 0; i < THRESHOLD_COUNT; i++) {
        const double voxels = shells_resolution(&card->shells, thresholds[i].value);
        json_array_append_new(resolutions, json_pack("{sf so so}", "threshold", thresholds[i].value,
                                                     "voxels", number_or_null(voxels), "mm",
                                                     number_or_null(voxels * voxel)));
    }
    for (int i = 0; i < card->shells.count; i++) {
        const struct shell *shell = &card->shells.list[i];
        json_array_append_new(shells, json_pack("{sf so sI}", "frequency", shell->frequency,
                                                "correlation", number_or_null(shell->correlation),
                                                "samples", (json_int_t)shell->samples));
    }
    return report_merge(scores_json(&card->scores),
                        json_pack("{so so sb so so}", "data_range", number_or_null(card->range),
                                  "voxel", number_or_null(voxel), "rings", card->shells.rings,
                                  "resolution", resolutions, "shells", shells));
}
